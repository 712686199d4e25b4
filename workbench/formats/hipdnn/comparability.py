"""Signs that two configs were not measured alike."""

from collections.abc import Iterator

import polars as pl

_NOISE_FACTOR = 3
_NOTICEABLE_SCATTER = 0.02
_LITTLE_OVERLAP = 0.5

#: The relative standard deviation of an entry's samples. One sample says nothing about it.
SCATTER = pl.when((pl.col("iterations_run").fill_null(2) > 1) & (pl.col("avg_time_ms") > 0)).then(
    pl.col("stddev_ms").abs() / pl.col("avg_time_ms")
)


def list_differences(before: pl.DataFrame, after: pl.DataFrame, common: int) -> Iterator[str]:
    """List why two tables of entries may not be comparable. `common` is how many problems both have."""
    for column in ("mode", "strategy"):
        old, new = (table[column].drop_nulls().mode().sort().first() for table in (before, after))
        if old and new and old != new:
            yield f"The runs were measured differently: the {column} was {old!s}, and is {new!s}."
    quiet, noisy = (table.select(SCATTER.median()).item() for table in (before, after))
    if quiet is not None and noisy is not None:
        low, high = sorted((quiet, noisy))
        if high > max(_NOISE_FACTOR * low, _NOTICEABLE_SCATTER):
            yield (
                f"The runs were measured differently: typical noise was {quiet:.1%}, and is {noisy:.1%}. "
                "Check the timer and what else was running."
            )
    larger = max(before["problem"].n_unique(), after["problem"].n_unique())
    if common < _LITTLE_OVERLAP * larger:
        yield f"Little overlap: only {common:,} of {larger:,} problems are in both files."
