"""The verbs that work across formats. Every result comes from one, so they hand results what only they can do."""

import polars as pl

from workbench.core.coverage import Coverage, Problems
from workbench.core.document import Document, hand_over
from workbench.core.merge import Merge, MergeOptions
from workbench.core.notation import Record
from workbench.core.summary import Summary
from workbench.core.tabular import Tabular, display_with


def _as_html(summary: Summary, table: pl.DataFrame) -> str:
    from workbench.report.html import fragment

    return fragment(summary, table)


def _chart_names(result: Tabular) -> tuple[str, ...]:
    from workbench.actions.plotting import charts
    from workbench.plots.theme import Palette

    return tuple(chart.name for chart in charts(result, Palette()))


def _rebased(document: Document, options: MergeOptions) -> Merge[Document]:
    from workbench.actions.rebasing import rebased

    return rebased(document, options)


def _covered(document: Document, problems: Problems, shared: Record) -> Coverage:
    from workbench.actions.workloads import coverage_of

    return coverage_of(document, problems, shared)


display_with(_as_html, _chart_names)
hand_over(_rebased, _covered)
