"""An entry's candidates and its driver command, as markup."""

import polars as pl
from markupsafe import Markup

from workbench.core.errors import WorkbenchError
from workbench.core.units import format_byte_size, format_change, format_duration, shorten
from workbench.formats.miopen.document import FindDb
from workbench.formats.miopen.naming import shorten_solver
from workbench.plots.theme import Palette
from workbench.problems.convolution import Convolution
from workbench.views.parts import markup

_MAX_LISTED = 30
_LISTED = ("engine", "time_ms", "slowdown", "workspace_bytes")


def describe_shape(key: str) -> str:
    """Write the forward convolution for people, or else the key, where it is of no known shape."""
    try:
        return str(Convolution.from_key(key))
    except WorkbenchError:
        return shorten(key, 120)


def render_solver(solver: str, palette: Palette) -> Markup:
    return markup.join([markup.swatch(palette(solver)), shorten_solver(solver)])


def render_ranking(ranked: pl.DataFrame, palette: Palette, runs: str | None = None) -> Markup:
    """Render a numbered list, since a card is too narrow for a table. The solver that `runs` is marked."""
    items = []
    for solver, time, slowdown, space in ranked.select(_LISTED).head(_MAX_LISTED).rows():
        timing = format_duration(time) if time > 0 else markup.pill("an estimate" if time else "a time of 0", "warn")
        behind = f" ({format_change(slowdown)})" if slowdown and slowdown > 1 else ""
        needs = f", {format_byte_size(space) if space else 'no'} workspace"
        mark = markup.join([" ", markup.pill("runs", "good")]) if solver == runs else ""
        name = markup.tag("div", "", render_solver(solver, palette), mark)
        items.append(name + markup.tag("div", "wb-hint", timing, behind, needs))
    more = markup.hint(f"And {ranked.height - _MAX_LISTED:,} more.") if ranked.height > _MAX_LISTED else ""
    return markup.steps(items) + more


def render_command(db: FindDb, key: str) -> Markup:
    try:
        return markup.code(db.driver_command(key))
    except WorkbenchError as error:
        return markup.hint(error)
