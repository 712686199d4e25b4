"""The verbs that work across formats. Every result comes from one, so they hand results what only they can do."""

import polars as pl

from workbench.core.coverage import Coverage, Problems
from workbench.core.document import Document, hand_over
from workbench.core.merge import Merge, MergeOptions
from workbench.core.notation import Record
from workbench.core.summary import Summary
from workbench.core.tabular import display_with


def _as_html(summary: Summary, table: pl.DataFrame) -> str:
    from workbench.report.html import fragment

    return fragment(summary, table)


def _rebased(document: Document, options: MergeOptions) -> Merge[Document]:
    from workbench.actions.rebasing import rebased

    return rebased(document, options)


def _covered(document: Document, problems: Problems, shared: Record) -> Coverage:
    from workbench.actions.workloads import coverage_of

    return coverage_of(document, problems, shared)


display_with(_as_html)
hand_over(_rebased, _covered)
