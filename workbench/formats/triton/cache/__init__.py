"""Triton's autotune cache, which has the time of every candidate."""
