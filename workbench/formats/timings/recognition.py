"""Telling timings by their content."""

from workbench.core.source import Source
from workbench.formats.timings.fence import FencedText, read_within_fences
from workbench.formats.timings.readers import dnn_benchmarking, hipblaslt_bench, hipdnn_log, rocfft_tuner, table

READERS = (table, dnn_benchmarking, rocfft_tuner, hipblaslt_bench, hipdnn_log)


def is_timings(source: Source) -> bool:
    return _has_reader(source) or find_fenced_timings(source) is not None


def find_fenced_timings(source: Source) -> FencedText | None:
    inside = None if source.data.startswith(table.PARQUET) else read_within_fences(source)
    return inside if inside and _has_reader(inside.source) else None


def _has_reader(source: Source) -> bool:
    return any(reader.recognises(source) for reader in READERS)
