"""Problem text as columns: the op, each tensor's shape, strides and sizes, and the criteria."""

from collections.abc import Iterator
from functools import cached_property

import polars as pl

from workbench.formats.hipdnn.operations import CRITERIA, ID_SUFFIX, OPERATIONS

_MOST_AXES = 8
#: Splitting takes several times the memory of its result, so it goes in batches.
_BATCH = 25_000
_TENSORS = list(dict.fromkeys(name.removesuffix(ID_SUFFIX) for op in OPERATIONS.values() for name in op.tensor_ids))
_REQUIRED = {name.removesuffix(ID_SUFFIX) for op in OPERATIONS.values() for name in op.required}
#: The column of the words that hipDNN does not know, such as a misspelt tensor.
_OTHER = "other_words"
#: The names of the columns of sizes, and of all columns that a problem can have.
SIZE_COLUMNS = frozenset(f"{tensor}_dim{axis}" for tensor in _TENSORS for axis in range(_MOST_AXES))
NAMES = {*SIZE_COLUMNS, *(f"{tensor}_{part}" for tensor in _TENSORS for part in ("shape", "stride")), *CRITERIA, _OTHER}


class SplitProblems:
    """Some problems as columns, each made when it is first asked for."""

    def __init__(self, problems: pl.Series) -> None:
        self.problems = problems

    @cached_property
    def parts(self) -> pl.DataFrame:
        return _split_problems(self.problems)

    @cached_property
    def sizes(self) -> list[pl.Series]:
        return list(_split_shapes(self.parts))


def _split_problems(problems: pl.Series) -> pl.DataFrame:
    """Give a column for each criterion, and `x_shape` and `x_stride` for each tensor `x`."""
    batches = (problems.slice(start, _BATCH) for start in range(0, max(len(problems), 1), _BATCH))
    # The problem itself gives each part its height, even where a batch has no word to split.
    parts = (pl.DataFrame([batch.alias("problem"), *_split_words(batch)]) for batch in batches)
    return pl.concat(parts, how="diagonal").drop("problem")


def _split_shapes(parts: pl.DataFrame) -> Iterator[pl.Series]:
    """Give the sizes of the required tensors as `x_dim0` and so on, with -1 for a wildcard."""
    for tensor in (name.removesuffix("_shape") for name in parts.columns if name.removesuffix("_shape") in _REQUIRED):
        shapes = parts[f"{tensor}_shape"]
        axes = int(shapes.str.count_matches("x", literal=True).to_frame().max().item() or 0) + 1
        sizes = shapes.str.replace_all("*", "-1", literal=True).str.split_exact("x", min(axes, _MOST_AXES) - 1)
        for axis, column in enumerate(sizes.struct.unnest().cast(pl.Int64, strict=False)):
            yield column.alias(f"{tensor}_dim{axis}")


def _split_words(problems: pl.Series) -> list[pl.Series]:
    words = (
        problems.str.split(" ")
        .list.slice(1)
        .alias("word")
        .to_frame()
        .with_row_index("row")
        .explode("word")
        .drop_nulls()
    )
    words = words.hstack(words["word"].str.splitn("=", 2).struct.rename_fields(["name", "value"]).struct.unnest())
    blank = problems.clear(len(problems))

    def spread(rows: pl.Series, values: pl.Series) -> pl.Series:
        return values if len(values) == len(problems) else blank.clone().scatter(rows, values)

    columns, others = list[pl.Series](), [words.clear()]
    for (name,), own in words.partition_by("name", as_dict=True).items():
        if name not in (*_TENSORS, *CRITERIA):
            others.append(own)
            continue
        if (is_repeat := own["row"].diff().eq_missing(0)).any():
            others.append(own.filter(is_repeat))
            own = own.filter(~is_repeat)
        values = spread(own["row"], own["value"])
        if name in CRITERIA:
            columns.append(values.alias(name))
            continue
        shape, stride = values.str.splitn("/", 2).struct.unnest()
        columns += [shape.alias(f"{name}_shape"), stride.alias(f"{name}_stride")]
    if (rest := pl.concat(others)).height:
        rest = rest.group_by("row").agg(pl.col("word").sort().str.join(" "))
        columns.append(blank.clone().scatter(rest["row"], rest["word"]).alias(_OTHER))
    return columns
