"""Numbers with units, read as a table writes them."""

import re
from typing import NamedTuple

from workbench.core.units import find_unit

_SCALES: dict[str, dict[str, float]] = {
    "duration": {"ns": 1e-6, "us": 1e-3, "ms": 1, "s": 1e3},
    "size": {"b": 1}
    | {f"{prefix}{unit}": base**n for n, prefix in enumerate("kmgt", 1) for unit, base in (("ib", 1024), ("b", 1000))},
    "ratio": {"%": 0.01, "x": 1},
    "share": {"%": 0.01},
    "number": {},
}
EXAMPLES = {
    "duration": "a duration such as 1ms or 250µs",
    "size": "a size such as 64MiB",
    "ratio": "a change such as +5% or 2x",
    "share": "a share such as 5%",
    "number": "a number",
}
UNITS = "|".join(sorted({unit for scales in _SCALES.values() for unit in scales}, key=len, reverse=True))
QUANTITY = re.compile(
    rf"([-+]?(?:[0-9]{{1,18}}(?:\.([0-9]{{0,18}}))?|\.([0-9]{{1,18}}))(e[-+]?[0-9]{{1,2}})?)({UNITS})?"
)


class Quantity(NamedTuple):
    """A value in its column's own unit. A cell within `tolerance` of it reads the same, to the digits typed."""

    value: float
    tolerance: float


def parse_quantity(column: str, text: str) -> Quantity | None:
    """Read a number for a column, or give None. One without a unit is in the unit in which the column is stored."""
    kind, match = find_unit(column), QUANTITY.fullmatch(re.sub(r"(?<=\d),(?=\d{3}(?!\d))", "", text.lower()))
    if match is None or (match[5] and match[5] not in _SCALES[kind]):
        return None
    scale = _SCALES[kind].get(match[5], 1)
    step = 10.0 ** -len(match[2] or match[3] or "") * float(f"1{match[4] or ''}") * scale
    return Quantity(float(match[1]) * scale + (kind == "ratio" and match[5] == "%"), step / 2)
