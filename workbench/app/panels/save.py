"""The pending edits, as words, as Python and as changed lines; and saving them."""

from functools import partial
from pathlib import Path

from markupsafe import Markup

from workbench.app import opening
from workbench.app.panels.base import Panel
from workbench.core import compression
from workbench.core.changed_lines import list_changed_lines
from workbench.core.edits import write_script
from workbench.core.errors import SaveConflict, WorkbenchError, WouldOverwrite
from workbench.core.tree import OnDisk, Stamp
from workbench.core.units import count
from workbench.documents.document import Document
from workbench.merging.documents import list_policies
from workbench.merging.rebase import read_disk_version
from workbench.views.open_file import OpenFile
from workbench.views.parts import markup
from workbench.views.parts.field import Field
from workbench.views.parts.layout import add_classes, button, column, row, split
from workbench.views.state import Action, Notice, State

_LINE_TONES = {"+": "wb-good", "-": "wb-bad", "@": "wb-plain"}
_MAX_LISTED = 200
_NO_SCRIPT = "No file holds the starting point of these edits. In a cell, use app.document."


class SavePanel(Panel):
    def __init__(self, state: State) -> None:
        super().__init__(state, "Review and save")
        save = state.guard(self._save)
        self._named: tuple[OpenFile, Path | None] | None = None
        self.target = add_classes(Field("Save to", save, placeholder="A path on the kernel's disk"), "wb-grow")
        self._lines, self._edits = markup.Html(), markup.Html()
        self._confirm = button("Write file", save, classes="wb-primary")
        self._download = button("Download", state.guard(self._offer_download), tooltip="Save a copy on this computer")
        self.fill(
            split(column(self._lines, classes="wb-card"), column(self._edits, classes="wb-card")),
            row(self.target, self._download, self._confirm, classes="wb-nowrap"),
        )

    def refresh(self) -> None:
        file = self.state.file
        if file.waiting and not self._apply_merge():
            return
        document, suggestion = file.document, self._suggest_path(file)
        # What the user typed stays until there is another file to name.
        if self._named != (file, suggestion):
            self._named, self.target.value = (file, suggestion), str(suggestion or "")
        refusal = document.save_refusal()
        self._confirm.disabled = self._download.disabled = refusal is not None
        old, new = document.origin.data, document.to_bytes()
        # Conflict markers are nothing to compare with.
        old = (
            file.earlier[0].to_bytes()
            if file.pending and file.pending.for_git and file.earlier and file.unsaved_count
            else old
        )
        lines = list_changed_lines(old, new)
        nothing = "None: the bytes are the same as were loaded." if old == new else "None: only the encoding changes."
        outdated = "The file has changed on disk since. Writing it will offer a merge." * document.origin.is_outdated()
        self._lines.show(
            markup.callout("bad", refusal) if refusal else "",
            markup.callout("warn", outdated) if outdated else "",
            markup.heading("Lines that change"),
            _render_diff(lines) if lines else markup.hint(nothing),
        )
        made, undone = file.list_unsaved()
        listed = [*(f"Undo: {edit.description}" for edit in reversed(undone)), *(e.description for e in made)]
        python = write_script(document)
        self._edits.show(
            markup.heading(count(len(listed), "unsaved edit")),
            markup.steps(listed[:_MAX_LISTED]),
            markup.heading("The same in Python"),
            markup.code(python) if python else markup.hint(_NO_SCRIPT),
        )

    def _apply_merge(self) -> bool:
        """Make a waiting merge the document, and tell whether that worked. One side is never saved by itself."""
        state = self.state
        try:
            merge = state.merge()
        except WorkbenchError as error:
            obstacle = str(error)
        else:
            if not merge.unsettled:
                state.step_to(merge.document)
                return True
            obstacle = (
                f"Settle {count(len(merge.unsettled), 'conflict')} first. Saving now would drop the other side's work."
            )
        state.go_to("Merge")
        state.tell(Notice(obstacle, "warn"))
        return False

    @staticmethod
    def _suggest_path(file: OpenFile) -> Path | None:
        """Suggest where to save. A merge of many files is none of them, so it gets a name of its own."""
        path = file.document.path
        if path and file.merged_from[2:] and any(edit is file.merge_edit for edit in file.list_unsaved()[0]):
            return _name_sibling(path, "merged")
        return path

    def _save(self) -> None:
        if self.state.file.waiting and not self._apply_merge():
            return
        if not (text := self.target.value.strip()):
            self.state.tell(Notice("Type a path under “Save to”, or choose Download.", "bad"))
            return
        self._write(self.state.document, self.state.resolve_path(text).absolute())

    def _write(self, document: Document, target: Path, replacing: Stamp | None = None) -> None:
        """Save the document.

        `replacing` is the stamp of the file that the user agreed to replace. Any other is asked about again.
        """
        state = self.state
        for_git = bool(state.file.pending and state.file.pending.for_git and target == document.path)
        try:
            document.save_as(target, overwrite=replacing is not None and replacing == OnDisk(target).read_stamp())
        except SaveConflict as conflict:
            reload = Action("Reload (drops your edits)", partial(opening.reload, state, state.file, target))
            merging = [Action("Merge and save", partial(self._merge_and_save, state.file, document))]
            merging = merging if target == document.path and not for_git and list_policies(document) else []
            actions = (
                *([*merging, reload] if target.exists() else []),
                Action("Save as…", partial(self._suggest, target)),
            )
            state.tell(Notice(f"{conflict.cause}. Nothing was written, and your edits are kept.", "bad", actions))
        except WouldOverwrite:
            agree = Action("Replace it", partial(self._write, document, target, OnDisk(target).read_stamp()))
            again = ", and has changed since you were asked" if replacing else ""
            state.tell(Notice(f"{target} already exists{again}.", "warn", (agree,)))
        else:
            self._show_saved(f"Saved {target}." + " To tell git that it is settled, run git add on it." * for_git)

    def _merge_and_save(self, file: OpenFile, document: Document) -> None:
        state = self.state
        if file is not state.current or file.document is not document:
            raise WorkbenchError("The document has changed since you were asked. Choose Write file again.")
        if opening.merge_in(state, file, read_disk_version(document)) and state.document.path:
            self._write(state.document, state.document.path)

    def _suggest(self, taken: Path) -> None:
        self.target.value = str(_name_sibling(taken, "edited"))
        self.state.tell(Notice("Check the name under “Save to”, then choose Write file."))

    def _offer_download(self) -> None:
        document = self.state.document
        origin, data = document.origin, document.to_bytes()
        stored = origin.saved.compress_alike(data)
        self.state.download(origin.file_name, stored)
        if document.path is None:
            origin.saved = origin.saved._replace(data=data, stored=stored, edits=document.edits)
            self.state.on_save(origin)
            self._show_saved(f"Downloaded {origin.file_name}.")

    def _show_saved(self, message: str) -> None:
        state = self.state
        document = state.document
        self._named, self.target.value = (state.file, document.path), str(document.path or "")
        if backup := document.origin.backup:
            message += f" The old version is kept as {backup.name}."
        state.tell(Notice(message, "good"))
        usage = document.usage()
        self._lines.show(markup.heading("How to use it"), markup.code(usage) if usage else markup.hint("Done."))
        self._edits.show(markup.empty_state("All edits are saved", "Close this to go on working."))


def _name_sibling(path: Path, word: str) -> Path:
    stem = compression.strip_suffix(path).stem
    return path.with_name(f"{stem}-{word}{path.name[len(stem) :]}")


def _render_diff(lines: list[str]) -> Markup:
    spans = (markup.tag("span", _LINE_TONES.get(line[:1], ""), line.expandtabs(4)) for line in lines)
    return markup.tag("pre", "wb-code", *spans)
