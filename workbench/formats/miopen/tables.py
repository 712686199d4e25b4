"""What is derived from the candidates: each solver's record, and the winners under other rules."""

import math
from collections.abc import Collection

import numpy as np
import polars as pl

from workbench.formats.miopen.content import Content
from workbench.problems.convolution_keys import KEY_COLUMNS

_rank, _slowdown = pl.col("rank"), pl.col("slowdown")


def list_candidates(content: Content) -> pl.DataFrame:
    """List every candidate with the columns of its key. There can be a million, so their texts are categories."""
    keys = content.entries.select(KEY_COLUMNS).cast({pl.String: pl.Categorical})[content.owners]
    return content.candidates.drop("line").with_columns(kernel="engine", in_force=_rank == 1).hstack(keys)


def select_contested(candidates: pl.DataFrame) -> pl.DataFrame:
    """Select the timed candidates that have a timed rival. One that ran alone would count as 1× whatever its speed."""
    timed = candidates.drop_nulls("slowdown")
    line = pl.col("line")
    return timed.filter((line == line.shift()) | (line == line.shift(-1)))


def build_solvers_table(candidates: pl.DataFrame, solvers: tuple[str, ...]) -> pl.DataFrame:
    alone = (_rank == 1) & (_rank.shift(-1, fill_value=1) == 1)
    counts = candidates.select("engine", wins=_rank == 1, alone=alone).group_by("engine")
    slowdowns = select_contested(candidates.select("line", "engine", "slowdown")).group_by("engine")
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


def list_moves(content: Content, cap: int | None, banned: Collection[str]) -> pl.DataFrame:
    """List the entries whose winner breaks the rules, each with the first candidate that keeps them."""

    def keeps_rules(solver: str) -> pl.Expr:
        fits = pl.lit(value=True) if cap is None else pl.col("workspace_bytes") <= cap
        return fits & ~pl.col(solver).is_in(list(banned))

    loses = content.entries.select(~keeps_rules("winner")).to_series()
    theirs = np.repeat(loses.to_numpy(), content.entries["candidates"].to_numpy())
    heirs = content.candidates.select(
        "engine", "workspace_bytes", id="line", after_ms="time_ms", new_rank="rank"
    ).filter(theirs)
    heirs = heirs.filter(keeps_rules("engine")).filter(pl.col("id").ne_missing(pl.col("id").shift()))
    losing = content.entries.select("id", "problem", "workspace_bytes", engine="winner", before_ms="time_ms")
    before, after = pl.col("before_ms"), pl.col("after_ms")
    return (
        losing.filter(loses)
        .join(heirs, on="id", how="left", suffix="_new", maintain_order="left")
        .select(
            *("id", "problem", "engine", "workspace_bytes", pl.col("engine_new").alias("new_engine")),
            *(pl.col("workspace_bytes_new").alias("new_workspace_bytes"), "new_rank", before, after),
            ratio=pl.when(before > 0, after > 0).then(after / before),
        )
        .sort(pl.when(after.is_null()).then(-math.inf).otherwise(-pl.col("ratio").fill_null(0)), maintain_order=True)
    )
