"""A rocSPARSE reproducibility report."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import polars as pl
from typing_extensions import Self

from workbench.core.findings import Finding
from workbench.core.origin import Origin
from workbench.core.source import Source
from workbench.core.summary import Summary, build_count_figure
from workbench.core.units import count
from workbench.documents.document import Document
from workbench.formats.rocsparse import check, tables
from workbench.formats.rocsparse.diff import ReportDiff
from workbench.formats.rocsparse.model import Content
from workbench.formats.rocsparse.read import read_content
from workbench.formats.rocsparse.recognition import is_sparse_report
from workbench.model.diff import Diff, DiffOptions

if TYPE_CHECKING:
    from workbench.plots.chart import Chart
    from workbench.plots.theme import Palette
    from workbench.views.base import Screen


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SparseReport(Document):
    """A report of whether repeated tests gave the same bits. It picks no kernels, so it has no entries."""

    kind = "rocsparse"
    title = "rocSPARSE report"
    read_only = True
    entries_name = measure = None
    can_look_up = False

    _content: Content

    @classmethod
    def recognise(cls, source: Source) -> bool:
        return is_sparse_report(source)

    @classmethod
    def parse(cls, source: Source) -> Self:
        return cls(origin=Origin(source), _content=read_content(source))

    @property
    def config(self) -> dict[str, Any]:
        """The run's `date` (of compiling), `command`, `gpu` and `num_iterations`."""
        return self._content.config.model_dump()

    @property
    def level(self) -> int | None:
        """The level: 0 lists untried combinations too, 1 only what ran, and 2 no tests.

        It is None for an empty report.
        """
        routines = self._content.results.routines
        if not routines:
            return None
        if any(routine.coverage is not None for routine in routines):
            return 0
        return 1 if any(c.tests is not None for routine in routines for c in routine.classification) else 2

    @property
    def table_names(self) -> tuple[str, ...]:
        return tuple(tables.BRIEF)

    def _pick_brief_columns(self, name: str) -> tuple[str, ...]:
        return tables.BRIEF[name]

    def summary(self) -> Summary:
        routines, config = self.table("routines"), self._content.config
        total = routines.select(pl.col(pl.Int64).exclude("id").sum()).row(0, named=True)
        figures = (
            build_count_figure("reproducible", total["reproducible"], "good"),
            build_count_figure("not reproducible", total["non_reproducible"], "warn"),
            build_count_figure("failed", total["execution_failed"] + total["test_failed"], "bad"),
            build_count_figure("no evidence", total["non_tested"] + total["irrelevant"]),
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
        """Write the report as valid JSON, with real numbers and `input` as a list of pairs. `wb.load` opens it again.

        Examples:
            >>> import json
            >>> list(json.loads(wb.load("sample_configs/rocsparse/after.json").to_json()))
            ['config', 'results']
        """
        return json.dumps(self._content.model_dump(exclude_none=True), indent=2) + "\n"

    @cached_property
    def _classes(self) -> list[tables.PlacedClass]:
        return list(tables.list_classes(self._content))

    def _build_table(self, name: str) -> pl.DataFrame:
        if name == "tests":
            return tables.build_tests_table(self._classes)
        if name == "classes":
            return tables.build_classes_table(self._classes)
        if name == "routines":
            return tables.build_routines_table(self._content)
        return tables.build_arguments_table(self._classes, self.table())

    def _preview(self) -> pl.DataFrame:
        return self.table("routines").select(self.brief_columns("routines"))

    def _check(self) -> Iterable[Finding]:
        return check.list_findings(self._content, self._classes, self.table())

    def _build_diff(self, after: Self, options: DiffOptions) -> Diff[Self]:
        return ReportDiff(self, after, options)

    def list_own_charts(self, palette: "Palette") -> Sequence["Chart"]:
        from workbench.formats.rocsparse.plots.charts import list_document_charts

        return list_document_charts(self, palette)

    def list_diff_charts(self, diff: Diff[Self], palette: "Palette") -> Sequence["Chart"]:
        from workbench.formats.rocsparse.plots.charts import list_diff_charts

        return list_diff_charts(diff, palette)

    def build_screen(self) -> "Screen":
        from workbench.formats.rocsparse.views.screens import SCREEN

        return SCREEN
