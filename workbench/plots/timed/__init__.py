"""Charts of measured times, for every format that has them."""
