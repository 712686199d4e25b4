"""The one serialiser: JSON in the bytes of hipDNN's writer."""

from json.encoder import encode_basestring

from workbench.core.errors import EditError
from workbench.formats.hipdnn.text.floats import write_float

_CONSTANTS = {None: "null", True: "true", False: "false"}


def serialise(value: object, line_start: bytes = b"\n") -> bytes:
    """Write a value that stands at the line break and indent `line_start`. Without one, it takes a single line."""
    try:
        return _write_value(value, line_start.decode()).encode()
    except UnicodeEncodeError:
        raise EditError("The text holds half of a surrogate pair, which hipDNN cannot read. Retype it.") from None


def _write_value(value: object, line_start: str) -> str:
    if isinstance(value, str):
        return encode_basestring(value)
    if value is None or isinstance(value, bool):
        return _CONSTANTS[value]
    if isinstance(value, float):
        return write_float(value)
    if not isinstance(value, dict | list):
        return str(value)
    inner = line_start and line_start + "  "
    if isinstance(value, dict):
        brackets, items = (
            "{}",
            [f"{encode_basestring(key)}: {_write_value(value[key], inner)}" for key in sorted(value)],
        )
    else:
        brackets, items = "[]", [_write_value(item, inner) for item in value]
    return f"{brackets[0]}{inner}{f',{inner or chr(32)}'.join(items)}{line_start}{brackets[1]}" if items else brackets
