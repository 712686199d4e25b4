"""Adding a workload, and how the document answers it."""

import os
from dataclasses import replace
from functools import partial
from pathlib import Path

import polars as pl

from workbench.core import units
from workbench.core.errors import WorkbenchError
from workbench.core.gpus import Gpu
from workbench.core.source import Source
from workbench.model.answer import UNCLEAR
from workbench.plots.workload import list_coverage_charts
from workbench.views.base import Tab, View
from workbench.views.charts import ChartPane
from workbench.views.notice import Action, Notice
from workbench.views.parts import markup
from workbench.views.parts.choice import Choice
from workbench.views.parts.field import Field
from workbench.views.parts.layout import add_classes, button, column, row, set_visible, split
from workbench.views.parts.table import DataTable, table_pane
from workbench.views.parts.upload import Upload
from workbench.views.state import State
from workbench.views.workload_filter import OUTCOME_TONES
from workbench.workloads.coverage import Coverage
from workbench.workloads.workload import MEASURED

_ADVICE = (
    "Paste lines of a log, or problems as Look up takes them, with calls=N if you like. "
    "Or give the path of a log, a profiler trace, a list or a CSV; a * takes several. "
    "The other tabs then show only what it calls."
)


class AddWorkload(View):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        guard = state.guard
        self.problems = Field("Problems", guard(self._on_submit), placeholder="run/*.log", lines=6)
        browse = button("Browse…", guard(lambda: state.browse("Choose a log", self._use)))
        upload = Upload(guard(lambda name, data: self._use(Source(name, data))))
        invitation = markup.empty_state(
            "What does your model call?", "Add its log or its trace, to see what is tuned and where the time goes."
        )
        controls = row(button("Check coverage", guard(self._on_submit), classes="wb-primary"), browse, upload)
        self.children = [
            markup.Html(invitation),
            column(self.problems, markup.Html(markup.hint(_ADVICE)), controls, classes="wb-invited"),
        ]

    def _on_submit(self) -> None:
        if not (text := self.problems.value.strip()):
            raise WorkbenchError("Paste a log or a list, or give its path.")
        path = self.state.resolve_path(text)
        self._use(path if os.path.lexists(path) or ("*" in text and " " not in text) else text)

    def _use(self, log: Path | Source | str) -> None:
        state = self.state
        workload = state.document.coverage(log).workload
        if not workload.queries:
            raise WorkbenchError(" ".join(workload.summary().warnings))
        state.weigh_by(workload)
        state.go_to("Coverage")


class CoverageView(View):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        guard = state.guard
        self.which = Choice("Table", guard(lambda _: self._show_table()), look="bare-menu")
        self.gpu = Choice("GPU", guard(self._choose_gpu), look="menu")
        self.table = DataTable("Coverage", guard(self._explain), on_activate=guard(lambda _: self._reveal()))
        self.charts = ChartPane(state, on_select=self._on_pick)
        self._reason = add_classes(markup.Html(), "wb-grow")
        self._entry = button("Show the entry", guard(self._reveal))
        self._misses = button("", guard(lambda: self._download(rounded=False)), classes="wb-primary")
        self._inexact = button(
            "", guard(lambda: self._download(rounded=True)), tooltip="The misses, and those that another size answers"
        )
        left = column(self.gpu, table_pane(self.table, self.which), row(self._reason, self._entry, classes="wb-nowrap"))
        self.children = [split(left, column(row(self._misses, self._inexact), self.charts))]

    @property
    def _coverage(self) -> Coverage:
        assert self.state.coverage
        return self.state.coverage

    @property
    def _gpus(self) -> list[Gpu]:
        return list(dict.fromkeys([Gpu(), *self._coverage.gpus, self._coverage.workload.gpu]))

    def refresh(self) -> None:
        coverage, table = self._coverage, self._coverage.table()
        self.which.offer(
            {
                name: "GEMMs" if name == "gemms" else units.format_heading(name).capitalize()
                for name in coverage.table_names
            }
        )
        set_visible(self.which, coverage.table_names[1:])
        self.gpu.offer([*map(str, self._gpus)], str(coverage.workload.gpu))
        set_visible(self.gpu, coverage.gpus[1:] or self._gpus[2:])
        missed, inexact = (
            (table["outcome"] == coverage.document.terms.miss).sum(),
            (~table["outcome"].is_in(["exact", UNCLEAR])).sum(),
        )
        self._misses.description = f"Download {units.count(int(missed), 'miss')}"
        self._misses.tooltip = "For the library's tuner, the costliest first"
        self._inexact.description = f"All {inexact:,} not exact"
        set_visible(self._misses, missed)
        set_visible(self._inexact, inexact > missed)
        self.charts.show(list_coverage_charts(table, self.state.look().label_problem), table)
        self._show_table()

    def _show_table(self) -> None:
        coverage, name, look = self._coverage, self.which.value, self.state.look()
        self.table.look = (
            replace(
                look,
                tones={**look.tones, "outcome": OUTCOME_TONES},
                headings={**look.headings, "total_ms": "total", MEASURED: "measured"},
            )
            if name == coverage.table_names[0]
            else look
        )
        rows, columns = coverage.table(name), [column for column in coverage.brief_columns(name) if column != "text"]
        if name == coverage.table_names[0]:
            # What is not tuned is what there is to act on.
            rows = rows.sort("found", maintain_order=True)
            columns = sorted(
                (column for column in columns if column not in ("kernel", "time_ms")),
                key=lambda column: column != "outcome",
            )
        self.table.show(rows, columns, selection=(), empty="None.")
        self._explain([])

    def _on_pick(self, ids: list[int]) -> None:
        self.which.choose(self._coverage.table_names[0])
        self.table.select(ids)
        self._explain(ids)

    def _explain(self, ids: list[int]) -> None:
        is_main, rows = self.which.value == self._coverage.table_names[0], self.table.selected_rows
        reasons = rows.get_column("reason", default=rows.get_column("text", default=()))
        self._reason.show(
            markup.hint(
                *self._name_kernel(rows),
                *(reasons[:1] if len(reasons) else [" ".join(self._coverage.summary().notes[1:])]),
            )
        )
        self.charts.plot.select(ids if is_main else ())
        set_visible(self._entry, is_main and self._list_entry_ids())

    @staticmethod
    def _name_kernel(rows: pl.DataFrame) -> list[str]:
        kernels = rows.get_column("kernel", default=pl.Series()).head(1).drop_nulls()
        return [f"{units.shorten_name(kernel, 70)}. " for kernel in kernels]

    def _list_entry_ids(self) -> list[int]:
        main = self.state.document.table_names[0]
        own, answered = self._coverage.document.answer_links[main]
        wanted = self.table.selected_rows.filter("found")[answered].implode()
        table = self.state.document.table()
        return table.filter(table[own].is_in(wanted))["id"].to_list()

    def _reveal(self) -> None:
        if self.which.value == self._coverage.table_names[0] and (ids := self._list_entry_ids()):
            self.state.reveal(self.state.first_tab, self.state.document.table_names[0], ids[0])

    def _choose_gpu(self, name: str) -> None:
        gpu = next((gpu for gpu in self._gpus if str(gpu) == name), Gpu())
        self.state.weigh_by(replace(self._coverage.workload, gpu=gpu))

    def _download(self, *, rounded: bool, padded: bool = False) -> None:
        files = self._coverage.build_tuner_files("", rounded=rounded, padded=padded)
        for name, text in files.texts.items():
            self.state.download(name, text.encode())
        fewer = Action("Download the padded sizes", partial(self._download, rounded=rounded, padded=True))
        self.state.tell(Notice(f"{files.summary} {files.offer}", "good", (fewer,) if files.offer else ()))


COVERAGE = Tab(
    "Coverage",
    CoverageView,
    lambda state: None if state.workload else AddWorkload,
    lambda state: state.workload,
    "Add a model's workload…",
)
