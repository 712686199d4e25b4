"""How timings plug into the workbench."""

from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

from workbench.core.format import Format
from workbench.core.origin import Origin
from workbench.core.source import Source
from workbench.formats.timings.diff import TimingsDiff
from workbench.formats.timings.document import Timings
from workbench.formats.timings.readers import (
    dnn_benchmarking,
    hipblaslt_bench,
    hipdnn_log,
    hipdnn_results,
    rocfft_tuner,
    table,
)

_READERS = (table, dnn_benchmarking, rocfft_tuner, hipblaslt_bench, hipdnn_log)


def _read(source: Source) -> Timings:
    reader = next(reader for reader in _READERS if reader.recognises(source))
    return Timings(_origin=Origin(source), _reading=reader.read(source))


def from_memory(data: pl.DataFrame | Sequence[Any] | Mapping[str, Sequence[Any]]) -> Timings:
    """A tidy frame, or hipDNN's result objects. Its bytes are the tidy table as CSV."""
    if isinstance(data, pl.DataFrame):
        name, reading = "polars frame", table.from_frame("polars frame", data)
    else:
        name, reading = hipdnn_results.NAME, hipdnn_results.from_results(data)
    flat = reading.samples.select(column for column in reading.samples if not column.dtype.is_nested())
    return Timings(_origin=Origin(Source(name, flat.write_csv().encode())), _reading=reading)


TIMINGS = Format(
    kind=Timings.kind,
    recognises=lambda source: any(reader.recognises(source) for reader in _READERS),
    read=_read,
    diff=TimingsDiff,
)
FORMATS = (TIMINGS,)
