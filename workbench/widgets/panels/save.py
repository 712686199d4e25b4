"""The pending edits, as words, as Python and as changed lines; and saving them."""

from functools import partial
from pathlib import Path

from markupsafe import Markup

from workbench.core.changed_lines import changed_lines
from workbench.core.document import origin_of
from workbench.core.edits import script
from workbench.core.errors import SaveConflict, WouldOverwrite
from workbench.core.units import count
from workbench.widgets import opening
from workbench.widgets.panels.base import Panel
from workbench.widgets.parts import markup
from workbench.widgets.parts.field import Field
from workbench.widgets.parts.layout import button, column, row, split, styled
from workbench.widgets.state import Action, Notice, State

_LINE_TONES = {"+": "wb-good", "-": "wb-bad", "@": "wb-plain"}
_MAX_LISTED = 200


class SavePanel(Panel):
    def __init__(self, state: State) -> None:
        super().__init__(state, "Review and save")
        save = state.guard(self._save)
        self.target = styled(Field("Save to", save, placeholder="A path on the kernel's disk"), "wb-grow")
        self._lines, self._edits = markup.Html(), markup.Html()
        self._confirm = button("Write file", save, classes="wb-primary")
        self._download = button("Download", state.guard(self._hand_over), tooltip="Save a copy on this computer")
        self.fill(
            split(column(self._lines, classes="wb-card"), column(self._edits, classes="wb-card")),
            row(self.target, self._download, self._confirm, classes="wb-nowrap"),
        )

    def refresh(self) -> None:
        file = self.state.file
        document = file.document
        self.target.value = str(document.path or "")
        refusal = document.save_refusal()
        self._confirm.disabled = self._download.disabled = refusal is not None
        old, new = origin_of(document).data, document.to_bytes()
        lines = changed_lines(old, new)
        nothing = "None: the bytes are the same as in the file." if old == new else "None: only the encoding changes."
        self._lines.show(
            markup.callout("bad", refusal) if refusal else "",
            markup.heading("Lines that change"),
            _unified(lines) if lines else markup.hint(nothing),
        )
        made, undone = file.unsaved()
        listed = [*(f"Undo: {edit.description}" for edit in reversed(undone)), *(e.description for e in made)]
        self._edits.show(
            markup.heading(count(len(listed), "unsaved edit")),
            markup.steps(listed[:_MAX_LISTED]),
            markup.heading("The same in Python"),
            markup.hint("It starts from the file as it was before the last save." if undone else ""),
            markup.code(script(str(document.path or document.name), document.edits if undone else made)),
        )

    def _save(self, overwrite: bool = False) -> None:
        state, text = self.state, self.target.value.strip()
        document = state.document
        try:
            document.save(state.beside_the_file(text) if text else None, overwrite=overwrite)
        except SaveConflict as conflict:
            reload = Action("Reload (drops your edits)", partial(opening.reload, state))
            reason = str(conflict).split(", so nothing")[0]
            actions = (reload, Action("Save as…", self._suggest_name))
            state.tell(Notice(f"{reason}. Nothing was written, and your edits are kept.", "bad", actions))
        except WouldOverwrite:
            state.tell(Notice(f"{text} already exists.", "warn", (Action("Replace it", partial(self._save, True)),)))
        else:
            self._saved(f"Saved {document.path}.")

    def _suggest_name(self) -> None:
        path = self.state.document.path
        self.target.value = str(path.with_stem(f"{path.stem}-edited"))
        self.state.tell(Notice("Check the name under “Save to”, then choose Write file."))

    def _hand_over(self) -> None:
        document = self.state.document
        name = Path(document.name).name
        self.state.download(name, document.to_bytes())
        if document.path is None:
            self._saved(f"Downloaded {name}.")

    def _saved(self, message: str) -> None:
        state = self.state
        state.file.saved = document = state.document
        state.publish("saved")
        if backup := origin_of(document).backup:
            message += f" The old version is kept as {backup.name}."
        state.tell(Notice(message, "good"))
        usage = document.usage()
        self._lines.show(markup.heading("How to use it"), markup.code(usage) if usage else markup.hint("Done."))
        self._edits.show(markup.empty_state("All edits are saved", "Close this to go on working."))


def _unified(lines: list[str]) -> Markup:
    spans = (markup.tag("span", _LINE_TONES.get(line[:1], ""), line.expandtabs(4)) for line in lines)
    return markup.tag("pre", "wb-code", *spans)
