"""Which solution of a library each of many GEMMs gets."""

import re
from typing import ClassVar

import polars as pl

from workbench.core import coverage
from workbench.core.summary import Summary, counted
from workbench.core.units import count
from workbench.formats.tensile.library.select import select
from workbench.formats.tensile.library.store import Store
from workbench.problems.gemm import Gemm, by_field, is_keyword, make_gemm, parse_keywords


class Coverage(coverage.Coverage[Gemm]):
    """A row for each GEMM, with its `outcome`: exact, grid or unanswered."""

    _noun = "GEMM"
    _header = ("m", "n", "k")
    # Bare numbers are a size, so a count may lead only a command.
    _line = re.compile(r"(?:(?P<leading>[0-9]+) (?=\S*-bench ))?(?P<problem>.*?)(?: calls=(?P<calls>[0-9]+))?")
    _columns: ClassVar = {
        "index": pl.Int64,
        "tile": pl.String,
        "table": pl.String,
        "reason": pl.String,
        "shard": pl.String,
    }
    _missed = "unanswered"

    def __init__(self, store: Store, gemms: coverage.Problems, shared: coverage.Record) -> None:
        self._store, self._shared = store, by_field(shared.items())
        super().__init__(gemms)

    @property
    def table_names(self) -> tuple[str, ...]:
        return ("gemms",)

    def brief_columns(self, name: str | None = None) -> tuple[str, ...]:
        return ("problem", "outcome", "index", "tile")

    def summary(self) -> Summary:
        exact, grid, unanswered = map(self._count, ("exact", "grid", "unanswered"))
        figures = (counted("exact", exact, "good"), counted("grid", grid), counted("unanswered", unanswered, "bad"))
        notes = (*self._notes(), "A grid answer is the kernel of a nearby size, so those GEMMs may gain from tuning.")
        return Summary(f"{exact:,} of {count(self.table().height, 'GEMM')} tuned exactly.", figures, notes=notes)

    def _reads(self, column: str) -> bool:
        return is_keyword(column)

    def _problem(self, given: str | coverage.Record) -> Gemm:
        return make_gemm(self._shared | (parse_keywords(given) if isinstance(given, str) else by_field(given.items())))

    def _turn(self, problem: Gemm) -> str:
        """So that a shard is read once, however small the cache."""
        return problem.problem_type

    def _answer(self, problem: Gemm) -> tuple[object, ...]:
        found = select(self._store, problem, 1)
        tile = found.candidates[0].solution.tile if found.found else None
        return str(problem), found.outcome, found.index, tile, found.table, found.reason, found.shard

    def _build_table(self, name: str) -> pl.DataFrame:
        return super()._build_table(name).select("id", "problem", "outcome", *self._columns, "name", "calls", "found")
