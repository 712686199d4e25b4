"""Which ranges of M get which parameters, as a grid with a row for each range and a column for each parameter."""

import re
from collections.abc import Container, Sequence
from typing import NamedTuple

import plotly.graph_objects as go

from workbench.formats.triton.config_diff import RangeChange
from workbench.formats.triton.config_file import ConfigFile
from workbench.formats.triton.parameters import write_value
from workbench.formats.triton.rows import Range, Row, spell_range
from workbench.model.kernel_changes import ABSENT
from workbench.plots import theme
from workbench.plots.chart import Chart

_MOST_RANGES, _MOST_PARAMETERS = 24, 7
_SHORT = {"matrix_instr_nonkdim": "instr", "cache_modifier": "cache", "waves_per_eu": "waves", "GROUP_SIZE_M": "group"}


class _Cell(NamedTuple):
    text: str
    colour: str


class _Line(NamedTuple):
    sizes: str
    row: Row | None
    cells: dict[str, _Cell]


def offer_ranges(files: Sequence[ConfigFile], ids: Container[int]) -> list[Chart]:
    by_name = {file.name if files[1:] else "": file for file in files}
    title, caption = "The parameters that each range of M gets", "A bluer cell is a larger value of its column."
    return (
        [
            Chart(
                "Ranges",
                title,
                caption,
                lambda name: plot_ranges(
                    [part for part in by_name[name].ranges if part.row is None or part.row.id in ids]
                ),
                tuple(by_name),
                "Table",
            )
        ]
        if files
        else []
    )


def offer_changed_ranges(changes: Sequence[RangeChange]) -> list[Chart]:
    by_file: dict[str, list[RangeChange]] = {}
    for change in changes:
        by_file.setdefault(change.file, []).append(change)
    shown = {
        name if len(by_file) > 1 else "": own for name, own in by_file.items() if any(one.is_changed for one in own)
    }

    def draw(name: str) -> go.Figure:
        return plot_changed_ranges(shown[name]) if shown else theme.draw_message("Every M keeps its parameters.")

    title = "The parameters that change for each range of M"
    return [Chart("Ranges", title, "", draw, tuple(shown) or ("",), "Table", variants_differ=True)] if changes else []


def plot_ranges(ranges: Sequence[Range]) -> go.Figure:
    configs = [_write_values(part.row) for part in ranges]
    columns = {
        name: [own.get(name, "") for own in configs] for name in dict.fromkeys(n for own in configs for n in own)
    }
    varying = {name: values for name, values in columns.items() if len(set(values)) > 1} or columns
    shades = {name: _shade_values(values) for name, values in varying.items()}
    lines = [
        _Line(
            spell_range(first, last),
            row,
            {name: _Cell(own[name], shades[name][own[name]]) for name in varying if name in own},
        )
        for (first, last, row), own in zip(ranges, configs, strict=True)
    ]
    same = [f"{name}={values[0]}" for name, values in columns.items() if name not in varying]
    return _plot_grid(lines, list(varying), f"Always {', '.join(same)}." if same else "")


def plot_changed_ranges(changes: Sequence[RangeChange]) -> go.Figure:
    names = list(dict.fromkeys(one.parameter for change in changes for one in change.differences))
    spans: list[tuple[int, int | None, Row | None, dict[str, _Cell]]] = []
    for _, (first, last, _, row), differences in changes:
        values = _write_values(row) if differences else {}
        cells = {name: _Cell(values[name], "rgba(128,134,142,0.08)") for name in names if name in values}
        cells |= {
            name: _Cell("unset" if now == ABSENT else f"{was}→{now}".removeprefix(ABSENT), "rgba(230,159,0,0.35)")
            for name, was, now in differences
        }
        is_same = spans and spans[-1][3] == cells
        spans.append((spans.pop()[0] if is_same else first, last, row, cells))
    lines = [_Line(spell_range(first, last), row, cells) for first, last, row, cells in spans]
    lines = [line for line in lines if line.cells or len(lines) <= _MOST_RANGES]
    return _plot_grid(
        lines, names, "A range with no cells keeps all of its parameters." * any(not line.cells for line in lines)
    )


def _write_heading(name: str) -> str:
    if side := re.fullmatch("BLOCK_(?:SIZE_)?([MNK])", name):
        return f"tile<br>{side[1]}"
    return theme.label(_SHORT.get(name) or re.sub("(?i)^num_", "", name), 8)


def _write_values(row: Row | None) -> dict[str, str]:
    config = row.config if row else {}
    return {name: write_value(value) for name, value in config.items() if value is not None}


def _shade_values(values: Sequence[str]) -> dict[str, str]:
    ordered = sorted(set(values) - {""}, key=lambda text: (len(text), text))
    return {text: f"rgba(47,134,200,{0.1 + 0.45 * n / max(len(ordered) - 1, 1):.2f})" for n, text in enumerate(ordered)}


def _plot_grid(lines: Sequence[_Line], names: Sequence[str], note: str) -> go.Figure:
    """A cell selects the entry of its range."""
    if not names:
        return theme.draw_message("No row has parameters.")
    note += f" Only the first {_MOST_RANGES} of {len(lines):,} ranges." * (len(lines) > _MOST_RANGES)
    note += f" Leaves out {', '.join(names[_MOST_PARAMETERS:])}." * (len(names) > _MOST_PARAMETERS)
    lines, names = lines[:_MOST_RANGES], names[:_MOST_PARAMETERS]
    cells = [
        (y, x, line, line.cells[name])
        for y, line in enumerate(lines)
        for x, name in enumerate(names)
        if name in line.cells
    ]
    bars = go.Bar(
        y=[y for y, *_ in cells],
        base=[x - 0.48 for _, x, *_ in cells],
        x=[0.96] * len(cells),
        orientation="h",
        width=0.9,
        marker={"color": [cell.colour for *_, cell in cells], "line": {"width": 0}},
        **theme.build_hover(
            f"M = {line.sizes}: {theme.label(names[x])} {theme.label(cell.text)}" for _, x, line, cell in cells
        ),
        **theme.link(line.row.id if line.row else None for _, _, line, _ in cells),
    )
    # Text inside a bar would shrink, and would keep its colour on a dark page.
    texts = go.Scatter(
        x=[x for _, x, *_ in cells],
        y=[y for y, *_ in cells],
        text=[theme.label(cell.text, 12) for *_, cell in cells],
        mode="text",
        textfont={"size": 9 if len(names) > 5 and any("→" in cell.text for *_, cell in cells) else 10},
        hoverinfo="skip",
    )
    headings = list(map(_write_heading, names))
    columns = {"tickvals": list(range(len(names))), "ticktext": headings, "range": [-0.5, len(names) - 0.5]}
    return theme.build_figure(
        [bars, texts],
        xaxis={**columns, "side": "top", "showgrid": False, "tickangle": 0, "tickfont": {"size": 9}},
        yaxis=theme.build_category_axis(
            [line.sizes for line in lines], title={"text": "M"}, range=[max(len(lines), 8) - 0.4, -0.6]
        ),
        showlegend=False,
        barmode="overlay",
        note=note.strip(),
        margin={"t": 40},
    )
