"""Everything that a pack shows, as frozen pydantic models. Their JSON is results.json."""
