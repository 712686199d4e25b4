"""What the problems that a change of many files adds ran before, from any file that their library consults."""

from collections.abc import Mapping
from contextlib import suppress

import polars as pl

from workbench.actions.folders.file_changes import FileChange
from workbench.actions.folders.folder import Folder
from workbench.actions.registry import find_folder_class
from workbench.core.errors import WorkbenchError
from workbench.core.tree import Tree
from workbench.documents.document import Document
from workbench.model.earlier_answers import EARLIER, find_earlier_answers


def list_earlier_answers(before: Folder, outcomes: Mapping[str, FileChange]) -> pl.DataFrame:
    """Give a row for each added problem that could be asked, with its `file`."""
    parts, opener = [EARLIER.to_frame().with_columns(file=pl.lit(""))], _Opener(before)
    for file, outcome in outcomes.items():
        with suppress(WorkbenchError):
            if outcome.added_queries:
                answers = find_earlier_answers(opener.open_consulted(outcome), outcome.added_queries)
                parts.append(answers.with_columns(file=pl.lit(file)))
    return pl.concat(parts)


class _Opener:
    """Opens a file together with its siblings. Files that are joined by their names are opened once."""

    def __init__(self, side: Folder) -> None:
        self._side, self._joined = side, dict[Tree, Document | None]()

    def open_consulted(self, outcome: FileChange) -> Document | None:
        side, folder_class = self._side, find_folder_class(outcome.kind)
        place = side.root / outcome.pair.old_file
        if folder_class and folder_class.files_are == "joined":
            if place not in self._joined:
                joined = folder_class.read_joined(place)
                self._joined |= dict.fromkeys((place, *folder_class.list_siblings(place)), joined)
            if self._joined[place]:
                return self._joined[place]
        elif folder_class and folder_class.files_are == "gathered":
            nearby = (one for one in (place, *folder_class.list_siblings(place)) if one.read_stamp())
            files = {path: one for one in nearby if (path := side.find_path(one))}
            return folder_class.read_files(side.root, files) if files else None
        return outcome.pair.old and outcome.pair.old.load()
