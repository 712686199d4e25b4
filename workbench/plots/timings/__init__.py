"""Charts of timings files."""
