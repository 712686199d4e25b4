"""The one list of formats, in the order in which they are tried."""

from typing import cast

from workbench.core.choices import Choices
from workbench.core.diff import Diff, DiffOptions
from workbench.core.document import D, Document
from workbench.core.errors import UnknownFormat, WorkbenchError
from workbench.core.lookup import Lookup
from workbench.core.notation import Notation
from workbench.core.source import Source
from workbench.formats import Format, Gathers
from workbench.formats.aiter.format import Aiter
from workbench.formats.hipdnn.format import Hipdnn
from workbench.formats.miopen.format import Miopen
from workbench.formats.rocfft.format import Rocfft
from workbench.formats.rocsparse.format import Rocsparse
from workbench.formats.tensile.format import LibraryFormat, LogicFormat, LogicTreeFormat, OverridesFormat
from workbench.formats.timings.format import TimingsFormat

#: By kind. A format is only ever handed documents of its own kind.
FORMATS: dict[str, Format[Document]] = {}


def register(format_: Format[D]) -> None:
    FORMATS[format_.document.kind] = cast(Format[Document], format_)


register(Rocsparse())
register(Hipdnn())
register(Rocfft())
register(Miopen())
register(TimingsFormat())
register(LibraryFormat())
register(LogicFormat())
register(LogicTreeFormat())
register(OverridesFormat())
register(Aiter())


def detect(source: Source) -> Format[Document]:
    source.refuse_non_content()
    for candidate in FORMATS.values():
        if candidate.recognises(source):
            return candidate
    *titles, last = (format_.document.title for format_ in FORMATS.values() if not isinstance(format_, Gathers))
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


def notations() -> list[Notation]:
    return list(dict.fromkeys(filter(None, (format_.notation for format_ in FORMATS.values()))))
