"""The verbs that work across formats. Every result comes from one, so they hand results their look in a cell."""

import polars as pl

from workbench.core.summary import Summary
from workbench.core.tabular import display_with


def _as_html(summary: Summary, table: pl.DataFrame) -> str:
    from workbench.report.html import fragment

    return fragment(summary, table)


display_with(_as_html)
