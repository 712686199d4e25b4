"""From a path, a revision, an upload or data in memory to a document."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import polars as pl

from workbench.core.document import Document
from workbench.core.errors import ReadError
from workbench.core.git import read_revision
from workbench.core.limits import enforce, exceeded
from workbench.core.parallel import collector_paused
from workbench.core.source import Source
from workbench.formats.registry import FORMATS, detect

PathLike = str | os.PathLike[str]
Openable = PathLike | Document | pl.DataFrame
_OPENABLE = (str, os.PathLike, Document, pl.DataFrame)


def load(source: Openable | Sequence[Any], *, arch: str | None = None) -> Document:
    """Open a file by its content, never by its extension. Loading never writes.

    `source` is a path, `REV:path` in git, or the folder of a built Tensile library, where `arch` picks
    one of several GPUs. A polars frame, or a list of hipDNN's result objects, loads as timings.
    """
    if isinstance(source, Document):
        return source
    path = Path(os.path.expanduser(source))  # noqa: PTH111 (Path.expanduser fails on `~nobody`)
    if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir fails on a name that is too long)
        return _load_folder(path, arch)
    revision = None if os.path.lexists(path) else read_revision(os.fspath(source))
    return load_source(revision or Source.read(path))


def runs_of(side: Openable | Sequence[Any]) -> list[Any]:
    """One side of a comparison as a list of runs. A list of result objects is one run, not several."""
    several = isinstance(side, list | tuple) and all(isinstance(run, _OPENABLE) for run in side)
    return list(side) if several else [side]  # type: ignore[arg-type]


def load_source(source: Source) -> Document:
    enforce("max_file_bytes", len(source.data), source.name)
    try:
        with collector_paused():
            return detect(source).read(source)
    except RecursionError:
        raise exceeded("max_nesting", source.name) from None


def _load_folder(folder: Path, arch: str | None) -> Document:
    for candidate in FORMATS:
        if candidate.read_folder and (document := candidate.read_folder(folder, arch)):
            return document
    raise ReadError(str(folder), "this folder is not a built Tensile library", "Name a file in it.")
