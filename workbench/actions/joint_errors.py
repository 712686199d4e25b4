"""The errors that a change causes only together with other files, such as a key that two tables have."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from workbench.actions.folders import Folder
from workbench.actions.outcomes import Outcome
from workbench.actions.registry import FORMATS
from workbench.core.document import Document
from workbench.core.errors import WorkbenchError
from workbench.core.findings import Finding, introduced
from workbench.core.units import count
from workbench.formats import Joins


def add_joint_errors(outcomes: list[Outcome], before: Folder, after: Folder) -> None:
    """Each goes to a changed file that has its problem. A folder that the diff does not hold is not looked at."""
    done: set[str | None] = set()
    for outcome in outcomes:
        if not (outcome.now and isinstance(format_ := FORMATS[outcome.now.kind], Joins)):
            continue
        place = after.root / outcome.pair.file
        if outcome.pair.file in done:
            continue
        family = set(map(after.path_of, format_.siblings(place)))
        peers = [other for other in outcomes if other.now and other.pair.file in family]
        done |= family
        known = [finding for peer in peers for finding in (*peer.new_findings, *peer.old_findings)]
        new = _errors(format_, after, outcome.pair.file)
        old = _errors(format_, before, outcome.pair.file) if new else []
        joint: dict[str, list[Finding]] = {}
        for finding in introduced(known, introduced(old, new)):
            owner = next((peer for peer in peers if peer.now and finding.subject in peer.now.problems), outcome)
            joint.setdefault(owner.pair.file, []).append(finding)
        for peer in peers:
            if found := joint.get(peer.pair.file):
                amount = count(len(found), "new error")
                peer.new_findings = [*peer.new_findings, *found]
                peer.objections.append(("errors", f"{amount} once it is joined; {found[0].where}: {found[0].message}"))


def clashes_among(documents: Sequence[Document]) -> Iterator[tuple[Document, Finding]]:
    """What would be wrong with files that are checked in one go, if their library joined them."""
    for kind in dict.fromkeys(document.kind for document in documents[1:]):
        if isinstance(format_ := FORMATS[kind], Joins):
            yield from format_.clashes(documents)


def _errors(format_: Joins, side: Folder, file: str) -> list[Finding]:
    # What cannot be read is named by itself, if the change touches it.
    with suppress(WorkbenchError):
        if (
            (joined := format_.joined(side.root / file))
            and joined.origin.place
            and side.path_of(joined.origin.place) is not None
        ):
            return [finding for finding in joined.errors if finding.row_id is not None]
    return []
