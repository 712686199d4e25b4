"""What the size tables of a library and of a logic file share: their keys as columns, and their diff."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain

import numpy as np
import polars as pl

from workbench.core.diff import Diff, change_column, pair
from workbench.core.document import D
from workbench.core.parallel import collector_paused
from workbench.core.progress import track
from workbench.core.units import count
from workbench.formats.tensile.asserts import Assert, rejected
from workbench.formats.tensile.parameters import (
    Difference,
    Parameters,
    counted_differences,
    differences_table,
    have_no_effect,
    in_brief,
)
from workbench.problems.gemm import DIMENSIONS

#: In a range, the columns of `DIMENSIONS` hold the lower bounds and these the upper. -1 is no bound.
UPPER_BOUNDS = tuple(f"{name}_max" for name in DIMENSIONS)
_REJECTED = "no longer served"


def key_columns(keys: Sequence[Sequence[int]], dimensions: Sequence[str], *, ranges: bool) -> pl.DataFrame:
    """Keys of equal length as columns. A dimension that they lack is null."""
    names = [f"{name}{end}" for name in dimensions for end in (("", "_max") if ranges else ("",))]
    matrix = np.fromiter(chain.from_iterable(keys), np.int64, len(keys) * len(names)).reshape(len(keys), len(names))
    stored = {name: pl.Series(matrix[:, column]) for column, name in enumerate(names)}
    absent = pl.repeat(None, len(keys), dtype=pl.Int64, eager=True)
    return pl.DataFrame({name: stored.get(name, absent) for name in DIMENSIONS + (UPPER_BOUNDS if ranges else ())})


def size_names(table: pl.DataFrame) -> list[str]:
    return [name for name in DIMENSIONS + UPPER_BOUNDS if name in table.columns]


def sizes_in(table: pl.DataFrame) -> list[tuple[int, ...]]:
    """The distinct sizes of a table's rows, as the edits of a logic file take them."""
    names = [name for bounds in zip(DIMENSIONS, UPPER_BOUNDS, strict=True) for name in bounds if name in table.columns]
    return table.select(names).unique(maintain_order=True).rows()


def size_label(table: pl.DataFrame) -> pl.Expr:
    """`gemm.size_text` for every row."""

    def extent(name: str) -> pl.Expr:
        if f"{name}_max" not in table.columns:
            return pl.col(name).cast(pl.String)
        low, high = (pl.col(side).cast(pl.String).replace("-1", "") for side in (name, f"{name}_max"))
        single = high.is_null() | ((low == high) & (low != ""))
        return pl.when(single).then(low).otherwise(low + ".." + high)

    return pl.concat_str([f"{name}=" + extent(name) for name in DIMENSIONS], separator=" ", ignore_nulls=True)


def rows_in_force(table: pl.DataFrame, on: Sequence[str], rule: pl.Expr, speed: str) -> pl.DataFrame:
    """Of rows with one key, the one that the library reaches: the last in a grid, and elsewhere the fastest."""
    preference = pl.when(rule == "GridBased").then(pl.int_range(pl.len())).otherwise(pl.col(speed).fill_null(0))
    # Repeats are rare, so only the rows that may be one are ranked.
    rivals = table.filter(pl.struct(on).hash().is_duplicated()).sort(preference, descending=True, maintain_order=True)
    hidden = rivals.filter(~pl.struct(on).is_first_distinct())
    return table.filter(~pl.col("id").is_in(hidden["id"].implode()))


class SizeDiff(Diff[D]):
    """A size has changed when its solution's parameters have. Numbers and names do not count."""

    _noun = "size"

    def parameters(self, row_id: int) -> pl.DataFrame:
        """The parameters that differ for one row of the main table."""
        pairs = self.table().filter(pl.col("id") == row_id).select("before_solution", "after_solution").drop_nulls()
        return differences_table(chain.from_iterable(self._effective(*both) for both in pairs.iter_rows()))

    @abstractmethod
    def _differences(self, before: int, after: int) -> list[Difference]:
        """Between two solutions, by their numbers on each side."""

    @abstractmethod
    def _parameters_after(self, solution: int) -> Parameters: ...

    @abstractmethod
    def _asserts(self, before: int, after: int) -> tuple[frozenset[Assert], frozenset[Assert]]:
        """What two solutions demand of a size. Both may be left empty where they are the same."""

    @abstractmethod
    def _sides(self) -> tuple[pl.DataFrame, pl.DataFrame, list[str]]:
        """Each side's rows in force, with `id`, `solution` and `tile`, and the columns that identify a row."""

    def _effective(self, before: int, after: int) -> list[Difference]:
        """`_differences`, or none if they all leave the kernel the same. Those are kept for `_derived_changes`."""
        found = self._differences(before, after)
        if found and have_no_effect(found, self._parameters_after(after)):
            self._without_effect[before, after] = found
            return []
        return found

    @cached_property
    def _without_effect(self) -> dict[tuple[int, int], list[Difference]]:
        return {}

    def _derived_changes(self) -> pl.DataFrame:
        self.table()
        return counted_differences(chain.from_iterable(self._without_effect.values()))

    def _newly_rejected(self, rows: pl.DataFrame, routes: pl.DataFrame) -> pl.DataFrame:
        """The `id` of each size that its old solution accepted and its new one does not, and what that `needs`."""
        both = {route: self._asserts(*route) for route in routes.select("before_solution", "after_solution").rows()}
        stricter = {route: sides for route, sides in both.items() if sides[1] - sides[0]}
        if not stricter:
            return pl.DataFrame(schema={"id": pl.Int64, "needs": pl.String})
        old, new = ({route[side]: sides[side] for route, sides in stricter.items()} for side in (0, 1))
        keys = pl.DataFrame(list(stricter), schema=["before_solution", "after_solution"], orient="row")
        rows = rows.join(keys, on=keys.columns, how="semi")
        lost = rejected(rows, "after_solution", new).join(rejected(rows, "before_solution", old), on="id", how="anti")
        return lost.select("id", "needs")

    def _regressions(self) -> Iterable[str]:
        yield from super()._regressions()
        lost = self.table().filter(pl.col("what_changed").str.starts_with(_REJECTED))
        if lost.height:
            yield f"{count(lost.height, 'size')} lost; {lost['problem'][0]} is {lost['what_changed'][0].split(';')[0]}."

    @cached_property
    def _paired(self) -> pl.DataFrame:
        joined = pair(*self._sides())
        if "batch" not in joined.columns:
            joined = joined.with_columns(batch=pl.coalesce("after_batch", "before_batch"))
            joined = joined.drop("after_batch", "before_batch")
        both = ["before_solution", "after_solution"]
        routes = joined.select(both).drop_nulls().unique().sort(both)
        with collector_paused():
            pairs = track(routes.iter_rows(), "Comparing kernels", routes.height)
            texts = [in_brief(self._effective(*route)) for route in pairs]
            lost = self._newly_rejected(joined, routes)
        routes = routes.with_columns(what_changed=pl.Series(texts, dtype=pl.String))
        joined = joined.join(routes, on=both, how="left", maintain_order="left")
        if lost.height:
            told = pl.format(f"{_REJECTED}, as its solution needs {{}}; {{}}", "needs", "what_changed")
            joined = joined.join(lost, on="id", how="left", maintain_order="left")
            joined = joined.with_columns(what_changed=pl.coalesce(told.str.strip_suffix("; "), "what_changed"))
        joined = joined.drop("needs", strict=False).with_columns(change_column(pl.col("what_changed") != ""))
        words = {"added": "new size, tile ", "removed": "size removed, tile "}
        one_sided = pl.col("change").replace(words) + pl.coalesce("after_tile", "before_tile", pl.lit("unknown"))
        return joined.drop("after_id").with_columns(
            what_changed=pl.col("what_changed").fill_null(one_sided),
            renumbered=(pl.col("change") == "unchanged") & (pl.col("before_solution") != pl.col("after_solution")),
        )

    def changes(self) -> pl.DataFrame:
        order = pl.col("change").replace_strict({"changed": 0, "removed": 1, "added": 2}, return_dtype=pl.Int8)
        return super().changes().sort(order, maintain_order=True)
