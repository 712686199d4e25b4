"""Any column of the entries, the candidates or the diff on any axis."""

from collections import Counter
from collections.abc import Sequence

import polars as pl

from workbench.analysis.exploration import FEW_PROBLEMS
from workbench.plots.explore.scatter import Axes, Scatter
from workbench.plots.theme import draw_message
from workbench.views.explore.mode import Mode, Stage
from workbench.views.parts.choice import Choice

DIFF = "changes"
#: These columns depend on whose peaks are used.
_BY_PEAKS = {"limit_ms", "share_of_limit", "bound", "far_under_roof"}
_LABELS = ("X", "Y", "Colour", "Panels")
_SCALES = {"": "Auto scale", "log log": "Log", "linear linear": "Linear", "log linear": "Log X", "linear log": "Log Y"}


class ColumnsMode(Mode):
    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        draw = self.state.guard(lambda _: self.draw())
        self.which = Choice("Table", self.state.guard(lambda _: stage.refresh()), look="bare-menu")
        self._menus = [Choice(label, draw, look="menu") for label in _LABELS]
        self._scales = Choice("Scales", draw, _SCALES, look="bare-menu")
        self.controls = [*self._menus, self._scales]
        self._rows = pl.DataFrame()

    def list_rows(self) -> tuple[pl.DataFrame, Sequence[str]]:
        state, document = self.state, self.state.document
        names = [str(document.entries_name), *(name for name in ("candidates",) if name in document.table_names)]
        first = names[-1] if not self.table_name and document.entries.height < FEW_PROBLEMS else None
        self.which.offer({name: name.capitalize() for name in (*names, *([DIFF] if state.baseline else []))}, first)
        name, exploration = self.which.value, self.stage.explore(diff=self.which.value == DIFF)
        self._rows = rows = state.filter_by_workload(name, exploration.table(None if name == DIFF else name))
        filled = [column.name for column in rows if column.count() and column.name not in ("id", "before_id")]
        usual = exploration.suggest_axes(rows)[:4] if name != self.table_name else (None,) * 4
        words = {column: self.stage.words.name(column) for column in filled}
        uses = Counter(words.values())
        words = {column: word if uses[word] == 1 else column for column, word in words.items()}
        hints = {column: column for column, word in words.items() if word != column}
        for menu, wanted in zip(self._menus, usual, strict=True):
            options = words if menu.label in _LABELS[:2] else {"": "none", **words}
            menu.offer(options, wanted or ("" if name != self.table_name else None), hints)
        self.table_name = name
        change = "verdict" if "verdict" in rows and rows["verdict"].count() else "change"
        own = {DIFF: ("ratio", change), "candidates": ("kernel", "slowdown")}.get(name, ("tile", "time_ms"))
        return rows, list(dict.fromkeys(("problem", *own, *(["tflops"] if name == names[0] else []))))

    def draw(self) -> None:
        x, y, colour, facet = (menu.value for menu in self._menus)
        if not x:
            self.plot.show(draw_message("There are no rows to plot."))
            return
        rows, note = self.stage.keep_shown(self._rows, is_diff=self.table_name == DIFF)
        if {x, y, colour, facet} & _BY_PEAKS:
            note = " ".join([note, *self.stage.explore().peak_notes]).strip()
        # Text has no scale, so the choice is for numbers only.
        wanted = zip((x, y), self._scales.value.split(), strict=False)
        logs = [scale == "log" and rows.schema[name].is_numeric() for name, scale in wanted]
        scatter = Scatter(rows, Axes(x, y, colour or None, facet or None, *logs), self.stage.words)
        figure = scatter.draw(self.state.palette, note=note)
        self.plot.show(figure, scatter.links, self.stage.table.selection, title=scatter.title)
