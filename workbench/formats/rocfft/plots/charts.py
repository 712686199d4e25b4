"""The charts on offer for a map, and for a diff of two."""

import polars as pl

from workbench.formats.rocfft.document import SolutionMap
from workbench.formats.rocfft.plots.sizes import Mark, plot_sizes
from workbench.formats.rocfft.plots.tree import list_tree_rows, plot_tree
from workbench.model.diff import Diff
from workbench.plots import theme
from workbench.plots.bars import plot_bars
from workbench.plots.chart import Chart

_PRECISIONS = {
    "single": Mark(theme.COLOURS[0], "circle"),
    "double": Mark(theme.COLOURS[1], "diamond"),
    "half": Mark(theme.COLOURS[2], "square"),
}
_CHANGES = {
    "unchanged": Mark(theme.GREY, "circle-open"),
    "changed": Mark(theme.WARN, "diamond"),
    "added": Mark(theme.GOOD, "cross"),
    "removed": Mark(theme.BAD, "x"),
}
_ROWS = "Rows are kinds of transform: ip is in place, op out of place, fwd forward and bwd backward."


def _list_overview_charts(document: SolutionMap) -> list[Chart]:
    roots = document.table()
    return [
        Chart(
            "Sizes",
            "The tuned problems by size",
            _ROWS,
            lambda _: plot_sizes(roots, by="precision", marks=_PRECISIONS),
        ),
        Chart(
            "Schemes",
            "How the tuned problems are split at the top of their plans",
            "",
            lambda _: plot_bars(roots.group_by("plan").len(), name="plan", value="len", title="Roots"),
        ),
    ]


def list_document_charts(document: SolutionMap, palette: theme.Palette) -> list[Chart]:
    keys = document.table().select("arch", "problem").rows()
    one_arch = len({arch for arch, _ in keys}) == 1
    named = {token if one_arch else f"{arch} {token}": (arch, token) for arch, token in keys}
    plan = Chart(
        "Plan",
        "One root's steps, in the order in which they run",
        "",
        lambda name: plot_tree(list_tree_rows(document.plan(*named[name]))),
        tuple(named),
        "Root",
        place="card",
    )
    return [*_list_overview_charts(document), *([plan] if named else [])]


def list_diff_charts(diff: Diff[SolutionMap], palette: theme.Palette) -> list[Chart]:
    both = pl.concat([side.table().select("problem", "points", "dimensions") for side in (diff.before, diff.after)])
    roots = diff.table().join(both.unique("problem"), on="problem", how="left", maintain_order="left")
    return [
        Chart(
            "Changes by size",
            "The roots of either map by size",
            _ROWS,
            lambda _: plot_sizes(roots, by="change", marks=_CHANGES),
        )
    ]
