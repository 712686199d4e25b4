"""A report as one self-contained page."""

import base64
import hashlib
from collections.abc import Iterable, Sequence
from typing import Protocol

from markupsafe import Markup

from workbench.core.display import load_templates
from workbench.report.model import Report

MOST_ROWS, _MAX_VARIANTS = 2000, 4


class Drawable(Protocol):
    """A chart, as far as a page needs to know."""

    @property
    def name(self) -> str: ...

    @property
    def caption(self) -> str: ...

    @property
    def reported_variants(self) -> Sequence[str]: ...

    def to_json(self, variant: str) -> str: ...


def write_page(report: Report, charts: Iterable[Drawable] = (), limit: int = MOST_ROWS) -> str:
    """Write a page that opens from disk. plotly.js is inside, and a content policy forbids any request."""
    figures = [
        (f"{chart.name}: {variant}" if variant else chart.name, chart.caption, chart.to_json(variant))
        for chart in charts
        for variant in chart.reported_variants[:_MAX_VARIANTS]
    ]
    script = _write_script() if figures else ""
    return (
        load_templates()
        .get_template("page.html")
        .render(
            report=report,
            figures=figures,
            sections=[(section, section.take_excerpt(limit)) for section in report.sections],
            script=Markup(script),
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        )
    )


def _write_script() -> str:
    from plotly.offline import get_plotlyjs

    # A browser hashes the script after normalising its line ends.
    library: str = get_plotlyjs().replace("\r\n", "\n")
    return f"{library}\n{load_templates().get_template('draw.js').render()}"
