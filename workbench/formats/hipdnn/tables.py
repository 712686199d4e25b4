"""A config's public tables and its summary."""

import polars as pl

from workbench.core.summary import Figure, Summary, counted
from workbench.core.units import count, duration
from workbench.formats.hipdnn import dims
from workbench.formats.hipdnn.check import why_ignored
from workbench.formats.hipdnn.content import CURRENT_VERSION, Content
from workbench.formats.hipdnn.engine_times import EngineTimes
from workbench.formats.hipdnn.rows import INTERNAL, METADATA

_LEADING = ("id", "index", "problem", "op", "engine_name", "engine", "engine_id")
_ABOUT_THE_RUN = ("strategy", "mode", "timestamp", "measured_engine_name")


def entries_table(content: Content, times: EngineTimes | None) -> pl.DataFrame:
    """Where the engine was edited, what was measured is blanked, and kept as `measured_time_ms`."""
    rows, present = content.rows, set(content.rows.columns)
    edited = pl.col("measured_engine_name").is_not_null()
    metadata = [
        *METADATA,
        *(name for name in rows.columns if name not in (*_LEADING, *INTERNAL, *METADATA, *dims.NAMES)),
    ]
    blank = rows["measured_engine_name"].null_count() < rows.height
    table = rows.with_columns(
        *(pl.when(~edited).then(pl.col(name)) for name in metadata if blank and name not in _ABOUT_THE_RUN),
        index=pl.int_range(pl.len()),
        measured_time_ms=pl.when(edited).then("min_time_ms"),
    )[[*_LEADING, *metadata, "measured_time_ms"]]
    sizes = [rows[name] for name in dims.NAMES if name in present and rows[name].count()]
    return (table.hstack(times.runners_up(table)) if times else table).hstack(sizes)


def engines_table(entries: pl.DataFrame) -> pl.DataFrame:
    """Wins and time per engine. The times are of different problems, so they do not rank the engines."""
    total = pl.col("total_ms")
    return (
        entries.group_by("engine", maintain_order=True)
        .agg(pl.col("engine_id").first(), wins=pl.len().cast(pl.Int64), total_ms=pl.col("min_time_ms").sum())
        .with_columns(time_share=(total / total.sum()).fill_nan(None), id=pl.int_range(pl.len()))
        .sort("wins", descending=True, maintain_order=True)
    )


def summary(content: Content, entries: pl.DataFrame, times: EngineTimes | None) -> Summary:
    warnings = [] if content.loads else [why_ignored(content)]
    if content.version > CURRENT_VERSION:
        warnings.append(f"Version {content.version} is newer than the workbench knows, so the file is read-only.")
    if entries.is_empty():
        return Summary("No entries: hipDNN uses its default order for everything.", warnings=tuple(warnings))
    wins = entries["engine"].value_counts(name="wins").sort(["wins", "engine"], descending=[True, False])
    leader, won = wins.row(0)
    sentence = f"{count(entries.height, 'entry')} for {count(entries['op'].n_unique(), 'operation')}; "
    sentence += f"{leader or 'an unnamed engine'} is first for {'all' if won == entries.height else f'{won:,}'}."
    figures = [counted("engines", wins.height), counted("patterns", content.rows["mask"].count())]
    if flawed := int(content.rows["flawed"].sum()):
        figures.append(counted("never match", flawed, "bad"))
    switched = entries.drop_nulls("measured_engine_name")
    known = times.minimum_of(switched).drop_nulls() if times and switched.height else pl.Series(dtype=pl.Float64)
    notes = []
    if timed := entries["min_time_ms"].count() + len(known):
        label = "total time" if timed == entries.height else f"time of {timed:,} of {entries.height:,}"
        figures.append(Figure(label, duration(float(entries["min_time_ms"].sum()) + float(known.sum()))))
        if timed < entries.height:
            notes.append(f"The total leaves out {count(entries.height - timed, 'entry')} whose engine has no time.")
    return Summary(sentence, tuple(figures), tuple(warnings), tuple(notes))
