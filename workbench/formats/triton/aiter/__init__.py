"""AITER's tables of Triton configs."""
