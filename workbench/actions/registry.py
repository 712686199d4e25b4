"""The one list of formats, in the order in which they are tried."""

import importlib.util
import pkgutil
import re
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any, NamedTuple, cast

from workbench.core.choices import Choices
from workbench.core.diff import Diff, DiffOptions
from workbench.core.document import Document
from workbench.core.errors import UnknownFormat, WorkbenchError
from workbench.core.lookup import Lookup
from workbench.core.notation import Notation
from workbench.core.source import Source
from workbench.core.tree import Tree
from workbench.formats import Format, Gathers


class Kind(NamedTuple):
    """Its parts, each as `module:name`. A commit hook must start fast, so a part is imported when it is first needed.

    `recognises` goes by content, cheaply, and says yes to a damaged file too, so that `read` can name the damage.
    A kind that no one file holds has neither. Its library fails on other content under one of the `names`.
    """

    format: str
    recognises: str = ""
    read: str = ""
    names: str = ""


KINDS = {
    "rocsparse": Kind(".rocsparse.format:Rocsparse", ".rocsparse.recognise:recognises", ".rocsparse.document:read"),
    "hipdnn": Kind(".hipdnn.format:Hipdnn", ".hipdnn.recognise:recognises", ".hipdnn.document:read"),
    "rocfft": Kind(".rocfft.format:Rocfft", ".rocfft.recognise:recognises", ".rocfft.document:read"),
    "miopen-find-db": Kind(".miopen.format:Miopen", ".miopen.recognise:recognises", ".miopen.document:read"),
    "timings": Kind(".timings.format:TimingsFormat", ".timings.recognise:recognises", ".timings.document:read"),
    "tensile-library": Kind(
        ".tensile.format:LibraryFormat", ".tensile.library.encoding:is_library", ".tensile.library.read:read"
    ),
    "tensile-logic": Kind(
        ".tensile.format:LogicFormat", ".tensile.logic.recognise:is_logic", ".tensile.logic.document:read"
    ),
    "tensile-logic-tree": Kind(".tensile.format:LogicTreeFormat"),
    "gemm-overrides": Kind(
        ".tensile.format:OverridesFormat",
        ".tensile.overrides.recognise:is_overrides",
        ".tensile.overrides.document:read",
    ),
    "aiter-tuned": Kind(
        ".aiter.format:Aiter",
        ".aiter.read:recognises",
        ".aiter.document:TunedTable.of",
        r"(?!.*untuned).*tuned_\w*(gemm|moe).*\.csv",
    ),
}


@cache
def _part(name: str) -> Any:
    return pkgutil.resolve_name(importlib.util.resolve_name(name, "workbench.formats"))


class _Formats(Mapping[str, Format[Document]]):
    def __getitem__(self, kind: str) -> Format[Document]:
        return cast(Format[Document], _part(KINDS[kind].format)())

    def __iter__(self) -> Iterator[str]:
        return iter(KINDS)

    def __len__(self) -> int:
        return len(KINDS)


#: By kind. A format is only ever handed documents of its own kind.
FORMATS = _Formats()


def recognises(kind: str, source: Source) -> bool:
    return bool(KINDS[kind].recognises and _part(KINDS[kind].recognises)(source))


def is_read_by_name(name: str) -> bool:
    return any(kind.names and re.fullmatch(kind.names, name) for kind in KINDS.values())


def read(kind: str, source: Source) -> Document:
    return cast(Document, _part(KINDS[kind].read)(source))


def detect(source: Source) -> str:
    """The kind of a file."""
    source.refuse_non_content()
    for kind in KINDS:
        if recognises(kind, source):
            return kind
    *titles, last = (FORMATS[kind].document.title for kind, parts in KINDS.items() if parts.read)
    cause = "this is no format that the workbench knows, or it is truncated near its start"
    raise UnknownFormat(
        source.name,
        cause,
        f"It opens a {', a '.join(titles)} or a {last}. A library's log goes in as a workload.",
        line=1,
    )


def common_format(documents: list[Document], verb: str) -> Format[Document]:
    first = documents[0]
    for other in documents:
        if other.kind != first.kind:
            raise WorkbenchError(
                f"{first.name} is a {first.title} and {other.name} is a {other.title}. "
                f"Only files of one kind can be {verb}."
            )
    return FORMATS[first.kind]


def compare(before: Document, after: Document, options: DiffOptions) -> Diff[Document]:
    runs = [before, *options.before_repeats, after, *options.after_repeats]
    return common_format(runs, "compared").compare(before, after, options)


def choices_of(document: Document) -> Choices[Document] | None:
    choices = FORMATS[document.kind].choices
    return choices(document) if choices else None


def lookup_of(document: Document) -> Lookup | None:
    return FORMATS[document.kind].lookup(document)


def gathered(root: Tree, files: Mapping[str, Tree]) -> Document | None:
    """These files as one document, of the first format whose files answer together."""
    gatherers = (format_ for format_ in FORMATS.values() if isinstance(format_, Gathers))
    return next(filter(None, (format_.gathered(root, files) for format_ in gatherers)), None)


def notations() -> list[Notation]:
    return list(dict.fromkeys(filter(None, (format_.notation for format_ in FORMATS.values()))))
