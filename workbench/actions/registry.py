"""The one list of formats, and opening a file as the first of them that recognises it."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from workbench import formats
from workbench.core import packed_files
from workbench.core.compression import strip_suffix
from workbench.core.errors import UnknownFormat, WorkbenchError
from workbench.core.limits import build_limit_error
from workbench.core.parallel import pause_collector
from workbench.core.source import Source
from workbench.core.tree import Tree
from workbench.documents.document import D, Document
from workbench.documents.folder_document import FolderDocument
from workbench.model.log_syntax import ColumnSyntax, LogSyntax
from workbench.model.stored_file import Registry


class Format(NamedTuple):
    """How to reach a format's class. Each part is a function, so that nothing is imported before it is needed."""

    recognise: Callable[[Source], bool]
    get_class: Callable[[], type[Document]]
    #: The class that opens several of its files as one, if there is one.
    get_folder_class: Callable[[], type[FolderDocument] | None] = lambda: None
    #: A pattern for the names under which its library fails on any other content.
    reserved_names: str = ""


#: The formats by kind, in the order in which they are tried.
FORMATS = {
    "torch-trace": Format(lambda source: source.is_trace, lambda: formats.TorchTrace),
    "rocsparse": Format(lambda source: formats.is_sparse_report(source), lambda: formats.SparseReport),
    "hipdnn": Format(lambda source: formats.is_config(source), lambda: formats.Config),
    "rocfft": Format(lambda source: formats.is_solution_map(source), lambda: formats.SolutionMap),
    "miopen-find-db": Format(lambda source: formats.is_find_db(source), lambda: formats.FindDb),
    "timings": Format(lambda source: formats.is_timings(source), lambda: formats.Timings),
    "tensile-library": Format(
        lambda source: formats.is_library(source), lambda: formats.Library, lambda: formats.Library
    ),
    "tensile-logic": Format(lambda source: formats.is_logic(source), lambda: formats.Logic, lambda: formats.LogicTree),
    "tensile-logic-tree": Format(lambda source: False, lambda: formats.LogicTree),
    "gemm-overrides": Format(lambda source: formats.is_overrides(source), lambda: formats.Overrides),
    "aiter-tuned": Format(
        lambda source: formats.is_tuned_table(source),
        lambda: formats.TunedTable,
        lambda: formats.TunedFolder,
        r"(?!.*untuned).*tuned_\w*(gemm|moe).*\.csv",
    ),
    "triton-cache": Format(
        lambda source: formats.is_triton_cache(source),
        lambda: formats.TritonCache,
        lambda: formats.TritonCacheFolder,
        r".*\.autotune\.json",
    ),
    "triton-table": Format(
        lambda source: formats.is_triton_table(source),
        lambda: formats.TritonTable,
        lambda: formats.TritonTableFolder,
        r"(E=\d+,)?N=\d+,.*device_name=.*\.json",
    ),
    "aiter-triton": Format(
        lambda source: formats.is_aiter_table(source),
        lambda: formats.AiterTriton,
        lambda: formats.AiterTritonFolder,
        r"(gfx\w+-)?[A-Z_-]*GEMM-[\w=-]+\.json",
    ),
}


class _AllFormats(Registry):
    def read(self, source: Source) -> Document:
        return load_source(source)

    def name_format(self, source: Source) -> str:
        return detect_format(source).title

    def list_log_syntaxes(self) -> Sequence[LogSyntax]:
        classes = [format_.get_class() for format_ in FORMATS.values()]
        classes = [document for document in classes if document.can_look_up]
        logged = dict.fromkeys(document.log_syntax for document in classes if document.log_syntax)
        # Only columns that are the same for every file of a format can be known before a file is.
        columns = (getattr(document, "problem_columns") for document in classes if not document.log_syntax)  # noqa: B009
        return [*logged, *(ColumnSyntax(names if isinstance(names, tuple) else ()) for names in columns)]


REGISTRY: Registry = _AllFormats()


def find_class(kind: str) -> type[Document]:
    return FORMATS[kind].get_class()


def find_folder_class(kind: str) -> type[FolderDocument] | None:
    return FORMATS[kind].get_folder_class()


def list_folder_classes() -> Iterator[type[FolderDocument]]:
    return filter(None, map(find_folder_class, FORMATS))


def is_reserved_name(name: str) -> bool:
    """Tell whether a library reads a file of this name, whatever it holds."""
    return any(re.fullmatch(format_.reserved_names, name) for format_ in FORMATS.values() if format_.reserved_names)


def detect_format(source: Source) -> type[Document]:
    """Find the class of a file by its content, or raise."""
    source.refuse_non_content()
    if source.data.startswith(packed_files.START):
        return next(folder_class for folder_class in list_folder_classes() if folder_class.recognise(source))
    for format_ in FORMATS.values():
        if format_.recognise(source):
            return format_.get_class()
    *titles, last = (find_class(kind).title for kind in FORMATS if kind != "tensile-logic-tree")
    cause = "this is no format that the workbench knows, or it is truncated near its start"
    remedy = f"It opens a {', a '.join(titles)} or a {last}. A library's log goes in as a workload."
    raise UnknownFormat(source.name, cause, remedy, line=1)


def load_source(source: Source) -> Document:
    """Open the bytes of one file, with any timings that lie beside it."""
    try:
        with pause_collector():
            document = register(detect_format(source).parse(source))
    except RecursionError:
        raise build_limit_error("max_nesting", source.name) from None
    sidecar = source.place and find_sidecar(source.place)
    return document.attach_sidecar(partial(_read_timings, sidecar)) if sidecar and sidecar.read_stamp() else document


def register(document: D) -> D:
    """Give a document that was just read its way to the other formats."""
    return replace(document, registry=REGISTRY)


def open_first(read: Callable[[type[FolderDocument]], FolderDocument | None]) -> Document | None:
    """Open several files as one document, with the first class that takes them."""
    return next(map(register, filter(None, map(read, list_folder_classes()))), None)


def find_sidecar(place: Tree) -> Tree:
    """Give the place of `NAME.timings.parquet` beside `NAME.json`."""
    return place.parent / strip_suffix(Path(place.name)).with_suffix(".timings.parquet").name


def _read_timings(place: Tree) -> Document | str:
    """Read a sidecar, or say why not. Damaged timings must not keep the file that they accompany from opening."""
    try:
        source = Source.read(place)
        source.refuse_non_content()
        if formats.Timings.recognise(source):
            return formats.Timings.parse(source)
    except WorkbenchError as error:
        return str(error)
    return f"{place} holds no timings."
