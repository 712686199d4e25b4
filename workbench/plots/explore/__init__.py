"""The charts that any table of problems and kernels gets."""
