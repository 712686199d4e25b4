"""From a path, a revision, an upload or data in memory to a document."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Literal, overload

import polars as pl

from workbench.actions.git import in_revision
from workbench.actions.registry import FORMATS, detect, gathered, read, recognises
from workbench.core.compression import plain_name
from workbench.core.document import Document
from workbench.core.errors import ReadError, UnknownFormat, WorkbenchError
from workbench.core.gpus import named_gpu
from workbench.core.limits import exceeded
from workbench.core.parallel import collector_paused
from workbench.core.source import Source
from workbench.core.tree import OnDisk, Tree, files_below
from workbench.formats import HasSidecar, Joins, ReadsFolders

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

PathLike = str | os.PathLike[str]
Openable = PathLike | Document | pl.DataFrame
Loadable = Openable | Sequence[object] | Mapping[str, Sequence[object]]
_OPENABLE = (str, os.PathLike, Document, pl.DataFrame)


@overload
def load(source: Loadable, *, kind: Literal["hipdnn"], arch: str | None = None) -> "Config": ...
@overload
def load(source: Loadable, *, kind: Literal["timings"], arch: str | None = None) -> "Timings": ...
@overload
def load(source: Loadable, *, kind: Literal["rocfft"], arch: str | None = None) -> "SolutionMap": ...
@overload
def load(source: Loadable, *, kind: Literal["rocsparse"], arch: str | None = None) -> "SparseReport": ...
@overload
def load(source: Loadable, *, kind: Literal["tensile-library"], arch: str | None = None) -> "Library": ...
@overload
def load(source: Loadable, *, kind: Literal["tensile-logic"], arch: str | None = None) -> "Logic": ...
@overload
def load(source: Loadable, *, kind: Literal["gemm-overrides"], arch: str | None = None) -> "Overrides": ...
@overload
def load(source: Loadable, *, kind: Literal["aiter-tuned"], arch: str | None = None) -> "TunedTable": ...
@overload
def load(source: Loadable, *, kind: Literal["miopen-find-db"], arch: str | None = None) -> "FindDb": ...
@overload
def load(source: Loadable, *, kind: str | None = None, arch: str | None = None) -> Document: ...
def load(source: Loadable, *, kind: str | None = None, arch: str | None = None) -> Document:
    """Open a file by its content, never by its extension. Loading never writes.

    `source` is a path, `REV:path` in git, or the folder of a built Tensile library, where `arch` picks
    one of several GPUs. A polars frame, or a list of hipDNN's result objects, loads as timings.
    With `kind`, any other kind is refused, and an editor knows the document's methods.
    """
    if kind is not None and kind not in FORMATS:
        raise WorkbenchError(f"There is no kind {kind!r}. Choose from: {', '.join(FORMATS)}.")
    if isinstance(source, str | os.PathLike):
        source = load_from(Path(), source, arch)
    elif isinstance(source, pl.DataFrame | list | tuple | Mapping):
        from workbench.formats.timings.document import from_memory

        source = from_memory(source)
    if not isinstance(source, Document):
        raise WorkbenchError(f"A {type(source).__name__} cannot be loaded. Give a path, or a polars frame of timings.")
    if kind not in (None, source.kind):
        cause = f"this is a {source.title}, not a {FORMATS[str(kind)].document.title}"
        raise ReadError(source.origin.name, cause, f"Name another file, or ask for kind={source.kind!r}.")
    return source


def load_from(start: Path, source: PathLike, arch: str | None = None) -> Document:
    """`load`, where a relative path starts at the folder `start`, in git too."""
    with located(source, start) as place:
        try:
            return load_at(place, arch)
        except UnknownFormat:
            if place.names() and (document := gathered(place, dict(files_below(place)))):
                return document
            raise


@contextmanager
def located(source: PathLike, start: Path = Path()) -> Iterator[Tree]:
    """What is on disk under this name, or else in git. No git process outlives the block."""
    place = OnDisk.at(source, start)
    revision = None if os.path.lexists(place.path) or _listed_files(place) else in_revision(os.fspath(source), start)
    try:
        yield revision or place
    finally:
        if revision:
            revision.repository.close()


def load_at(place: Tree, arch: str | None = None) -> Document:
    if parts := _listed_files(place):
        joiners = (format_ for format_ in FORMATS.values() if isinstance(format_, Joins))
        sources = list(map(Source.read, parts))
        if document := next(filter(None, (format_.read_list(sources, str(place)) for format_ in joiners)), None):
            return document
        raise UnknownFormat(str(place), "only AITER's tables can be listed with colons", "Name one file at a time.")
    if place.names() is None:
        return load_source(Source.read(place))
    arch = arch and named_gpu(arch).arch
    for candidate in FORMATS.values():
        if isinstance(candidate, ReadsFolders) and (document := candidate.read_folder(place, arch)):
            return document
    remedy = "Name a file in it, or compare two folders with wb.diff or `workbench diff`."
    raise UnknownFormat(
        str(place), "this folder is not a built Tensile library, and holds no AITER table or logic file", remedy
    )


def _listed_files(place: Tree) -> list[OnDisk]:
    """The files of a list with `:` between them, as in AITER's variables."""
    parts = [OnDisk.at(part) for part in str(place).split(":")] if place.path and not place.stamp() else []
    return parts if parts[1:] and all(part.stamp() for part in parts) else []


def load_source(source: Source) -> Document:
    try:
        with collector_paused():
            document = read(detect(source), source)
    except RecursionError:
        raise exceeded("max_nesting", source.name) from None
    sidecar = source.place and sidecar_of(source.place)
    if sidecar and sidecar.stamp() and isinstance(format_ := FORMATS[document.kind], HasSidecar):
        document = format_.with_sidecar(document, _timings_at(sidecar))
    return document


def runs_of(side: Loadable) -> list[Loadable]:
    """One side of a comparison as a list of runs. A list of result objects is one run, not several."""
    return list(side) if isinstance(side, list | tuple) and all(isinstance(run, _OPENABLE) for run in side) else [side]


def sidecar_of(place: Tree) -> Tree:
    """`NAME.timings.parquet` beside `NAME.json`."""
    return place.parent / plain_name(Path(place.name)).with_suffix(".timings.parquet").name


def _timings_at(place: Tree) -> Document | str:
    """Damaged timings must not keep the file that they accompany from opening."""
    try:
        source = Source.read(place)
        source.refuse_non_content()
        if recognises("timings", source):
            return read("timings", source)
    except WorkbenchError as error:
        return str(error)
    return f"{place} holds no timings."
