"""The tabs of a find-db."""
