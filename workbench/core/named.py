"""What a diff compares, and what to call several of them."""

from collections.abc import Iterable
from pathlib import Path
from typing import Protocol

from workbench.core.units import distinct_names


class Named(Protocol):
    """A document, or a folder of them."""

    @property
    def kind(self) -> str: ...

    @property
    def name(self) -> str: ...

    @property
    def path(self) -> Path | None: ...

    @property
    def version(self) -> int | None: ...


def names_of(documents: Iterable[Named]) -> list[str]:
    """What to call documents that are shown together: files of one name are told apart by their folders."""
    documents = list(documents)
    names = distinct_names([str(document.path or "") for document in documents])
    return [name if document.path else document.name for document, name in zip(documents, names, strict=True)]
