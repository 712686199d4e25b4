"""The dimensions of each problem's tensors as columns, such as `x_dim0`."""

from collections.abc import Iterable, Iterator

import polars as pl

from workbench.formats.hipdnn.operations import ID_SUFFIX, OPERATIONS

_MOST_AXES = 8
_TENSORS = list(dict.fromkeys(name.removesuffix(ID_SUFFIX) for op in OPERATIONS.values() for name in op.required))
NAMES = tuple(f"{tensor}_dim{axis}" for tensor in _TENSORS for axis in range(_MOST_AXES))


def dims(problems: pl.Series, ops: Iterable[str]) -> Iterator[pl.Series]:
    """Of the tensors that these operations require. A wildcard is -1, as in the file."""
    required = {name.removesuffix(ID_SUFFIX) for op in ops if op in OPERATIONS for name in OPERATIONS[op].required}
    for tensor in problems.to_frame().select(map(_axes, required)):
        for axis, sizes in enumerate(tensor.struct.unnest()):
            if sizes.null_count() < len(sizes):
                yield sizes.cast(pl.Int64, strict=False).alias(f"{tensor.name}_dim{axis}")


def _axes(tensor: str) -> pl.Expr:
    """Splitting is faster than a pattern."""
    rest = pl.first().str.splitn(f" {tensor}=", 2).struct[1]
    text = rest.str.splitn("/", 2).struct[0].str.splitn(" ", 2).struct[0].str.replace_all("*", "-1", literal=True)
    return text.str.split_exact("x", _MOST_AXES - 1).alias(tensor)
