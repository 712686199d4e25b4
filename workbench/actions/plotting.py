"""The charts of any result, for the widget, the HTML report and `wb.plot` alike."""

from collections.abc import Sequence
from typing import cast

import plotly.graph_objects as go

from workbench.actions.loading import Openable, load
from workbench.actions.registry import FORMATS
from workbench.core.coverage import Coverage
from workbench.core.diff import Diff
from workbench.core.document import Document
from workbench.core.errors import WorkbenchError
from workbench.core.merge import Merge
from workbench.core.named import Named
from workbench.plots.chart import Chart
from workbench.plots.theme import Palette
from workbench.plots.workload import coverage_charts, impact_charts
from workbench.stats.impact import Impact


def charts(subject: Document | Diff[Named] | Coverage, palette: Palette) -> Sequence[Chart]:
    if isinstance(subject, Coverage | Impact):
        return (coverage_charts if isinstance(subject, Coverage) else impact_charts)(subject.table())
    format_ = FORMATS.get((subject.after if isinstance(subject, Diff) else subject).kind)
    return format_.charts(cast(Document | Diff[Document], subject), palette) if format_ else []


def plot(
    subject: Openable | Diff[Named] | Merge[Document] | Coverage, chart: str | None = None, variant: str | None = None
) -> go.Figure:
    """One of the widget's charts, by the name on its button; by default the first.

    `subject` is a diff, a merge, which stands for its result, or whatever `wb.load` takes.
    """
    if isinstance(subject, Merge):
        subject = subject.draft
    elif not isinstance(subject, Diff | Coverage):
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
