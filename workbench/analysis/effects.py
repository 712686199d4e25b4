"""How much of the candidates' slowdown each parameter explains, always within one problem."""

import polars as pl

from workbench.analysis.contests import list_timed_candidates
from workbench.model.timed import Timed
from workbench.plots.explore.scales import to_plain

_LOG = pl.col("slowdown").log()


def list_parameters(document: Timed) -> tuple[str, ...]:
    """List the columns in which a problem's candidates can differ, other than the kernel's whole name."""
    return tuple(name for name in document.kernel_columns if name in document.table("candidates") and name != "kernel")


def list_candidates(document: Timed, problems: pl.Series | None) -> pl.DataFrame:
    parameters = list_parameters(document)
    rows = list_timed_candidates(document, problems, parameters)
    return rows.with_columns(to_plain(rows[name]) for name in parameters)


def measure_effects(candidates: pl.DataFrame, parameters: tuple[str, ...]) -> pl.DataFrame:
    """Give the `share` of the variance of log time that each `parameter` explains alone, the largest first.

    Variances are taken within each problem and then pooled, so a problem's size explains nothing. They are adjusted for
    the number of a parameter's values, since many values fit any times by chance. The share is null for a parameter of
    which no value comes twice in a problem. One that varies in no problem is left out.
    """

    def measure_spread(*keys: str) -> tuple[float, int]:
        groups = candidates.group_by("number", *keys).agg(squares=_LOG.var(0) * pl.len())
        return float(groups["squares"].sum()), candidates.height - groups.height

    total, freedom = measure_spread()
    rows = []
    for name in parameters:
        left, own_freedom = measure_spread(name)
        if own_freedom < freedom:
            rows.append((name, max(1 - left / own_freedom / (total / freedom), 0.0) if own_freedom and total else None))
    effects = pl.DataFrame(rows, {"parameter": pl.String, "share": pl.Float64}, orient="row")
    return effects.sort("share", descending=True, nulls_last=True, maintain_order=True)
