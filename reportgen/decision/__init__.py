"""Check results in; the recommendation, its rationale and its cost out."""
