"""`wb.plot`: a chart of any result, or of some of its rows."""

# This keeps the aliases of types short in `help`.
from __future__ import annotations

from collections.abc import Iterable, Sequence

import plotly.graph_objects as go
import polars as pl

from workbench.actions.git.history import History
from workbench.actions.loading import Openable, load
from workbench.core.errors import WorkbenchError
from workbench.diffs.series import Series
from workbench.documents.document import Document
from workbench.merging.merge import Merge
from workbench.model.result import Result, filter_tables
from workbench.plots.chart import Chart
from workbench.plots.theme import Palette
from workbench.plots.timed.diff_charts import list_timed_diff_charts
from workbench.plots.timed.series import list_series_charts
from workbench.plots.timed.winners import list_winner_charts
from workbench.plots.workload import list_coverage_charts, list_impact_charts

Rows = pl.DataFrame | pl.Expr | Iterable[int] | Iterable[bool]


def list_charts(subject: Result, palette: Palette, rows: Rows | None = None) -> Sequence[Chart]:
    """List the charts of a result, or of some of its rows."""
    if rows is None:
        return subject.list_charts(palette)
    if isinstance(subject, Merge):
        return list_charts(subject.draft, palette, rows)
    if isinstance(subject, History):
        return list_charts(subject.series, palette, rows) if subject.series else []
    if isinstance(subject, Series):
        return list_series_charts(subject, palette, _select_rows(subject, rows, "problems")["problem"])
    return _filter_rows(subject, _select_rows(subject, rows)).list_charts(palette)


def plot(
    subject: Openable | Result, chart: str | None = None, variant: str | None = None, *, rows: Rows | None = None
) -> go.Figure:
    """Draw one of the widget's charts as a plotly figure.

    Args:
        subject: A result, whatever `wb.load` takes, or rows of a result's main table that has times.
        chart: One of the result's `chart_names`. The default is the first.
        variant: Which of the chart's variants to draw, such as an op or a layer. The default is the first.
        rows: What to narrow a result to: an expression, a mask, a filtered table of it, or ids such as the widget's
            `selection`.

    Examples:
        >>> figure = wb.plot("sample_configs/miopen/gfx90a68_after.fdb.txt", "Profile", "F FP16")
        >>> figure.data[0].type
        'scatter'
    """
    found = list_charts(subject, Palette(), rows) if isinstance(subject, Result) else _list_file_charts(subject, rows)
    offered = {item.name.casefold(): item for item in found}
    chosen = next(iter(offered.values()), None) if chart is None else offered.get(chart.casefold())
    if chosen is None:
        names = ", ".join(item.name for item in offered.values()) or "none"
        raise WorkbenchError(f"There is no such chart. The charts here are: {names}.")
    if variant is not None and variant not in chosen.variants:
        some = ", ".join(chosen.variants[:40]) + (" and more" if chosen.variants[40:] else "")
        raise WorkbenchError(f"{chosen.name} has no variant {variant!r}. It has: {some}.")
    return chosen.draw(chosen.variants[0] if variant is None else variant)


def _list_file_charts(subject: Openable, rows: Rows | None) -> Sequence[Chart]:
    if isinstance(subject, pl.DataFrame) and rows is None and (found := _list_table_charts(subject)):
        return found
    try:
        document = load(subject)
    except WorkbenchError as error:
        hint = "For rows of a result, say wb.plot(result, rows=table). " if isinstance(subject, pl.DataFrame) else ""
        raise WorkbenchError(f"wb.plot draws a document, a diff, a merge or timings. {hint}{error}") from None
    return list_charts(document, Palette(), rows)


def _list_table_charts(table: pl.DataFrame) -> Sequence[Chart]:
    """List the charts of a bare table. It does not know its result, so its columns decide."""

    def has(*names: str) -> bool:
        return {"id", "problem", *names} <= set(table.columns)

    if has() and table.is_empty():
        raise WorkbenchError("This table has no rows to plot. Check its filter.")
    if has("calls", "change", "verdict", "delta_total_ms"):
        return list_impact_charts(table)
    if has("calls", "outcome", "total_ms"):
        return list_coverage_charts(table)
    if has("change", "verdict", "before_ms", "after_ms", "delta_ms", "ratio"):
        return list_timed_diff_charts(table)
    if has("engine", "min_time_ms"):
        return list_winner_charts(table, Palette(), "engine", "min_time_ms")
    return list_winner_charts(table, Palette(), "winner", "time_ms") if has("winner", "time_ms") else []


def _select_rows(result: Result, rows: Rows, by_problem: str | None = None) -> pl.DataFrame:
    """Select rows of the main table. Rows of another table stand for their problems in the table `by_problem`."""
    main = result.table()
    if not isinstance(rows, pl.DataFrame):
        found = _filter_table(main, rows)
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


def _filter_table(table: pl.DataFrame, rows: pl.Expr | Iterable[int]) -> pl.DataFrame:
    """Filter a table by an expression, by a mask with a value for each row, or by ids."""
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


def _filter_rows(result: Result, rows: pl.DataFrame) -> Result:
    # Some formats draw from what they parsed, and not from their tables.
    filtered = result.filter_entries(rows["id"]) if isinstance(result, Document) else result
    return filter_tables(result, rows) if filtered is result else filtered
