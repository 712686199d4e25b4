"""From a path, a revision, an upload or data in memory to a document."""

# This keeps the aliases of types short in `help`.
from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Literal, overload

import polars as pl

from workbench.actions.registry import FORMATS, find_class, load_source, open_first, register
from workbench.core.errors import ReadError, UnknownFormat, WorkbenchError
from workbench.core.git import open_revision
from workbench.core.gpus import require_gpu
from workbench.core.source import Source
from workbench.core.tree import OnDisk, Tree, list_files
from workbench.documents.document import Document

if TYPE_CHECKING:
    from workbench.formats.aiter.document import TunedTable
    from workbench.formats.hipdnn.document import Config
    from workbench.formats.miopen.document import FindDb
    from workbench.formats.rocfft.document import SolutionMap
    from workbench.formats.rocsparse.document import SparseReport
    from workbench.formats.tensile.library.document import Library
    from workbench.formats.tensile.logic.document import Logic
    from workbench.formats.tensile.overrides.document import Overrides
    from workbench.formats.timings.document import Timings
    from workbench.formats.trace.document import TorchTrace
    from workbench.formats.triton.aiter.document import AiterTriton
    from workbench.formats.triton.cache.document import TritonCache
    from workbench.formats.triton.table.document import TritonTable

PathLike = str | os.PathLike[str]
Openable = PathLike | Document | pl.DataFrame
Loadable = Openable | Sequence[object] | Mapping[str, Sequence[object]]
_OPENABLE = (str, os.PathLike, Document, pl.DataFrame)


@overload
def load(source: Loadable, *, kind: Literal["hipdnn"], arch: str | None = None) -> Config: ...
@overload
def load(source: Loadable, *, kind: Literal["timings"], arch: str | None = None) -> Timings: ...
@overload
def load(source: Loadable, *, kind: Literal["rocfft"], arch: str | None = None) -> SolutionMap: ...
@overload
def load(source: Loadable, *, kind: Literal["rocsparse"], arch: str | None = None) -> SparseReport: ...
@overload
def load(source: Loadable, *, kind: Literal["tensile-library"], arch: str | None = None) -> Library: ...
@overload
def load(source: Loadable, *, kind: Literal["tensile-logic"], arch: str | None = None) -> Logic: ...
@overload
def load(source: Loadable, *, kind: Literal["gemm-overrides"], arch: str | None = None) -> Overrides: ...
@overload
def load(source: Loadable, *, kind: Literal["aiter-tuned"], arch: str | None = None) -> TunedTable: ...
@overload
def load(source: Loadable, *, kind: Literal["miopen-find-db"], arch: str | None = None) -> FindDb: ...
@overload
def load(source: Loadable, *, kind: Literal["triton-cache"], arch: str | None = None) -> TritonCache: ...
@overload
def load(source: Loadable, *, kind: Literal["triton-table"], arch: str | None = None) -> TritonTable: ...
@overload
def load(source: Loadable, *, kind: Literal["aiter-triton"], arch: str | None = None) -> AiterTriton: ...
@overload
def load(source: Loadable, *, kind: Literal["torch-trace"], arch: str | None = None) -> TorchTrace: ...
@overload
def load(source: Loadable, *, kind: str | None = None, arch: str | None = None) -> Document: ...
def load(source: Loadable, *, kind: str | None = None, arch: str | None = None) -> Document:
    """Open a tuning file by its content, and never by its extension. Loading never writes.

    Args:
        source: A path, `REV:path` in git, or a folder that a library reads as one. A polars frame, or a list of
            hipDNN's result objects, loads as timings.
        kind: The kind that it must be. An editor then knows the document's methods.
        arch: The GPU to pick where a folder holds built libraries for several.

    Examples:
        >>> tuned = wb.load("sample_configs/aiter/a8w8_blockscale_tuned_gemm_after.csv")
        >>> tuned.kind, tuned.problem_columns
        ('aiter-tuned', ('gfx', 'cu_num', 'M', 'N', 'K'))
    """
    if kind is not None and kind not in FORMATS:
        raise WorkbenchError(f"There is no kind {kind!r}. Choose from: {', '.join(FORMATS)}.")
    if isinstance(source, str | os.PathLike):
        source = load_from(Path(), source, arch)
    elif isinstance(source, pl.DataFrame | list | tuple | Mapping):
        from workbench.formats.timings.document import load_from_memory

        source = register(load_from_memory(source))
    if not isinstance(source, Document):
        raise WorkbenchError(
            f"This {type(source).__name__} cannot be loaded. Give a path, a document, or a polars frame of timings."
        )
    if kind not in (None, source.kind):
        cause = f"this is a {source.title}, not a {find_class(str(kind)).title}"
        raise ReadError(source.origin.name, cause, f"Name another file, or ask for kind={source.kind!r}.")
    return source


def load_from(start: Path, source: PathLike, arch: str | None = None) -> Document:
    """Do as `load`, but start a relative path at the folder `start`, in git too."""
    with locate(source, start) as place:
        try:
            return load_at(place, arch)
        except UnknownFormat:
            if place.list_names() and (document := gather_files(place, dict(list_files(place)))):
                return document
            raise


@contextmanager
def locate(source: PathLike, start: Path = Path()) -> Iterator[Tree]:
    """Find what is on disk under this name, or else in git. No git process outlives the block."""
    place = OnDisk.from_typed(source, start)
    revision = (
        None if os.path.lexists(place.path) or _split_file_list(place) else open_revision(os.fspath(source), start)
    )
    try:
        yield revision or place
    finally:
        if revision:
            revision.repository.close()


def load_at(place: Tree, arch: str | None = None) -> Document:
    if parts := _split_file_list(place):
        sources = list(map(Source.read, parts))
        if document := open_first(lambda folder_class: folder_class.read_list(sources, str(place))):
            return document
        raise UnknownFormat(str(place), "only AITER's tables can be listed with colons", "Name one file at a time.")
    if place.list_names() is None:
        return load_source(Source.read(place))
    arch = arch and require_gpu(arch).arch
    if document := open_first(lambda folder_class: folder_class.read_folder(place, arch)):
        return document
    remedy = "Name a file in it, or compare two folders with wb.diff or `workbench diff`."
    raise UnknownFormat(
        str(place),
        "this folder is not a built Tensile library or a Triton cache, and holds no table or logic file",
        remedy,
    )


def gather_files(root: Tree, files: Mapping[str, Tree]) -> Document | None:
    """Open these files as one document, of the first format whose files answer together."""
    return open_first(lambda folder_class: folder_class.read_files(root, files))


def _split_file_list(place: Tree) -> list[OnDisk]:
    """Give the files of a list with `:` between them, as in AITER's variables."""
    parts = [OnDisk.from_typed(part) for part in str(place).split(":")] if place.path and not place.read_stamp() else []
    return parts if parts[1:] and all(part.read_stamp() for part in parts) else []


def list_runs(side: Loadable) -> list[Loadable]:
    """Give one side of a comparison as a list of runs. A list of result objects is one run, not several."""
    return list(side) if isinstance(side, list | tuple) and all(isinstance(run, _OPENABLE) for run in side) else [side]
