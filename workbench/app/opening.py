"""Putting files on the screen, without ever dropping unsaved edits unasked."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import cast

from workbench.actions.comparing import folder_diff
from workbench.actions.loading import Loadable, load, load_from
from workbench.actions.rebasing import in_conflict, merge_pending
from workbench.core.diff import Diff, DiffOptions
from workbench.core.document import Document
from workbench.core.errors import ArchNeeded, WorkbenchError
from workbench.core.merge import MergeOptions
from workbench.core.named import Named, names_of
from workbench.core.pending import Pending
from workbench.core.progress import track
from workbench.core.tree import OnDisk
from workbench.core.units import count
from workbench.stats.series.result import Series
from workbench.views.state import Action, Notice, OpenFile, State


def with_loaded(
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
        actions = tuple(Action(name, partial(with_loaded, state, start, sources, use, name)) for name in error.archs)
        state.tell(Notice("This folder has libraries for several GPUs. Which one?", "plain", actions))
    else:
        use(documents)


def replace_files(state: State, files: list[OpenFile], then: Callable[[], None] = lambda: None) -> None:
    """Show these in place of what is open: the last is edited, and compared with the first."""

    def proceed() -> None:
        state.arrange(files, files[-1], files[0])
        then()

    unsaved = [file for file in state.files if file.unsaved_count]
    if not unsaved:
        proceed()
        return
    held = " and ".join(f"{state.title(file)} has {count(file.unsaved_count, 'unsaved edit')}" for file in unsaved)
    actions = (Action("Discard edits and open", proceed), Action("Keep editing", partial(state.go_to, "")))
    state.tell(Notice(f"{held}. Opening {files[-1].document.name} would discard that work.", "warn", actions))


def show_review(state: State, review: Diff[Named]) -> None:
    """The open files stay, with their edits, until one of the review's takes their place."""
    state.review, state.threshold = review, review.options.threshold
    state.go_to("Review")


def show_series(state: State, series: Series) -> None:
    sources = cast(Sequence[Loadable], series.about.sources)
    if not sources:
        raise WorkbenchError("This series is of a file's commits. Show that file, and choose History.")
    documents = [load(source) for source in track(sources, "Opening runs", len(sources))]
    labelled = zip(documents, series.labels, names_of(documents), strict=True)
    files = [OpenFile(document, label="" if label == name else label) for document, label, name in labelled]
    state.threshold = series.threshold
    state.arrange(files, files[-1], files[-2])
    state.series = series
    state.go_to("History")


def opens_by_itself(state: State, start: Path, sources: Sequence[object]) -> bool:
    """Two folders open on their review, and a file that git holds in conflict on its merge. Says whether they did."""
    if len(sources) == 2 and (review := folder_diff(sources[0], sources[1], DiffOptions(state.threshold), start=start)):
        show_review(state, review)
        return True
    path = (
        OnDisk.at(sources[0], start).path if len(sources) == 1 and isinstance(sources[0], str | os.PathLike) else None
    )
    if conflict := path and in_conflict(path.absolute()):
        replace_files(state, [OpenFile(conflict[0], pending=conflict[1])], partial(state.go_to, "Merge"))
    return bool(conflict)


def merge_in(state: State, file: OpenFile, pending: Pending) -> bool:
    """Merge at once, or else turn to the conflicts. Says whether it is done."""
    merge = merge_pending(file.document, pending, MergeOptions(threshold=state.threshold))
    file.pending = pending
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


def reload(state: State, old: OpenFile, path: Path) -> None:
    """Read a file again, dropping its edits."""
    fresh = OpenFile(load(path), old.repeats, old.label)
    state.arrange([fresh if file is old else file for file in state.files], fresh, state.baseline)
