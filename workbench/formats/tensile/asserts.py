"""What a solution demands of a size, whether a logic file or a built library states it."""

import operator
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any, NamedTuple

import polars as pl

from workbench.formats.tensile.parameters import Parameters
from workbench.problems.gemm import DIMENSIONS, LARGEST

#: Each works on numbers and on columns alike.
_TESTS: dict[str, tuple[str, Callable[[Any, Any], Any]]] = {
    "SizeEqual": ("equal to", operator.eq),
    "SizeGreaterThan": ("above", operator.gt),
    "SizeLessThan": ("below", operator.lt),
    "SizeMultiple": ("a multiple of", lambda size, value: size % value == 0),
}
_PARAMETERS = {"AssertFree0ElementMultiple": 0, "AssertFree1ElementMultiple": 1, "AssertSummationElementMultiple": 3}
_PREDICATES = {"Free0SizeMultiple": 0, "Free1SizeMultiple": 1, "BoundSizeMultiple": 3}
SIZE_PREDICATES = {*_TESTS, *_PREDICATES}


class Assert(NamedTuple):
    test: str
    dimension: int
    value: int

    def holds(self, size: tuple[int, ...]) -> bool:
        return bool(_TESTS[self.test][1](size[self.dimension], self.value))

    def __str__(self) -> str:
        return f"{DIMENSIONS[self.dimension]} {_TESTS[self.test][0]} {self.value}"


def read_parameter_asserts(parameters: Parameters) -> frozenset[Assert]:
    found = [("SizeMultiple", dimension, parameters.get(name)) for name, dimension in _PARAMETERS.items()]
    for test in _TESTS:
        if isinstance(bounds := parameters.get(f"Assert{test}"), dict):
            found += [(test, dimension, value) for dimension, value in bounds.items()]
    return _keep_binding(found)


def read_predicate_asserts(terms: Iterable[tuple[str, int, object]]) -> frozenset[Assert]:
    """Read the asserts in `terms`, which are the type, index and value of predicates among `SIZE_PREDICATES`."""
    return _keep_binding(
        ("SizeMultiple", _PREDICATES[kind], value) if kind in _PREDICATES else (kind, index, value)
        for kind, index, value in terms
    )


def _keep_binding(found: Iterable[tuple[str, Any, Any]]) -> frozenset[Assert]:
    return frozenset(
        Assert(test, dimension, value)
        for test, dimension, value in found
        if type(dimension) is int and 0 <= dimension < len(DIMENSIONS) and type(value) is int
        if (1 if test == "SizeMultiple" else 0) < value <= LARGEST
    )


def find_rejected(sizes: pl.DataFrame, solution: str, asserts: Mapping[int, Collection[Assert]]) -> pl.DataFrame:
    """Find the rows whose solution, in that column, rejects their own size, each with what it `needs`. Ranges pass."""
    rows = [(number, *item, str(item)) for number, items in asserts.items() for item in sorted(items)]
    schema = {solution: pl.Int64, "test": pl.String, "dimension": pl.Int64, "bound": pl.Int64, "needs": pl.String}
    points = sizes.filter(pl.col("m_max").is_null()) if "m_max" in sizes.columns else sizes
    pairs = points.join(pl.DataFrame(rows, schema=schema, orient="row"), on=solution, maintain_order="left_right")
    extent = pl.coalesce(pl.when(pl.col("dimension") == place).then(name) for place, name in enumerate(DIMENSIONS))
    fails = ((pl.col("test") == test) & ~holds(extent, pl.col("bound")) for test, (_, holds) in _TESTS.items())
    return pairs.filter(pl.any_horizontal(fails)).unique("id", keep="first", maintain_order=True)
