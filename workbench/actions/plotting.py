"""`wb.plot`: a chart of any result, or of some of its rows."""

# This keeps the aliases of types short in `help`.
from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import plotly.graph_objects as go
import polars as pl

from workbench.actions.git.history import History
from workbench.actions.loading import Openable, load
from workbench.analysis.charts import EFFECTS, EXPLORE, PARAMETERS
from workbench.analysis.contests import require_candidates
from workbench.analysis.exploration import Exploration
from workbench.analysis.headroom import require_times
from workbench.core.errors import WorkbenchError
from workbench.diffs.series import Series
from workbench.documents.document import Document
from workbench.merging.merge import Merge
from workbench.model.result import Result, filter_tables
from workbench.plots.chart import Chart, find_chart
from workbench.plots.explore import roofline
from workbench.plots.explore.scatter import Axes, Scatter, require_columns
from workbench.plots.theme import Palette, add_title
from workbench.plots.timed.diff_charts import list_timed_diff_charts
from workbench.plots.timed.series import list_series_charts
from workbench.plots.workload import list_coverage_charts, list_impact_charts

Rows = pl.DataFrame | pl.Expr | Iterable[int] | Iterable[bool]


def plot(
    subject: Openable | Result,
    chart: str | None = None,
    variant: str | None = None,
    *,
    x: str | None = None,
    y: str | None = None,
    color: str | None = None,
    facet: str | None = None,
    log_x: bool | None = None,
    log_y: bool | None = None,
    table: str | None = None,
    rows: Rows | None = None,
) -> go.Figure:
    """Draw any columns against each other, or one of the widget's charts, as a plotly figure.

    Args:
        subject: A result, whatever `wb.load` takes, or any polars frame.
        chart: One of the result's `chart_names`. Without it and without columns, the first is drawn.
        variant: One of the chart's `chart_variants`, such as an op or a layer. The default is the first.
        x: The column along the bottom.
        y: The column up the side.
        color: The column that colours the points.
        facet: The column that gets a panel for each value.
        log_x: Whether x is logarithmic. By default it is where its values span a wide range.
        log_y: The same for y.
        table: The table that has the columns, such as "candidates". The default is the entries, or a diff's rows.
        rows: What to narrow a result to: an expression, a mask, a filtered table of it, or ids such as the widget's
            `selection`.

    Examples:
        >>> tuned = wb.load("sample_configs/aiter/a8w8_blockscale_tuned_gemm_after.csv")
        >>> wb.plot(tuned, x="M", y="tflops", color="tile_m", facet="N").layout.xaxis.type
        'log'
        >>> figure = wb.plot("sample_configs/miopen/gfx90a68_after.fdb.txt", "Profile", "F FP16")
    """
    wanted = {"x": x, "y": y, "color": color, "facet": facet, "log_x": log_x, "log_y": log_y}
    if table is not None or any(value is not None for value in wanted.values()):
        if (chart or EXPLORE).casefold() != EXPLORE.casefold() or variant is not None:
            raise WorkbenchError(
                f"{chart or variant!r} has its own axes. Give either a chart's name or columns, not both."
            )
        return _plot_columns(subject, wanted, table, rows)
    if not isinstance(subject, Result | pl.DataFrame):
        subject = load(subject)
    found = list_charts(subject, Palette(), rows) if isinstance(subject, Result) else _list_frame_charts(subject, rows)
    if isinstance(subject, Document) and isinstance(chart, str) and chart.title() not in (item.name for item in found):
        _explain_missing_chart(subject, chart.title())
    try:
        chosen = find_chart(found, chart)
    except WorkbenchError as error:
        raise WorkbenchError(f"{error} Columns are given by x= and y=, and two files as wb.diff(a, b).") from None
    if variant is not None and variant not in chosen.variants:
        some = ", ".join(filter(None, chosen.variants[:40])) + (" and more" if chosen.variants[40:] else "")
        raise WorkbenchError(f"{chosen.name} has no variant {variant!r}. It has: {some or 'none'}.")
    return chosen.draw_titled(chosen.variants[0] if variant is None else variant)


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
    if isinstance(subject, Document) and subject.entries_name == subject.table_names[0]:
        if isinstance(rows, pl.Expr):
            return subject.list_charts(palette, _require_rows(_filter_table(Exploration(subject).table(), rows))["id"])
        found = _select_rows(subject, rows)
        return subject.list_charts(palette, found["id"])
    found = _select_rows(subject, rows)
    if isinstance(subject, Document) and subject.entries_name and "problem" in found:
        return subject.list_charts(palette, subject.entries.join(found, on="problem", how="semi")["id"])
    return filter_tables(subject, found).list_charts(palette)


def _explain_missing_chart(document: Document, name: str) -> None:
    """Raise the cause, where a shared chart is missing because the file lacks what it needs."""
    choices = f"Its charts are: {', '.join(document.chart_names) or 'none'}."
    try:
        if name in ("Portfolio", PARAMETERS, EFFECTS, "Slowdown", "Profile", "Distributions"):
            require_candidates(document)
        if name == "Roofline":
            require_times(document)
            raise WorkbenchError(f"{document.name} lacks the sizes or types that its problems' work is counted from.")
    except WorkbenchError as error:
        raise WorkbenchError(f"There is no such chart here. {error} {choices}") from None


def _plot_columns(
    subject: Openable | Result, wanted: Mapping[str, Any], name: str | None, rows: Rows | None
) -> go.Figure:
    if isinstance(subject, pl.DataFrame) and name is None:
        table, exploration = subject, None
    else:
        result = (
            subject.draft if isinstance(subject, Merge) else subject if isinstance(subject, Result) else load(subject)
        )
        exploration = Exploration(result)
        table = exploration.table(name)
    if isinstance(rows, pl.DataFrame):
        key = "id" if "id" in rows and ("problem" not in rows or set(rows.columns) <= set(table.columns)) else "problem"
        require_columns(rows, [key])
        table = _require_rows(table.join(rows, on=key, how="semi", maintain_order="left"))
    elif rows is not None:
        table = _require_rows(_filter_table(table, rows))
    if wanted["x"] is None or wanted["y"] is None:
        if exploration is None:
            raise WorkbenchError(f"Give both x and y for a frame. Its columns are: {', '.join(table.columns)}.")
        usual = exploration.suggest_axes(table)._asdict()
        is_bare = wanted["x"] is None and wanted["y"] is None
        wanted = {
            key: usual[key] if value is None and (is_bare or key in "xy") else value for key, value in wanted.items()
        }
    for column in (wanted["x"], wanted["y"]):
        if isinstance(column, str) and column in table and table.height and not table[column].count():
            filled = ", ".join([own.name for own in table if own.count()][:60])
            lacking = "This file records no times" if column.endswith("_ms") else f"No row has a value for {column}"
            raise WorkbenchError(f"{lacking}, so {column} cannot be drawn. These columns have values: {filled}.")
    scatter = Scatter(table, Axes(**wanted))
    return add_title(scatter.draw(Palette()), scatter.title)


def _list_frame_charts(subject: pl.DataFrame, rows: Rows | None) -> Sequence[Chart]:
    if rows is None and (found := _list_table_charts(subject)):
        return found
    try:
        document = load(subject)
    except WorkbenchError as error:
        hint = "Name its x and y, or say wb.plot(result, rows=table). "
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
    if has("share_of_limit", "peak_tflops", "intensity"):
        return [roofline.offer_roofline(lambda: roofline.Roofline(table).draw(Palette()))]
    if not has("kernel", "time_ms"):
        return []
    scatter = Scatter(table, Axes("time_ms", "kernel", "kernel"))
    return [Chart(EXPLORE, scatter.title, "", lambda _: scatter.draw(Palette()))]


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
    return _require_rows(found)


def _require_rows(found: pl.DataFrame) -> pl.DataFrame:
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
