"""The charts of each kind of document, for the widget, the HTML report and `wb.plot` alike.

Each format's `charts` module has `document_charts(document, palette)` and `diff_charts(diff, palette)`.
"""

from importlib import import_module
from typing import Any

import plotly.graph_objects as go

from workbench.actions.loading import Openable, load
from workbench.actions.registry import folder_of
from workbench.core.diff import Diff
from workbench.core.document import Document
from workbench.core.errors import WorkbenchError
from workbench.core.merge import Merge, draft_of
from workbench.plots.chart import Chart
from workbench.plots.theme import Palette


def charts(subject: Document | Diff[Any], palette: Palette) -> list[Chart]:
    document = subject.after if isinstance(subject, Diff) else subject
    if (folder := folder_of(document.kind)) is None:
        return []
    module = import_module(f"workbench.formats.{folder}.plots.charts")
    offer = module.diff_charts if isinstance(subject, Diff) else module.document_charts
    return list(offer(subject, palette))


def plot(subject: Openable | Diff[Any] | Merge[Any], chart: str | None = None, variant: str | None = None) -> go.Figure:
    """One of the widget's charts, by the name on its button; by default the first.

    `subject` is a diff, a merge, which stands for its result, or whatever `wb.load` takes.
    """
    if isinstance(subject, Merge):
        subject = draft_of(subject)
    elif not isinstance(subject, Diff):
        try:
            subject = load(subject)
        except WorkbenchError as error:
            raise WorkbenchError(f"wb.plot draws a document, a diff, a merge or timings. {error}") from None
    offered = {item.name.casefold(): item for item in charts(subject, Palette())}
    chosen = next(iter(offered.values()), None) if chart is None else offered.get(chart.casefold())
    if chosen is None:
        names = ", ".join(item.name for item in offered.values()) or "none"
        raise WorkbenchError(f"There is no such chart. The charts here are: {names}.")
    if variant is not None and variant not in chosen.variants:
        raise WorkbenchError(f"{chosen.name} has no variant {variant!r}. It has: {', '.join(chosen.variants)}.")
    return chosen.draw(chosen.variants[0] if variant is None else variant)
