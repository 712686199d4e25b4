"""A problem as a caller gives it."""

from collections.abc import Mapping
from typing import Any

from workbench.formats.hipdnn.problem import Problem, parse_problem

ProblemLike = str | Mapping[str, Any]


def as_problem(problem: ProblemLike) -> Problem:
    """Text has its tensors put in the operation's order; a mapping keeps its own, as version 1 needs."""
    if isinstance(problem, str):
        return parse_problem(problem).in_own_order()
    # pydantic is slow to import, and loading has no need of it.
    from workbench.formats.hipdnn.model import problem_in

    return problem_in(problem)
