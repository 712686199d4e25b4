"""How a library's problems are written: in its log, by people, and for its tuner."""

import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from typing import Any, ClassVar

from workbench.core.errors import WorkbenchError
from workbench.core.workload import Asked

Record = Mapping[str, Any]
NOTHING: Record = {}
#: A terminal's colour codes. Python and polars both read this pattern, and every `Notation.marker`.
COLOUR_CODE = r"\x1b\[[0-9;?]*[A-Za-z]"
NOT_COUNTED = "{} logs a shape, not each call, so there a line counts as one call."


class Notation(ABC):
    #: The values of `Asked.library` that it gives.
    libraries: ClassVar[tuple[str, ...]]
    #: Where a logged problem starts, after any prefix.
    marker: ClassVar[str] = ""
    #: What the last line of a file must have, if no line end shows that it is whole.
    whole: ClassVar[str] = ""
    #: What tells a typed problem from those of other libraries.
    sign: ClassVar[str]
    #: A list's line: its `problem`, between a `leading` and a trailing count of its `calls`.
    list_line: ClassVar[str] = r"(?:(?P<leading>[0-9]+) )?(?P<problem>.*?)(?: calls=(?P<calls>[0-9]+))?"

    def logged(self, text: str) -> Sequence[Asked]:
        """The problems of a line, from its marker on. None for another routine's."""
        return ()

    @abstractmethod
    def typed(self, given: str | Record, /, *, file: str = "", shared: Record = NOTHING) -> Sequence[Asked]:
        """The problems of a list's item. `shared` has the keywords that the list leaves out."""

    def is_header(self, headings: Collection[str], file: str) -> bool:
        """Whether a CSV with these headings gives a problem in its columns."""
        return False

    def reads(self, heading: str) -> bool:
        return False

    def line(self, asked: Asked) -> str:
        """For the tuner. It must hold nothing that a shell or a spreadsheet would act on."""
        return asked.problem

    def padded(self, asked: Asked) -> Asked:
        """The next size that the library tries when this one has no entry. Tuning it serves its neighbours too."""
        return asked

    def heading(self, asked: Asked) -> tuple[str, str]:
        """Where the tuner takes a CSV: its header, and what the tuner calls such a file."""
        return "", ""

    def in_pasted(self, text: str) -> Sequence[Asked]:
        """The problems of a pasted line, if it is of the log."""
        text = uncoloured(text)
        if not (start := re.search(self.marker, text)):
            return ()
        if found := self.logged(text[start.start() :].strip()):
            return found
        raise WorkbenchError("This line of the log is for another routine, or for no work at all.")


def uncoloured(text: str) -> str:
    return re.sub(COLOUR_CODE, "", text)


def cut_off() -> WorkbenchError:
    return WorkbenchError("The line seems to be cut off.")
