"""Telling timings by their content."""

from workbench.core.source import Source
from workbench.formats.timings.fence import Unfenced, unfenced
from workbench.formats.timings.readers import dnn_benchmarking, hipblaslt_bench, hipdnn_log, rocfft_tuner, table

READERS = (table, dnn_benchmarking, rocfft_tuner, hipblaslt_bench, hipdnn_log)


def recognises(source: Source) -> bool:
    return _has_reader(source) or fenced_timings(source) is not None


def fenced_timings(source: Source) -> Unfenced | None:
    inside = None if source.data.startswith(table.PARQUET) else unfenced(source)
    return inside if inside and _has_reader(inside.source) else None


def _has_reader(source: Source) -> bool:
    return any(reader.recognises(source) for reader in READERS)
