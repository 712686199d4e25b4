"""From a log or a list to a document's coverage."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

from workbench.core.errors import WorkbenchError
from workbench.core.file_patterns import find_files
from workbench.core.gpus import Gpu, find_gpu, require_gpu
from workbench.core.source import Source
from workbench.core.tree import OnDisk
from workbench.model.log_syntax import Record
from workbench.model.query import Unreadable
from workbench.model.searching import Searchable
from workbench.workloads.coverage import Coverage, Problems, Questions
from workbench.workloads.log_reading import LogReader, is_path, list_remarks
from workbench.workloads.problem_lists import ListReader
from workbench.workloads.workload import HasWorkload, Workload


def copy_for_gpu(work: Workload, gpu: Gpu, served: Sequence[Gpu] = ()) -> Workload:
    if gpu.cu_count is not None and not (isinstance(gpu.cu_count, int) and gpu.cu_count > 0):
        raise WorkbenchError(f"cu_count is a whole number above 0, not {gpu.cu_count!r}.")
    gpu = Gpu(None, gpu.cu_count).fill_from(require_gpu(gpu.arch, served)) if gpu.arch else gpu
    return replace(work, gpu=gpu.fill_from(work.gpu) if gpu.fits(work.gpu) else gpu)


def measure_coverage(document: Searchable, problems: Problems, shared: Record) -> Coverage:
    """Read the problems and look them up. A list is read in the document's syntax, and a mistake in it raises."""
    document.refuse_without_look_up()
    work = problems if isinstance(problems, Workload) else None
    if isinstance(problems, str | os.PathLike | Source | HasWorkload):
        (reading := LogReader(document.registry)).add(problems)
        work = reading.build_workload() if reading.has_logs or reading.files[1:] else None
    gpu = Gpu(shared.get("arch"), shared.get("cu_count"))
    if known := gpu.arch and find_gpu(gpu.arch):
        shared = {**shared, "arch": known.arch, "cu_count": gpu.cu_count or known.cu_count}
    if work is None:
        assert not isinstance(problems, Workload | HasWorkload)
        work = _read_list(problems, ListReader([document.syntax], shared))
    elif others := shared.keys() - Gpu._fields:
        raise WorkbenchError(f"A log says all of its problems but the GPU. Leave out {', '.join(sorted(others))}.")
    served = document.list_gpus(Questions.from_workload(document, work).queries) if gpu.arch and not known else ()
    return Coverage(document, copy_for_gpu(work, gpu, served))


def _read_list(
    problems: str | os.PathLike[str] | Source | pl.DataFrame | Iterable[str | Record], reader: ListReader
) -> Workload:
    files = []
    if isinstance(problems, str) and not is_path(problems):
        items = reader.read_text("The list", problems)
    elif isinstance(problems, str | os.PathLike | Source):
        source = problems if isinstance(problems, Source) else Source.read(OnDisk.from_typed(*find_files(problems)))
        source.refuse_non_content()
        items, files = reader.read_text(source.name, source.decode()), [source.name]
    else:
        items = reader.read_objects(problems)
    asked = []
    for item in items:
        if isinstance(item, Unreadable):
            raise WorkbenchError(f"{item.place}: {item.cause}")
        asked.append(item)
    name = Path(files[0]).name if files else "the list"
    return Workload(name, asked, remarks=[*reader.remarks, *list_remarks(asked)], is_list=True, files=files)
