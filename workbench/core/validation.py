"""Turning pydantic's complaints into our own errors."""

from typing import TypeVar

from pydantic import BaseModel, ValidationError

from workbench.core.errors import EditError

M = TypeVar("M", bound=BaseModel)


def validated(model: type[M], data: object, what: str) -> M:
    """`data` as a `model`, or an `EditError` that names `what` and each bad field."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        faults = (
            f"{'.'.join(map(str, fault['loc']))}: {fault['msg'].removeprefix('Value error, ')}".removeprefix(": ")
            for fault in error.errors()[:5]
        )
        raise EditError(f"{what} is not valid. {'; '.join(faults).rstrip('.')}.") from None
