"""The views of rocSPARSE reproducibility reports."""
