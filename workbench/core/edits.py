"""The record of an edit: what it did in words, and the Python that does it again."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, runtime_checkable


@runtime_checkable
class Loadable(Protocol):
    @property
    def path(self) -> Path | None: ...
    @property
    def name(self) -> str: ...
    @property
    def edits(self) -> tuple["Edit", ...]: ...


@dataclass(frozen=True, slots=True)
class Edit:
    """`python` is an expression that gives the edited document, where `doc` is the one before."""

    description: str
    python: str

    @classmethod
    def call(cls, description: str, method: str, /, *args: object, **keywords: object) -> "Edit":
        return cls(description, f"doc.{method}({arguments(*args, **keywords)})")


def arguments(*args: object, **keywords: object) -> str:
    """Python source for an argument list. Text from a file goes through `repr`, so it stays text."""
    return ", ".join([*map(_literal, args), *(f"{key}={_literal(value)}" for key, value in keywords.items())])


def _literal(value: object) -> str:
    if not isinstance(value, Loadable):
        return repr(value)
    source = f"wb.load({str(value.path or value.name)!r})"
    for edit in value.edits:
        source = f"(lambda doc: {edit.python})({source})"
    return source


def script(file: str, edits: Iterable[Edit]) -> str:
    """A cell that loads `file` and makes `edits`."""
    steps = (f"doc = {edit.python}" for edit in edits)
    return "\n".join(["import workbench as wb", "", f"doc = wb.load({file!r})", *steps, "# doc.save()"])
