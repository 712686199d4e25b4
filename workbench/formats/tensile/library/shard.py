"""One file of a library, decoded only as far as it is asked about."""

from collections.abc import Sequence
from functools import cached_property
from typing import Annotated, Any

from msgspec import Meta, Raw, Struct, field

from workbench.core.errors import ReadError
from workbench.core.limits import enforce, enforce_shape
from workbench.core.units import count
from workbench.formats.tensile.library.encoding import MOST_SOLUTIONS, build_damage_error, decode
from workbench.formats.tensile.library.model import Head, Node, Predicate, Row, Solution, Whole, walk
from workbench.formats.tensile.matching import SizeTable

_DIMENSIONS = {"FreeSizeA": "m", "FreeSizeB": "n", "BatchSize": "batch", "BoundSize": "k"}
_NEWEST_LAYOUT = 2


class _Records(Struct):
    solutions: list[Raw]


class _Batching(Struct, rename="camel"):
    strided_batched: bool = True


class _Typed(Struct, rename="camel"):
    index: Whole
    problem_type: _Batching = field(default_factory=_Batching)


class _Envelope(Struct):
    """A length that a file claims is bounded, or is trusted only after skipping over the value has proved it."""

    library: Raw
    solutions: Annotated[list[Head], Meta(max_length=MOST_SOLUTIONS)] | None = None
    format_version: int = 1
    solutions_index: Raw = Raw(b"\x90")
    solutions_blob: memoryview | None = None


class Leaf:
    """An end of the tree: a size table, a pool of solutions, or the name of a shard."""

    def __init__(self, path: tuple[Predicate, ...], node: Node, file: str) -> None:
        self.path, self.node, self._file = path, node, file
        self.dimensions = tuple(dict.fromkeys(_DIMENSIONS.get(item.type, item.type) for item in node.properties))

    @cached_property
    def rows(self) -> list[Row]:
        """The rows of a size table; none for any other node."""
        if self.node.type != "Matching":
            return []
        rows = decode(self.node.table, list[Row], self._file)
        width = len(self.dimensions) * (2 if self.node.rule == "Range" else 1)
        for row in rows:
            if len(row.key) != width:
                raise build_damage_error(self._file, f"the key {list(row.key)} should have {width} numbers")
            if row.value:
                row.index = row.value.index
        return rows

    @cached_property
    def title(self) -> str:
        return f"{self.node.rule} table of {count(len(self.rows), 'row')}"

    @cached_property
    def sizes(self) -> SizeTable:
        return SizeTable(self.node.rule, self.dimensions, [r.key for r in self.rows], [r.speed for r in self.rows])

    def list_indices(self) -> set[int]:
        """List every solution that this node can give."""
        node = self.node
        found = [node.index, *(row.index for row in self.rows), *(tree.value.index for tree in node.trees)]
        if node.type in ("FreeSize", "Prediction"):
            pool = decode(node.table, list[int | Row], self._file)
            found += [item.index if isinstance(item, Row) else item for item in pool]
        if node.null_value:
            found.append(node.null_value.index)
        return {index for index in found if index is not None}


class Shard:
    """One file of a library. `name` is what the master calls it, and `file` what to call it in a message."""

    def __init__(self, name: str, file: str, data: bytes) -> None:
        self.name, self.file, self.size_bytes = name, file, len(data)
        self._data = data
        self._stored = stored = decode(data, _Envelope, file)
        if stored.format_version > _NEWEST_LAYOUT:
            cause = f"its layout is version {stored.format_version}, and the newest known is {_NEWEST_LAYOUT}"
            raise ReadError(file, cause, "Update the workbench.")
        if stored.solutions is None and stored.solutions_blob is None:
            raise build_damage_error(file, "it has no solutions, so it may be truncated")
        self._solutions: dict[int, Solution] = {}

    def __reduce__(self) -> tuple[type["Shard"], tuple[str, str, bytes]]:
        # What was decoded holds views of the bytes, which cannot be pickled.
        return Shard, (self.name, self.file, self._data)

    @cached_property
    def root(self) -> Node:
        root = decode(self._stored.library, Node, self.file)
        for path, node in walk(root):
            enforce("max_nesting", len(path), self.file)
            enforce_shape([node.value, *path[-1:]], self.file)
        return root

    @cached_property
    def leaves(self) -> list[Leaf]:
        return [Leaf(path, node, self.file) for path, node in walk(self.root) if node.is_leaf]

    def find_leaf(self, node: Node) -> Leaf:
        return next(leaf for leaf in self.leaves if leaf.node is node)

    @cached_property
    def heads(self) -> list[Head]:
        if self._stored.solutions_blob is None:
            return self._stored.solutions or []
        return [decode(record, Head, self.file) for record in self.records]

    @cached_property
    def records(self) -> Sequence[Raw]:
        """Each solution, still packed, in the order of `heads`."""
        if (blob := self._stored.solutions_blob) is None:
            return decode(self._data, _Records, self.file).solutions
        triples = decode(self._stored.solutions_index, list[Whole], self.file)
        spans = list(zip(triples[1::3], triples[2::3], strict=False))
        inside = all(0 <= start < start + length <= len(blob) for start, length in spans)
        if len(triples) % 3 or not inside or sum(length for _, length in spans) > len(blob):
            raise build_damage_error(self.file, "solutions_index does not fit solutions_blob")
        return [decode(blob[start : start + length], Raw, self.file) for start, length in spans]

    @cached_property
    def positions(self) -> dict[int, int]:
        """The place in `heads` of each solution's index."""
        return {head.index: position for position, head in enumerate(self.heads)}

    @cached_property
    def unstrided_indices(self) -> list[int]:
        """The solutions that take a batch as an array of pointers, and so serve no ordinary GEMM."""
        solutions = (decode(record, _Typed, self.file) for record in self.records)
        return [solution.index for solution in solutions if not solution.problem_type.strided_batched]

    def read_solution(self, index: int) -> Solution:
        if index not in self._solutions:
            position = self.positions[index]
            stored = decode(self.records[position], dict[str, Any], self.file)
            enforce_shape(stored, self.file)
            self._solutions[index] = Solution.from_head(self.heads[position], self.name, stored)
        return self._solutions[index]
