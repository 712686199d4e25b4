"""A problem as a caller gives it."""

from collections.abc import Mapping
from typing import Any

from workbench.formats.hipdnn.problem import Problem, parse_problem

ProblemLike = str | Mapping[str, Any]


def to_problem(problem: ProblemLike) -> Problem:
    """Read a problem. Text has its tensors put in the operation's order, and a mapping keeps its own for version 1."""
    if isinstance(problem, str):
        return parse_problem(problem).order_tensors()
    # pydantic is slow to import, and loading has no need of it.
    from workbench.formats.hipdnn.model import validate_problem

    return validate_problem(problem)
