"""The charts of a find-db."""
