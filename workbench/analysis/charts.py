"""The charts that every document with entries gets, as far as its columns allow."""

from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import product

import plotly.graph_objects as go
import polars as pl

from workbench.analysis import effects
from workbench.analysis.contests import ALL, has_candidates, list_contests
from workbench.analysis.exploration import Exploration
from workbench.analysis.headroom import Headroom
from workbench.analysis.portfolio import Portfolio
from workbench.core.units import DEFAULT_THRESHOLD, count, format_duration
from workbench.model.searching import Searchable
from workbench.model.speed_limits import Hardware
from workbench.plots import theme
from workbench.plots.bars import plot_bars
from workbench.plots.chart import Chart
from workbench.plots.explore import kernels, roofline
from workbench.plots.explore.parameters import plot_parallel
from workbench.plots.explore.scatter import Scatter
from workbench.problems.tensors import drop_strides

EXPLORE, PARAMETERS, EFFECTS = "Explore", "Parameters", "Effects"
_MOST_VARIANTS = 200


class SharedCharts:
    """The charts of a document's entries, or of those with these `ids`. The others still serve as yardsticks."""

    def __init__(self, document: Searchable, palette: theme.Palette, ids: pl.Series | None = None) -> None:
        self._document, self._palette, self._ids = document, palette, ids

    def list_charts(self) -> Iterator[Chart]:
        document, palette = self._document, self._palette
        if document.table_names[0] == document.entries_name and document.entries.is_empty():
            return
        if has_candidates(document):
            yield from self._offer_contests()
        # A built library reads all of its files for this one, so it stays out of reports.
        yield Chart(EXPLORE, "", "", self._draw_suggestion, place="view" if document.measure == "time_ms" else "card")
        if not document.has_measured_times:
            return
        if document.count_work(document.entries.head(1000)) is not None:
            yield roofline.offer_roofline(lambda: Headroom(document, Hardware()).draw(palette, self._ids))
        everything_first = tuple(sorted(self._variants, key=lambda name: name != ALL))
        yield Chart("Wins", "How many problems each kernel wins", "", self._draw_wins, everything_first, "Problems")
        yield Chart(
            "Total time",
            "The summed time of the problems that each kernel wins",
            "Each entry counts once.",
            self._draw_totals,
            everything_first,
            "Problems",
        )
        if "margin_ratio" in document.entries:
            caption = "Noise may have picked these winners."
            yield Chart(
                "Margins",
                "The closest wins",
                caption,
                lambda _: kernels.plot_ties(self._narrow(document.entries), palette),
            )

    def _offer_contests(self) -> Iterator[Chart]:
        def offer(name: str, title: str, caption: str, plot: Callable[..., go.Figure]) -> Chart:
            def draw(variant: str) -> go.Figure:
                contests = self._select(list_contests(self._document, self._problems), variant)
                self._palette.learn(self._document.entries["kernel"]).learn(contests["kernel"].cast(pl.String))
                return plot(contests, self._palette, self._name_other_groups(variant))

            return Chart(name, title, caption, draw, tuple(self._variants), "Problems", variants_differ=True)

        caption = "Those that are most often near the best come first."
        yield offer("Slowdown", "Each kernel against the best on the same problem", caption, kernels.plot_slowdowns)
        caption = "Where a kernel has no time, it counts as too slow."
        yield offer("Profile", "How often each kernel is near the best", caption, kernels.plot_profile)
        yield kernels.offer_portfolio(lambda: Portfolio(self._document, DEFAULT_THRESHOLD, self._problems).draw())
        yield Chart(
            PARAMETERS,
            "The parameters of one problem's candidates",
            "Each line is a candidate of the selected or the first problem.",
            self._draw_parameters,
        )
        title = "How much of the slowdown each parameter explains"
        yield Chart(EFFECTS, title, "Parameters that go together explain the same part.", self._draw_effects)

    def _narrow(self, rows: pl.DataFrame) -> pl.DataFrame:
        return rows if self._ids is None else rows.filter(pl.col("id").is_in(self._ids.implode()))

    @property
    def _problems(self) -> pl.Series | None:
        return None if self._ids is None else self._narrow(self._document.entries)["problem"]

    @cached_property
    def _entries(self) -> pl.DataFrame:
        names = ("id", "kernel", "time_ms", "in_force", *self._document.group_columns)
        return self._narrow(self._document.select_columns(names)).filter("in_force")

    @cached_property
    def _variants(self) -> dict[str, dict[str, str]]:
        """The values of the group columns, alone and together as in "F FP16". Those of the first come first."""
        names = self._document.group_columns
        found: dict[str, dict[str, str]] = {}
        if names:
            counts = self._entries.drop_nulls(names).group_by(names, maintain_order=True).len().head(_MOST_VARIANTS)
            for values in counts.drop("len").cast(pl.String).rows():
                for kept in product(*((None, value) for value in values)):
                    chosen = {name: value for name, value in zip(names, kept, strict=True) if value}
                    found.setdefault(" ".join(chosen.values()) or ALL, chosen)
        return dict(sorted(found.items(), key=lambda item: (names[0] not in item[1], len(item[1])))) or {"": {}}

    def _select(self, rows: pl.DataFrame, variant: str) -> pl.DataFrame:
        return rows.filter(pl.lit(value=True), **self._variants.get(variant, {}))

    def _name_other_groups(self, variant: str) -> str:
        groups = [
            name for name, chosen in self._variants.items() if list(chosen) == list(self._document.group_columns[:1])
        ]
        own = set(self._variants[variant].values())
        others = [name for name in groups if name not in own] if own & set(groups) and variant != ALL else []
        return (
            f"Leaves out {self._document.group_columns[0]} {', '.join(others[:5])}{' and more' * (len(others) > 5)}."
            if others
            else ""
        )

    def _draw_suggestion(self, _: str) -> go.Figure:
        exploration = Exploration(self._document)
        rows = self._narrow(exploration.table())
        scatter = Scatter(rows, exploration.suggest_axes(rows))
        return theme.add_title(scatter.draw(self._palette), scatter.title)

    def _draw_wins(self, variant: str) -> go.Figure:
        wins = self._select(self._entries, variant).drop_nulls("kernel").group_by("kernel").len()
        return plot_bars(
            wins, name="kernel", value="len", title="problems won", colour=self._palette.learn(self._entries["kernel"])
        )

    def _draw_totals(self, variant: str) -> go.Figure:
        timed = self._select(self._entries, variant).drop_nulls("kernel").filter(pl.col("time_ms") > 0)
        sums, colour = timed.group_by("kernel").agg(pl.sum("time_ms")), self._palette.learn(self._entries["kernel"])
        return plot_bars(sums, name="kernel", value="time_ms", title="time (ms)", text=format_duration, colour=colour)

    def _draw_parameters(self, _: str) -> go.Figure:
        problems = self._document.table("candidates")["problem"] if self._problems is None else self._problems
        ranked = effects.list_candidates(self._document, problems.head(1)).sort("slowdown")
        varying = effects.measure_effects(ranked, effects.list_parameters(self._document))["parameter"].to_list()
        return plot_parallel(
            ranked,
            varying if varying[1:] else [*varying, "kernel"],
            f"Only {drop_strides(problems[0])}." if len(problems) else "",
        )

    def _draw_effects(self, _: str) -> go.Figure:
        candidates = effects.list_candidates(self._document, self._problems)
        found = effects.measure_effects(candidates, effects.list_parameters(self._document))
        if (known := found.drop_nulls()).is_empty():
            return theme.draw_message("Too few candidates of a problem share a parameter's value to tell its effect.")
        figure = plot_bars(
            known, name="parameter", value="share", title="share of the variance of log time", text="{:.0%}".format
        )
        problems = candidates["problem"].unique()
        note = (
            f"Only {drop_strides(problems[0])}."
            if len(problems) == 1
            else f"Measured within each of {count(len(problems), 'problem')}."
        )
        if unknown := found.filter(pl.col("share").is_null())["parameter"].to_list():
            note += f" Leaves out {', '.join(unknown[:5])}, in which no two candidates of a problem agree."
        return figure.update_layout(
            title_text=theme.label(f"{note} {theme.read_note(figure)}", 1000), xaxis_tickformat=".0%"
        )
