"""The charts of any result, for the widget, the HTML report and `wb.plot` alike."""

from collections.abc import Iterable, Sequence
from typing import cast

import plotly.graph_objects as go
import polars as pl

from workbench.actions.history import History
from workbench.actions.loading import Openable, load
from workbench.actions.registry import FORMATS, choices_of, lookup_of
from workbench.core.choices import MergeableChoices
from workbench.core.coverage import Coverage
from workbench.core.diff import Diff
from workbench.core.document import Document
from workbench.core.errors import WorkbenchError
from workbench.core.merge import Merge
from workbench.core.tabular import Tabular, with_rows
from workbench.plots.chart import Chart
from workbench.plots.theme import Palette
from workbench.plots.timed.diff_charts import timed_diff_charts
from workbench.plots.timed.series import series_charts
from workbench.plots.timed.winners import winner_charts
from workbench.plots.workload import coverage_charts, impact_charts
from workbench.stats.impact import Impact
from workbench.stats.series.result import Series

Rows = pl.DataFrame | pl.Expr | Iterable[int] | Iterable[bool]


def charts(subject: Tabular, palette: Palette, rows: Rows | None = None) -> Sequence[Chart]:
    if isinstance(subject, Merge):
        subject = subject.draft
    if isinstance(subject, History):
        return charts(subject.series, palette, rows) if subject.series else []
    if isinstance(subject, Series):
        problems = None if rows is None else _chosen(subject, rows, "problems")["problem"]
        return series_charts(subject, palette, problems)
    if rows is not None:
        subject = _narrowed(subject, _chosen(subject, rows))
    if isinstance(subject, Coverage | Impact):
        return (coverage_charts if isinstance(subject, Coverage) else impact_charts)(subject.table())
    if not isinstance(subject, Document | Diff):
        return []
    format_ = FORMATS.get((subject.after if isinstance(subject, Diff) else subject).kind)
    return format_.charts(cast(Document | Diff[Document], subject), palette) if format_ else []


def plot(
    subject: Openable | Tabular, chart: str | None = None, variant: str | None = None, *, rows: Rows | None = None
) -> go.Figure:
    """One of the widget's charts, by a name in the result's `chart_names`; by default the first.

    `subject` is a result, whatever `wb.load` takes, or rows of a result's main table that has times.
    `rows` narrows a result to an expression, a mask, a filtered table of it, or ids such as the widget's `selection`.
    """
    found = charts(subject, Palette(), rows) if isinstance(subject, Tabular) else _of_unloaded(subject, rows)
    offered = {item.name.casefold(): item for item in found}
    chosen = next(iter(offered.values()), None) if chart is None else offered.get(chart.casefold())
    if chosen is None:
        names = ", ".join(item.name for item in offered.values()) or "none"
        raise WorkbenchError(f"There is no such chart. The charts here are: {names}.")
    if variant is not None and variant not in chosen.variants:
        some = ", ".join(chosen.variants[:40]) + (" and more" if chosen.variants[40:] else "")
        raise WorkbenchError(f"{chosen.name} has no variant {variant!r}. It has: {some}.")
    return chosen.draw(chosen.variants[0] if variant is None else variant)


def _of_unloaded(subject: Openable, rows: Rows | None) -> Sequence[Chart]:
    if isinstance(subject, pl.DataFrame) and rows is None and (found := _of_table(subject)):
        return found
    try:
        document = load(subject)
    except WorkbenchError as error:
        hint = "For rows of a result, say wb.plot(result, rows=table). " if isinstance(subject, pl.DataFrame) else ""
        raise WorkbenchError(f"wb.plot draws a document, a diff, a merge or timings. {hint}{error}") from None
    return charts(document, Palette(), rows)


def _of_table(table: pl.DataFrame) -> Sequence[Chart]:
    """A table does not know its result, so its columns tell."""

    def has(*names: str) -> bool:
        return {"id", "problem", *names} <= set(table.columns)

    if has() and table.is_empty():
        raise WorkbenchError("This table has no rows to plot. Check its filter.")
    if has("calls", "change", "verdict", "delta_total_ms"):
        return impact_charts(table)
    if has("calls", "outcome", "total_ms"):
        return coverage_charts(table)
    if has("change", "verdict", "before_ms", "after_ms", "delta_ms", "ratio"):
        return timed_diff_charts(table)
    if has("engine", "min_time_ms"):
        return winner_charts(table, Palette(), "engine", "min_time_ms")
    return winner_charts(table, Palette(), "winner", "time_ms") if has("winner", "time_ms") else []


def _chosen(result: Tabular, rows: Rows, by_problem: str | None = None) -> pl.DataFrame:
    """Rows of the main table. Those of another table stand for their problems, in the table `by_problem`."""
    main = result.table()
    if not isinstance(rows, pl.DataFrame):
        found = _filtered(main, rows)
    elif "id" in rows and set(rows.columns) >= set(main.columns):
        found = main.join(rows, on="id", how="semi")
    elif "problem" in rows and "problem" in main:
        found = result.table(by_problem).join(rows, on="problem", how="semi")
    elif "id" in rows and set(rows.columns) <= set(main.columns):
        found = main.join(rows, on="id", how="semi")
    else:
        raise WorkbenchError(
            "rows is a filtered table of this result, with its id or problem column; or a list of ids."
        )
    if found.is_empty():
        raise WorkbenchError("None of these rows is in the result, so there is nothing to plot.")
    return found


def _filtered(table: pl.DataFrame, rows: pl.Expr | Iterable[int]) -> pl.DataFrame:
    """By an expression, a mask with a value for each row, or ids."""
    try:
        given = rows if isinstance(rows, pl.Expr | pl.Series) else pl.Series(list(rows))
        if isinstance(given, pl.Series) and given.dtype == pl.Boolean and len(given) != table.height:
            raise WorkbenchError(f"The mask has {len(given):,} values for a table of {table.height:,} rows.")
        if isinstance(given, pl.Expr) or given.dtype == pl.Boolean:
            return table.filter(given)
        ids = given.cast(pl.Int64)
    except (pl.exceptions.PolarsError, TypeError) as error:
        raise WorkbenchError(
            f"rows is no expression, mask or list of ids for this table: {str(error).splitlines()[0]}"
        ) from None
    found = table.filter(pl.col("id").is_in(ids.implode()))
    if found.height and len(unknown := ids.filter(~ids.is_in(found["id"].implode()))):
        raise WorkbenchError(f"No row has the id {unknown[0]}. Take ids from the result's table().")
    return found


def _narrowed(result: Tabular, rows: pl.DataFrame) -> Tabular:
    # Some formats draw from what they parsed, and not from their tables.
    is_editable = isinstance(result, Document) and isinstance(choices_of(result), MergeableChoices)
    lookup = lookup_of(result) if isinstance(result, Document) and is_editable else None
    narrowed = lookup.narrowed(rows["id"]) if lookup else result
    return with_rows(result, rows) if narrowed is result else narrowed
