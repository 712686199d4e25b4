"""Edits of one entry's text. Each changes only the lines that it must."""

from collections.abc import Iterable, Sequence
from operator import index as as_index
from typing import Any, SupportsIndex

from workbench.core.errors import EditError
from workbench.formats.hipdnn.content import Content
from workbench.formats.hipdnn.entry import Rule, list_items
from workbench.formats.hipdnn.operations import ID_SUFFIX
from workbench.formats.hipdnn.problem import WILDCARD, Problem, name_tensor
from workbench.formats.hipdnn.text import patch

METADATA = "autotune_metadata"


def check_position(index: SupportsIndex, count: int, what: str = "entry") -> int:
    if isinstance(index, bool) or not hasattr(index, "__index__") or not 0 <= as_index(index) < count:
        raise EditError(
            f"There is no {what} {index!r}: " + (f"choose from 0 to {count - 1}." if count else "there are none.")
        )
    return as_index(index)


def check_positions(indices: int | Iterable[int], content: Content) -> list[int]:
    several = indices if isinstance(indices, Iterable) else [indices]
    return sorted({check_position(index, content.rows.height) for index in several})


def spell_engine(name: object) -> str:
    if isinstance(name, bool) or not isinstance(name, str | int) or not str(name).strip():
        raise EditError(f"An engine is a name, or an id in decimal or hex, not {name!r}.")
    return str(name)


def get_editable(content: Content, position: int) -> tuple[bytes, Rule]:
    rule = content.get_rule(position)
    if not isinstance(rule.value, dict):
        raise EditError(f"Entry {position} is not an object, so it has nothing to edit. Delete it.")
    return bytes(content.layout.entries[position]), rule


def set_tensor_order(content: Content, position: int, order: Sequence[int]) -> bytes:
    text, rule = get_editable(content, position)
    count = len(rule.problem.tensors)
    if sorted(order) != list(range(count)):
        raise EditError(f"Entry {position} has {count} tensors, so the order must hold each of 0 to {count - 1} once.")
    return patch.reorder(text, ["tensors"], order) if count else text


def find_tensor(rule: Rule, tensor: int | str) -> int:
    ids = [item.tensor_id for item in rule.problem.tensors]
    if not isinstance(tensor, str):
        return check_position(tensor, len(ids), "tensor")
    for name in (tensor, tensor + ID_SUFFIX):
        if name in ids:
            return ids.index(name)
    raise EditError(f"The entry has no tensor {tensor!r}. It has: {', '.join(map(name_tensor, ids))}.")


def set_wildcard(content: Content, position: int, tensor: int, axis: int) -> bytes:
    """Make a dimension a wildcard.

    Strides that grow with the dimension become wildcards too, or no other size could match.
    """
    text, rule = get_editable(content, position)
    if rule.faults:
        raise EditError(f"In entry {position} {rule.faults[0]}. Mend that first.")
    dim, stride = rule.problem.tensors[tensor].dim, rule.problem.tensors[tensor].stride
    if dim[axis] == WILDCARD:
        return text
    text = patch.put(text, ["tensors", tensor, "dim", axis], WILDCARD)
    if len(stride) == len(dim) and stride[axis] != WILDCARD:
        # At equal strides one of the two has size 1, and the earlier is taken as the outer.
        outer = [n for n in range(len(dim)) if (stride[n], dim[n] > 1, -n) > (stride[axis], dim[axis] > 1, -axis)]
        for slot in outer:
            text = patch.put(text, ["tensors", tensor, "stride", slot], WILDCARD)
    return text


def write_problem(problem: Problem) -> dict[str, Any]:
    """Give the members of an entry for a problem, if hipDNN would load it."""
    from workbench.formats.hipdnn.model import ProblemModel

    ids = [tensor.tensor_id for tensor in problem.tensors]
    if not ids or not all(ids) or len(set(ids)) < len(ids):
        raise EditError("An entry needs at least one tensor, and each tensor an id of its own.")
    return ProblemModel.from_problem(problem).to_members()


def set_problem(content: Content, position: int, problem: Problem) -> bytes:
    """Give an entry another problem.

    Timings stay only if the new pattern still covers the shapes that were measured.
    """
    text, rule = get_editable(content, position)
    new = write_problem(problem)
    if rule.value.get("op") != new["op"]:
        text = patch.put(text, ["op"], new["op"])
    if "criteria" not in new:
        text = patch.remove(text, ["criteria"])
    elif rule.faults or rule.problem.criteria != problem.criteria:
        text = patch.put(text, ["criteria"], new["criteria"])

    written = list_items(rule.value.get("tensors")) or []
    old_ids = [tensor.get("tensor_id") if isinstance(tensor, dict) else None for tensor in written]
    by_id = {tensor["tensor_id"]: tensor for tensor in new["tensors"]}
    if content.version >= 2 and not rule.faults and sorted(map(str, old_ids)) == sorted(by_id):
        new["tensors"] = [by_id[name] for name in old_ids]
    if rule.faults or len(written) != len(new["tensors"]):
        text = patch.put(text, ["tensors"], new["tensors"])
    else:
        for n, (old, tensor) in enumerate(zip(written, new["tensors"], strict=True)):
            text = _replace_tensor(text, ["tensors", n], old, tensor)
    return text if rule.faults or _covers_shapes(problem, rule.problem) else patch.remove(text, [METADATA])


def _replace_tensor(text: bytes, route: patch.Route, old: dict[str, object], new: dict[str, object]) -> bytes:
    for key in ("tensor_id", "dim", "stride"):
        if key in new and old.get(key) != new[key]:
            text = patch.put(text, [*route, key], new[key])
        elif key not in new and old.get(key):
            text = patch.remove(text, [*route, key])
    return text


def _covers_shapes(new: Problem, old: Problem) -> bool:
    def fits(pattern: tuple[int, ...], slots: tuple[int, ...]) -> bool:
        return len(pattern) == len(slots) and all(p in (WILDCARD, s) for p, s in zip(pattern, slots, strict=True))

    return all(any(fits(pattern.dim, tensor.dim) for pattern in new.tensors) for tensor in old.tensors)
