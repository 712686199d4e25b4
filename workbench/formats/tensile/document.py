"""What the documents of Tensile's folder share: they answer GEMMs, and two of them route sizes to solutions."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import TYPE_CHECKING

import polars as pl
from typing_extensions import Self

from workbench.core.findings import Finding, note, reject
from workbench.core.progress import track
from workbench.core.units import count
from workbench.documents.document import Document
from workbench.formats.tensile.asserts import Assert, find_rejected
from workbench.formats.tensile.log_syntax import GEMMS, accept_gemms
from workbench.formats.tensile.matching import GRID
from workbench.formats.tensile.parameters import Parameters, count_differences, describe_solutions, have_no_effect
from workbench.formats.tensile.sizes import spell_sizes
from workbench.model.comparing import FILE_WIDE, Comparison, DiffDetails, SideTable
from workbench.model.diff import Diff
from workbench.model.entries import Terms
from workbench.model.gate import WORSE
from workbench.model.kernel_changes import ABSENT, Difference
from workbench.model.query import Query

if TYPE_CHECKING:
    from workbench.plots.chart import Chart
    from workbench.plots.theme import Palette
    from workbench.views.base import Screen

#: A route is a size's solution on each side, by number.
ROUTE = ["before_solution", "after_solution"]
_ONLY_FILE_WIDE = "only the file-wide change"
_NEARLY_ALL = 0.8


class GemmDocument(Document):
    log_syntax = GEMMS

    @property
    def terms(self) -> Terms:
        return Terms("size", problem="GEMM", near=GRID, near_words="a nearby size")

    def accept_queries(self, queries: Sequence[Query]) -> list[Query | None]:
        return accept_gemms(queries)

    def list_own_charts(self, palette: "Palette") -> Sequence["Chart"]:
        from workbench.formats.tensile.plots.charts import list_document_charts

        return list_document_charts(self, palette)

    def list_diff_charts(self, diff: Diff[Self], palette: "Palette") -> Sequence["Chart"]:
        from workbench.formats.tensile.plots.charts import list_diff_charts

        return list_diff_charts(diff, palette)

    def build_screen(self) -> "Screen":
        from workbench.formats.tensile.views.screens import SCREENS

        return SCREENS[self.kind]


class SizeDocument(GemmDocument):
    """A built library or a logic file. A size has changed when the parameters of its `solution` have."""

    entries_name = "sizes"

    @abstractmethod
    def read_parameters(self, solution: int) -> Parameters | None:
        """Give every parameter of a solution, or None if there is no such solution."""

    @abstractmethod
    def _compare_stored(self, after: Self, old: int, new: int) -> list[Difference] | None:
        """List how two solutions are stored differently, or give None where a side has no such solution."""

    @abstractmethod
    def _read_asserts(self, after: Self, old: int, new: int) -> tuple[frozenset[Assert], frozenset[Assert]]:
        """Give what two solutions demand of a size. Both may be left empty where they are the same."""

    def spell_problems(self, rows: pl.DataFrame) -> pl.Expr:
        return pl.col("problem") if "problem" in rows else spell_sizes(rows)

    def compare_solutions(self, after: Self, old: int, new: int) -> tuple[list[Difference], list[Difference]]:
        """List the differences that make two solutions two kernels, and those that leave them one."""
        if (found := self._compare_stored(after, old, new)) is None:
            sides = [ABSENT if side.read_parameters(n) is None else str(n) for side, n in ((self, old), (after, new))]
            return [] if sides == [ABSENT, ABSENT] else [Difference("solution", *sides)], []
        return ([], found) if found and have_no_effect(found, after.read_parameters(new) or {}) else (found, [])

    def list_differences(self, after: Self, pairs: pl.DataFrame) -> list[list[Difference]]:
        routes = track(pairs.select(ROUTE).iter_rows(), "Comparing kernels", pairs.height)
        return [self.compare_solutions(after, *route)[0] for route in routes]

    def describe_changes(self, after: Self, suspects: pl.DataFrame) -> pl.DataFrame:
        """Also give the `file_wide` change, which each size's words leave out, and what a new solution `needs`."""
        routes = suspects.group_by(ROUTE).len().sort(ROUTE)
        found = self.list_differences(after, routes)
        file_wide = _find_file_wide(found, routes["len"], min(self.active_entries.height, after.active_entries.height))
        own = [describe_solutions([change for change in changes if change not in file_wide]) for changes in found]
        words = [rest or (_ONLY_FILE_WIDE if changes else "") for changes, rest in zip(found, own, strict=True)]
        routes = routes.select(
            *ROUTE, words=pl.Series(words, dtype=pl.String), is_own=pl.Series(own, dtype=pl.String) != ""
        )
        rows = suspects.select("id", *ROUTE).join(routes, on=ROUTE, maintain_order="left")
        rows = rows.join(self._find_rejected(after, suspects, routes), on="id", how="left", maintain_order="left")
        told = pl.format("no longer served, as its solution needs {}; {}", "needs", "words").str.strip_suffix("; ")
        return rows.select(
            what_changed=pl.coalesce(told, "words"),
            retuned=pl.col("is_own") | pl.col("needs").is_not_null(),
            needs="needs",
            is_same_kernel=pl.col("words") == "",
            file_wide=pl.repeat(describe_solutions(file_wide) or None, pl.len(), dtype=pl.String),
        )

    def _find_rejected(self, after: Self, rows: pl.DataFrame, routes: pl.DataFrame) -> pl.DataFrame:
        """Give the `id` of each size that its old solution accepted and its new one does not, and what that `needs`."""
        both = {route: self._read_asserts(after, *route) for route in routes.select(ROUTE).rows()}
        stricter = {route: sides for route, sides in both.items() if sides[1] - sides[0]}
        if not stricter:
            return pl.DataFrame(schema={"id": pl.Int64, "needs": pl.String})
        old, new = ({route[side]: sides[side] for route, sides in stricter.items()} for side in (0, 1))
        rows = rows.join(pl.DataFrame(list(stricter), schema=ROUTE, orient="row"), on=ROUTE, how="semi")
        rows = rows if "batch" in rows else rows.with_columns(batch="after_batch")
        lost = find_rejected(rows, "after_solution", new).join(
            find_rejected(rows, "before_solution", old), on="id", how="anti"
        )
        return lost.select("id", "needs")

    def extend_diff_table(self, comparison: Comparison[Self]) -> pl.DataFrame:
        sides = (f"{side}_{name}" for name in ("solution", "tile") for side in ("before", "after"))
        own = comparison.pairs.select(
            *sides,
            fails_gate=pl.col("needs").is_not_null(),
            renumbered=(pl.col("change") == "unchanged") & (pl.col("before_solution") != pl.col("after_solution")),
        )
        return comparison.table.with_columns(*own, pl.col(pl.Categorical).cast(pl.String))

    def explain_sizes(
        self,
        comparison: Comparison[Self],
        solutions: pl.DataFrame,
        brief: tuple[str, ...],
        twins: Sequence[tuple[int, int]] = (),
    ) -> DiffDetails:
        """Give the details that both kinds have.

        `solutions` are those that only one side has, and `twins` the equal solutions of two pools, which have no sizes.
        """
        pairs, findings, addendum = comparison.pairs, list[Finding](), ""
        if (lost := pairs.drop_nulls("needs")).height:
            cause = f"{lost['problem'][0]} is no longer served, as its solution needs {lost['needs'][0]}"
            findings.append(reject(WORSE, f"{count(lost.height, 'size')} lost; {cause}."))
        if len(file_wide := pairs["file_wide"].drop_nulls()):
            findings.append(note(FILE_WIDE, f"File-wide: {file_wide[0]}."))
            others = pairs.filter(~pl.col("retuned"), change="changed").height
            addendum = f"{pairs['retuned'].sum():,} retuned; {others:,} have {_ONLY_FILE_WIDE}."
        is_used = pl.col("sizes") > 0 if self.terms.entry == "size" else pl.lit(value=True)
        if idle := solutions.filter(~is_used).height:
            findings.append(note("idle-solutions", f"No size uses {count(idle, 'solution')} that came or went."))
        routes = dict.fromkeys([*pairs.filter("is_same_kernel").select(ROUTE).unique().sort(ROUTE).rows(), *twins])
        derived = count_differences(
            one for route in routes for one in comparison.before.compare_solutions(self, *route)[1]
        )
        tables = {"solutions": SideTable(solutions, brief, is_used), "derived_changes": SideTable(derived)}
        return DiffDetails(findings, tables, addendum=addendum)


def _find_file_wide(found: list[list[Difference]], sizes: pl.Series, total: int) -> list[Difference]:
    """Find the differences of nearly all sizes, in more than one kernel. `found` and `sizes` are by route."""
    if sizes.sum() < _NEARLY_ALL * total:
        return []
    reach, routes = Counter[Difference](), Counter(chain.from_iterable(found))
    for changes, amount in zip(found, sizes, strict=True):
        reach.update(dict.fromkeys(changes, amount))
    return [change for change, amount in reach.items() if amount >= _NEARLY_ALL * total and routes[change] > 1]
