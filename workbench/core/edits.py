"""The record of an edit: what it did in words, and the Python that does it again."""

from abc import ABC, abstractmethod
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Edit:
    """`python` is an expression that gives the edited document, where `doc` is the one before.

    It is empty for an edit that was made from versions that no file holds.
    """

    description: str
    python: str

    @classmethod
    def call(cls, description: str, method: str, /, *args: object, **keywords: object) -> "Edit":
        return cls(description, f"doc.{method}({arguments(*args, **keywords)})")


class Replayable(ABC):
    @abstractmethod
    def replay(self) -> tuple[str, tuple[Edit, ...]] | None:
        """A file, and the edits that lead from what it holds now to this. None if there is no such file."""


def apart(now: tuple[Edit, ...], earlier: tuple[Edit, ...]) -> tuple[tuple[Edit, ...], tuple[Edit, ...]]:
    """The edits made since `earlier`, and those of `earlier` that were undone."""
    shared = sum(a is b for a, b in zip(now, earlier, strict=False))
    return now[shared:], earlier[shared:]


def arguments(*args: object, **keywords: object) -> str:
    """Python source for an argument list. Text from a file goes through `repr`, so it stays text."""
    return ", ".join([*map(_literal, args), *(f"{key}={_literal(value)}" for key, value in keywords.items())])


def _literal(value: object) -> str:
    if not isinstance(value, Replayable):
        return repr(value)
    if (replay := value.replay()) is None or not all(edit.python for edit in replay[1]):
        return "a_document_that_no_file_holds"
    source = f"wb.load({replay[0]!r})"
    for edit in replay[1]:
        source = f"(lambda doc: {edit.python})({source})"
    return source


def script(document: Replayable) -> str | None:
    """A cell that gives this document again. None where no file holds what it would start from."""
    if (replay := document.replay()) is None or not all(edit.python for edit in replay[1]):
        return None
    steps = (f"doc = {edit.python}" for edit in replay[1])
    return "\n".join(["import workbench as wb", "", f"doc = wb.load({replay[0]!r})", *steps, "# doc.save()"])
