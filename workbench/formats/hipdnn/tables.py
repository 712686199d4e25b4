"""A config's public tables and its summary."""

import polars as pl

from workbench.core.columns import split_words
from workbench.core.findings import warn
from workbench.core.summary import Figure, Summary, build_count_figure
from workbench.core.units import count, format_duration
from workbench.formats.hipdnn.check import explain_rejection
from workbench.formats.hipdnn.content import CURRENT_VERSION, Content
from workbench.formats.hipdnn.engine_times import EngineTimes
from workbench.formats.hipdnn.problem_columns import NAMES, SplitProblems
from workbench.formats.hipdnn.rows import INTERNAL, METADATA

KNOB_PREFIX = "knob_"
_LEADING = ("id", "index", "problem", "op", "engine_name", "engine", "engine_id")
_ABOUT_THE_RUN = ("strategy", "mode", "timestamp", "measured_engine_name")


def build_entries_table(content: Content, times: EngineTimes | None) -> pl.DataFrame:
    """List the entries. Where the engine was edited, what was measured is blanked, and kept as `measured_time_ms`."""
    rows = content.rows
    edited = pl.col("measured_engine_name").is_not_null()
    metadata = [
        *METADATA,
        *(name for name in rows.columns if name not in (*_LEADING, *INTERNAL, *METADATA)),
    ]
    blank = rows["measured_engine_name"].null_count() < rows.height
    table = rows.with_columns(
        *(pl.when(~edited).then(pl.col(name)) for name in metadata if blank and name not in _ABOUT_THE_RUN),
        index=pl.int_range(pl.len()),
        measured_time_ms=pl.when(edited).then("min_time_ms"),
    )[[*_LEADING, *metadata, "measured_time_ms"]]
    time = pl.col("min_time_ms")
    if times and blank:
        # What the entry records is another engine's time, but the timings may have that of its own.
        time = pl.coalesce(time, pl.when(edited).then(times.find_minimum(table)))
    table = table.with_columns(kernel="engine", time_ms=time)
    return table.hstack(times.find_runners_up(table)) if times else table


def derive_columns(rows: pl.DataFrame, problems: SplitProblems) -> pl.DataFrame:
    """Give the parts of the problems, their sizes, and a column that starts with `knob_` for each of the `knobs`."""
    knobs = split_words(rows["knobs"], rest="other") if rows["knobs"].count() else pl.DataFrame()
    return pl.DataFrame([*problems.parts, *problems.sizes, *knobs.rename(lambda name: KNOB_PREFIX + name)])


def build_engines_table(entries: pl.DataFrame) -> pl.DataFrame:
    """Count wins and time per engine. The times are of different problems, so they do not rank the engines."""
    total = pl.col("total_ms")
    return (
        entries.group_by("engine", maintain_order=True)
        .agg(pl.col("engine_id").first(), wins=pl.len().cast(pl.Int64), total_ms=pl.col("min_time_ms").sum())
        .with_columns(time_share=(total / total.sum()).fill_nan(None), id=pl.int_range(pl.len()))
        .sort("wins", descending=True, maintain_order=True)
    )


def summarise(content: Content, entries: pl.DataFrame) -> Summary:
    warnings = [] if content.loads else [warn("ignored", explain_rejection(content))]
    if content.version > CURRENT_VERSION:
        message = f"Version {content.version} is newer than the workbench knows, so the file is read-only."
        warnings.append(warn("newer-version", message))
    if entries.is_empty():
        return Summary("No entries: hipDNN uses its default order for everything.", cautions=warnings)
    wins = entries["engine"].value_counts(name="wins").sort(["wins", "engine"], descending=[True, False])
    leader, won = wins.row(0)
    sentence = f"{count(entries.height, 'entry')} for {count(entries['op'].n_unique(), 'operation')}; "
    sentence += f"{leader or 'an unnamed engine'} is first for {'all' if won == entries.height else f'{won:,}'}."
    figures = [build_count_figure("engines", wins.height), build_count_figure("patterns", content.rows["mask"].count())]
    if flawed := int(content.rows["flawed"].sum()):
        figures.append(build_count_figure("never match", flawed, "bad"))
    notes = []
    if timed := entries["time_ms"].count():
        label = "total time" if timed == entries.height else f"time of {timed:,} of {entries.height:,}"
        figures.append(Figure(label, format_duration(float(entries["time_ms"].sum()))))
        if timed < entries.height:
            notes.append(f"The total leaves out {count(entries.height - timed, 'entry')} whose engine has no time.")
    return Summary(sentence, tuple(figures), tuple(warnings), tuple(notes))


def list_candidates(times: EngineTimes, entries: pl.DataFrame) -> pl.DataFrame:
    """List every timed engine with the columns that the `entries` have. It is in force if its entry names it."""
    candidates = times.candidates.with_columns(
        id=pl.int_range(pl.len()),
        kernel="engine_name",
        engine="engine_name",
        op=pl.col("problem").str.extract(r"^(\S+) \S+="),
    )
    named = entries.filter("in_force").select(pl.struct("problem", "engine_id")).to_series()
    in_force = (
        pl.struct("problem", "engine_id").is_in(named.implode()) & pl.struct("problem", "engine_id").is_first_distinct()
    )
    candidates = candidates.with_columns(
        *derive_columns(candidates, SplitProblems(candidates["problem"])), in_force=in_force
    )
    shared = (name for name in entries.columns if name in NAMES or name.startswith(KNOB_PREFIX))
    return candidates.with_columns(
        pl.lit(None, entries.schema[name]).alias(name) for name in shared if name not in candidates
    )
