"""Charts of hipDNN configs."""
