"""The files in which users pin kernels: hipBLASLt's tuning file and PyTorch's TunableOp results."""
