"""Charts of rocSPARSE reproducibility reports."""
