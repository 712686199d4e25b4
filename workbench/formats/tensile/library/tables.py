"""A library as tables: shards and tree from the master alone, solutions and sizes shard by shard."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

import polars as pl

from workbench.core.errors import ReadError
from workbench.formats.tensile.library.model import Predicate, walk
from workbench.formats.tensile.library.problem_type import ProblemType, describe_predicates, list_processors, list_terms
from workbench.formats.tensile.library.shard import Leaf, Shard
from workbench.formats.tensile.library.store import Store
from workbench.formats.tensile.parameters import GLANCE, format_shape
from workbench.formats.tensile.sizes import list_size_columns, select_rows_in_force, tabulate_keys
from workbench.model.result import make_row_id
from workbench.problems.gemm import format_options

_SOLUTIONS = {"id": pl.Int64, "index": pl.Int64, **GLANCE} | dict.fromkeys(
    ("problem_type", "shard", "name", "kernel_name"), pl.String
)
_SIZES = (
    dict.fromkeys(("id", "m", "n", "batch", "k", "solution"), pl.Int64)
    | {"speed": pl.Float64, **GLANCE}
    | dict.fromkeys(("table", "problem_type", "shard", "kernel"), pl.String)
)
# Rows are numbered within their shard, so that one shard's ids are those of the whole table.
_ROW_BITS = 32


def find_problem_type(store: Store, shard: Shard, path: tuple[Predicate, ...] = ()) -> ProblemType:
    """Find the problem type of a shard or of a leaf. In a shard that was opened alone, the first solution tells it."""
    path = (*store.routes[shard.name], *path)
    if not store.is_lazy and not store.archs and shard.heads:
        own = ProblemType.from_path([shard.read_solution(shard.heads[0].index).stored.get("problemPredicate", {})])
        given = ProblemType.from_path(path)
        return given if "dtype" in given.options else ProblemType(own.options | given.options, given.others)
    return _read_path_type(store, path)


def _read_path_type(store: Store, path: tuple[Predicate, ...]) -> ProblemType:
    found = ProblemType.from_path(path, with_arch=len(store.archs) > 1)
    if path and store.archs and not list_processors(path):
        return ProblemType(found.options, (*found.others, "(any GPU)"))
    return found


def build_shards_table(store: Store) -> pl.DataFrame:
    starts = {name: start for start, name in reversed(store.mapping.items())}
    rows = []
    for name, path in store.routes.items():
        own, stamp = name == store.master.name, store.stamps[name]
        label = (
            str(find_problem_type(store, store.master) if own else _read_path_type(store, path)) or "every problem type"
        )
        size = store.master.size_bytes if own else stamp.size_bytes if stamp else None
        rows.append(
            (make_row_id(name), label, size is not None, size, starts.get(name), name, describe_predicates(*path))
        )
    schema = {"id": pl.Int64, "problem_type": pl.String, "present": pl.Boolean, "size_bytes": pl.Int64}
    schema |= {"first_index": pl.Int64, "shard": pl.String, "predicates": pl.String}
    return pl.DataFrame(rows, schema=schema, orient="row")


def list_shard_states(store: Store) -> pl.Series:
    """Say for each shard whether it is now loaded, on disk, missing or unreadable."""
    states = dict.fromkeys(store.loaded, "loaded") | dict.fromkeys(store.missing, "missing")
    states |= dict.fromkeys(store.faults, "unreadable")
    return pl.Series("state", [states.get(name, "on disk") for name in store.routes], dtype=pl.String)


def build_tree_table(store: Store) -> pl.DataFrame:
    """Give a row per node, in the order tried. The shards in memory are shown below their placeholders."""

    def list_rows(shard: Shard, depth: int) -> Iterator[tuple[Any, ...]]:
        for number, (path, node) in enumerate(walk(shard.root)):
            below = node.value if node.type == "Placeholder" and shard is store.master else None
            entries = len(shard.find_leaf(node).rows if node.type == "Matching" else node.branches or node.trees)
            when = str(ProblemType.from_path(path[-1:], with_arch=True))
            name = below or (shard.name if shard.name in store.routes else None)
            identity = make_row_id(shard.name, depth, number)
            yield identity, depth + len(path), node.rule, when, entries or None, name, describe_predicates(*path[-1:])
            if below in store.loaded and below != shard.name:
                # A damaged shard stays closed. Findings says what is wrong with it.
                with suppress(ReadError):
                    yield from list(list_rows(store.load(below), depth + len(path) + 1))

    schema = {"id": pl.Int64, "depth": pl.Int64, "node": pl.String, "when": pl.String, "entries": pl.Int64}
    schema |= {"shard": pl.String, "predicate": pl.String}
    return pl.DataFrame(list(list_rows(store.master, 0)), schema=schema, orient="row").unique("id", maintain_order=True)


def list_solution_columns(store: Store, shard: Shard) -> dict[str, Sequence[Any]]:
    """Give a shard's columns as lists. A frame for each of a thousand shards would cost as much as decoding them."""
    heads = shard.heads
    shapes = [head.size_mapping for head in heads]
    tiles = [shape.macro_tile or (None, None) for shape in shapes]
    texts = {key: format_shape(key[:3]) for key in {shape.matrix_instruction for shape in shapes}}
    first = _compute_first_id(store, shard)
    return {
        "id": range(first, first + len(heads)),
        "index": [head.index for head in heads],
        "depth_u": [shape.depth_u for shape in shapes],
        "split": [shape.global_split_u for shape in shapes],
        "instruction": [texts[shape.matrix_instruction] for shape in shapes],
        "tile_m": [tile[0] for tile in tiles],
        "tile_n": [tile[1] for tile in tiles],
        "problem_type": _list_solution_types(store, shard),
        "shard": [shard.name] * len(heads),
        "name": [head.name for head in heads],
        "kernel_name": [head.kernel_name for head in heads],
    }


def tabulate_solutions(store: Store, shard: Shard) -> pl.DataFrame:
    return stack_solutions([list_solution_columns(store, shard)])


def _list_solution_types(store: Store, shard: Shard) -> list[str | None]:
    if shard is not store.master or not store.archs:
        return [str(find_problem_type(store, shard))] * len(shard.heads)
    labels = {index: label for leaf, label in _label_leaves(store, shard) for index in leaf.list_indices()}
    return [labels.get(head.index) for head in shard.heads]


def tabulate_sizes(store: Store, shard: Shard, solutions: pl.DataFrame | None = None) -> pl.DataFrame:
    frames = [_tabulate_rows(shard, leaf, label) for leaf, label in _label_leaves(store, shard) if leaf.rows]
    if not frames:
        return stack_sizes([])
    solutions = tabulate_solutions(store, shard) if solutions is None else solutions
    glance = solutions.select(pl.col("index").alias("solution"), *GLANCE, kernel="name").unique("solution")
    table = pl.concat(frames, how="diagonal").join(glance, on="solution", how="left", maintain_order="left")
    return stack_sizes(
        [table.with_columns(id=pl.int_range(pl.len()) + _compute_first_id(store, shard), shard=pl.lit(shard.name))]
    )


def drop_hidden(sizes: pl.DataFrame) -> pl.DataFrame:
    """Keep the rows that the library reaches."""
    return select_rows_in_force(
        sizes, ["shard", "problem_type", "table", *list_size_columns(sizes)], pl.col("table"), "speed"
    )


def stack_solutions(shards: Iterable[dict[str, Sequence[Any]]]) -> pl.DataFrame:
    columns: dict[str, list[Any]] = {name: [] for name in _SOLUTIONS if name != "tile"}
    for shard in shards:
        for name, values in shard.items():
            columns[name] += values
    table = pl.DataFrame(columns, schema={name: _SOLUTIONS[name] for name in columns})
    table = table.with_columns(tile=pl.concat_str("tile_m", "tile_n", separator="x"))
    return table.select(list(_SOLUTIONS)).sort("index", maintain_order=True)


def stack_sizes(frames: Iterable[pl.DataFrame]) -> pl.DataFrame:
    return pl.concat([pl.DataFrame(schema=_SIZES), *frames], how="diagonal")


def _label_leaves(store: Store, shard: Shard) -> Iterator[tuple[Leaf, str]]:
    """Give each leaf with its problem type. Two tables of one rule never share a label."""
    seen: Counter[tuple[str, str]] = Counter()
    for leaf in shard.leaves:
        label = str(find_problem_type(store, shard, leaf.path))
        seen[label, leaf.node.rule] += 1
        yield leaf, label if (number := seen[label, leaf.node.rule]) == 1 else f"{label} #{number}"


def _tabulate_rows(shard: Shard, leaf: Leaf, label: str) -> pl.DataFrame:
    rows, rule = leaf.rows, leaf.node.rule
    # rocBLAS keeps the kernels for arrays of pointers in one table with the others, often under the same sizes.
    is_mixed = rule not in ("Equality", "GridBased", "Range") and "strided_batched" not in label
    for_pointers = pl.col("solution").is_in(shard.unstrided_indices if is_mixed else [])
    return (
        tabulate_keys([row.key for row in rows], leaf.dimensions, ranges=rule == "Range")
        .with_columns(
            solution=pl.Series([row.index for row in rows], dtype=pl.Int64),
            speed=pl.Series([row.speed or None for row in rows], dtype=pl.Float64),
            table=pl.lit(rule),
        )
        .with_columns(
            problem_type=pl.when(for_pointers).then(pl.lit(f"{label} strided_batched=false")).otherwise(pl.lit(label))
        )
    )


def compute_size_id(store: Store, shard: Shard, leaf: Leaf, position: int) -> int:
    """Compute the id in the table `sizes` of a leaf's row."""
    earlier = shard.leaves[: shard.leaves.index(leaf)]
    return _compute_first_id(store, shard) + sum(len(other.rows) for other in earlier) + position


def compute_solution_id(store: Store, index: int) -> int:
    """Compute the id in the table `solutions` of the solution with this index."""
    shard = store.load(store.read_solution(index).shard)
    return _compute_first_id(store, shard) + shard.positions[index]


def find_shard_by_id(store: Store, size_id: int) -> str | None:
    """Name the shard that holds a row of the table `sizes`."""
    names = list(store.routes)
    return names[size_id >> _ROW_BITS] if 0 <= size_id >> _ROW_BITS < len(names) else None


def _compute_first_id(store: Store, shard: Shard) -> int:
    return list(store.routes).index(shard.name) << _ROW_BITS


def is_rocblas(store: Store) -> bool:
    """Tell whose library this is. rocBLAS compares four types, and hipBLASLt five or more."""
    found = (
        term.get("value")
        for leaf in store.master.leaves
        for term in list_terms(leaf.path)
        if term["type"] == "TypesEqual"
    )
    types = next(found, None)
    return isinstance(types, list) and len(types) == 4


def write_example_options(store: Store, name: str) -> str:
    """Write the transposes, types and features that lead to a shard, as text for a question. No shard is read."""
    own = name == store.master.name
    path = store.master.leaves[0].path if own and store.master.leaves else store.routes[name]
    return format_options(
        (find_problem_type(store, store.master, path) if own else _read_path_type(store, path)).options
    )
