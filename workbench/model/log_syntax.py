"""How a library's problems are written: in its log, by people, and for its tuner."""

import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from typing import Any, ClassVar

from workbench.core.errors import WorkbenchError
from workbench.model.query import Query

Record = Mapping[str, Any]
NOTHING: Record = {}
#: A terminal's colour codes. Python and polars both read this pattern, and every `LogSyntax.marker`.
COLOUR_CODE = r"\x1b\[[0-9;?]*[A-Za-z]"
NOT_COUNTED = "{} logs a shape, not each call, so there a line counts as one call."


class LogSyntax(ABC):
    #: The values of `Query.library` that it gives.
    libraries: ClassVar[tuple[str, ...]]
    #: Where a logged problem starts, after any prefix.
    marker: ClassVar[str] = ""
    #: What the last line of a file must have, if no line end shows that it is whole.
    whole: ClassVar[str] = ""
    #: What tells a typed problem from those of other libraries.
    sign: ClassVar[str]
    #: A list's line: its `problem`, between a `leading` and a trailing count of its `calls`.
    list_line: ClassVar[str] = r"(?:(?P<leading>[0-9]+) )?(?P<problem>.*?)(?: calls=(?P<calls>[0-9]+))?"

    def read_logged(self, text: str) -> Sequence[Query]:
        """Read the problems of a line, from its marker on. Another routine's line has none."""
        return ()

    @abstractmethod
    def read_typed(self, given: str | Record, /, *, file: str = "", shared: Record = NOTHING) -> Sequence[Query]:
        """Read the problems of a list's item. `shared` has the keywords that the list leaves out."""

    def is_header(self, headings: Collection[str], file: str) -> bool:
        """Tell whether a CSV with these headings gives a problem in its columns."""
        return False

    def reads_column(self, heading: str) -> bool:
        return False

    def write_line(self, query: Query) -> str:
        """Write a problem for the tuner. It must hold nothing that a shell or a spreadsheet would act on."""
        return query.problem

    def pad(self, query: Query) -> Query:
        """Give the next size that the library tries when this one has no entry. Tuning it serves its neighbours too."""
        return query

    def write_header(self, query: Query) -> tuple[str, str]:
        """Where the tuner takes a CSV, give its header and what the tuner calls such a file."""
        return "", ""

    def read_pasted(self, text: str) -> Sequence[Query]:
        """Read the problems of a pasted line, if it is of the log."""
        text = strip_colours(text)
        if not (start := re.search(self.marker, text)):
            return ()
        if found := self.read_logged(text[start.start() :].strip()):
            return found
        raise WorkbenchError("This line of the log is for another routine, or for no work at all.")


def strip_colours(text: str) -> str:
    return re.sub(COLOUR_CODE, "", text)


def build_cut_off_error() -> WorkbenchError:
    return WorkbenchError("The line seems to be cut off.")


class ColumnSyntax(LogSyntax):
    """The syntax of a format whose library logs nothing: a problem is its text, or its columns as `name=value`."""

    libraries, sign = ("list",), r"^\s*(\d+ )?\w+=\S"

    def __init__(self, columns: Sequence[str] = (), optional: Sequence[str] = ()) -> None:
        self._columns, self._optional = set(map(str.lower, columns)), set(map(str.lower, optional))

    def read_typed(self, given: str | Record, /, *, file: str = "", shared: Record = NOTHING) -> Sequence[Query]:
        words = given.split() if isinstance(given, str) else [f"{name}={value}" for name, value in given.items()]
        return [Query(self.libraries[0], " ".join(words), None)]

    def is_header(self, headings: Collection[str], file: str) -> bool:
        return bool(self._columns) and self._columns <= set(map(str.lower, headings))

    def reads_column(self, heading: str) -> bool:
        return heading.lower() in self._columns | self._optional
