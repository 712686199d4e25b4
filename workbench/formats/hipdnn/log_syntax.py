"""Problems as a list spells them for hipDNN. Convolutions also come from MIOpen's log."""

from collections.abc import Sequence

from workbench.core.errors import WorkbenchError
from workbench.formats.hipdnn.convolutions import convert_convolution
from workbench.formats.hipdnn.operations import OPERATIONS
from workbench.formats.hipdnn.problem import Problem, name_tensor
from workbench.formats.hipdnn.problem_input import to_problem
from workbench.model.log_syntax import NOTHING, LogSyntax, Record
from workbench.model.query import Query
from workbench.problems.convolution import Convolution
from workbench.workloads.problem_lists import CALLS


class ProblemSyntax(LogSyntax):
    libraries, sign = ("hipDNN",), rf"^\s*(\d+\s+)?({'|'.join(OPERATIONS)})\s+\w+="
    list_line = r"(?:(?P<leading>[0-9]+)\s+)?(?P<problem>.*?)(?:(?:\s+calls=|[\s,;]+)(?P<calls>[0-9]+))?"

    def read_typed(self, given: str | Record, /, *, file: str = "", shared: Record = NOTHING) -> Sequence[Query]:
        if not given:
            raise WorkbenchError("The table of problems needs a column `problem`, and may have `calls` and `name`.")
        if not (problem := to_problem(given)).tensors:
            raise WorkbenchError(f"{given!r} is not a problem: it names no tensor.")
        if any(name_tensor(tensor.tensor_id).lower() in CALLS for tensor in problem.tensors):
            raise WorkbenchError("The count is unclear. Write calls=N at the end of the line, with digits only.")
        return [Query("hipDNN", problem.text, problem)]


def get_problem(asked: Query) -> Problem:
    assert isinstance(asked.subject, Problem | Convolution)
    return asked.subject if isinstance(asked.subject, Problem) else convert_convolution(asked.subject)
