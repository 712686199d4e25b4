"""The one owner of what is open, edited and selected. Views observe it and keep no copy."""

import logging
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Literal, TypeVar

import polars as pl

from workbench.core.errors import WorkbenchError
from workbench.core.origin import Origin, save_watchers
from workbench.core.progress import report_to
from workbench.core.units import DEFAULT_THRESHOLD, shorten_name
from workbench.diffs.series import Series
from workbench.documents.document import D, Document
from workbench.merging.documents import merge_documents
from workbench.merging.merge import Merge, MergeOptions, Side
from workbench.merging.rebase import merge_pending
from workbench.model.diff import Diff, DiffOptions
from workbench.model.named import Named, name_documents
from workbench.model.result import Result
from workbench.plots.chart import Chart
from workbench.plots.theme import Palette
from workbench.views.notice import Action, Notice
from workbench.views.open_file import OpenFile
from workbench.views.parts.look import Look
from workbench.views.verbs import Verbs
from workbench.views.workload_filter import weigh_rows
from workbench.workloads.coverage import Coverage
from workbench.workloads.impact import Impact
from workbench.workloads.workload import Workload

#: files: what is open changed. document: an edit, or a setting of the diff. saved: only the file on disk.
#: place: another tab or panel shows.
Topic = Literal["files", "document", "saved", "place", "selection", "notice", "activity"]

T = TypeVar("T")


class State:
    def __init__(self, verbs: Verbs) -> None:
        self.verbs = verbs
        self.files: list[OpenFile] = []
        self.current: OpenFile | None = None
        self.baseline: OpenFile | None = None
        #: The change of many files from which the open ones were taken, and the tab or panel that shows.
        self.review: Diff[Named] | None = None
        self.showing = ""
        #: The folder from which the open file was taken, and how its table was filtered and sorted.
        self.folder: Document | None = None
        self.folder_settings: dict[str, Any] = {}
        #: In a file's own tab, this asks JupyterLab for another name. There, no other file can take that one's place.
        self.ask_host_to_save_as: Callable[[], None] | None = None
        #: While there is one, tables and plots show only what it calls.
        self.workload: Workload | None = None
        self.selection: tuple[int, ...] = ()
        self.threshold = DEFAULT_THRESHOLD
        self.palette = Palette()
        #: The portfolio that was taken to What if, in words, and the kernels that it drops.
        self.portfolio: tuple[str, list[str]] | None = None
        self.notice: Notice | None = None
        #: This is None when idle, and otherwise what is being done, with the fraction done if it is known.
        self.activity: tuple[str, float | None] | None = None
        #: Set by the app: go to the tab or panel of this name.
        self.go_to: Callable[[str], None] = lambda _: None
        #: Set by the app: go to a tab, open one of its tables, and select the row with this id.
        self.reveal: Callable[[str, str, int], None] = lambda *_: None
        #: Set by the app: go to the main table, and show the card of this title beside it.
        self.show_card: Callable[[str], None] = lambda _: None
        #: Set by the app: give the settings of the tab that shows, and go to a tab with such settings.
        self.read_settings: Callable[[], dict[str, Any]] = dict
        self.restore: Callable[[str, Mapping[str, Any]], None] = lambda *_: None
        #: Set by the app: let the user pick a file or folder, under this heading, and hand its path on.
        self.browse: Callable[[str, Callable[[Path], None]], None] = lambda *_: None
        #: Set by the app: open the file that a row of a folder is in.
        self.open_file_of: Callable[[Mapping[str, object]], None] = lambda _: None
        #: Set by the app: hand the browser a file, by name and content.
        self.download: Callable[[str, bytes], None] = lambda *_: None
        #: Set by the app: put a text on the clipboard, with a name to download it under, and advice to show.
        self.copy: Callable[[str, str, str], None] = lambda *_: None
        #: Set by the app: how the current kind's tables look, and the tab that has its main table.
        self.look: Callable[[], Look] = Look
        self.first_tab = ""
        self._diff: Diff[Document] | None = None
        self._impact: Impact | None = None
        self._coverage: Coverage | None = None
        self._series: Series | None = None
        self._listeners: list[Callable[[Topic], None]] = []
        save_watchers.add(self)

    def subscribe(self, listener: Callable[[Topic], None]) -> None:
        self._listeners.append(listener)

    def publish(self, topic: Topic) -> None:
        if topic in ("files", "document"):
            self._diff = self._impact = self._coverage = self._series = None
        for listener in self._listeners:
            listener(topic)

    def on_save(self, origin: Origin) -> None:
        """A document was saved, by a click or by a cell."""
        if files := [file for file in self.files if file.document.origin is origin]:
            for file in files:
                file.mark_saved()
            self.tell(None)
            self.publish("saved")

    @property
    def file(self) -> OpenFile:
        if self.current is None:
            raise WorkbenchError("No file is open. Choose Open.")
        return self.current

    @property
    def document(self) -> Document:
        return self.file.document

    def get_document(self, kind: type[D]) -> D:
        """Give the current document, for a view that is shown only for its kind."""
        assert isinstance(self.document, kind)
        return self.document

    def name_file(self, file: OpenFile) -> str:
        """Say what to call an open file, wherever it is named."""
        return file.label or self.name_files()[self.files.index(file)]

    def name_files(self) -> list[str]:
        """Name all open files at once, since each name depends on the others."""
        names = name_documents(file.document for file in self.files)
        return [file.label or name for file, name in zip(self.files, names, strict=True)]

    @property
    def peers(self) -> list[OpenFile]:
        """The other open files of the current one's kind."""
        return [f for f in self.files if f is not self.current and f.document.kind == self.document.kind]

    @property
    def diff(self) -> Diff[Document]:
        """The baseline against the current document."""
        if (old := self.baseline) is None:
            raise WorkbenchError("There is nothing to compare with. Choose an earlier run.")
        if self._diff is None:
            labels = (self.name_file(old), self.name_file(self.file)) if old.label or self.file.label else None
            options = DiffOptions(self.threshold, labels, old.repeats, self.file.repeats)
            self._diff = old.document.compare(self.document, options)
        return self._diff

    @property
    def is_file_tab(self) -> bool:
        return self.ask_host_to_save_as is not None

    @property
    def has_runs(self) -> bool:
        return bool(self._series or self.peers[1:])

    @property
    def has_history(self) -> bool:
        if self.file.is_committed is None:
            self.file.is_committed = self.verbs.has_history(self.document)
        return self.file.is_committed

    @property
    def has_series(self) -> bool:
        return self.has_runs or self.has_history

    @property
    def series(self) -> Series:
        """Of the open files, in the order in which they were opened; or else of this one's commits."""
        if self._series is None and self.peers[1:]:
            runs = [file for file in self.files if file.document.kind == self.document.kind]
            self._series = self.verbs.series(
                [run.document for run in runs], list(map(self.name_file, runs)), self.threshold
            )
        return self._series or self.verbs.series_in(self.history)

    @series.setter
    def series(self, series: Series) -> None:
        """It stands until an edit, and knows the runs that could not be opened."""
        self._series = series

    @property
    def history(self) -> Result:
        file, head = self.file, self.verbs.newest_commit(self.document)
        if file.history is None or file.history_head != head:
            file.history, file.history_head = self.verbs.history(self.document), head
        return file.history

    @property
    def has_new_commits(self) -> bool:
        """Whether a history on the screen is older than the repository."""
        file = self.current
        return bool(file and file.history and file.history_head != self.verbs.newest_commit(file.document))

    def merge(self) -> Merge[Document]:
        """Give the merge that waits, or else that of the open files, under the policy and the decisions made so far."""
        file = self.file

        def merge_with(choices: dict[str, Side]) -> Merge[Document]:
            options = MergeOptions(file.policy, choices, self.threshold)
            if file.waiting:
                return merge_pending(file.document, file.waiting, options)
            return merge_documents([other.document for other in (file, *self.peers)], options)

        result = merge_with({})
        standing = {(conflict.problem, conflict.ours, conflict.theirs) for conflict in result.conflicts}
        choices = {key[0]: side for key, side in file.decisions.items() if key in standing}
        return merge_with(choices) if choices else result

    def weigh_by(self, workload: Workload | None) -> None:
        self.workload, self.selection = workload, ()
        self._drop_old_notice()
        self.publish("document")

    @property
    def coverage(self) -> Coverage | None:
        """The workload's coverage. It is None without a workload, or for a file that answers no problem."""
        if self._coverage is None and self.workload and self.document.can_look_up:
            self._coverage = self.document.coverage(self.workload)
        return self._coverage

    @property
    def impact(self) -> Impact:
        assert self.workload
        self._impact = self._impact or self.verbs.impact(self.diff, self.workload)
        return self._impact

    def filter_by_workload(self, name: str, table: pl.DataFrame) -> pl.DataFrame:
        """Give rows of one of the document's tables, as the workload leaves them."""
        return weigh_rows(self.coverage, name, table) if self.coverage else table

    def show_row(self, row_id: int) -> None:
        """Go to a row of the main table, even if the workload does not call it."""
        if (workload := self.workload) and row_id not in self.table()["id"]:
            self.weigh_by(None)
            restore = Action(f"Only {shorten_name(workload.name, 18)} again", partial(self.weigh_by, workload))
            self.tell(Notice("The workload does not call this row, so every row is shown.", "plain", (restore,)))
        self.reveal(self.first_tab, self.document.table_names[0], row_id)

    def table(self, name: str | None = None) -> pl.DataFrame:
        return self.filter_by_workload(name or self.document.table_names[0], self.document.table(name))

    def get_diff(self, kind: type[T]) -> T:
        assert isinstance(self.diff, kind)
        return self.diff

    def list_charts(self, subject: Document | Diff[Document] | Series) -> Sequence[Chart]:
        return subject.list_charts(self.palette)

    def resolve_path(self, typed: str) -> Path:
        """Resolve a path that the user typed. A relative one starts at the current file's folder."""
        path = self.document.path
        return (path.parent if path else Path()) / os.path.expanduser(typed)  # noqa: PTH111 (`~x` must not fail)

    def arrange(self, files: list[OpenFile], current: OpenFile, baseline: OpenFile | None) -> None:
        """Set what is open, which file is edited, and which it is compared with."""
        if current is not self.current:
            self.selection, self.portfolio = (), None
        if not any(file in self.files for file in files):
            self.palette = Palette()
        self.files, self.current = files, current
        self.baseline = baseline if baseline in self.peers else None
        self.tell(None)
        self.publish("files")

    def edit(self, edited: Document) -> None:
        """Make an edit of the current document the current document."""
        file = self.file
        if edited is not file.document:
            # A merge has an origin of its own, but here it is one more step of this file.
            own = file.document.origin
            self.step_to(edited if edited.origin is own else replace(edited, origin=own))

    def step_to(self, document: Document) -> None:
        self.file.undone.clear()
        self._step(self.file.earlier, document)

    def undo(self) -> None:
        if self.current and self.current.earlier:
            document, pending = self.current.earlier.pop(), self.current.pending
            # The save's preview would at once apply the merge that is being undone.
            if self.showing == "Save" and pending and document.origin is not pending.target:
                self.go_to("Merge")
            self._step(self.current.undone, document)

    def redo(self) -> None:
        if self.current and self.current.undone:
            self._step(self.current.earlier, self.current.undone.pop())

    def _step(self, stack: list[Document], document: Document) -> None:
        stack.append(self.file.document)
        self.file.document = document
        self.tell(None)
        self.publish("document")

    def select(self, ids: Iterable[int]) -> None:
        """Select rows of the main table, by id, in every view."""
        if (selection := tuple(ids)) != self.selection:
            self.selection = selection
            self.publish("selection")

    def tell(self, notice: Notice | None) -> None:
        """Show a notice in place of the last. With None, the current file's open question comes back."""
        notice = notice or (self.current.question if self.current else None)
        if notice != self.notice:
            self.notice = notice
            self.publish("notice")

    def ask(self, file: OpenFile, question: Notice | None) -> None:
        """Put a question about a file, which outlasts edits and other notices until it is answered or dismissed."""
        file.question = question
        self.tell(None)

    def guard(
        self, action: Callable[..., object], *, on_screen: bool = True, is_attempt: bool = True
    ) -> Callable[..., None]:
        """Wrap what a click runs, so that its progress and its errors show in the widget.

        Before the widget is `on_screen`, progress is left to show in the cell. A new attempt by the user
        clears what the last one said. An error comes back if its cause remains.
        """

        def run_guarded(*args: object) -> None:
            outermost = self.activity is None
            try:
                if outermost:
                    self._set_activity(("Working…", None))
                    if is_attempt:
                        self._drop_old_notice()
                with report_to(self._report) if on_screen else nullcontext():
                    action(*args)
            except WorkbenchError as error:
                self.tell(Notice(str(error), "bad"))
            except Exception as error:
                logging.getLogger("workbench").exception("Unexpected error")
                cause = f"{type(error).__name__}: {error}"
                self.tell(Notice(f"That failed unexpectedly ({cause}). Your edits are kept.", "bad"))
            finally:
                if outermost:
                    self._set_activity(None)

        return run_guarded

    def _drop_old_notice(self) -> None:
        """Drop the last notice. One that asks something stays until it is answered."""
        if self.notice and not self.notice.actions:
            self.tell(None)

    def _report(self, label: str, done: int, total: int) -> None:
        self._set_activity((f"{label}: {done:,} of {total:,}", done / max(total, 1)))

    def _set_activity(self, activity: tuple[str, float | None] | None) -> None:
        self.activity = activity
        self.publish("activity")
