"""Any column against any other, coloured by a third, with a panel for each value of a fourth."""

import difflib
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import plotly.graph_objects as go
import polars as pl

from workbench.core.errors import WorkbenchError
from workbench.core.units import count, shorten
from workbench.plots import theme
from workbench.plots.explore.panels import MOST_PANELS, Panels
from workbench.plots.explore.scales import Scale, Words, sort_into_groups, to_plain

#: The flags of a headroom's rows, with their words and their rings.
MARKS = {
    "impossible": ("cannot be true", "x-open", theme.BAD),
    "larger_is_faster": ("a larger size is much faster", "circle-open", theme.BAD),
    "new_wave": ("a new wave of tiles", "triangle-up-open", theme.GREY),
    "far_under_roof": ("far under the roof", "square-open", theme.GREY),
}
#: The flags are drawn where one of these is on the vertical axis.
_SPEEDS = ("time_ms", "tflops", "gflops", "share_of_limit")
_WORK = ("flops", "bytes", "intensity")
#: These columns name a kernel, which has one colour throughout.
_KERNELS = ("kernel", "winner", "engine", "engine_name", "backend")
_TONES = {"slower": theme.BAD, "removed": theme.BAD, "faster": theme.GOOD, "added": theme.GOOD, "changed": theme.WARN}
#: The cells along each axis that are tried in turn, until few enough are filled.
_GRIDS = (400, 280, 200, 140, 100, 70, 50, 35, 25, 16, 8)
_MOST_LISTED = 60
#: More rings of one kind would hide the points.
_MOST_RINGS = 30
Line = tuple[Sequence[float], Sequence[float]]


class Axes(NamedTuple):
    """The columns of a chart. Where `log_x` or `log_y` is None, the values decide."""

    x: str
    y: str
    color: str | None = None
    facet: str | None = None
    log_x: bool | None = None
    log_y: bool | None = None


def require_columns(table: pl.DataFrame, names: Sequence[object]) -> None:
    for name in names:
        if name is not None and not (isinstance(name, str) and name in table):
            close = [own for own in table.columns if str(name).lower() in (own.lower(), Words().name(own).lower())]
            close = close or difflib.get_close_matches(str(name), table.columns, 2)
            hint = f" Did you mean {' or '.join(close)}?" if close else ""
            listed = ", ".join(table.columns[:_MOST_LISTED]) + (" and more" if table.width > _MOST_LISTED else "")
            raise WorkbenchError(f"There is no column {shorten(repr(name), 60)}.{hint} The columns are: {listed}.")


class Scatter:
    """The points of a chart. Where there are too many, one stands for all rows in its cell of a fine grid.

    An outlier is alone in its cell, so it is always drawn, at its own values. `links` has each row's `id` and `point`.
    """

    def __init__(self, table: pl.DataFrame, axes: Axes, words: Words | None = None) -> None:
        require_columns(table, axes[:4])
        self._table, self._axes, self._words = table, axes, words or Words()
        self._x = self._build_scale(axes.x, axes.log_x)
        # Over work that spans many decades, speeds do too, and a linear axis would flatten most of them.
        is_wide = self._x.is_log and axes.x in _WORK and axes.y == "tflops"
        self._y = self._build_scale(axes.y, True if is_wide and axes.log_y is None else axes.log_y)
        self._marks = [name for name in MARKS if name in table and axes.y in _SPEEDS]
        is_drawn = self._x.values.is_not_null() & self._y.values.is_not_null()
        self._y_limit, self._rows_above = self._find_y_limit()
        upward = (self._y.values / self._y_limit).clip(0, 1) if self._y_limit else self._y.measure_shares()
        self._ramp = self._colours = self._panels = None
        rows = pl.DataFrame({"x": self._x.values, "y": self._y.values}).with_row_index("position")
        rows = rows.with_columns(
            across=self._x.measure_shares(),
            upward=upward,
            kept=self._number_flags(),
            colour=0,
            panel=0,
        ).filter(is_drawn)
        if axes.facet:
            self._panels = sort_into_groups(to_plain(table[axes.facet].filter(is_drawn)), MOST_PANELS, self._words, 40)
            rows = rows.with_columns(panel=self._panels.codes)
        if axes.color:
            column = to_plain(table[axes.color].filter(is_drawn))
            if column.dtype.is_numeric() and column.n_unique() > len(theme.COLOURS):
                self._ramp = Scale(column, None, self._words)
                rows = rows.with_columns(shade=self._ramp.values)
            else:
                self._colours = sort_into_groups(column, len(theme.COLOURS), self._words, 30)
                rows = rows.with_columns(colour=self._colours.codes)
        self._drawn, self._points = rows.height, _bin_points(rows)
        ids = table.get_column("id", default=pl.int_range(table.height, eager=True))
        self.links = pl.DataFrame({"id": ids[self._points["position"]], "point": ids[self._points["chosen"]]})
        self._points = self._points.with_columns(self.links["point"]).filter(pl.col("position") == pl.col("chosen"))

    @property
    def title(self) -> str:
        axes, name = self._axes, self._words.name
        title = f"{name(axes.y)} against {name(axes.x)}"
        title += f", by {name(axes.color)}" if axes.color else ""
        # A size such as m is not the same as M.
        title = title[0].upper() + title[1:] if len(name(axes.y)) > 2 else title
        return title + (f", a panel per {name(axes.facet)}" if axes.facet else "")

    def draw(self, palette: theme.Palette, lines: Mapping[object, Line] | None = None, note: str = "") -> go.Figure:
        """Draw the points. `lines` has one for the panel of each of these values."""
        if self._points.is_empty():
            both = f"both {self._x.title} and {self._y.title}"
            return theme.draw_message(f"No row has {both}." if self._table.height else "There are no rows to plot.")
        groups = self._panels
        names = groups.names if groups else [""]
        if groups and self._table.schema[str(self._axes.facet)] != pl.String:
            names = [f"{self._words.name(str(self._axes.facet))} {name}" for name in names]
        panels = Panels(names)
        roofs = (
            go.Scatter(
                x=line[0],
                y=line[1],
                mode="lines",
                line={"color": theme.GREY, "width": 1.5},
                hoverinfo="skip",
                showlegend=False,
                **panels.name_axes(n),
            )
            for n, value in enumerate(groups.values if groups else ())
            if (line := (lines or {}).get(value))
        )
        traces = [*roofs, *self._draw_points(panels, palette), *self._draw_marks(panels)]
        xaxis, yaxis = self._x.build_axis({1: 8, 2: 4}.get(panels.columns, 3)), self._y.build_axis(8 // panels.rows)
        if self._x.groups:
            xaxis |= {"range": xaxis["range"][::-1], "tickangle": -40 if self._x.groups.names[4:] else None}
        if self._y_limit:
            yaxis["range"] = [0, self._y_limit]
        return theme.build_figure(
            traces,
            note=" ".join(filter(None, [note, *self._list_notes()])),
            legend=theme.LEGEND_BELOW,
            showlegend=any(trace.showlegend for trace in traces),
            coloraxis=self._build_colour_axis(),
            **panels.lay_out(xaxis, yaxis),
        )

    def _build_scale(self, name: str, log: bool | None) -> Scale:
        try:
            return Scale(self._table[name], log, self._words)
        except WorkbenchError as error:
            numbers = [column.name for column in self._table if column.dtype.is_numeric() and column.name != "id"]
            raise WorkbenchError(f"{error} These hold numbers: {', '.join(numbers[:_MOST_LISTED])}.") from None

    def _find_y_limit(self) -> tuple[float | None, int]:
        """Find where a linear axis ends if impossible speeds would flatten the others, and how many lie above."""
        if "impossible" not in self._marks or self._y.is_log:
            return None, 0
        highest = self._y.values.filter(~self._table["impossible"]).max()
        top = 1.1 * highest if isinstance(highest, float) and highest > 0 else math.inf
        return (top, above) if (above := int((self._y.values > top).sum())) else (None, 0)

    def _number_flags(self) -> pl.Series:
        """Number each combination of flags. A flagged or slower row shares no point with one that is not."""
        flags = [*map(pl.col, self._marks), *([pl.col("verdict") == "slower"] if "verdict" in self._table else [])]
        bits = (flag.fill_null(value=False).cast(pl.Int64) * 2**n for n, flag in enumerate(flags))
        return self._table.select(pl.sum_horizontal(pl.repeat(0, pl.len(), dtype=pl.Int64), *bits)).to_series()

    def _list_notes(self) -> Iterator[str]:
        if lacking := self._table.height - self._drawn:
            scales = [scale for scale in (self._x, self._y) if scale.values.has_nulls()]
            has_zeros = any(scale.values.count() < self._table[scale.name].count() for scale in scales)
            names = " or ".join(dict.fromkeys(scale.title for scale in scales))
            yield f"Leaves out {count(lacking, 'row')} with no {names}{' above 0' * has_zeros}."
        if self._rows_above:
            yield f"Above the plot: {count(self._rows_above, 'time')} that cannot be true."
        if self._points.height < self._drawn:
            yield f"{self._drawn:,} rows are binned, keeping the outliers."

    def _pick_colours(self, palette: theme.Palette) -> list[str]:
        if (groups := self._colours) is None:
            return [theme.ACCENT]
        name, values = str(self._axes.color), groups.values
        if name in ("verdict", "change"):
            return [_TONES.get(value, theme.GREY) for value in values]
        if name in _KERNELS:
            return palette.learn(self._table[name].cast(pl.String)).tell_apart(values)
        # A value keeps its colour when a filter hides the others.
        texts = [None if value is None else str(value) for value in values]
        return palette.pick_for(name).assign(filter(None, texts)).tell_apart(texts)

    def _draw_points(self, panels: Panels, palette: theme.Palette) -> Iterator[go.Scatter]:
        colours, points = self._pick_colours(palette), self._points.with_columns(hover=self._write_hovers())
        size = 8 if points.height < 100 else 6 if points.height < 800 else 4.5
        # Rare colours go on top, where they can be seen.
        ranked = points.sort(pl.len().over("colour"), "colour", descending=[True, False])
        listed, symbols = set(), dict(zip(theme.COLOURS, theme.SYMBOLS, strict=True))
        # A symbol goes with its colour, unless two groups share one.
        are_distinct = len(set(colours)) == len(colours)
        for (colour, panel), rows in ranked.group_by("colour", "panel", maintain_order=True):
            code = int(str(colour))
            marker: dict[str, Any] = {
                "color": colours[code],
                "symbol": symbols.get(colours[code], "circle-open") if are_distinct else theme.SYMBOLS[code],
                "size": size,
                "opacity": 0.85,
            }
            if self._ramp:
                shades = rows["shade"].log10() if self._ramp.is_log else rows["shade"]
                marker |= {"color": shades.to_numpy(), "coloraxis": "coloraxis"}
            yield go.Scatter(
                x=rows["x"].to_list(),
                y=rows["y"].to_list(),
                mode="markers",
                marker=marker,
                cliponaxis=bool(self._y_limit),
                name=theme.label(self._colours.names[code]) if self._colours else "",
                legendgroup=str(code),
                legendrank=code,
                showlegend=bool(self._colours) and code not in listed,
                **panels.name_axes(int(str(panel))),
                **theme.build_hover(rows["hover"]),
                **theme.link(rows["point"], "point" if self._points.height < self._drawn else "id"),
            )
            listed.add(code)

    def _draw_marks(self, panels: Panels) -> Iterator[go.Scatter]:
        for bit, flag in enumerate(self._marks):
            name, symbol, colour = MARKS[flag]
            marked = self._points.filter(pl.col("kept") // 2**bit % 2 == 1)
            if marked.height > _MOST_RINGS and "time_ms" in self._table:
                marked = marked.top_k(_MOST_RINGS, by=self._table["time_ms"][marked["position"]])
                name += f" ({_MOST_RINGS} longest)"
            marker = {"symbol": symbol, "size": 12, "color": colour, "line": {"width": 1.2}}
            for n, rows in enumerate(marked.partition_by("panel")):
                yield go.Scatter(
                    x=rows["x"].to_list(),
                    y=rows["y"].to_list(),
                    mode="markers",
                    marker=marker,
                    name=name,
                    legendgroup=flag,
                    showlegend=not n,
                    hoverinfo="skip",
                    **panels.name_axes(rows["panel"][0]),
                )

    def _write_hovers(self) -> pl.Series:
        wanted = dict.fromkeys(("problem", *self._axes[:3], "kernel", "reason"))
        names = [name for name in wanted if name and name in self._table]
        rows, lines = self._table[names][self._points["position"]], []
        for column in rows:
            lead = "" if column.name in ("problem", "reason") else f"{self._words.name(column.name)}: "
            values = to_plain(column)
            distinct = values.drop_nulls().unique()
            texts = [theme.label(lead + self._words.text(column.name, value), 110) for value in distinct]
            lines.append(values.replace_strict(distinct, pl.Series(texts, dtype=pl.String), default=None))
        more = pl.when(self._points["rows"] > 1).then(pl.format("and {} more here", self._points["rows"] - 1))
        return pl.select(pl.concat_str(*lines, more, separator="<br>", ignore_nulls=True)).to_series()

    def _build_colour_axis(self) -> dict[str, Any] | None:
        if not self._ramp:
            return None
        axis = self._ramp.build_axis(6)
        bar = {"title": axis["title"] | {"side": "right"}, "thickness": 10, "outlinewidth": 0}
        if self._ramp.is_log:
            bar |= {
                "tickvals": pl.Series(axis["tickvals"], dtype=pl.Float64).log10().to_list(),
                "ticktext": axis["ticktext"],
            }
        return {"colorscale": theme.RAMP, "colorbar": bar | {"tickformat": axis.get("tickformat")}}


def _bin_points(rows: pl.DataFrame) -> pl.DataFrame:
    """Give each row the position of the row that is `chosen` to stand for it, and how many `rows` that stands for."""
    if rows.height <= theme.MAX_POINTS:
        return rows.with_columns(chosen="position", rows=1)
    group = (pl.col("kept") * MOST_PANELS + pl.col("panel")) * len(theme.COLOURS) + pl.col("colour")
    for side in _GRIDS:
        across, upward = ((pl.col(name) * (side - 1)).round().cast(pl.Int64) for name in ("across", "upward"))
        cells = rows.select((group * side + across) * side + upward).to_series()
        if cells.n_unique() <= theme.MAX_POINTS:
            break
    # The row that is furthest out stands for its cell, so that the extremes are exact.
    distance = (pl.col("upward") - 0.5).abs() + (pl.col("across") - 0.5).abs() / 1000
    rows = rows.with_columns(cell=cells, distance=distance)
    chosen = rows.group_by("cell").agg(chosen=pl.col("position").get(pl.col("distance").arg_max()), rows=pl.len())
    return rows.join(chosen, on="cell", maintain_order="left")
