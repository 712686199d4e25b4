"""How timings plug into the workbench."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import polars as pl

from workbench.core.diff import Diff
from workbench.core.origin import Origin
from workbench.core.source import Source
from workbench.formats import Format
from workbench.formats.timings.diff import BestCandidates, TimingsDiff
from workbench.formats.timings.document import Timings
from workbench.formats.timings.readers import (
    dnn_benchmarking,
    hipblaslt_bench,
    hipdnn_log,
    hipdnn_results,
    rocfft_tuner,
    table,
)

if TYPE_CHECKING:
    from workbench.plots.chart import Chart
    from workbench.plots.theme import Palette
    from workbench.views.base import Screen

_READERS = (table, dnn_benchmarking, rocfft_tuner, hipblaslt_bench, hipdnn_log)


class TimingsFormat(Format[Timings]):
    document = Timings
    choices = BestCandidates
    diff = TimingsDiff

    def recognises(self, source: Source) -> bool:
        return any(reader.recognises(source) for reader in _READERS)

    def read(self, source: Source) -> Timings:
        reader = next(reader for reader in _READERS if reader.recognises(source))
        return Timings(origin=Origin(source), _reading=reader.read(source))

    def charts(self, subject: Timings | Diff[Timings], palette: "Palette") -> Sequence["Chart"]:
        from workbench.formats.timings.plots.charts import diff_charts, document_charts

        return diff_charts(subject, palette) if isinstance(subject, Diff) else document_charts(subject, palette)

    def screen(self) -> "Screen":
        from workbench.formats.timings.views.screens import SCREEN

        return SCREEN


def from_memory(data: pl.DataFrame | Sequence[Any] | Mapping[str, Sequence[Any]]) -> Timings:
    """A tidy frame, or hipDNN's result objects. Its bytes are the tidy table as CSV."""
    if isinstance(data, pl.DataFrame):
        name, reading = "polars frame", table.from_frame("polars frame", data)
    else:
        name, reading = hipdnn_results.NAME, hipdnn_results.from_results(data)
    flat = reading.samples.select(column for column in reading.samples if not column.dtype.is_nested())
    return Timings(origin=Origin(Source(name, flat.write_csv().encode())), _reading=reading)
