"""A rocSPARSE reproducibility report."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import polars as pl

from workbench.core.document import Document
from workbench.core.findings import Finding
from workbench.core.origin import Origin
from workbench.core.source import Source
from workbench.core.summary import Summary, counted
from workbench.core.units import count
from workbench.formats.rocsparse import check, tables
from workbench.formats.rocsparse.model import Content
from workbench.formats.rocsparse.read import read_content


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SparseReport(Document):
    kind = "rocsparse"
    title = "rocSPARSE report"
    read_only = True

    _content: Content

    @property
    def config(self) -> dict[str, Any]:
        """The run's `date` (of compiling), `command`, `gpu` and `num_iterations`."""
        return self._content.config.model_dump()

    @property
    def level(self) -> int | None:
        """0 lists untried combinations too, 1 only what ran, and 2 no tests. None for an empty report."""
        routines = self._content.results.routines
        if not routines:
            return None
        if any(routine.coverage is not None for routine in routines):
            return 0
        return 1 if any(c.tests is not None for routine in routines for c in routine.classification) else 2

    @property
    def table_names(self) -> tuple[str, ...]:
        return tuple(tables.BRIEF)

    def brief_columns(self, name: str | None = None) -> tuple[str, ...]:
        return tables.BRIEF[name or "tests"]

    def summary(self) -> Summary:
        routines, config = self.table("routines"), self._content.config
        total = routines.select(pl.col(pl.Int64).exclude("id").sum()).row(0, named=True)
        figures = (
            counted("reproducible", total["reproducible"], "good"),
            counted("not reproducible", total["non_reproducible"], "warn"),
            counted("failed", total["execution_failed"] + total["test_failed"], "bad"),
            counted("no evidence", total["non_tested"] + total["irrelevant"]),
        )
        sentence = f"{total['reproducible']:,} of {count(total['num_tests'], 'test')} reproducible"
        sentence = f"{sentence}, in {count(routines.height, 'routine')}." if routines.height else "No test ran."
        notes = [f"{config.gpu}, {count(config.num_iterations, 'run')} of each test, compiled {config.date}."]
        if self.level == 2:
            notes[0] += " Level 2 lists no tests: see the classes and routines."
        return Summary(sentence, figures, notes=(*notes, f"Command: {config.command}"))

    def to_bytes(self) -> bytes:
        return self.origin.data

    def to_json(self) -> str:
        """The report as valid JSON, with real numbers and `input` as a list of pairs. `wb.load` opens it again."""
        return json.dumps(self._content.model_dump(exclude_none=True), indent=2) + "\n"

    @cached_property
    def _classes(self) -> list[tables.Placed]:
        return list(tables.placed_classes(self._content))

    def _build_table(self, name: str) -> pl.DataFrame:
        if name == "tests":
            return tables.tests_table(self._classes)
        if name == "classes":
            return tables.classes_table(self._classes)
        if name == "routines":
            return tables.routines_table(self._content)
        return tables.arguments_table(self._classes, self.table())

    def _preview(self) -> pl.DataFrame:
        return self.table("routines").select(self.brief_columns("routines"))

    def _check(self) -> Iterable[Finding]:
        return check.findings(self._content, self._classes, self.table())


def read(source: Source) -> SparseReport:
    return SparseReport(origin=Origin(source), _content=read_content(source))
