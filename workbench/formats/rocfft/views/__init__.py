"""The views of rocFFT solution maps."""
