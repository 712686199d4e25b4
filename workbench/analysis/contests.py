"""Every candidate against the best on its own problem."""

import numpy as np
import polars as pl

from workbench.core.errors import WorkbenchError
from workbench.model.speed_limits import flag_impossible
from workbench.model.timed import Timed

ALL = "all"


def has_candidates(document: Timed) -> bool:
    return "candidates" in document.table_names


def require_candidates(document: Timed) -> None:
    if not has_candidates(document):
        raise WorkbenchError(
            f"{document.name} does not have the time of every candidate, which this takes. A MIOpen find-db has them, "
            "and so do a tuner's timings and a hipDNN config with its timings attached."
        )


def list_timed_candidates(document: Timed, problems: pl.Series | None, columns: tuple[str, ...] = ()) -> pl.DataFrame:
    """List the candidates whose times can be true, for all problems or for these.

    Each has a `number` for its problem, its `group`, its `slowdown` and these further columns.
    """
    require_candidates(document)
    groups = document.group_columns
    names = ("problem", "kernel", "time_ms", *groups, *columns)
    rows = document.table("candidates")[list(dict.fromkeys(names))]
    if problems is not None:
        rows = rows.filter(pl.col("problem").is_in(problems.implode()))
    # A table of candidates has those of one problem together.
    rows = rows.with_columns(number=pl.col("problem").rle_id(), group=pl.col(groups[0]) if groups else pl.lit(ALL))
    is_true = (
        (rows["time_ms"] > 0).fill_null(value=False) & rows["time_ms"].is_finite() & ~_flag_impossible(document, rows)
    )
    rows = rows.filter(is_true).with_columns(pl.col("number").rle_id(), pl.col("group").fill_null("other"))
    times, numbers = rows["time_ms"].to_numpy(), rows["number"].to_numpy()
    best = np.minimum.reduceat(times, np.flatnonzero(np.diff(numbers, prepend=-1))) if rows.height else times
    return rows.with_columns(slowdown=pl.Series(times / best[numbers]))


def _flag_impossible(document: Timed, rows: pl.DataFrame) -> pl.Series:
    if (limits := document.limits) is None:
        return pl.repeat(False, rows.height, eager=True)
    floors = limits.select("compute_floor_ms", "memory_floor_ms", document.entries["problem"].hash())
    problems = rows["problem"].filter(rows["number"].diff().fill_null(1) > 0).hash().to_frame()
    found = problems.join(floors.unique("problem"), on="problem", how="left", maintain_order="left").drop("problem")
    return flag_impossible(found[rows["number"]].hstack(rows.select("kernel", "time_ms")))


def list_contests(document: Timed, problems: pl.Series | None = None) -> pl.DataFrame:
    """Give a row for each problem and kernel. A kernel that was timed with several settings counts with its best."""
    rows = list_timed_candidates(document, problems)
    if "knobs" not in document.table("candidates"):
        return rows
    return rows.sort("number", "slowdown", maintain_order=True).unique(
        ["number", "kernel"], keep="first", maintain_order=True
    )
