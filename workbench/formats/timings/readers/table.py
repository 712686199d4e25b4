"""The tidy table itself: as Parquet, as CSV or as a frame."""

import io

import polars as pl

from workbench.core.errors import ReadError, build_truncation_error
from workbench.core.limits import enforce
from workbench.core.sheet import Sheet, normalise_heading
from workbench.core.source import Source
from workbench.formats.timings.reading import ROBUST, Reading, has_header, tidy_rows
from workbench.stats.samples import SCHEMA

PARQUET = b"PAR1"
_REQUIRED = ("engine_name", "time_ms")
_TOOL = "a table of samples"


def recognises(source: Source) -> bool:
    return (
        source.data.startswith(PARQUET)
        or has_header(source, *_REQUIRED)
        or has_header(source, "iteration", "time_ms")
        or has_header(source, "iteration", "engine_name")
    )


def read(source: Source) -> Reading:
    return from_frame(source.name, _read_parquet(source) if source.data.startswith(PARQUET) else _read_csv(source))


def from_frame(file: str, frame: pl.DataFrame) -> Reading:
    names = {normalise_heading(name) or "unnamed": name for name in reversed(frame.columns)}
    if missing := [name for name in _REQUIRED if name not in names]:
        remedy = "Timings have problem, engine_name and time_ms, and may have iteration, workspace_size and knobs."
        raise ReadError(file, f"the table has no column {missing[0]}", remedy)
    columns = [frame[name].alias(key) for key, name in reversed(names.items())]
    return Reading(_TOOL, tidy_rows(file, pl.DataFrame(columns)))


def _read_parquet(source: Source) -> pl.DataFrame:
    if not source.data.endswith(PARQUET):
        raise build_truncation_error(source.name)
    try:
        lazy = pl.scan_parquet(io.BytesIO(source.data))
        cells = lazy.select(pl.len()).collect().item() * len(lazy.collect_schema())
        enforce("max_decompressed_bytes", 8 * cells, source.name)
        return lazy.collect()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        cause = f"this Parquet file is damaged ({str(error).splitlines()[0]})"
        raise ReadError(source.name, cause, "Write or copy it again.") from None


def _read_csv(source: Source) -> pl.DataFrame:
    sheet = Sheet.parse_with_header(source.name, source.decode(), _REQUIRED)
    records = sheet.read_records(_REQUIRED)
    if nameless := [row for row, cells in records if not cells["engine_name"]]:
        raise ReadError(
            source.name, "this row names no engine", "Name one, or delete a row of totals.", nameless[0].line
        )
    columns = []
    for name in records[0][1] if records else _REQUIRED:
        dtype = SCHEMA.get(name, pl.Float64() if name == ROBUST else pl.String())
        parse = (
            sheet.read_number
            if dtype == pl.Float64
            else sheet.read_integer
            if dtype == pl.Int64
            else lambda cell, *_: cell
        )
        columns.append(pl.Series(name, [parse(c[name], row, name) if c[name] else None for row, c in records], dtype))
    return pl.DataFrame(columns)
