"""What added and removed problems run without their entries, from any file that their library consults."""

from collections.abc import Mapping
from contextlib import suppress

import polars as pl

from workbench.actions.folders.file_changes import FileChange
from workbench.actions.folders.folder import Folder, Member
from workbench.actions.registry import find_folder_class
from workbench.core.errors import WorkbenchError
from workbench.core.tree import Tree
from workbench.documents.document import Document
from workbench.model.fallbacks import FALLBACKS, ask_for_problems, find_fallbacks


def list_fallbacks(before: Folder, after: Folder, outcomes: Mapping[str, FileChange]) -> pl.DataFrame:
    """Give a row for each added or removed problem that could be asked, with its `file`."""
    parts, earlier, later = [FALLBACKS.to_frame().with_columns(file=pl.lit(""))], _Opener(before), _Opener(after)
    for file, outcome in outcomes.items():
        pair = outcome.pair
        sides = {
            "added": (pair.new, earlier, pair.old_file, pair.old),
            "removed": (pair.old, later, pair.file, pair.new),
        }
        for change, (own, opener, other_file, other) in sides.items():
            problems = outcome.rows.filter(change=change)["problem"]
            # The file is read again only now, since most files that look added or removed turn out to be renamed.
            with suppress(WorkbenchError, OSError):
                document = own.load() if own and len(problems) else None
                if document and (queries := ask_for_problems(document, problems)):
                    found = find_fallbacks(opener.open_consulted(document.kind, other_file, other), queries, change)
                    parts.append(found.with_columns(file=pl.lit(file)))
    return pl.concat(parts)


class _Opener:
    """Opens a file together with its siblings. Files that are joined by their names are opened once."""

    def __init__(self, side: Folder) -> None:
        self._side, self._joined = side, dict[Tree, Document | None]()

    def open_consulted(self, kind: str, file: str, member: Member | None) -> Document | None:
        side, folder_class = self._side, find_folder_class(kind)
        place = side.root / file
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
        return member and member.load()
