"""The cell that shows the present view again."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

from workbench.core.edits import find_scripted_replay, write_arguments
from workbench.core.errors import WorkbenchError
from workbench.core.units import DEFAULT_THRESHOLD
from workbench.documents.document import Document
from workbench.views.open_file import OpenFile
from workbench.views.state import State


def write_view_cell(state: State, settings: Mapping[str, Any]) -> str:
    """Write a cell that opens the same files with their edits, and goes to the same tab with these settings."""
    files = [*filter(None, [state.baseline]), *(file for file in state.peers if file is not state.baseline), state.file]
    files = [file for file in state.files if file in files] if state.showing == "History" else files
    runs = ([file.document, *file.repeats] for file in (files if state.baseline or state.has_runs else [state.file]))
    arguments = [f"[{', '.join(map(_write_source, own))}]" if own[1:] else _write_source(own[0]) for own in runs]
    if arguments[1:] and (options := _write_options(state, files)):
        if state.showing == "History":
            arguments = [f"wb.series([{', '.join(arguments)}], {options})"]
        elif state.baseline:
            arguments = [f"wb.diff({arguments[0]}, {arguments[-1]}, {options})"]
    if state.workload:
        if not state.workload.files:
            raise WorkbenchError("No file holds the pasted workload, so no cell can restore it. Save it to one first.")
        gpu = {name: value for name, value in state.workload.gpu._asdict().items() if value}
        arguments.append(f"workload=wb.workload({write_arguments(*state.workload.files, **gpu)})")
    lines = ["import workbench as wb", "", f"app = wb.show({', '.join(arguments)})"]
    lines += [f"app.selection = {_write_value(list(state.selection))}"] if state.selection else []
    own = {name: value for name, value in settings.items() if value != list(state.selection)}
    listed = "".join(f"\n    {name!r}: {_write_value(value)}," for name, value in own.items())
    return "\n".join(
        [*lines, f"app.go_to({state.showing!r}, {{{listed}\n}})" if own else f"app.go_to({state.showing!r})", "app"]
    )


def _write_options(state: State, files: Sequence[OpenFile]) -> str:
    """Write the threshold and the labels, where they are not the usual ones."""
    named = files if state.showing == "History" else (files[0], files[-1])
    labels = {"labels": tuple(map(state.name_file, named))} if any(file.label for file in named) else {}
    return write_arguments(**({} if state.threshold == DEFAULT_THRESHOLD else {"threshold": state.threshold}), **labels)


def _write_source(document: Document) -> str:
    if document.replay() is None and not document.edits and document.origin.place is not None:
        return repr(str(document.origin.place))
    if (replay := find_scripted_replay(document)) is None:
        raise WorkbenchError(
            f"No file holds what {document.name} was made from, so no cell can restore it. Save it first."
        )
    return write_arguments(document) if replay[1] else repr(replay[0])


def _write_value(value: object) -> str:
    return f"[{', '.join(_write_ids(value))}]" if isinstance(value, list) else repr(value)


def _write_ids(ids: Sequence[int]) -> list[str]:
    """Write long runs of ids as ranges, since a whole table may be selected."""
    runs = ([one for _, one in run] for _, run in groupby(enumerate(ids), lambda pair: pair[1] - pair[0]))
    return [f"*range({run[0]}, {run[-1] + 1})" if len(run) > 4 else ", ".join(map(str, run)) for run in runs]
