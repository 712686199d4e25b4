"""The cards beside the entries, the candidates and a diff."""

import polars as pl

from workbench.core.units import count
from workbench.formats.miopen.document import FindDb
from workbench.formats.miopen.naming import shorten_solver
from workbench.formats.miopen.plots.workspace import TITLE, plot_workspace
from workbench.formats.miopen.views.candidates import describe_shape, render_command, render_ranking, render_solver
from workbench.views.base import Detail
from workbench.views.parts import markup
from workbench.views.parts.choice import Choice
from workbench.views.parts.layout import add_classes, button, column, row, set_visible
from workbench.views.parts.plot import Plot
from workbench.views.state import State

_MAX_WINNERS = 8


class EntryDetail(Detail):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._rows = pl.DataFrame()
        self._command = markup.Html()
        self._remove = button("", state.guard(self._remove_entries))
        self.solver = Choice("Solver", lambda _: None, look="menu")
        drop = button("Remove solver", state.guard(self._remove_solver), tooltip="From the selected entries only")
        self._editor = column(self.solver, row(drop, self._remove))
        self.children = [self.text, self._editor, self._command]

    def show(self, rows: pl.DataFrame) -> None:
        self._rows, db, palette = rows, self.state.get_document(FindDb), self.state.palette
        set_visible(self._command, rows.height == 1)
        set_visible(self._editor, rows.height)
        if rows.is_empty():
            super().show(rows)
            return
        ranked = db.content.select_candidates(rows["id"])
        self.solver.offer({name: shorten_solver(name) for name in ranked["engine"].unique(maintain_order=True)})
        self._remove.description = self._remove.tooltip = f"Remove {count(rows.height, 'entry')}"
        if rows.height > 1:
            wins = rows["winner"].value_counts().sort("count", "winner", descending=[True, False]).head(_MAX_WINNERS)
            listed = ((render_solver(name, palette), f"{n:,}") for name, n in wins.rows())
            self.text.show(
                markup.heading(count(rows.height, "entry")), markup.grid(["chief winners", "entries"], listed)
            )
            return
        key = rows["problem"][0]
        self.text.show(markup.heading(describe_shape(key)), render_ranking(ranked, palette))
        self._command.show(
            markup.hint("Its key, and the command that measures it again:"), markup.code(key), render_command(db, key)
        )

    def _remove_entries(self) -> None:
        self.state.edit(self.state.get_document(FindDb).remove_entry(self._rows["problem"]))

    def _remove_solver(self) -> None:
        db, solver = self.state.get_document(FindDb), self.solver.value
        keys = db.content.select_candidates(self._rows["id"]).filter(engine=solver)["problem"]
        self.state.edit(db.remove_candidate(keys, solver))


class WorkspaceCard(Detail):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        add_classes(self, "wb-frameless")
        self.plot = Plot(TITLE)

    def show(self, rows: pl.DataFrame) -> None:
        self.children = [self.plot if rows.height == 1 else self.text]
        if rows.height == 1:
            ranked = self.state.get_document(FindDb).content.select_candidates(rows["id"])
            self.plot.show(plot_workspace(ranked, self.state.palette))
        else:
            super().show(rows)


class ChangeDetail(Detail):
    """Both sides' candidates. Removing a user's record brings back the one that it hid."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._keys = pl.Series(dtype=pl.String)
        self._remove = button("", state.guard(lambda: state.edit(state.get_document(FindDb).remove_entry(self._keys))))
        self.children = [self.text, row(self._remove)]

    def show(self, rows: pl.DataFrame) -> None:
        self._keys = rows.filter(pl.col("change") != "removed")["problem"]
        set_visible(self._remove, len(self._keys) and self.state.get_document(FindDb).is_user)
        self._remove.description = self._remove.tooltip = f"Remove {count(len(self._keys), 'user record')}"
        if rows.height != 1:
            super().show(rows)
            return
        diff, parts = self.state.diff, [markup.heading(describe_shape(rows["problem"][0]))]
        for label, db, line in zip(
            diff.labels, (diff.before, diff.after), rows.select("before_id", "id").row(0), strict=True
        ):
            assert isinstance(db, FindDb)
            held = line is not None and line >= 0
            parts.append(markup.hint(label, "" if held else " has no entry."))
            parts += [render_ranking(db.content.select_candidates(line), self.state.palette)] if held else []
        self.text.show(*parts)
