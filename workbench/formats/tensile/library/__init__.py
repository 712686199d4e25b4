"""A built library: what an installed hipBLASLt or rocBLAS reads to choose a kernel."""
