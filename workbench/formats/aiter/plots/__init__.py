"""Charts of AITER tables."""
