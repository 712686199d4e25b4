"""The document of several files that their library reads together."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import ClassVar, Literal

from typing_extensions import Self

from workbench.core.errors import ReadError, SaveRefused, UnknownFormat
from workbench.core.findings import Finding
from workbench.core.source import Source
from workbench.core.tree import Tree
from workbench.documents.document import Document


class FolderDocument(Document):
    """A read-only document of several files. Each way to open one gives None for files that are not its own."""

    read_only = True
    #: Bundled files mean nothing apart. Joined ones are put together by their names, and gathered ones by content.
    files_are: ClassVar[Literal["bundled", "joined", "gathered"]]

    @classmethod
    def recognise(cls, source: Source) -> bool:
        return False

    @classmethod
    def parse(cls, source: Source) -> Self:
        raise UnknownFormat(source.name, f"no single file is a {cls.title}", "Name its folder.")

    @classmethod
    def read_folder(cls, folder: Tree, arch: str | None) -> Self | None:
        """Open a folder as its library lays it out. `arch` picks one of several GPUs."""
        return None

    @classmethod
    def read_files(cls, root: Tree, files: Mapping[str, Tree]) -> Self | None:
        """Open those of these files that answer together wherever they lie. Their names are paths from `root`."""
        return None

    @classmethod
    def read_list(cls, sources: Sequence[Source], name: str) -> Self | None:
        """Open the files that one of the library's variables lists."""
        return None

    @classmethod
    def read_joined(cls, place: Tree) -> Self | None:
        """Open a file with its siblings, where the library joins them by their names. The file need not exist."""
        return None

    @classmethod
    def list_siblings(cls, place: Tree) -> Iterable[Tree]:
        """List the files that the library may consult together with this one, by their names alone."""
        return ()

    @classmethod
    def list_bundles(cls, folder: Tree) -> tuple[dict[str, Tree], list[str]]:
        """Where files mean nothing apart, give the file that opens each document here, and the names of all."""
        return {}, []

    @classmethod
    def count_bundled_folders(cls, name: str) -> int:
        """Say how many folders lie between a file of this name and the folder for which `list_bundles` lists it."""
        return 0

    @classmethod
    def find_clashes(cls, documents: Sequence[Document]) -> Iterable[tuple[Document, Finding]]:
        """Find what would be wrong with these files if the library joined them."""
        return ()

    def to_bytes(self) -> bytes:
        raise SaveRefused(f"{self.name} is a folder. Load a file in it.")


def report_unreadable(errors: Mapping[str, ReadError]) -> Iterator[Finding]:
    """Give an error for each file that a folder had to leave out, by its name."""
    for name, error in errors.items():
        where = f"{name}, line {error.line}" if error.line else name
        message = f"It cannot be read, and is left out here: {error.cause}."
        yield Finding("unreadable-table", "error", message, where, error.remedy, subject=name)
