"""Putting files on the screen, without ever dropping unsaved edits unasked."""

import glob
import os
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import cast

import polars as pl

from workbench.actions.comparison import diff_folders
from workbench.actions.folders.folder import is_tuning_file
from workbench.actions.git.conflicted_file import describe_deletion_conflict, load_conflict
from workbench.actions.loading import Loadable, Openable, PathLike, list_runs, load, load_at, load_from
from workbench.actions.scanning import find_runs
from workbench.actions.series import has_times
from workbench.actions.series import series as series_of
from workbench.core.errors import ArchNeeded, UnknownFormat, WorkbenchError
from workbench.core.file_patterns import order_runs
from workbench.core.progress import track
from workbench.core.tree import OnDisk
from workbench.diffs.series import Series
from workbench.documents.document import Document
from workbench.merging.merge import MergeOptions
from workbench.merging.pending_merge import PendingMerge
from workbench.merging.rebase import merge_pending
from workbench.model.diff import Diff, DiffOptions
from workbench.model.named import Named, name_documents
from workbench.views.notice import Action, Notice
from workbench.views.open_file import OpenFile
from workbench.views.state import State


def load_then(
    state: State,
    start: Path,
    sources: Sequence[Loadable],
    use: Callable[[list[Document]], None],
    arch: str | None = None,
) -> None:
    """Load from the folder `start`, asking for a GPU where a library has several, and hand the documents on."""
    try:
        documents = [load_from(start, s, arch) if isinstance(s, str | os.PathLike) else load(s) for s in sources]
    except ArchNeeded as error:
        actions = tuple(Action(name, partial(load_then, state, start, sources, use, name)) for name in error.archs)
        state.tell(Notice("This folder has libraries for several GPUs. Which one?", "plain", actions))
    else:
        use(documents)


def replace_files(
    state: State,
    files: list[OpenFile],
    then: Callable[[], None] = lambda: None,
    *,
    baseline: int = 0,
    keeps_workload: bool = False,
    folder: Document | None = None,
) -> None:
    """Show these in place of what is open: the last is edited, and compared with the `baseline`.

    `folder` is the document that they were taken from, and that there is a way back to.
    """
    if state.is_file_tab and state.files:
        raise WorkbenchError(f"This tab is for {state.document.name}. Open another file from the file browser.")

    def go_on() -> None:
        # A workload was added for the files that go.
        if state.files and not keeps_workload:
            state.workload = None
        state.folder = folder
        state.arrange(files, files[-1], files[baseline])
        then()

    held = " and ".join(
        f"{state.name_file(file)} has {file.work_at_stake}" for file in state.files if file.work_at_stake
    )
    if not held:
        go_on()
        return
    saving = [Action("Save first", partial(state.go_to, "Save"))] if state.file.work_at_stake else []
    actions = (Action("Discard edits and open", go_on), *saving, Action("Keep editing", partial(state.go_to, "")))
    state.tell(Notice(f"{held}. Opening {files[-1].document.name} would discard that work.", "warn", actions))


def open_file_of(state: State, row: Mapping[str, object]) -> None:
    """Open the file that a row of the current folder is in, at that row."""
    folder = state.document
    assert folder.origin.place
    document = load_at(folder.origin.place / str(row["file"]))

    settings = state.read_settings() if state.showing == state.first_tab else {}
    state.folder_settings = {
        name: own for name, own in settings.items() if name.startswith(("Table", "Filter", "Sort"))
    }

    def show_row() -> None:
        if "line" in row and "line" in document.entries:
            # The file may have changed since the folder was read, so the line alone is not trusted.
            is_same = pl.lit(f" {row['problem']}").str.ends_with(" " + pl.col("problem"))
            same = document.entries.filter(is_same).sort(pl.col("line") != row["line"])
            state.select(same["id"].head(1))

    replace_files(state, [OpenFile(document)], show_row, keeps_workload=True, folder=folder)


def return_to_folder(state: State) -> None:
    """Show the folder again, as it is now."""
    if folder := state.folder:
        file = OpenFile(load(folder.path) if folder.path else folder)
        replace_files(state, [file], lambda: state.restore(state.first_tab, state.folder_settings), keeps_workload=True)


def sort_runs(files: list[OpenFile]) -> list[OpenFile]:
    """Put runs that a shell or `sorted` has ordered as text in the order of their numbers."""
    return [files[place] for place in order_runs([str(file.document.path or "") for file in files])]


def show_review(state: State, review: Diff[Named]) -> None:
    """Show a review. The open files stay, with their edits, until one of the review's takes their place."""
    state.review, state.threshold = review, review.options.threshold
    state.go_to("Review")


def show_series(state: State, series: Series) -> None:
    sources = cast(Sequence[Loadable], series.about.sources)
    if not sources:
        raise WorkbenchError("This series is of a file's commits. Show that file, and choose History.")
    documents = [load(source) for source in track(sources, "Opening runs", len(sources))]
    labelled = zip(documents, series.labels, name_documents(documents), strict=True)
    files = [OpenFile(document, label="" if label == name else label) for document, label, name in labelled]

    def show_tab() -> None:
        state.threshold, state.series = series.threshold, series
        state.go_to("History")

    replace_files(state, files, show_tab, baseline=-2)


def _show_runs(state: State, runs: Sequence[Openable]) -> bool:
    """Show the history of these runs, and tell whether there were any."""
    if runs[1:] and has_times(load(runs[-1])):
        show_series(state, series_of(runs, threshold=state.threshold))
    elif runs:
        replace_files(state, [OpenFile(load(run)) for run in runs])
    return bool(runs)


def _show_folder(state: State, start: Path, source: PathLike) -> bool:
    """As one document if it is one, or else as runs. Says whether it is shown."""
    try:
        document = load_from(start, source)
    except UnknownFormat:
        runs = find_runs(OnDisk.from_typed(source, start).path)
        return _show_runs(state, [run for run in runs if isinstance(run, Path) and is_tuning_file(OnDisk(run))])
    except WorkbenchError:
        # `load_then` asks for the GPU, or reports the error.
        return False
    replace_files(state, [OpenFile(document)])
    return True


def open_special(state: State, start: Path, sources: Sequence[object]) -> bool:
    """Open two folders on their review, many runs on their history, or a file in conflict on its merge.

    The result tells whether the sources were any of those.
    """
    if len(sources) == 2 and (
        review := diff_folders(sources[0], sources[1], DiffOptions(state.threshold), start=start)
    ):
        show_review(state, review)
        return True
    if len(sources) != 1 or not isinstance(source := sources[0], str | os.PathLike):
        return False
    if (path := OnDisk.from_typed(source, start).path).is_dir():
        return _show_folder(state, start, source)
    if not os.path.lexists(path) and glob.escape(path.name) != path.name:
        return _show_runs(state, find_runs(path))
    conflict, deletion = load_conflict(path.absolute()), ""
    if conflict:
        replace_files(state, [OpenFile(conflict[0], pending=conflict[1])], partial(state.go_to, "Merge"))
    elif deletion := describe_deletion_conflict(path.absolute()):
        replace_files(state, [OpenFile(load(path), question=Notice(deletion, "warn"))])
    return bool(conflict or deletion)


def merge_in(state: State, file: OpenFile, pending: PendingMerge[Document]) -> bool:
    """Merge at once or else turn to the conflicts, and tell whether the merge is done."""
    merge = merge_pending(file.document, pending, MergeOptions(threshold=state.threshold))
    file.pending, file.policy = pending, "refuse"
    if merge.unsettled:
        state.publish("document")
        state.go_to("Merge")
    else:
        state.step_to(merge.document)
        state.tell(Notice(" ".join(merge.notes[:3]), "plain") if merge.notes else None)
    return not merge.unsettled


def add_baselines(state: State, documents: list[Document]) -> None:
    """Open these beside the current file, and compare it with the first."""
    for document in documents:
        if document.kind != state.document.kind:
            raise WorkbenchError(
                f"{document.name} is a {document.title}, so it cannot be compared with a "
                f"{state.document.title}. Choose Open to see it by itself."
            )
    added = [OpenFile(document) for document in documents]
    state.arrange([*added, *state.files], state.file, added[0])


def tell_if_outdated(state: State) -> None:
    """Say once that another program has written the current file."""
    file = state.current
    if not (file and (path := file.document.path)) or (
        state.notice and state.notice.actions and state.notice is not file.question
    ):
        return
    known, file.stamp = file.stamp, OnDisk(path).read_stamp()
    if known != file.stamp and file.document.origin.is_outdated():
        again = Action(
            "Reload (drops your edits)" if file.work_at_stake else "Reload", partial(reload, state, file, path)
        )
        state.tell(
            Notice(
                f"{state.name_file(file)} has changed on disk. This is the version that was loaded.", "warn", (again,)
            )
        )


def reload(state: State, old: OpenFile, path: Path) -> None:
    """Read a file again, dropping its edits."""
    conflict = load_conflict(path)
    fresh = OpenFile(conflict[0], pending=conflict[1]) if conflict else OpenFile(load(path), old.repeats, old.label)
    state.arrange([fresh if file is old else file for file in state.files], fresh, state.baseline)
    if conflict:
        state.go_to("Merge")


def open_sources(state: State, sources: Sequence[Loadable | Diff[Named] | Series]) -> None:
    """Open whatever `wb.show` takes."""
    groups: list[Sequence[Loadable]] = []
    labels: list[str] = []
    for source in sources:
        if isinstance(source, Series):
            if sources[1:]:
                raise WorkbenchError("A series is shown by itself. Leave out the others.")
            show_series(state, source)
            return
        if isinstance(source, Diff):
            if not (isinstance(source.before, Document) and isinstance(source.after, Document)):
                if sources[1:]:
                    raise WorkbenchError("A review, or a diff of folders, is shown by itself. Leave out the others.")
                show_review(state, source)
                return
            options = source.options
            state.threshold = options.threshold
            # `compare` has seen to it that the repeats are documents of the same kind.
            repeats = cast(Sequence[Sequence[Document]], (options.before_repeats, options.after_repeats))
            groups += [[source.before, *repeats[0]], [source.after, *repeats[1]]]
            labels += options.labels or ("", "")
        elif runs := list_runs(source):
            groups.append(runs)
            labels.append("")

    def arrange(documents: list[Document]) -> None:
        loaded = iter(documents)
        sides = [[next(loaded) for _ in group] for group in groups]
        files = [OpenFile(side[0], tuple(side[1:]), label) for side, label in zip(sides, labels, strict=True)]
        replace_files(state, sort_runs(files))

    if groups and not open_special(state, Path(), sources):
        load_then(state, Path(), [run for group in groups for run in group], arrange)
