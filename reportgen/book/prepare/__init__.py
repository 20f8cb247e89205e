"""Typed batches in; rows out that are joined to their claims and predictions, earned, netted and capped."""
