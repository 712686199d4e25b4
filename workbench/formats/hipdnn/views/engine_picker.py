"""Pick or type the engine of the selected entries."""

import ipywidgets
import polars as pl

from workbench.core.units import format_change, format_duration
from workbench.formats.hipdnn.document import Config
from workbench.formats.hipdnn.engines import REGISTERED
from workbench.views.parts.choice import Choice
from workbench.views.parts.field import Field
from workbench.views.parts.layout import add_classes, button, row, set_visible
from workbench.views.state import State

# No engine has these names: they hold a NUL.
_TYPED, _MIXED = "\0typed", "\0mixed"
_MAX_OFFERED = 40


class EnginePicker(ipywidgets.Box):
    """Where every engine was timed, each choice says what it would cost."""

    def __init__(self, state: State) -> None:
        super().__init__()
        add_classes(self, "wb-column")
        self._state = state
        self._indices: list[int] = []
        self.menu = Choice("Engine", state.guard(self._choose), look="menu")
        submit = state.guard(lambda: self._choose(self.typed.value.strip()))
        self.typed: Field = add_classes(Field("Name or id", submit, placeholder="MY_ENGINE, 42 or 0x2a"), "wb-grow")
        self._typing = row(self.typed, button("Set", submit), classes="wb-nowrap")
        self.children = [self.menu, self._typing]

    def show(self, rows: pl.DataFrame) -> None:
        config = self._state.get_document(Config)
        self._indices = rows["index"].to_list()
        current = rows["engine"].unique()
        options = {_MIXED: f"({len(current)} different engines)"} if len(current) > 1 else {}
        if times := config.times:
            options |= {
                choice[0]: _describe_cost(rows.height, *choice) for choice in times.compare_engines(rows).rows()
            }
        others = [*current.head(1), *config.table("engines")["engine"].head(_MAX_OFFERED), *REGISTERED]
        options |= {name: f"{name} (not timed)" if times else name for name in others if name not in options}
        self.menu.offer({**options, _TYPED: "Type a name or an id…"}, _MIXED if len(current) > 1 else current[0])
        set_visible(self._typing, False)

    def _choose(self, name: str) -> None:
        set_visible(self._typing, name in (_TYPED, ""))
        if name not in (_TYPED, _MIXED):
            self._state.edit(self._state.get_document(Config).set_engine(self._indices, name))


def _describe_cost(selected: int, name: str, time_ms: float, ratio: float | None, problems: int) -> str:
    cost = "" if ratio is None else ", current" if ratio == 1 else f", {format_change(ratio)}"
    extent = f" on {problems} of {selected}" if problems < selected else ""
    return f"{name}: median {format_duration(time_ms)}{cost}{extent}"
