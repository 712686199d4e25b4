"""Why an entry that loads can never match a real problem."""

import difflib
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from workbench.formats.hipdnn.operations import CRITERIA, OPERATIONS, Operation
from workbench.formats.hipdnn.problem import WILDCARD, Problem, name_tensor


class Flaw(NamedTuple):
    code: str
    cause: str
    remedy: str


def find_flaws(problem: Problem) -> list[Flaw]:
    found = list(find_key_flaws(problem.op, problem.criteria, tuple(t.tensor_id for t in problem.tensors)))
    for tensor in problem.tensors:
        name = name_tensor(tensor.tensor_id)
        if tensor.stride and len(tensor.stride) != len(tensor.dim):
            cause = f"tensor {name} has {len(tensor.dim)} dimensions and {len(tensor.stride)} strides"
            found.append(Flaw("stride-length", cause, "Give one stride per dimension, or none."))
        if min(tensor.dim, default=0) < WILDCARD:
            cause = f"tensor {name} has the size {min(tensor.dim)}"
            found.append(Flaw("negative-size", cause, "Only -1 is a wildcard."))
    return found


@lru_cache(maxsize=4096)
def find_key_flaws(op: str, criteria: tuple[tuple[str, int], ...], ids: tuple[str, ...]) -> tuple[Flaw, ...]:
    """Find the flaws that do not depend on shapes, and so are shared by many entries."""
    if op not in OPERATIONS:
        close = difflib.get_close_matches(op.lower(), OPERATIONS, n=1)
        remedy = f"Did you mean {close[0]}?" if close else f"Use one of: {', '.join(OPERATIONS)}."
        return (Flaw("unknown-op", f"hipDNN has no op {op!r}", remedy),)
    return (*_find_tensor_flaws(op, OPERATIONS[op], ids), *_find_criteria_flaws(op, OPERATIONS[op], dict(criteria)))


def _find_tensor_flaws(op: str, operation: Operation, ids: tuple[str, ...]) -> Iterator[Flaw]:
    optional = f", and may have {', '.join(operation.optional)}" if operation.optional else ""
    remedy = f"{op} needs {', '.join(operation.required)}{optional}. Edit the problem."
    if foreign := [name for name in ids if name not in operation.tensor_ids]:
        yield Flaw("wrong-tensor-id", f"{op} has no tensor {' or '.join(map(repr, foreign))}", remedy)
    elif missing := [name for name in operation.required if name not in ids]:
        yield Flaw("missing-tensor", f"it lacks {' and '.join(missing)}", remedy)


def _find_criteria_flaws(op: str, operation: Operation, criteria: dict[str, int]) -> Iterator[Flaw]:
    for name in operation.criteria:
        remedy = f"Edit the problem, and give {name} one of: {', '.join(CRITERIA[name].values())}."
        if name not in criteria:
            yield Flaw("missing-criterion", f"it lacks the criterion {name}", remedy)
        elif criteria[name] not in CRITERIA[name] and (name, criteria[name]) != ("padding_mode", 0):
            yield Flaw("unknown-criterion-value", f"{name} has no value {criteria[name]}", remedy)
    for name in sorted(criteria.keys() - operation.criteria):
        yield Flaw("foreign-criterion", f"{op} has no criterion {name!r}", "Edit the problem, and remove it.")
