"""How a series of runs developed."""

import polars as pl


def per_entry(scanned: pl.DataFrame) -> pl.DataFrame:
    """From `wb.scan`: each problem's time and engine in each run, and whether its winner changed there."""
    return (
        scanned.unique(["run_index", "problem"], keep="first", maintain_order=True)
        .select("run_index", "run", "problem", "engine", time_ms="min_time_ms", engine_id="engine_id")
        .with_columns(new_winner=(pl.col("engine_id") != pl.col("engine_id").shift()).over("problem").fill_null(False))
    )


def per_run(entries: pl.DataFrame) -> pl.DataFrame:
    """The geometric mean of each run against the first, over the problems timed in every run."""
    time = pl.col("time_ms")
    everywhere = (time > 0).sum().over("problem") == entries["run_index"].n_unique()
    log_ratio = pl.when(everywhere).then((time / time.first().over("problem")).log())
    return (
        entries.with_columns(log_ratio=log_ratio)
        .group_by("run_index", "run", maintain_order=True)
        .agg(
            ratio=pl.col("log_ratio").mean().exp(),
            problems=pl.col("log_ratio").count(),
            new_winners=pl.sum("new_winner"),
        )
    )
