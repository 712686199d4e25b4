"""Comparing documents: two of them in a diff, and many in a series."""
