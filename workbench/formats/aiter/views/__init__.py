"""The tabs of an AITER table."""
