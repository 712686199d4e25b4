"""rocFFT solution maps: for each GPU and FFT problem, a plan of steps and the settings of its kernels."""
