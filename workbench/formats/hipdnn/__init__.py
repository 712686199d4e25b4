"""hipDNN autotune configs."""
