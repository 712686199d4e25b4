"""Writing the current document, and what is offered when that is refused."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from workbench.app import opening
from workbench.core.errors import SaveConflict, WorkbenchError, WouldOverwrite
from workbench.core.tree import OnDisk, Stamp
from workbench.core.units import count
from workbench.documents.document import Document
from workbench.merging.documents import list_policies
from workbench.merging.rebase import read_disk_version
from workbench.views.notice import Action, Notice
from workbench.views.open_file import OpenFile
from workbench.views.state import State


@dataclass(frozen=True)
class Saver:
    """Each method tells whether it worked. If it did not, the state's notice says why, and offers what can be done."""

    state: State
    #: This gets what more there is to say about a save that worked, which is mostly nothing.
    on_saved: Callable[[str], None]
    ask_for_another_name: Callable[[Path], None]

    def apply_merge(self) -> bool:
        """Apply the merge that is waiting. One side is never saved by itself."""
        state = self.state
        if not state.file.waiting:
            return True
        try:
            merge = state.merge()
        except WorkbenchError as error:
            obstacle = str(error)
        else:
            if not merge.unsettled:
                state.step_to(merge.document)
                return True
            conflicts = count(len(merge.unsettled), "conflict")
            obstacle = f"Settle {conflicts} first. Saving now would drop the other side's work."
        state.go_to("Merge")
        state.tell(Notice(obstacle, "warn"))
        return False

    def write(
        self, document: Document, target: Path, replacing: Stamp | None = None, *, recreates: bool = False
    ) -> bool:
        """Save the document. With `recreates`, a file that was deleted is written again.

        `replacing` is the stamp of the file that the user agreed to replace. Any other is asked about again.
        """
        state, stamp = self.state, OnDisk(target).read_stamp()
        for_git = bool(state.file.pending and state.file.pending.for_git and target == document.path)
        try:
            document.save_as(target, overwrite=replacing == stamp if stamp else recreates)
        except SaveConflict as conflict:
            reload = Action("Reload (drops your edits)", partial(opening.reload, state, state.file, target))
            merging = [Action("Merge and save", partial(self._merge_and_save, state.file, document))]
            merging = merging if target == document.path and not for_git and list_policies(document) else []
            elsewhere = Action("Save as…", partial(self.ask_for_another_name, target))
            actions = (*([*merging, reload] if target.exists() else []), elsewhere)
            state.tell(Notice(f"{conflict.cause}. Nothing was written, and your edits are kept.", "bad", actions))
            return False
        except WouldOverwrite:
            agree = Action("Replace it", partial(self.write, document, target, OnDisk(target).read_stamp()))
            again = ", and has changed since you were asked" if replacing else ""
            state.tell(Notice(f"{target} already exists{again}.", "warn", (agree,)))
            return False
        remarks = ["To tell git that it is settled, run git add on it."] if for_git else []
        remarks += [f"The old version is kept as {backup.name}."] if (backup := document.origin.backup) else []
        self.on_saved(" ".join(remarks))
        return True

    def _merge_and_save(self, file: OpenFile, document: Document) -> None:
        state = self.state
        if file is not state.current or file.document is not document:
            raise WorkbenchError("The document has changed since you were asked. Save it again.")
        if opening.merge_in(state, file, read_disk_version(document)) and state.document.path:
            self.write(state.document, state.document.path)
