"""What a diff compares, and what to call several of them."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, Protocol

from workbench.core.units import name_distinctly


class Named(Protocol):
    """A side of a diff: a document, or a folder of them."""

    @property
    def kind(self) -> str: ...

    @property
    def name(self) -> str: ...

    @property
    def path(self) -> Path | None: ...

    @property
    def version(self) -> int | None: ...


def name_documents(documents: Iterable[Named]) -> list[str]:
    """Name documents that are shown together. Files of one name are told apart by their folders."""
    documents = list(documents)
    names = name_distinctly([str(document.path or "") for document in documents])
    return [name if document.path else document.name for document, name in zip(documents, names, strict=True)]


def identify_file(document: Named) -> dict[str, Any]:
    """Say for programs which file a report is about."""
    return {"file": str(document.path or document.name), "kind": document.kind, "version": document.version}
