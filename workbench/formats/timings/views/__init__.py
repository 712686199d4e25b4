"""The views of timings files."""
