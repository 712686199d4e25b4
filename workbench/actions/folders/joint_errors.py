"""The errors that a change causes only together with other files, such as a key that two tables have."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from workbench.actions.folders.file_changes import FileChange
from workbench.actions.folders.folder import Folder
from workbench.actions.registry import find_folder_class
from workbench.core.errors import WorkbenchError
from workbench.core.findings import Finding, Findings, reject
from workbench.core.units import count
from workbench.documents.document import Document
from workbench.documents.folder_document import FolderDocument
from workbench.model.gate import NEW_ERRORS


def add_joint_errors(outcomes: list[FileChange], before: Folder, after: Folder) -> None:
    """Add the errors that files have only together, each to a changed file that has its problem.

    A folder that the diff does not hold is not looked at.
    """
    done: set[str | None] = set()
    for outcome in outcomes:
        folder_class = outcome.now and find_folder_class(outcome.now.kind)
        if not folder_class or folder_class.files_are != "joined":
            continue
        place = after.root / outcome.pair.file
        if outcome.pair.file in done:
            continue
        family = set(map(after.find_path, folder_class.list_siblings(place)))
        peers = [other for other in outcomes if other.now and other.pair.file in family]
        done |= family
        known = [finding for peer in peers for finding in (*peer.new_findings, *peer.old_findings)]
        new = _list_joint_errors(folder_class, after, outcome.pair.file)
        old = _list_joint_errors(folder_class, before, outcome.pair.file) if new else []
        joint: dict[str, list[Finding]] = {}
        for finding in Findings(new).subtract(old).subtract(known):
            owner = next((peer for peer in peers if peer.now and finding.subject in peer.now.problems), outcome)
            joint.setdefault(owner.pair.file, []).append(finding)
        for peer in peers:
            if found := joint.get(peer.pair.file):
                amount = count(len(found), "new error")
                peer.new_findings = [*peer.new_findings, *found]
                peer.failures.append(
                    reject(NEW_ERRORS, f"{amount} once it is joined; {found[0].where}: {found[0].message}")
                )


def find_clashes(documents: Sequence[Document]) -> Iterator[tuple[Document, Finding]]:
    """Find what would be wrong with files that are checked in one go, if their library joined them."""
    for kind in dict.fromkeys(document.kind for document in documents[1:]):
        if folder_class := find_folder_class(kind):
            yield from folder_class.find_clashes(documents)


def _list_joint_errors(folder_class: type[FolderDocument], side: Folder, file: str) -> list[Finding]:
    # What cannot be read is named by itself, if the change touches it.
    with suppress(WorkbenchError):
        if (
            (joined := folder_class.read_joined(side.root / file))
            and joined.origin.place
            and side.find_path(joined.origin.place) is not None
        ):
            return [finding for finding in joined.errors if finding.row_id is not None]
    return []
