"""The screens of Triton's cache and tables."""
