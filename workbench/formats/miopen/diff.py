"""A user db compared with a system db, as MIOpen layers them."""

import polars as pl

from workbench.core.findings import note
from workbench.core.summary import build_count_figure
from workbench.core.units import count, format_change
from workbench.model.comparing import DiffDetails, SideTable

_BRIEF = ("problem", "user_winner", "system_winner", "system_ms", "user_ms", "slowdown")


def explain_layers(pairs: pl.DataFrame, user: str, user_candidates: pl.DataFrame, threshold: float) -> DiffDetails:
    """Say which records of the user db hide a faster one. `user` is the side that it is on, "before" or "after"."""
    system = "before" if user == "after" else "after"
    # Where the same solver wins, the same kernel runs, whatever time each db has for it.
    rows = pairs.filter(change="changed").select(
        *("id", "problem"),
        user_winner=f"{user}_kernel",
        user_ms=f"{user}_time_ms",
        system_winner=f"{system}_kernel",
        system_ms=f"{system}_time_ms",
        slowdown=pl.col(f"{user}_time_ms") / pl.col(f"{system}_time_ms"),
    )
    retried = user_candidates.select("problem", system_winner="engine", retimed_ms="time_ms")
    hidden = rows.filter(pl.col("slowdown") > 1 + threshold).join(retried, ["problem", "system_winner"], "left")
    hidden = hidden.sort("slowdown", "id", descending=[True, False])
    told = "none hides a faster one"
    if hidden.height:
        verb = "hides" if hidden.height == 1 else "hide"
        told = f"{hidden.height:,} {verb} a faster one; the worst is at {format_change(hidden['slowdown'][0])}"
    own = pairs.filter(pl.col("change").is_in(["added", "removed"])).height
    return DiffDetails(
        [note("layers", "The system db still serves every key that the user db lacks, so those are not listed.")],
        {"hidden": SideTable(hidden, _BRIEF)},
        headline=f"Of the user db's {count(pairs.height, 'record')}, {told}.",
        figures=(
            build_count_figure("hide a faster one", hidden.height, "bad"),
            build_count_figure("only in the user db", own),
        ),
    )
