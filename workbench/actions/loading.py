"""From a path, a revision, an upload or data in memory to a document."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from workbench.actions.git import read_revision
from workbench.actions.registry import FORMATS, detect
from workbench.core.compression import plain_name
from workbench.core.document import Document
from workbench.core.errors import UnknownFormat, WorkbenchError
from workbench.core.limits import exceeded
from workbench.core.parallel import collector_paused
from workbench.core.source import Source
from workbench.formats.timings.format import TIMINGS, from_memory

PathLike = str | os.PathLike[str]
Openable = PathLike | Document | pl.DataFrame
_OPENABLE = (str, os.PathLike, Document, pl.DataFrame)


def load(source: Openable | Sequence[Any] | Mapping[str, Sequence[Any]], *, arch: str | None = None) -> Document:
    """Open a file by its content, never by its extension. Loading never writes.

    `source` is a path, `REV:path` in git, or the folder of a built Tensile library, where `arch` picks
    one of several GPUs. A polars frame, or a list of hipDNN's result objects, loads as timings.
    """
    if isinstance(source, Document):
        return source
    if isinstance(source, pl.DataFrame | list | tuple | Mapping):
        return from_memory(source)
    if not isinstance(source, str | os.PathLike):
        raise WorkbenchError(f"A {type(source).__name__} cannot be loaded. Give a path, or a polars frame of timings.")
    return load_from(Path(), source, arch)


def load_from(start: Path, source: PathLike, arch: str | None = None) -> Document:
    """`load`, where a relative path starts at the folder `start`, in git too."""
    path = start / os.path.expanduser(source)  # noqa: PTH111 (Path.expanduser fails on `~nobody`)
    if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir fails on a name that is too long)
        return _load_folder(path, arch)
    revision = None if os.path.lexists(path) else read_revision(os.fspath(source), start)
    return load_source(revision or Source.read(path))


def runs_of(side: Openable | Sequence[Any]) -> list[Any]:
    """One side of a comparison as a list of runs. A list of result objects is one run, not several."""
    several = isinstance(side, list | tuple) and all(isinstance(run, _OPENABLE) for run in side)
    return list(side) if several else [side]  # type: ignore[arg-type]


def load_source(source: Source) -> Document:
    try:
        with collector_paused():
            format_ = detect(source)
            document = format_.read(source)
    except RecursionError:
        raise exceeded("max_nesting", source.name) from None
    if format_.with_sidecar and source.path and os.path.isfile(sidecar := sidecar_of(source.path)):  # noqa: PTH113
        return format_.with_sidecar(document, _timings_at(sidecar))
    return document


def sidecar_of(path: Path) -> Path:
    """`NAME.timings.parquet` beside `NAME.json`."""
    return plain_name(path).with_suffix(".timings.parquet")


def _timings_at(path: Path) -> Document | str:
    """Damaged timings must not keep the file that they accompany from opening."""
    try:
        source = Source.read(path)
        source.refuse_non_content()
        if TIMINGS.recognises(source):
            return TIMINGS.read(source)
    except WorkbenchError as error:
        return str(error)
    return f"{path} holds no timings."


def _load_folder(folder: Path, arch: str | None) -> Document:
    for candidate in FORMATS:
        if candidate.read_folder and (document := candidate.read_folder(folder, arch)):
            return document
    remedy = "Name a file in it, or compare two folders with wb.diff or `workbench diff`."
    raise UnknownFormat(str(folder), "this folder is not a built Tensile library", remedy)
