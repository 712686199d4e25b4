"""A folder per format. Each describes itself with a `Format`, and none imports another."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Generic, Protocol, runtime_checkable

from workbench.core.choices import Choices
from workbench.core.diff import Diff, DiffOptions
from workbench.core.document import D, Document
from workbench.core.findings import Finding
from workbench.core.lookup import Lookup
from workbench.core.notation import Notation
from workbench.core.source import Source
from workbench.core.tree import Tree

if TYPE_CHECKING:
    from workbench.plots.chart import Chart
    from workbench.plots.theme import Palette
    from workbench.stats.choice_diff import ChoiceDiff
    from workbench.views.base import Screen


class Format(Generic[D]):
    """What can be done with one kind of document. Charts and screens are imported late, since few jobs need them."""

    document: type[D]
    #: With these, the format has a diff, verdicts and a gate; if they are `MergeableChoices`, a merge too.
    choices: type[Choices[D]] | None = None
    diff: "type[ChoiceDiff[D]] | None" = None
    #: With these two, it has coverage, impact and a list to tune.
    notation: Notation | None = None

    def lookup(self, document: D, /) -> Lookup | None:
        return None

    def scope_columns(self, document: D, /) -> Mapping[str, str]:
        """What a file says once for all its rows, to tell them apart when many files are stacked."""
        return {}

    def still_reads(self, old_path: str, new_path: str, /) -> bool:
        """Whether the library takes a file at the new path for what it took one at the old path for."""
        return True

    def compare(self, before: D, after: D, options: DiffOptions) -> Diff[D]:
        from workbench.stats.choice_diff import ChoiceDiff

        if self.choices is None:
            raise NotImplementedError("A format without choices has a diff of its own.")
        return (self.diff or ChoiceDiff)(self.choices(before), self.choices(after), options)

    def charts(self, subject: D | Diff[D], palette: "Palette") -> Sequence["Chart"]:
        """For the widget, the HTML report and `wb.plot` alike."""
        from workbench.plots.timed.diff_charts import timed_diff_charts

        return timed_diff_charts(subject.table()) if isinstance(subject, Diff) and "ratio" in subject.table() else []

    def screen(self) -> "Screen":
        from workbench.views.standard import SCREEN

        return SCREEN


@runtime_checkable
class ReadsFolders(Protocol):
    def read_folder(self, folder: Tree, arch: str | None, /) -> Document | None:
        """None if the folder is not its own."""


@runtime_checkable
class Bundled(Protocol):
    """A format whose files mean nothing apart, so that a folder lists them as one."""

    def bundles(self, folder: Tree, /) -> tuple[dict[str, Tree], list[str]]:
        """The file that opens each document in this very folder, by a name; and the names of all their files."""


@runtime_checkable
class HasSidecar(Protocol[D]):
    def with_sidecar(self, document: D, timings: Document | str) -> D:
        """With the timings that lie beside its file, or the reason why they cannot be read."""


@runtime_checkable
class HasSiblings(Protocol):
    def siblings(self, place: Tree, /) -> Iterable[Tree]:
        """The files that the library may consult together with this one, by their names alone."""


@runtime_checkable
class Joins(HasSiblings, Protocol):
    def joined(self, place: Tree, /) -> Document | None:
        """The one document that the library makes of this file and its siblings. The file need not exist."""

    def read_list(self, sources: Sequence[Source], name: str, /) -> Document | None:
        """The one document that it makes of files that a variable lists. None if they are not its own."""

    def clashes(self, documents: Sequence[Document], /) -> Iterable[tuple[Document, Finding]]:
        """What would be wrong with these files if the library joined them."""


@runtime_checkable
class Gathers(Protocol):
    """A format whose files answer together, wherever in a tree they lie."""

    def gathered(self, root: Tree, files: Mapping[str, Tree], /) -> Document | None:
        """Those of these files that are its own, by their paths from `root`, as one document."""
