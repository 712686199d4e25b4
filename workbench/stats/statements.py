"""A judged diff in words and figures, for every format that has timings."""

from collections.abc import Iterator

import polars as pl

from workbench.core.summary import Figure, counted
from workbench.core.units import change, count, duration
from workbench.stats.verdicts import Run


def _tally(table: pl.DataFrame, verdict: str) -> int:
    return int((table["verdict"] == verdict).sum())


def verdict_counts(table: pl.DataFrame) -> list[str]:
    return [f"{n:,} {verdict}" for verdict in ("slower", "faster") if (n := _tally(table, verdict))]


def overall(run: Run) -> str:
    """For example "10% slower overall"."""
    if run.low <= 1 <= run.high:
        return "no overall change beyond noise"
    size = change(run.geometric_mean).lstrip("+−")
    return f"{size} {'slower' if run.geometric_mean > 1 else 'faster'} overall"


def figures(table: pl.DataFrame, run: Run) -> tuple[Figure, ...]:
    return (
        counted("slower", _tally(table, "slower"), "bad"),
        counted("faster", _tally(table, "faster"), "good"),
        counted("inconclusive", _tally(table, "inconclusive")),
        Figure("geo. mean", change(run.geometric_mean), "bad" if run.low > 1 else "good" if run.high < 1 else "plain"),
    )


def notes(run: Run) -> Iterator[str]:
    if run.moved_together:
        way = "slower" if run.geometric_mean > 1 else "faster"
        amount = f", typically by {duration(abs(run.median_delta_ms))} whatever their size" if run.additive else ""
        yield f"The whole run moved together: {run.agreeing:.0%} of entries are {way}{amount}."
    yield (
        f"Geometric mean {change(run.geometric_mean)} ({change(run.low)} to {change(run.high)}); "
        f"total time {duration(run.before_total_ms)} → {duration(run.after_total_ms)} "
        f"({change(run.after_total_ms / run.before_total_ms)})."
    )


def regressions(table: pl.DataFrame, run: Run | None) -> Iterator[str]:
    """Reasons to fail a gate, which is stricter than a verdict: many entries make a false alarm likely."""
    failing = table.filter("fails_gate").sort("ratio", descending=True)
    if failing.height:
        worst = failing.row(0, named=True)
        yield f"{count(failing.height, 'entry')} clearly slower; worst {change(worst['ratio'])}: {worst['problem']}."
    if run and run.fails_gate:
        yield f"The run is {overall(run)}."
