"""Charts of rocFFT solution maps."""
