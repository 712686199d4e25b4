"""The stored tree and its solutions. A field that is not named here is skipped without being decoded."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, NamedTuple

from msgspec import Meta, Raw, Struct

from workbench.formats.tensile.parameters import format_shape
from workbench.problems.gemm import LARGEST

Whole = Annotated[int, Meta(ge=-LARGEST, le=LARGEST)]
#: `{"type": ..., "value": ..., "index": ...}`, where only the type is sure to be there.
Predicate = dict[str, Any]


class Property(Struct):
    type: str


class Branch(Struct):
    predicate: Predicate
    library: "Node"


class Tree(Struct):
    value: "Node"


class Node(Struct, rename="camel"):
    """Every type of node in one class. `table` stays packed until it is needed."""

    type: str
    rows: list[Branch] = []
    map: "dict[str, Node]" = {}
    value: Any = None
    index: Whole | None = None
    properties: list[Property] = []
    distance: str = ""
    table: Raw = Raw(b"\x90")
    trees: list[Tree] = []
    null_value: "Node | None" = None

    @property
    def branches(self) -> list[Branch]:
        """The ways on, in order. A key of a `ProblemMap` is the predicate that it amounts to."""
        keyed = (Branch({"type": "OperationIdentifierEqual", "value": key}, self.map[key]) for key in sorted(self.map))
        return [*self.rows, *keyed]

    @property
    def is_leaf(self) -> bool:
        return self.type not in ("Hardware", "Problem", "ProblemMap")

    @property
    def rule(self) -> str:
        return self.distance or self.type


class Row(Struct, gc=False):
    """A row of a table. Older libraries put a `Single` node in `value`, in place of `index`."""

    key: tuple[Whole, ...] = ()
    index: Whole | None = None
    speed: float = 0.0
    value: Node | None = None


class Geometry(Struct, rename="camel", frozen=True, gc=False):
    macro_tile: Annotated[tuple[Whole, ...], Meta(min_length=2, max_length=16)] | None = None
    depth_u: Whole | None = None
    global_split_u: Whole | None = None
    matrix_instruction: Annotated[tuple[Whole, ...], Meta(max_length=16)] = ()


class Head(Struct, rename="camel", gc=False):
    """The little of a solution that a table of all of them needs."""

    index: Whole
    name: str = ""
    kernel_name: str | None = None
    size_mapping: Geometry = Geometry()


@dataclass(frozen=True)
class Solution:
    """A kernel with its launch settings. `stored` is the whole record, as the shard has it."""

    index: int
    name: str = field(repr=False)
    kernel_name: str | None = field(repr=False)
    tile: str | None
    depth_u: int | None
    split: int | None
    instruction: str | None
    shard: str
    stored: Mapping[str, Any] = field(repr=False, compare=False)

    @classmethod
    def from_head(cls, head: Head, shard: str, stored: Mapping[str, Any]) -> "Solution":
        shape = head.size_mapping
        tile, instruction = format_shape((shape.macro_tile or ())[:2]), format_shape(shape.matrix_instruction[:3])
        glance = (tile, shape.depth_u, shape.global_split_u, instruction)
        return cls(head.index, head.name, head.kernel_name, *glance, shard, stored)


class Visit(NamedTuple):
    """A node, and the predicates that lead to it."""

    path: tuple[Predicate, ...]
    node: Node


def walk(node: Node, path: tuple[Predicate, ...] = ()) -> Iterator[Visit]:
    """Give every node, in the order in which the library tries them."""
    yield Visit(path, node)
    for branch in node.branches:
        yield from walk(branch.library, (*path, branch.predicate))
