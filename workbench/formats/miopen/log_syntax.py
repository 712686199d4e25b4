"""Convolutions as MIOpen's log and its driver spell them."""

import re
from collections.abc import Sequence

from workbench.core.errors import WorkbenchError
from workbench.formats.miopen.question import SHOWN, read_problem
from workbench.model.log_syntax import NOTHING, LogSyntax, Record, build_cut_off_error
from workbench.model.query import MIOPEN, Query
from workbench.problems.command import is_command
from workbench.problems.convolution import Convolution
from workbench.problems.convolution_layouts import pick_shared_layout
from workbench.problems.driver_command import read_logged_command, write_command

_DIRECTION = r"\s(-F|--forw)[ =]\d"


class DriverSyntax(LogSyntax):
    libraries, sign = (MIOPEN,), rf"^\s*(\d+ )?((\d+-){{3,4}}\d+x\d+|{SHOWN})"
    marker, whole = r"LogCmdFind|(?:\./bin/)?MIOpenDriver(?:\.exe)?\s+conv", _DIRECTION

    def read_logged(self, text: str) -> Sequence[Query]:
        """Read a logged command. A search for a solver asks for its convolution, but is no call of the model."""
        if is_search := text.startswith("LogCmdFind"):
            if not text.startswith("LogCmdFindConv"):
                return ()
            text = text.partition("]")[2].strip()
        if (is_search or text.startswith("./bin/")) and not re.search(_DIRECTION, text):
            raise build_cut_off_error()
        convolutions, notes, unclear = read_logged_command(text)
        calls, remark = 0 if is_search else 1, " ".join(notes)
        # The subject keeps the logged layouts, from which another library works out the strides.
        return [
            Query(MIOPEN, pick_shared_layout(one).key, one, calls, remark=remark, unclear=unclear)
            for one in convolutions
        ]

    def read_typed(self, given: str | Record, /, *, file: str = "", shared: Record = NOTHING) -> Sequence[Query]:
        if not isinstance(given, str):
            raise WorkbenchError("Give each convolution as a key or a command, in a column `problem`.")
        if is_command(given):
            return self.read_pasted(given) or self.read_logged(given)
        convolution = read_problem(given)
        return [Query(MIOPEN, convolution.key, convolution)]

    def write_line(self, query: Query) -> str:
        return write_command(get_convolution(query))


def get_convolution(query: Query) -> Convolution:
    assert isinstance(query.subject, Convolution)
    return query.subject
