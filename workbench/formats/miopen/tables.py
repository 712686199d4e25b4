"""What is derived from the candidates: each solver's record, and the winners under other rules."""

from collections.abc import Collection

import polars as pl

from workbench.formats.miopen.content import Content

_rank, _slowdown = pl.col("rank"), pl.col("slowdown")


def contested(candidates: pl.DataFrame) -> pl.DataFrame:
    """Those with a time and a timed rival. A solver that ran alone would count as 1× whatever its speed."""
    timed = candidates.drop_nulls("slowdown")
    line = pl.col("line")
    return timed.filter((line == line.shift()) | (line == line.shift(-1)))


def solvers_table(candidates: pl.DataFrame, solvers: tuple[str, ...]) -> pl.DataFrame:
    alone = (_rank == 1) & (_rank.shift(-1, fill_value=1) == 1)
    counts = candidates.select("engine", wins=_rank == 1, alone=alone).group_by("engine")
    slowdowns = contested(candidates.select("line", "engine", "slowdown")).group_by("engine")
    return (
        counts.agg(entries=pl.len(), wins=pl.sum("wins"), alone=pl.sum("alone"))
        .join(slowdowns.agg(median_slowdown=_slowdown.median(), worst_slowdown=_slowdown.max()), "engine", "left")
        .select(
            pl.col("engine").cast(pl.Enum(solvers)).to_physical().cast(pl.Int64).alias("id"),
            "engine",
            pl.col("entries", "wins", "alone").cast(pl.Int64),
            (pl.col("wins") / pl.col("entries")).alias("win_share"),
            "median_slowdown",
            "worst_slowdown",
        )
        .sort("wins", "entries", "engine", descending=[True, True, False])
    )


def moves(content: Content, cap: int | None, banned: Collection[str]) -> pl.DataFrame:
    """The entries whose winner breaks the rules, each with the first candidate that keeps them."""

    def allowed(solver: str) -> pl.Expr:
        fits = pl.lit(value=True) if cap is None else pl.col("workspace_bytes") <= cap
        return fits & ~pl.col(solver).is_in(list(banned))

    losing = content.entries.lazy().filter(~allowed("winner"))
    heirs = content.candidates.lazy().filter(_rank > 1, allowed("engine"))
    heirs = heirs.filter(pl.col("line").ne_missing(pl.col("line").shift())).select(
        id="line", new_engine="engine", after_ms="time_ms", new_workspace_bytes="workspace_bytes", new_rank="rank"
    )
    before, after = pl.col("time_ms"), pl.col("after_ms")
    return (
        losing.join(heirs, on="id", how="left", maintain_order="left")
        .select(
            *("id", "problem", pl.col("winner").alias("engine"), "workspace_bytes"),
            *("new_engine", "new_workspace_bytes", "new_rank", before.alias("before_ms"), after),
            ratio=pl.when(before > 0, after > 0).then(after / before),
        )
        .sort(pl.col("new_engine").is_not_null(), -pl.col("ratio"), nulls_last=True, maintain_order=True)
        .collect()
    )
