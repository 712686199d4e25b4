"""Telling timings by their content."""

from workbench.core.source import Source
from workbench.formats.timings.readers import dnn_benchmarking, hipblaslt_bench, hipdnn_log, rocfft_tuner, table

READERS = (table, dnn_benchmarking, rocfft_tuner, hipblaslt_bench, hipdnn_log)


def recognises(source: Source) -> bool:
    return any(reader.recognises(source) for reader in READERS)
