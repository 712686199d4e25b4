"""A folder per format, and the operations that work on any of them."""
