"""The choices and diff of a library and of a logic file. A size has changed when its solution's parameters have."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain

import polars as pl
from typing_extensions import Self

from workbench.core.choices import Choices
from workbench.core.document import D
from workbench.core.progress import track
from workbench.core.summary import Summary
from workbench.core.units import count
from workbench.formats.tensile.asserts import Assert, rejected
from workbench.formats.tensile.parameters import (
    ABSENT,
    Difference,
    Parameters,
    counted_differences,
    differences_table,
    have_no_effect,
    tuned_first,
)
from workbench.formats.tensile.sizes import size_label, size_names
from workbench.stats.choice_diff import ChoiceDiff

#: A route is a size's solution on each side, by number.
ROUTE = ["before_solution", "after_solution"]
_REJECTED = "no longer served"
_FILE_WIDE = "only the file-wide change"
_NEARLY_ALL = 0.8


class SizeChoices(Choices[D]):
    """Its rows also have `solution`, and their label is its tile."""

    noun = "size"
    #: What `differences` found in nearly every size, and so left out of their words.
    file_wide: Sequence[Difference] = ()

    @abstractmethod
    def parameters(self, solution: int) -> Parameters | None:
        """None where there is no such solution."""

    @abstractmethod
    def _differing(self, after: Self, old: int, new: int) -> list[Difference] | None:
        """None where a side has no such solution."""

    @abstractmethod
    def _asserts(self, after: Self, old: int, new: int) -> tuple[frozenset[Assert], frozenset[Assert]]:
        """What two solutions demand of a size. Both may be left empty where they are the same."""

    @cached_property
    def without_effect(self) -> dict[tuple[int, int], list[Difference]]:
        """By route, the differences that `between` has set aside."""
        return {}

    def between(self, after: Self, old: int, new: int) -> list[Difference]:
        """How two solutions differ, or nothing if they are one kernel all the same."""
        if (found := self._differing(after, old, new)) is None:
            sides = [ABSENT if side.parameters(n) is None else str(n) for side, n in ((self, old), (after, new))]
            return [] if sides == [ABSENT, ABSENT] else [Difference("solution", *sides)]
        if found and have_no_effect(found, after.parameters(new) or {}):
            self.without_effect[old, new] = found
            return []
        return found

    def problem(self, rows: pl.DataFrame) -> pl.Expr:
        return size_label(rows)

    def differences(self, after: Self, suspects: pl.DataFrame) -> pl.Series:
        routes = suspects.group_by(ROUTE).len().sort(ROUTE)
        pairs = track(routes.select(ROUTE).iter_rows(), "Comparing kernels", routes.height)
        found = [self.between(after, *route) for route in pairs]
        self.file_wide = _shared(found, routes["len"], min(self.in_force.height, after.in_force.height))
        own = ([change for change in changes if change not in self.file_wide] for changes in found)
        words = (tuned_first(rest) or (_FILE_WIDE if changes else "") for changes, rest in zip(found, own, strict=True))
        texts, routes = pl.Series("words", list(words), pl.String), routes.drop("len")
        rows = suspects.select("id", *ROUTE).join(routes.with_columns(texts), on=ROUTE, maintain_order="left")
        rows = rows.join(self._newly_rejected(after, suspects, routes), on="id", how="left", maintain_order="left")
        told = pl.format(f"{_REJECTED}, as its solution needs {{}}; {{}}", "needs", "words").str.strip_suffix("; ")
        return rows.select(pl.coalesce(told, "words")).to_series()

    def _newly_rejected(self, after: Self, rows: pl.DataFrame, routes: pl.DataFrame) -> pl.DataFrame:
        """The `id` of each size that its old solution accepted and its new one does not, and what that `needs`."""
        both = {route: self._asserts(after, *route) for route in routes.rows()}
        stricter = {route: sides for route, sides in both.items() if sides[1] - sides[0]}
        if not stricter:
            return pl.DataFrame(schema={"id": pl.Int64, "needs": pl.String})
        old, new = ({route[side]: sides[side] for route, sides in stricter.items()} for side in (0, 1))
        rows = rows.join(pl.DataFrame(list(stricter), schema=ROUTE, orient="row"), on=ROUTE, how="semi")
        lost = rejected(rows, "after_solution", new).join(rejected(rows, "before_solution", old), on="id", how="anti")
        return lost.select("id", "needs")


def _shared(found: list[list[Difference]], sizes: pl.Series, total: int) -> list[Difference]:
    """The differences of nearly all sizes, in more than one kernel. `found` and `sizes` are by route."""
    if sizes.sum() < _NEARLY_ALL * total:
        return []
    reach, routes = Counter[Difference](), Counter(chain.from_iterable(found))
    for changes, amount in zip(found, sizes, strict=True):
        reach.update(dict.fromkeys(changes, amount))
    return [change for change, amount in reach.items() if amount >= _NEARLY_ALL * total and routes[change] > 1]


class SizeDiff(ChoiceDiff[D]):
    _old: SizeChoices[D]
    _new: SizeChoices[D]

    def parameters(self, row_id: int) -> pl.DataFrame:
        """The parameters that differ for one row of the main table."""
        routes = self.table().filter(pl.col("id") == row_id).select(ROUTE).drop_nulls().rows()
        return differences_table(chain.from_iterable(self._old.between(self._new, *route) for route in routes))

    def changes(self) -> pl.DataFrame:
        rows = self.table().filter((pl.col("change") != "unchanged") | pl.col("fails_gate"))
        change = pl.col("change")
        earlier = [pl.col("fails_gate"), change == "removed", pl.col("retuned"), change == "added"]
        return rows.sort(
            *(~rank.fill_null(value=False) for rank in earlier),
            pl.col("^perf_ratio$"),
            nulls_last=True,
            maintain_order=True,
        )

    def notable(self, name: str) -> pl.DataFrame:
        rows = super().notable(name)
        return rows.filter(pl.col("sizes") > 0) if name == "solutions" and self._noun == "size" else rows

    @property
    def _is_retuned(self) -> pl.Expr:
        return pl.col("retuned")

    def highlights(self) -> Iterable[str]:
        self.table()
        return [f"File-wide: {tuned_first(list(self._old.file_wide))}."] if self._old.file_wide else []

    def summary(self) -> Summary:
        summary, table = super().summary(), self.table()
        notes = list(self.highlights())
        if self._old.file_wide:
            retuned, others = table["retuned"].sum(), self._count("what_changed", _FILE_WIDE)
            summary = replace(
                summary, sentence=f"{summary.sentence} {retuned:,} retuned; {others:,} have {_FILE_WIDE}."
            )
        if idle := self.table("solutions").height - self.notable("solutions").height:
            notes.append(f"No size uses {count(idle, 'solution')} that came or went.")
        return replace(summary, notes=tuple(notes))

    def _build_table(self, name: str) -> pl.DataFrame:
        if name != "derived_changes":
            return super()._build_table(name)
        self.table()
        return counted_differences(chain.from_iterable(self._old.without_effect.values()))

    def _shaped(self, rows: pl.DataFrame) -> pl.DataFrame:
        unchanged = pl.col("change") == "unchanged"
        one_sided = pl.col("change").replace({"added": "new size, tile ", "removed": "size removed, tile "})
        one_sided += pl.coalesce("after_label", "before_label", pl.lit("unknown"))
        words = pl.when(unchanged).then(pl.lit("")).otherwise(pl.coalesce("what_changed", one_sided))
        names = {"id": "id", "solution": "solution", "label": "tile", "score": "perf"}
        sides = {f"{side}_{new}": f"{side}_{old}" for side in ("after", "before") for old, new in names.items()}
        return rows.select(
            *("id", "problem", "change", words.alias("what_changed")),
            *(pl.col(name).cast(pl.String) for name in ("problem_type", "table") if name in rows.columns),
            *size_names(rows),
            **{new: old for new, old in sides.items() if old in rows.columns and old != "after_id"},
            retuned=(pl.col("change") == "changed") & (pl.col("what_changed") != _FILE_WIDE),
            fails_gate=words.str.starts_with(_REJECTED),
            renumbered=unchanged & (pl.col("before_solution") != pl.col("after_solution")),
        )

    def _regressions(self) -> Iterable[str]:
        lost = self.table().filter(pl.col("what_changed").str.starts_with(_REJECTED))
        if lost.height:
            yield f"{count(lost.height, 'size')} lost; {lost['problem'][0]} is {lost['what_changed'][0].split(';')[0]}."
