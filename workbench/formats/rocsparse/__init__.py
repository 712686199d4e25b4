"""rocSPARSE reproducibility reports: whether each routine gave the same bits when it was run again."""
