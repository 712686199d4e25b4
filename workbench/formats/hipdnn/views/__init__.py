"""The views of hipDNN configs."""
