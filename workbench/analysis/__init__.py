"""What the times of one file say: which kernel wins where, how far from the limit, and what to tune or drop."""
