"""The charts that compare solvers across problems."""

import math
from collections.abc import Callable
from itertools import product

import plotly.graph_objects as go
import polars as pl

from workbench.formats.miopen.document import FindDb
from workbench.formats.miopen.keys import FACETS
from workbench.formats.miopen.naming import shorten_solver
from workbench.formats.miopen.plots.profile import plot_profile
from workbench.formats.miopen.tables import select_contested
from workbench.plots import theme
from workbench.plots.bars import plot_bars
from workbench.plots.chart import Chart
from workbench.plots.timed.strips import plot_strips

_ALL = "all"
_FLATTERED = "A search keeps a solver only if it beats the earlier ones of its algorithm, which flatters each."


def list_document_charts(db: FindDb, palette: theme.Palette) -> list[Chart]:
    """List the charts. A variant is a direction, a type and a layout, or some of them in that order: "F FP16"."""
    palette.learn(db.content.entries["winner"])
    narrowings: dict[str, dict[str, str]] = {_ALL: {}}
    for values in db.content.entries.select(FACETS).drop_nulls().unique().sort(FACETS).rows():
        for kept in product(*((None, value) for value in values)):
            facets = {name: value for name, value in zip(FACETS, kept, strict=True) if value}
            narrowings.setdefault(" ".join(facets.values()) or _ALL, facets)
    return list_solver_charts(
        lambda variant: db.filter_candidates(**narrowings[variant]), palette, (), tuple(narrowings)
    )


def list_solver_charts(
    candidates: Callable[[str], pl.DataFrame],
    palette: theme.Palette,
    only: tuple[str, ...],
    variants: tuple[str, ...] = ("",),
) -> list[Chart]:
    """List the charts of solvers. With `only`, those solvers alone are drawn, still against the best of all."""

    def keep_chosen(rows: pl.DataFrame) -> pl.DataFrame:
        return rows.filter(pl.col("engine").is_in(only)) if only else rows

    def draw_slowdowns(variant: str) -> go.Figure:
        figure = plot_strips(
            keep_chosen(select_contested(candidates(variant))),
            group="engine",
            value="slowdown",
            axis=theme.build_factor_axis,
            title="time over the problem's best",
            colour=palette,
            link="problem",
            reference=1,
            short=shorten_solver,
        )
        return _clip_far_ends(figure)

    def draw_profile(variant: str) -> go.Figure:
        return plot_profile(keep_chosen(select_contested(candidates(variant))), palette)

    def draw_wins(variant: str) -> go.Figure:
        counts = keep_chosen(candidates(variant).filter(rank=1)).group_by(winner="engine").len()
        return plot_bars(counts, name="winner", value="len", title="entries won", colour=palette)

    offers = (
        ("Slowdown", f"In brackets, the problems where it had a rival. {_FLATTERED}", draw_slowdowns),
        ("Profile", f"At 1× is the share of its contested problems that it wins. {_FLATTERED}", draw_profile),
        ("Wins", "Entries where it is the only candidate count too.", draw_wins),
    )
    return [Chart(*offer, variants, "Problems") for offer in offers]


def _clip_far_ends(figure: go.Figure) -> go.Figure:
    """Clip the axis.

    Among thousands of problems a few are 10,000 times off, and their whiskers would squeeze every box.
    """
    if not figure.layout.annotations or not figure.data:
        return figure
    end = 3 * max(trace.q3[0] if trace.type == "box" else max(trace.x) for trace in figure.data)
    note = figure.layout.annotations[0].text
    if any(trace.type == "box" and trace.upperfence[0] > end for trace in figure.data):
        axis = theme.build_factor_axis(pl.Series([1.0, end]), figure.layout.xaxis.title.text)
        figure.update_xaxes(axis, range=[-0.03 * math.log10(end), math.log10(end)])
        note += "; whiskers run on"
    return figure.update_annotations(text=note, x=1, xanchor="right")
