"""A report as one self-contained page, and the short form shown in a notebook cell."""

import base64
import hashlib
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Protocol

import polars as pl
from jinja2 import Environment, PackageLoader
from markupsafe import Markup

from workbench.core.summary import Summary
from workbench.core.units import printable
from workbench.report.model import Excerpt, Report

_CELL_ROWS = 10
_MAX_VARIANTS = 4


class Drawable(Protocol):
    """A chart, as far as a page needs to know."""

    @property
    def name(self) -> str: ...

    @property
    def caption(self) -> str: ...

    @property
    def distinct_variants(self) -> Sequence[str]: ...

    def as_json(self, variant: str) -> str: ...


@cache
def _templates() -> Environment:
    return Environment(
        loader=PackageLoader("workbench.report"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )


def fragment(summary: Summary, table: pl.DataFrame) -> str:
    return _templates().get_template("fragment.html").render(summary=summary, excerpt=Excerpt.of(table, _CELL_ROWS))


def page(report: Report, charts: Iterable[Drawable] = (), limit: int = 2000) -> str:
    """It opens from disk with no request: plotly.js is inside, and a content policy forbids any other."""
    figures = [
        (f"{chart.name}: {variant}" if variant else chart.name, chart.caption, chart.as_json(variant))
        for chart in charts
        for variant in chart.distinct_variants[:_MAX_VARIANTS]
    ]
    script = _script() if figures else ""
    return (
        _templates()
        .get_template("page.html")
        .render(
            report=report,
            figures=figures,
            sections=[(section, section.excerpt(limit)) for section in report.sections],
            script=Markup(script),
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        )
    )


def _script() -> str:
    from plotly.offline import get_plotlyjs

    # A browser hashes the script after normalising its line ends.
    library: str = get_plotlyjs().replace("\r\n", "\n")
    return f"{library}\n{_templates().get_template('draw.js').render()}"
