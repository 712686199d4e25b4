"""From logs and lists to a workload, and from a workload to a document's coverage."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

from workbench.actions.log_reading import Reading, is_path, remarks_on
from workbench.actions.patterns import matching_files
from workbench.actions.registry import lookup_of, notations
from workbench.actions.writing import write_outputs
from workbench.core.coverage import Coverage, Problems, Questions
from workbench.core.document import Document
from workbench.core.errors import WorkbenchError
from workbench.core.gpus import Gpu, find_gpu, named_gpu
from workbench.core.lists import ListReader
from workbench.core.notation import Record
from workbench.core.parallel import collector_paused
from workbench.core.source import Source
from workbench.core.tree import OnDisk
from workbench.core.workload import Unreadable, Workload

Log = Problems | Iterable[os.PathLike[str]]


def workload(*logs: Log, arch: str | None = None, cu_count: int | None = None) -> Workload:
    """The distinct problems of these logs and their calls. A log is a path, a glob, a folder, text, a list or a frame.

    `arch` and `cu_count` name the GPU that the model runs on, for files that serve several.
    """
    if not logs:
        raise WorkbenchError("Give at least one log.")
    reading = Reading()
    with collector_paused():
        for log in logs:
            reading.add(log)
    return on_gpu(reading.result(), Gpu(arch, cu_count))


def on_gpu(work: Workload, gpu: Gpu, served: Sequence[Gpu] = ()) -> Workload:
    if gpu.cu_count is not None and not (isinstance(gpu.cu_count, int) and gpu.cu_count > 0):
        raise WorkbenchError(f"cu_count is a whole number above 0, not {gpu.cu_count!r}.")
    gpu = Gpu(None, gpu.cu_count).over(named_gpu(gpu.arch, served)) if gpu.arch else gpu
    return replace(work, gpu=gpu.over(work.gpu) if gpu.fits(work.gpu) else gpu)


def as_workload(log: Log) -> Workload:
    return log if isinstance(log, Workload) else workload(log)


def coverage_of(document: Document, problems: Problems, shared: Record) -> Coverage:
    """A list, unlike a log, is read in the document's own notation, and a mistake in it is an error."""
    if (lookup := lookup_of(document)) is None:
        raise WorkbenchError(f"{document.name} is a {document.title}, in which there is nothing to look up.")
    work = problems if isinstance(problems, Workload) else None
    if isinstance(problems, str | os.PathLike | Source):
        (reading := Reading()).add(problems)
        work = reading.result() if reading.has_logs or reading.files[1:] else None
    gpu = Gpu(shared.get("arch"), shared.get("cu_count"))
    if known := gpu.arch and find_gpu(gpu.arch):
        shared = {**shared, "arch": known.arch, "cu_count": gpu.cu_count or known.cu_count}
    if work is None:
        assert not isinstance(problems, Workload)
        work = _listed(problems, ListReader([lookup.notation], shared))
    elif others := shared.keys() - Gpu._fields:
        raise WorkbenchError(f"A log says all of its problems but the GPU. Leave out {', '.join(sorted(others))}.")
    served = lookup.gpus(Questions.of(lookup, work).asked) if gpu.arch and not known else ()
    return Coverage(lookup, on_gpu(work, gpu, served), notations(), write_outputs)


def _listed(
    problems: str | os.PathLike[str] | Source | pl.DataFrame | Iterable[str | Record], reader: ListReader
) -> Workload:
    files = []
    if isinstance(problems, str) and not is_path(problems):
        items = reader.in_text("The list", problems)
    elif isinstance(problems, str | os.PathLike | Source):
        source = problems if isinstance(problems, Source) else Source.read(OnDisk.at(*matching_files(problems)))
        source.refuse_non_content()
        items, files = reader.in_text(source.name, source.text()), [source.name]
    else:
        items = reader.in_python(problems)
    asked = []
    for item in items:
        if isinstance(item, Unreadable):
            raise WorkbenchError(f"{item.place}: {item.cause}")
        asked.append(item)
    name = Path(files[0]).name if files else "the list"
    return Workload(name, asked, remarks=[*reader.remarks, *remarks_on(asked)], is_list=True, files=files)
