"""The look that every figure shares. Text and grid colours come from the page that shows it.

A trace is linked to table rows through `link`: the first value of each point's `customdata` is a value
of one column, usually `id`.
"""

import html
import math
import textwrap
from collections.abc import Iterable, Sequence
from typing import Any

import plotly.graph_objects as go
import polars as pl

from workbench.core import units

# Okabe and Ito's colour-blind-safe set, with the darkest lightened to show on a dark page, and a violet.
COLOURS = ("#2f86c8", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#8f77d6", "#b0a520")
GREY = "#8f969e"
ACCENT, BAD, GOOD, WARN = COLOURS[0], COLOURS[4], COLOURS[2], COLOURS[1]
FAINT = "rgba(128,134,142,0.2)"
#: This ramp has no shade that is lost on a white or a dark page, so it suits small marks.
RAMP = ((0, "#2f86c8"), (0.3, "#3fae87"), (0.6, "#e6b422"), (1, "#d55e00"))
#: Each colour has a symbol, so that colour is never the only signal.
SYMBOLS = ("circle", "square", "diamond", "triangle-up", "triangle-down", "cross", "x", "star")
LEGEND_BELOW = {"xref": "container", "yref": "container", "y": 0, "itemsizing": "constant", "tracegroupgap": 0}
RULE = {"color": GREY, "width": 1, "dash": "dot"}
#: Above this many points a chart aggregates, and says so.
MAX_POINTS = 3000

#: The height of a line of a title, in pixels.
_TITLE_LINE = 18
_AXIS = {"gridcolor": FAINT, "zeroline": False, "automargin": True, "title": {"standoff": 8, "font": {"size": 12}}}
_TEMPLATE = go.layout.Template(
    layout={
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "font": {"size": 11, "color": "#7b828a", "family": "system-ui, sans-serif"},
        "margin": {"l": 8, "r": 16, "t": 28, "b": 8},
        "colorway": COLOURS,
        "hovermode": "closest",
        "hoverlabel": {"bgcolor": "#24292f", "bordercolor": "#57606a", "font": {"color": "#fff"}},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "font": {"size": 10}},
        "xaxis": _AXIS,
        "yaxis": _AXIS,
    }
)


class Palette:
    """One colour per name for as long as the palette lives. Names beyond the colours are grey."""

    def __init__(self) -> None:
        self._colours: dict[str, str] = {}
        self._columns: dict[str, Palette] = {}

    def pick_for(self, column: str) -> "Palette":
        """Give the palette for the values of a column that names no kernel."""
        return self._columns.setdefault(column, Palette())

    def learn(self, names: pl.Series) -> "Palette":
        """Give the free colours to the most frequent of `names`."""
        if len(self._colours) < len(COLOURS):
            counts = names.drop_nulls().alias("name").value_counts()
            ranked = counts.sort(["count", "name"], descending=[True, False])["name"].head(2 * len(COLOURS))
            self.assign(ranked)
        return self

    def assign(self, names: Iterable[str]) -> "Palette":
        """Give the free colours to these names, in their order."""
        new = [name for name in names if name not in self._colours]
        self._colours.update(zip(new, COLOURS[len(self._colours) :], strict=False))
        return self

    def tell_apart(self, names: Sequence[Any]) -> list[str]:
        """Give each of a few names its colour, or else one that none of the others has. None is grey."""
        spare = (colour for colour in COLOURS if colour not in map(self._colours.get, names))
        return [GREY if name is None else self._colours.get(name) or next(spare, GREY) for name in names]

    def __call__(self, name: str | None) -> str:
        return self._colours.get(name or "", GREY)


def label(text: object, width: int = 90) -> str:
    """Make text from a file inert, since plotly reads tags, `%{…}` and `$…$` in labels."""
    escaped = html.escape(units.shorten(units.make_printable(str(text)), width), quote=False)
    return escaped.replace("%{", "&#37;{").replace("$", "&#36;")


def build_figure(traces: Iterable[Any] = (), *, note: str = "", **layout: Any) -> go.Figure:
    """Build a figure. `note` says in sentences what it leaves out or aggregates, and becomes part of its title."""
    return go.Figure(list(traces), layout={"template": _TEMPLATE, "title": {"text": label(note, 1000)}, **layout})


def read_note(figure: go.Figure) -> str:
    """Read the note of a figure that has no title yet."""
    return html.unescape(figure.layout.title.text or "")


def add_title(figure: go.Figure, title: str) -> go.Figure:
    """Put a title above a figure's note. plotly does not wrap text, so both are broken into lines here."""
    heading, note = (
        [label(line, 200) for line in textwrap.wrap(text, width)]
        for text, width in ((title, 72), (read_note(figure), 100))
    )
    lines = [f"<b>{'<br>'.join(heading)}</b>", *(f"<span style='font-size:11px'>{line}</span>" for line in note)]
    # plotly anchors a title of several lines by its first baseline, and its automargin moves one off the page.
    height, layout = len(heading) + len(note), figure.layout
    place = {"xref": "container", "x": 0.01, "yref": "container", "y": 1, "yanchor": "top"}
    layout.title = {"text": "<br>".join(lines), "font": {"size": 14}, "pad": {"t": 20 if height > 1 else 10}, **place}
    top = _TEMPLATE.layout.margin.t if layout.margin.t is None else layout.margin.t
    layout.meta, layout.margin.t = {"untitled_top": top}, top + 16 + _TITLE_LINE * height
    return figure


def draw_message(message: str) -> go.Figure:
    """Draw a figure that says why there is nothing to draw."""
    note = {"text": label(message, 200), "showarrow": False, "xref": "paper", "yref": "paper", "y": 0.5}
    return build_figure(xaxis={"visible": False}, yaxis={"visible": False}, annotations=[note], dragmode=False)


def link(values: Iterable[object], column: str = "id") -> dict[str, Any]:
    """Give keywords for a trace whose points each stand for the rows that have that value in `column`."""
    return {"customdata": [[value] for value in values], "meta": {"column": column}}


def build_hover(texts: Iterable[str]) -> dict[str, Any]:
    """Give keywords for a trace with one hover text per point. Pass file text through `label` first."""
    return {"hovertext": list(texts), "hoverinfo": "text"}


def build_category_axis(names: Sequence[object], width: int = 40, **extra: Any) -> dict[str, Any]:
    """Build an axis with `names` at 0, 1, 2…, from the top. Unlike categories, equal labels stay apart."""
    return {
        "tickvals": list(range(len(names))),
        "ticktext": [label(name, width) for name in names],
        "range": [len(names) - 0.4, -0.6],
        "showgrid": False,
        **extra,
    }


def list_log_ticks(values: pl.Series) -> list[float]:
    usable = values.filter(values.is_finite() & (values > 0)).cast(pl.Float64).to_numpy()
    if not usable.size:
        return []
    low, high = math.log10(usable.min()), math.log10(usable.max())
    span = high - low
    steps = (1,) if span > 2.6 else (1, 3) if span > 1.8 else (1, 2, 5) if span > 0.7 else (1, 1.5, 2, 3, 5, 7)
    if span < 0.35:
        return [float(f"{10 ** (low + span * part):.3g}") for part in (0, 0.5, 1)]
    decades = range(math.floor(low), min(math.ceil(high), 300) + 1, max(1, int(span / 8)))
    return [step * 10.0**decade for decade in decades for step in steps]


def build_time_axis(times_ms: pl.Series, title: str) -> dict[str, Any]:
    """Build a logarithmic axis of milliseconds, labelled in µs, ms or s."""
    ticks = list_log_ticks(times_ms)
    texts = [f"{t * 1e3:g} µs" if t < 1 else f"{t:g} ms" if t < 1000 else f"{t / 1e3:g} s" for t in ticks]
    return {"type": "log", "title": {"text": title}, "tickvals": ticks, "ticktext": texts}


def build_factor_axis(factors: pl.Series, title: str) -> dict[str, Any]:
    """Build a logarithmic axis of ratios, labelled 1×, 10× and so on."""
    ticks = list_log_ticks(factors)
    return {
        "type": "log",
        "title": {"text": title},
        "tickvals": ticks,
        "ticktext": [f"{t:g}×" for t in ticks],
    }


def build_change_axis(ratios: pl.Series, title: str) -> dict[str, Any]:
    """Build a logarithmic axis of ratios near 1, labelled as changes: −10%, 0%, +10%."""
    logs = [abs(math.log(r)) for r in (ratios.min(), ratios.max()) if isinstance(r, float) and 0 < r < math.inf]
    reach = math.exp(max(logs, default=0)) - 1
    if reach > 2:
        return build_factor_axis(ratios, title)
    step = next(step for step in (0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5) if reach / step <= 5)
    ticks = [1 + n * step for n in range(-6, 7) if 1 + n * step > 0.01]
    texts = [units.format_change(tick).replace(".0%", "%") for tick in ticks]
    # Left to itself, plotly would give ratios that are all 1 a whole decade.
    near = {"range": [math.log10(0.985), math.log10(1.015)]} if reach < 0.01 else {}
    return {"type": "log", "title": {"text": title}, "tickvals": ticks, "ticktext": texts, **near}


def fade(colour: str) -> str:
    """Turn a `#rrggbb` colour into a light fill."""
    return f"rgba({','.join(map(str, bytes.fromhex(colour[1:])))},0.16)"


def draw_rule(*, x: float | None = None, y: float | None = None, colour: str = GREY) -> dict[str, Any]:
    """Draw a dotted line across the plot, for `shapes`."""
    span = {"xref": "paper", "x0": 0, "x1": 1, "y0": y, "y1": y}
    if x is not None:
        span = {"yref": "paper", "y0": 0, "y1": 1, "x0": x, "x1": x}
    return {"type": "line", "line": {**RULE, "color": colour}, "layer": "below", **span}
