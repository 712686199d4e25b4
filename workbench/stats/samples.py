"""The tidy table of timings that every source is read into, and its summary per candidate."""

import polars as pl

#: A row is one sample, or one candidate of a source that gives only a summary (`statistic` says which
#: figure `time_ms` then is). A failed candidate has `error` and no time.
SCHEMA = pl.Schema(
    {
        "problem": pl.String,
        "engine_name": pl.String,
        "iteration": pl.Int64,
        "time_ms": pl.Float64,
        "workspace_size": pl.Int64,
        "knobs": pl.String,
        "error": pl.String,
        "statistic": pl.String,
        "count": pl.Int64,
        "min_ms": pl.Float64,
        "mean_ms": pl.Float64,
        "stddev_ms": pl.Float64,
    }
)
CANDIDATE = ["problem", "engine_name", "knobs"]
IS_SAMPLE = (pl.col("statistic") == "sample") & pl.col("time_ms").is_not_null()


def rank_candidates(samples: pl.DataFrame) -> pl.DataFrame:
    """Give a row per candidate, fastest first within each problem, and failed ones last.

    `time_ms` is the median of the samples, or the one figure that the source gave. `slowdown` is that time over the
    problem's best: engines are only ever compared on the same problem.
    """
    time = pl.col("time_ms")
    raw = time.filter(IS_SAMPLE)
    settings = [name for name in samples.columns if name not in SCHEMA and name != "id"]
    summary = samples.group_by(CANDIDATE, maintain_order=True).agg(
        time.median(),
        pl.col("statistic").first().replace("sample", "median"),
        pl.coalesce(raw.min(), pl.col("min_ms").min()).alias("min_ms"),
        pl.coalesce(raw.mean(), pl.col("mean_ms").first()).alias("mean_ms"),
        pl.coalesce(raw.std(ddof=0), pl.col("stddev_ms").first()).alias("stddev_ms"),
        pl.coalesce(pl.col("count").first(), raw.len().cast(pl.Int64).replace(0, None)).alias("count"),
        pl.col("workspace_size").max(),
        pl.col("error").drop_nulls().first(),
        *(pl.col(name).first() for name in settings),
    )
    usable = pl.when(pl.col("error").is_null()).then(time)
    return (
        summary.with_row_index("_seen")
        .with_columns(usable.alias("time_ms"), pl.col("_seen").min().over("problem"))
        .sort("_seen", "time_ms", nulls_last=True, maintain_order=True)
        .with_columns(
            slowdown=time / time.min().over("problem"),
            rank=time.rank("ordinal").over("problem").cast(pl.Int64),
        )
        .drop("_seen")
    )


def pick_best_per_engine(ranked: pl.DataFrame) -> pl.DataFrame:
    """Pick the fastest of an engine's knob variants on each problem."""
    return ranked.unique(["problem", "engine_name"], keep="first", maintain_order=True)
