"""A merge that waits for the user."""

from dataclasses import dataclass

from workbench.core.document import Document
from workbench.core.origin import Origin


@dataclass(frozen=True)
class Pending:
    """The open document is ours. The result gets the origin `target`, so that it can be saved there."""

    base: Document | None
    theirs: Document
    target: Origin
    ours_name: str
    theirs_name: str
    for_git: bool = False
