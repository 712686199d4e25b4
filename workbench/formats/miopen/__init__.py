"""MIOpen's find-db: for each convolution, the time and workspace of several solvers."""
