"""pydantic's complaints, in our own words."""

from collections.abc import Sequence
from typing import TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from workbench.core.errors import EditError
from workbench.core.units import count, shorten

M = TypeVar("M", bound=BaseModel)

_WANTED = {
    "int": "a whole number",
    "float": "a number",
    "finite": "a finite number",
    "bool": "true or false",
    "string": "plain text",
    **dict.fromkeys(("list", "tuple"), "a list"),
    **dict.fromkeys(("dict", "model"), "names with values, each name once"),
}
_BOUNDS = {"gt": "over", "ge": "at least", "lt": "under", "le": "at most"}


def validate(model: type[M], data: object, what: str) -> M:
    """Make a `model` of `data`, or raise an `EditError` that names `what` and each bad field."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        raise EditError(f"{what} is not valid: {'; '.join(map(describe_fault, error.errors()[:5]))}.") from None


def describe_fault(fault: ErrorDetails, place: Sequence[int | str] | None = None) -> str:
    """Word a fault, as in "tpb is 'x': it should be a whole number". `place` stands for the path to the field."""
    steps = fault["loc"] if place is None else place
    name = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in steps).lstrip(".")
    if fault["type"] in ("missing", "extra_forbidden"):
        return f"{name} is {'missing' if fault['type'] == 'missing' else 'unknown'}"
    if isinstance(fault["input"], dict | list | tuple):
        return f"{name}: {_explain_fault(fault)}".removeprefix(": ")
    return f"{name or 'it'} is {shorten(repr(fault['input']), 60)}: {_explain_fault(fault)}"


def _explain_fault(fault: ErrorDetails) -> str:
    context = fault.get("ctx", {})
    if fault["type"] == "value_error":
        return str(context["error"])
    if fault["type"] in ("too_long", "too_short"):
        side, key = ("most", "max_length") if fault["type"] == "too_long" else ("least", "min_length")
        return f"it takes at {side} {count(context[key], 'value')}"
    bounds = (f"{words} {context[key]:,}" for key, words in _BOUNDS.items() if key in context)
    wanted = context.get("expected") or next(bounds, None) or _WANTED.get(fault["type"].partition("_")[0])
    return f"it should be {wanted}" if wanted else "it has the wrong form"
