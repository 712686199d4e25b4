"""The pending edits, as words, as Python and as changed lines; and saving them."""

from pathlib import Path

from markupsafe import Markup

from workbench.app.panels.base import Panel
from workbench.app.saving import Saver
from workbench.core import compression
from workbench.core.changed_lines import list_changed_lines
from workbench.core.edits import write_script
from workbench.core.units import count
from workbench.documents.folder_document import FolderDocument
from workbench.views.notice import Notice
from workbench.views.open_file import OpenFile
from workbench.views.parts import markup
from workbench.views.parts.field import Field
from workbench.views.parts.layout import add_classes, button, column, row, set_visible, split
from workbench.views.state import State

_LINE_TONES = {"+": "wb-good", "-": "wb-bad", "@": "wb-plain"}
_MAX_LISTED = 200
_NO_SCRIPT = "No file holds the starting point of these edits. In a cell, use app.document."


class SavePanel(Panel):
    def __init__(self, state: State) -> None:
        super().__init__(state, "Review and save")
        save = state.guard(self._save)
        self._saver = Saver(
            state, lambda remark: self._show_saved(f"Saved {state.document.path}. {remark}".strip()), self._suggest
        )
        self._named: tuple[OpenFile, Path | None] | None = None
        self.target = add_classes(Field("Save to", save, placeholder="A path on the kernel's disk"), "wb-grow")
        self._lines, self._edits = markup.Html(), markup.Html()
        self._confirm = button("Write file", save, classes="wb-primary")
        self._download = button("Download", state.guard(self._offer_download), tooltip="Save a copy on this computer")
        elsewhere = [button("Save as…", state.guard(state.ask_host_to_save_as))] if state.ask_host_to_save_as else []
        self.fill(
            split(column(self._lines, classes="wb-card"), column(self._edits, classes="wb-card")),
            row(self.target, *elsewhere, self._download, self._confirm, classes="wb-nowrap wb-to-the-right"),
        )
        # A file's tab keeps to its file, and JupyterLab asks for any other name.
        set_visible(self.target, not state.is_file_tab)

    def refresh(self) -> None:
        file = self.state.file
        if not self._saver.apply_merge():
            return
        document = file.document
        suggestion = document.path if self.state.is_file_tab else self._suggest_path(file)
        # What the user typed stays until there is another file to name.
        if self._named != (file, suggestion):
            self._named, self.target.value = (file, suggestion), str(suggestion or "")
        refusal = document.save_refusal()
        # A folder is no one file that a browser could take.
        set_visible(self._download, not isinstance(document, FolderDocument))
        self._confirm.disabled = self._download.disabled = refusal is not None
        old, new = document.origin.data, document.to_bytes()
        # Conflict markers are nothing to compare with.
        old = (
            file.earlier[0].to_bytes()
            if file.pending and file.pending.for_git and file.earlier and file.unsaved_count
            else old
        )
        lines = list_changed_lines(document.write_preview(old), document.write_preview(new))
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

    @staticmethod
    def _suggest_path(file: OpenFile) -> Path | None:
        """Suggest where to save. A merge of many files is none of them, so it gets a name of its own."""
        path = file.document.path
        if path and file.merged_from[2:] and any(edit is file.merge_edit for edit in file.list_unsaved()[0]):
            return _name_sibling(path, "merged")
        return path

    def _save(self) -> None:
        if not self._saver.apply_merge():
            return
        if not (text := self.target.value.strip()):
            self.state.tell(Notice("Type a path under “Save to”, or choose Download.", "bad"))
            return
        self._saver.write(self.state.document, self.state.resolve_path(text).absolute())

    def _suggest(self, taken: Path) -> None:
        if self.state.ask_host_to_save_as:
            self.state.ask_host_to_save_as()
            return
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
