"""The charts of Triton's cache and tables."""
