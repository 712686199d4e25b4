"""The record of an edit: what it did in words, and the Python that does it again."""

from abc import ABC, abstractmethod
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Edit:
    """One edit. `python` is an expression that gives the edited document, where `doc` is the one before.

    It is empty for an edit that was made from versions that no file holds.
    """

    description: str
    python: str

    @classmethod
    def call(cls, description: str, method: str, /, *args: object, **keywords: object) -> "Edit":
        return cls(description, f"doc.{method}({write_arguments(*args, **keywords)})")


class Replayable(ABC):
    @abstractmethod
    def replay(self) -> tuple[str, tuple[Edit, ...]] | None:
        """Give a file and the edits that lead from its content to this document, or None if there is no such file."""


def compare_edits(now: tuple[Edit, ...], earlier: tuple[Edit, ...]) -> tuple[tuple[Edit, ...], tuple[Edit, ...]]:
    """Give the edits made since `earlier`, and those of `earlier` that were undone."""
    shared = sum(a is b for a, b in zip(now, earlier, strict=False))
    return now[shared:], earlier[shared:]


def write_arguments(*args: object, **keywords: object) -> str:
    """Write Python source for an argument list. Text from a file goes through `repr`, so it stays text."""
    return ", ".join(
        [*map(_write_literal, args), *(f"{key}={_write_literal(value)}" for key, value in keywords.items())]
    )


def find_scripted_replay(document: Replayable) -> tuple[str, tuple[Edit, ...]] | None:
    """Give the file that a document starts from and its edits, or None unless a script can repeat them all."""
    replay = document.replay()
    return replay if replay and all(edit.python for edit in replay[1]) else None


def _write_literal(value: object) -> str:
    if not isinstance(value, Replayable):
        return repr(value)
    if (replay := find_scripted_replay(value)) is None:
        return "a_document_that_no_file_holds"
    source = f"wb.load({replay[0]!r})"
    for edit in replay[1]:
        source = f"(lambda doc: {edit.python})({source})"
    return source


def write_script(document: Replayable) -> str | None:
    """Write a cell that gives this document again, or None where no file holds what it would start from."""
    if (replay := find_scripted_replay(document)) is None:
        return None
    steps = (f"doc = {edit.python}" for edit in replay[1])
    return "\n".join(["import workbench as wb", "", f"doc = wb.load({replay[0]!r})", *steps, "# doc.save()"])
