"""A change of many files: the answer, its groups or its files, and the rows or findings of those selected."""

import posixpath

import polars as pl

from workbench.actions.folders.folder_diff import FolderDiff
from workbench.actions.workload_impact import measure_impact
from workbench.app import opening
from workbench.app.headline import answer
from workbench.core.units import count
from workbench.diffs.reports import build_diff_report
from workbench.model.gate import MISSING_EVIDENCE
from workbench.report.html import write_page
from workbench.views.base import View
from workbench.views.gate import render_gate_callout
from workbench.views.groups import GROUPS, list_grouped_ids, show_groups
from workbench.views.open_file import OpenFile
from workbench.views.parts import markup
from workbench.views.parts.choice import Choice
from workbench.views.parts.layout import add_classes, button, column, row, split
from workbench.views.parts.look import Look
from workbench.views.parts.table import DataTable, table_pane
from workbench.views.state import State
from workbench.workloads.impact import Impact
from workbench.workloads.workload import Workload

_COUNTS = {
    "removed": "lost",
    "slower": "slower",
    "faster": "faster",
    "changed": "changed",
    "moved": "moved",
    "added": "added",
}
_COUNTS |= {"new_errors": "new errors"}
_LOOK = Look(headings={"name": "file", "perf_ratio": "Δ perf"}, tones={"gate": {"fails": "bad", "not judged": "warn"}})
#: A change of so few rows is read row by row, so it opens on its files.
_FILES, _FEW_ROWS = "Files", 16
_TABLES = {"rows": "Rows", "new_findings": "New findings", "old_findings": "Old findings"}


class ReviewPanel(View):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        guard = state.guard
        self._shown: tuple[FolderDiff, Workload | None] | None = None
        self._impact: Impact | None = None
        self._answer = add_classes(markup.Html(), "wb-review-answer")
        self.files = DataTable(
            "Files of the change",
            guard(lambda _: self._show_inside()),
            on_activate=guard(lambda _: self._open_file()),
            look=_LOOK,
        )
        self.groups = DataTable("Groups of the change", guard(lambda _: self._show_inside()))
        self.by = Choice("List by", guard(lambda _: self._show_list()), [GROUPS, _FILES], look="bare-menu")
        self._list = column()
        self._panes = {GROUPS: table_pane(self.groups, self.by), _FILES: table_pane(self.files, self.by)}
        self.which = Choice("Inside the files", guard(lambda _: self._show_inside()), _TABLES, look="bare-menu")
        self.rows = DataTable(
            "Inside the change",
            guard(lambda _: self._describe()),
            on_activate=guard(lambda _: self._open_row()),
            look=_LOOK,
        )
        self._about = add_classes(markup.Html(), "wb-grow wb-review-about")
        self._open = button(
            "Open in Compare", guard(self._open_row), classes="wb-primary", tooltip="Or double-click a row"
        )
        report = button("Download report", guard(self._download), tooltip="One HTML file")
        panes = split(self._list, table_pane(self.rows, self.which), "wb-review")
        self.children = [self._answer, panes, row(self._about, report, self._open, classes="wb-nowrap")]

    @property
    def _review(self) -> FolderDiff:
        assert isinstance(self.state.review, FolderDiff)
        return self.state.review

    def refresh(self) -> None:
        """Show the review as it was left, unless a file or a branch has changed since."""
        self.state.review = self._review.refresh()
        review, workload = self._review, self.state.workload
        if (review, workload) == self._shown:
            return
        self._shown, self._impact = (review, workload), measure_impact(review, workload) if workload else None
        summary = (self._impact or review).summary()
        gate = render_gate_callout(
            self._impact or review, "" if self._impact else review.describe_gate_briefly(), *summary.warnings
        )
        self._answer.show(answer(summary), gate)
        counts = (
            pl.when(pl.col(name) > 0).then(pl.format("{} {}", name, pl.lit(word))) for name, word in _COUNTS.items()
        )
        files = review.table().with_columns(
            name=pl.col("file").str.extract(r"([^/]*)$"),
            counts=pl.concat_str(*counts, separator=", ", ignore_nulls=True),
            folder=pl.col("file").str.strip_prefix(review.common_folder).str.extract(r"^(.*)/"),
            gate=self._word_gate_outcomes(),
        )
        self.files.clear_filter()
        self.files.show(
            files,
            ["name", "gate", "change", "counts", "folder"],
            selection=(),
            empty="No tuning file is touched.",
        )
        self.which.offer(_TABLES | ({"rows": "Called problems"} if workload else {}), "rows")
        show_groups(self.groups, self._impact or review, is_beside_rows=True)
        self.by.offer([GROUPS, _FILES], GROUPS if review.table("rows").height > _FEW_ROWS else _FILES)
        self._show_list()

    def _show_list(self) -> None:
        self.files.select(())
        self.groups.select(())
        self._list.children = [self._panes[self.by.value]]
        self._show_inside()

    def _word_gate_outcomes(self) -> pl.Expr:
        file, outcomes = pl.col("file"), self._review.outcomes
        topics = {name: {finding.code for finding in outcome.gate_failures} for name, outcome in outcomes.items()}
        fails = file.is_in([name for name, own in topics.items() if own.difference(MISSING_EVIDENCE)])
        unjudged = pl.col("fails_gate")
        if self._impact:
            failing = self._impact.table().filter(pl.col("fails_gate") | (pl.col("change") == "removed"))["file"]
            fails, unjudged = file.is_in(failing.implode()) | (pl.col("new_errors") > 0), pl.col("unreadable")
        return pl.when(fails).then(pl.lit("fails")).when(unjudged).then(pl.lit("not judged"))

    def _show_inside(self) -> None:
        review, chosen = self._review, self.files.selected_rows["file"]
        table = (
            self._impact.changes() if self._impact and self.which.value == "rows" else review.table(self.which.value)
        )
        is_chosen = pl.col("file").is_in(chosen.implode()) | chosen.is_empty()
        table, unread = table.filter(is_chosen), review.table().filter("unreadable", is_chosen).height
        if self.which.value == "rows" and (grouped := list_grouped_ids(self.groups)):
            table = table.filter(pl.col("id").is_in(grouped))
        unknown = f"{count(unread, 'file')} could not be read, so what changed there is not known." if unread else ""
        if self.which.value == "rows":
            columns = ["problem", *(n for n in ("calls", "ratio", "perf_ratio") if n in table and table[n].count())]
            self.rows.show(
                table,
                [*columns, "verdict", "change", "what_changed"],
                selection=(),
                empty=unknown or "No problem runs differently.",
            )
        else:
            self.rows.show(
                table,
                ["severity", "code", "where", "message"],
                selection=(),
                empty=unknown or "None.",
            )
        self.rows.select_first()
        self._describe()

    def _describe(self) -> None:
        file = self._get_selected_file()
        self._open.disabled = file is None
        words = self._review.table().filter(pl.col("file") == file)["what_changed"] if file else ()
        self._about.show(*(markup.hint(markup.mono(posixpath.basename(file or "")), f": {text}") for text in words))

    def _get_selected_file(self) -> str | None:
        return next(iter((*self.rows.selected_rows["file"], *self.files.selected_rows["file"])), None)

    def _open_file(self) -> None:
        self._enter_file(self.files.selected_rows["file"][0], "Compare")

    def _open_row(self) -> None:
        if file := self._get_selected_file():
            picked = next(iter(self.rows.selected_rows.rows(named=True)), {})
            tab = "Compare" if self.which.value == "rows" else "Findings"
            self._enter_file(
                file, tab, picked.get("problem") if picked.get("change") == "moved" else None, picked.get("row_id")
            )

    def _enter_file(self, file: str, tab: str, moved: str | None = None, row_id: int | None = None) -> None:
        """Open one file of the review.

        A problem that has `moved` is compared with what it was in the file that it left.
        """
        state, sides = self.state, [OpenFile(side) for side in self._review.load_sides_as_reviewed(file) if side]

        def show_tab() -> None:
            ids = state.diff.table().filter(problem=moved)["id"] if moved and state.baseline else [row_id]
            state.select(one for one in ids if one is not None)
            state.go_to(state.first_tab if tab == "Compare" and not state.baseline else tab)

        opening.replace_files(state, sides, show_tab, keeps_workload=True)

    def _download(self) -> None:
        self.state.download(
            "review.html", write_page(build_diff_report(self._impact or self._review, gate=True)).encode()
        )
