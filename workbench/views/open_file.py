"""One open file: its document, its undo history, and a merge that it may be in the middle of."""

from dataclasses import dataclass, field

from workbench.core.edits import Edit, compare_edits
from workbench.core.tree import Stamp
from workbench.core.units import count
from workbench.documents.document import Document
from workbench.merging.merge import Side
from workbench.merging.pending_merge import PendingMerge
from workbench.model.result import Result
from workbench.views.notice import Notice


@dataclass(eq=False)
class OpenFile:
    """A file that is open in the widget. `repeats` are further runs that sharpen a diff."""

    document: Document
    repeats: tuple[Document, ...] = ()
    label: str = ""
    undone: list[Document] = field(default_factory=list)
    earlier: list[Document] = field(default_factory=list)
    question: Notice | None = None
    #: Whether git has a commit of it. This is None until git is asked.
    is_committed: bool | None = None
    #: Its commits in git once they were asked for, and the newest commit at that time.
    history: Result | None = None
    history_head: str = ""
    #: The state of its file on disk when that was last compared with what was loaded.
    stamp: Stamp | None = None
    pending: PendingMerge[Document] | None = None
    policy: str = "refuse"
    #: A decision goes by its problem and both sides as shown, so it outlives all but a change of its conflict.
    decisions: dict[tuple[str, str, str], Side] = field(default_factory=dict)
    #: The edit that merged other open files in, and the documents of all files just after it.
    merge_edit: Edit | None = None
    merged_from: list[Document] = field(default_factory=list)

    @property
    def waiting(self) -> PendingMerge[Document] | None:
        """The merge that is still to be applied. It is so again after an undo."""
        return self.pending if self.pending and self.document.origin is not self.pending.target else None

    def list_unsaved(self) -> tuple[tuple[Edit, ...], tuple[Edit, ...]]:
        """List the edits made since the last save, and the saved ones undone since."""
        return compare_edits(self.document.edits, self.document.origin.saved.edits)

    @property
    def unsaved_count(self) -> int:
        return sum(map(len, self.list_unsaved()))

    @property
    def work_at_stake(self) -> str:
        """What closing it would lose, in words. Empty if nothing."""
        if self.unsaved_count:
            return count(self.unsaved_count, "unsaved edit")
        return f"{count(len(self.decisions), 'conflict')} settled by hand" if self.decisions else ""

    def mark_saved(self) -> None:
        """Note a save.

        A merge that is on disk is over. Undo then leads back to the other side's file, and never past it.
        """
        if self.pending and not self.waiting:
            since = [step for step in self.earlier if step.origin is self.pending.target]
            self.earlier = since if self.pending.for_git else [self.pending.theirs, *since]
            self.pending, self.decisions = None, {}
        elif any(edit is self.merge_edit for edit in self.document.origin.saved.edits):
            self.decisions = {}
