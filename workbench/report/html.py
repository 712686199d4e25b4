"""A report as one self-contained page, and the short form shown in a notebook cell."""

import base64
import hashlib
from functools import cache

import polars as pl
from jinja2 import Environment, PackageLoader
from markupsafe import Markup

from workbench.core.summary import Summary
from workbench.core.units import printable
from workbench.report.model import Excerpt, Report

_CELL_ROWS = 10
_MAX_VARIANTS = 4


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


def page(report: Report, limit: int = 2000) -> str:
    """It opens from disk with no request: plotly.js is inside, and a content policy forbids any other."""
    figures = _figures(report)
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


def _figures(report: Report) -> list[tuple[str, str, str]]:
    if report.subject is None:
        return []
    # plotly is slow to import, and a table in a cell does not need it.
    from workbench.actions.plotting import charts
    from workbench.plots.theme import Palette

    return [
        (f"{chart.name}: {variant}" if variant else chart.name, chart.caption, chart.draw(variant).to_json())
        for chart in charts(report.subject, Palette())
        for variant in chart.variants[: _MAX_VARIANTS if chart.variants_differ else 1]
    ]


def _script() -> str:
    from plotly.offline import get_plotlyjs

    # A browser hashes the script after normalising its line ends.
    library: str = get_plotlyjs().replace("\r\n", "\n")
    return f"{library}\n{_templates().get_template('draw.js').render()}"
