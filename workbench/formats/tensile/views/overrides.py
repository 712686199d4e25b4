"""An override file's cards, its look-up, and its check against a library."""

from collections.abc import Sequence

import polars as pl

from workbench.core.units import count, format_duration
from workbench.formats.tensile.overrides.document import Overrides
from workbench.formats.tensile.overrides.edit import list_uncovered
from workbench.formats.tensile.views.solution import render_kernel_name
from workbench.views.base import Detail, View
from workbench.views.lookup import LookupView
from workbench.views.parts import markup
from workbench.views.parts.field import Field
from workbench.views.parts.layout import button, column, row, set_visible, split
from workbench.views.parts.table import DataTable
from workbench.views.path_field import PathField
from workbench.views.state import State


class EntryDetail(Detail):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._ids: list[int] = []
        self._heirs = markup.Html()
        self._editor = column(self._heirs, button("Remove", state.guard(self._remove)))
        self._prune = button("", state.guard(lambda: state.edit(state.get_document(Overrides).prune())))
        self.children = [self.text, self._editor, self._prune]

    def show(self, rows: pl.DataFrame) -> None:
        self._ids = rows["id"].to_list()
        set_visible(self._editor, self._ids)
        self._show_heirs()
        unused = int((~self.state.document.table()["in_force"]).sum())
        self._prune.description = f"Prune {count(unused, 'unused row')}"
        set_visible(self._prune, unused)
        if rows.height > 1:
            self.text.show(
                markup.heading(f"{count(rows.height, 'row')}, with {count(rows['winner'].n_unique(), 'solution')}")
            )
            return
        if rows.is_empty():
            super().show(rows)
            return
        entry = rows.row(0, named=True)
        speed = entry["gflops"] and f"{entry['gflops']:,.0f} GFLOP/s"
        facts = {
            "solution": entry["winner"],
            "library": entry["backend"],
            "time": format_duration(entry["time_ms"]) or "not recorded",
            "speed": speed,
        }
        self.text.show(
            markup.tag("div", "wb-mono", entry["problem"]),
            "" if entry["in_force"] else markup.callout("warn", "The library never uses this row. Findings says why."),
            markup.facts(facts.items()),
            render_kernel_name(entry["kernel_name"] or ""),
        )

    def _show_heirs(self) -> None:
        heirs = list_uncovered(self.state.get_document(Overrides).rows, set(self._ids))
        set_visible(self._heirs, heirs)
        if heirs:
            more = f", and {count(len(heirs) - 1, 'more hidden row')}" if heirs[1:] else ""
            told = f"Removing puts a hidden row in force: {heirs[0].meaning.winner} would run{more}."
            self._heirs.show(markup.callout("warn", told, " Prune first to leave the choice to the library."))

    def _remove(self) -> None:
        overrides = self.state.get_document(Overrides)
        for row_id in self._ids:
            overrides = overrides.remove_row(row_id)
        self.state.edit(overrides)


class ValidatorDetail(Detail):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        apply = state.guard(
            lambda: state.edit(state.get_document(Overrides).set_validator(self.name.value, self.value.value))
        )
        remove = state.guard(
            lambda: state.edit(state.get_document(Overrides).remove_validator(self.name.value.strip()))
        )
        self.name, self.value = Field("Name", apply), Field("Value", apply)
        self.text.show(
            markup.heading("The build that this file is for"),
            markup.hint("The library ignores the file unless these match. A new value does not renew the indices."),
        )
        self.children = [self.text, self.name, self.value, row(button("Set", apply), button("Remove", remove))]

    def show(self, rows: pl.DataFrame) -> None:
        usual = "Git Version" if self.state.get_document(Overrides).dialect == "hipblaslt" else "PT_VERSION"
        validators = self.state.get_document(Overrides).validators
        self.name.value = rows["name"][0] if rows.height else usual
        self.value.value = validators.get(self.name.value, "")


class OverridesLookup(LookupView):
    help = "A size, with transposes and type if you like: m=1024 n=512 k=1024 TN Half. Or a row's key, as in the file."

    def answer(self, question: str) -> Sequence[object]:
        answer = self.state.get_document(Overrides).resolve(question)
        if answer.row_ids:
            self.link("Show the row", "Entries", "entries", answer.row_ids[0])
        return [markup.callout("good" if answer.found else "warn", answer.reason)]


class VerifyView(View):
    """Each row's fate in a built library. The result follows edits."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.library = PathField(state, "Library", "Check indices", self.refresh, "/opt/rocm/lib/hipblaslt/library")
        self.table = DataTable("Rows against the library", state.guard(state.select))
        self._text, self._tally, self._read = markup.Html(), "", ""
        advice = "Give the folder of a built library above, to see which indices it would honour."
        self._empty = markup.Html(markup.empty_state("No library chosen", advice))
        self._content = split(column(self.table), column(self._text, classes="wb-card"))
        self.children = [self.library, self._empty, self._content]

    def refresh(self) -> None:
        set_visible(self._empty, True)
        set_visible(self._content, False)
        if folder := self.library.path:
            document = self.state.document
            sizes = document.select_columns(["id", *document.problem_columns])
            verdicts = self.state.get_document(Overrides).verify(folder).join(sizes, on="id", maintain_order="left")
            self._tally = f"{verdicts.filter(status='ok').height:,} of {count(verdicts.height, 'row')} honoured."
            self._read = f"Checked against {verdicts['library'][0]}." if verdicts.height else ""
            self.table.look = self.state.look()
            self.table.show(
                verdicts, ["status", "problem", "winner", "effective_index"], selection=self.state.selection
            )
            set_visible(self._empty, False)
            set_visible(self._content, True)
            self.select()

    def select(self) -> None:
        self.table.select(self.state.selection)
        rows = self.table.selected_rows
        if rows.height != 1:
            self._text.show(markup.empty_state(self._tally, "Select a row to see why."), markup.hint(self._read))
            return
        verdict = rows.row(0, named=True)
        facts = {"without this file": verdict["default_index"], "with it": verdict["effective_index"]}
        self._text.show(
            markup.heading(verdict["problem"]),
            markup.callout("good" if verdict["status"] == "ok" else "warn", verdict["reason"]),
            markup.facts((f"index {label}", index) for label, index in facts.items()),
            markup.hint(self._tally, " ", self._read),
        )
