"""Every engine on every problem, as its slowdown against that problem's best."""

import math

import plotly.graph_objects as go
import polars as pl

from workbench.core.units import format_change, format_duration
from workbench.plots import theme

_MAX_PROBLEMS = 200
_MAX_ENGINES = 20
# Some engines are a thousand times slower, which would leave one colour for all the rest.
_CAP = 10


def plot_heatmap(engines: pl.DataFrame) -> go.Figure:
    """Plot a row per problem and engine, fastest first. A cell selects its problem."""
    engines = engines.drop_nulls("slowdown")
    if engines.is_empty():
        return theme.draw_message("There are no times to plot.")
    best = engines.group_by("problem").agg(pl.min("time_ms")).sort("time_ms", "problem")
    problems = best.tail(_MAX_PROBLEMS)["problem"].to_list()
    ranked = engines.group_by("engine_name").agg(pl.median("slowdown"), n=pl.len())
    names = ranked.top_k(_MAX_ENGINES, by=["n", "engine_name"]).sort("slowdown", "engine_name")["engine_name"].to_list()
    shown = engines.filter(pl.col("problem").is_in(problems)).select("problem", "engine_name", "slowdown", "time_ms")
    cells = {(problem, name): (slowdown, time) for problem, name, slowdown, time in shown.rows()}

    def describe_cell(problem: str, name: str) -> str:
        slowdown, time = cells.get((problem, name), (None, None))
        return f"{theme.label(problem)}<br>{theme.label(name)}: {format_duration(time)} ({format_change(slowdown)})"

    ticks = (1, 2, 5, _CAP)
    heatmap = go.Heatmap(
        z=[[math.log(min(cells[p, n][0], _CAP)) if (p, n) in cells else None for p in problems] for n in names],
        zmin=0,
        zmax=math.log(_CAP),
        colorscale=theme.SEQUENTIAL,
        colorbar={
            "tickvals": [math.log(t) for t in ticks],
            "ticktext": ["best", "2×", "5×", f"≥{_CAP}×"],
            "thickness": 10,
            "outlinewidth": 0,
        },
        xgap=1,
        ygap=2,
        hoverongaps=False,
        hovertext=[[describe_cell(problem, name) for problem in problems] for name in names],
        hoverinfo="text",
        customdata=[[[problem] for problem in problems] for _ in names],
        meta={"column": "problem"},
    )
    cut = best.height > len(problems) or ranked.height > len(names)
    return theme.build_figure(
        [heatmap],
        xaxis={
            "title": {"text": "problems, from the shortest to the longest"},
            "showticklabels": False,
            "showgrid": False,
        },
        yaxis=theme.build_category_axis(names, 28),
        annotations=theme.write_remark(f"the {len(problems)} longest problems and {len(names)} engines" if cut else ""),
        dragmode=False,
    )
