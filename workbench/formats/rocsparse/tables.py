"""A report's tests, classes and routines as frames."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

import polars as pl

from workbench.formats.rocsparse.arguments import count_combinations, name_arguments, split_names
from workbench.formats.rocsparse.model import STATUSES, TEST_STATUSES, Class, Content, Routine, pick_worst
from workbench.model.result import make_row_id

_COUNTS: dict[str, Any] = dict.fromkeys(("num_tests", *STATUSES), pl.Int64)
_TESTS: dict[str, Any] = {
    "id": pl.Int64,
    **dict.fromkeys(("routine", "problem", "status"), pl.String),
    "hash": pl.UInt64,
    **dict.fromkeys(("description", "arguments"), pl.String),
    "class_id": pl.Int64,
}
_CLASSES: dict[str, Any] = {
    "id": pl.Int64,
    **dict.fromkeys(("routine", "arguments", "status", "worst_status"), pl.String),
    **_COUNTS,
    "input": pl.String,
}
_ROUTINES: dict[str, Any] = {
    "id": pl.Int64,
    **dict.fromkeys(("routine", "worst_status"), pl.String),
    "coverage": pl.Float64,
    **dict.fromkeys(("classes_run", "classes_possible"), pl.Int64),
    **_COUNTS,
}
BRIEF = {
    "tests": ("problem", "status"),
    "classes": ("routine", "arguments", "worst_status", "num_tests"),
    "routines": ("routine", "worst_status", "num_tests", "coverage"),
    "arguments": ("routine", "argument", "value", "non_reproducible", "reproducible"),
}


class PlacedClass(NamedTuple):
    """A class with its routine, its named arguments, its id and those of its tests."""

    routine: str
    class_: Class
    named: dict[str, str]
    id: int
    test_ids: list[int]

    @property
    def arguments(self) -> str:
        return " ".join(f"{name}={value}" for name, value in self.named.items())


class _Ids:
    """A source of ids.

    They come from names, so that they agree between reports, and a repeated name counts its turn.
    """

    def __init__(self) -> None:
        self._seen = Counter[object]()

    def __call__(self, *key: object) -> int:
        self._seen[key] += 1
        return make_row_id(*key, self._seen[key])


def list_classes(content: Content) -> Iterator[PlacedClass]:
    ids = _Ids()
    for routine in content.results.routines:
        for class_ in routine.classification:
            tests = [ids(test.name) for test in class_.tests or ()]
            yield PlacedClass(
                routine.name, class_, name_arguments(routine.name, class_), ids(routine.name, class_.input), tests
            )


def build_tests_table(classes: list[PlacedClass]) -> pl.DataFrame:
    rows = [
        (test_id, placed.routine, test.name, test.status, test.hash, test.description, arguments, placed.id)
        for placed in classes
        for arguments in [placed.arguments]
        for test_id, test in zip(placed.test_ids, placed.class_.tests or (), strict=True)
    ]
    tests = pl.DataFrame(rows, schema=_TESTS, orient="row").with_columns(
        category=pl.col("problem").str.extract("^([^/]*)/"),
        group=pl.col("problem").str.extract(r"^[^/]*/[^/]*\.([^/.]*)/"),
    )
    runs = tests.with_columns(run=pl.col("routine").rle_id()).partition_by("run", include_key=False)
    parts = [run.hstack(split_names(run["routine"][0], run["problem"])) for run in runs if run.height]
    ending = pl.DataFrame(schema={"filename": pl.String, "repeat": pl.Int64})
    split = pl.concat([tests.clear(), *parts, ending], how="diagonal")
    return split.select(pl.exclude(ending.columns), *ending.columns)


def _count_tests(class_: Class) -> dict[str, int]:
    counts: dict[str, int] = {status: class_.stats.get(status, 0) for status in TEST_STATUSES}
    return {"num_tests": sum(counts.values()), **counts, "non_executed": int(not class_.has_run)}


def build_classes_table(classes: list[PlacedClass]) -> pl.DataFrame:
    rows = [
        (
            *(placed.id, placed.routine, placed.arguments, placed.class_.status, placed.class_.worst_status),
            *_count_tests(placed.class_).values(),
            " ".join(f"{kind}={value}" for kind, value in placed.class_.input),
        )
        for placed in classes
    ]
    return pl.DataFrame(rows, schema=_CLASSES, orient="row")


def build_routines_table(content: Content) -> pl.DataFrame:
    ids = _Ids()
    rows = [(ids(routine.name), routine.name, *_describe_routine(routine)) for routine in content.results.routines]
    return pl.DataFrame(rows, schema=_ROUTINES, orient="row")


def _describe_routine(routine: Routine) -> tuple[object, ...]:
    totals = Counter[str]()
    for class_ in routine.classification:
        totals.update(_count_tests(class_))
    fraction = count_combinations(routine)
    coverage = fraction[0] / fraction[1] if fraction and routine.coverage is None else routine.coverage
    run, possible = fraction or (sum(class_.has_run for class_ in routine.classification), None)
    status = pick_worst(class_.worst_status for class_ in routine.classification)
    return status, coverage, run, possible, *(totals[name] for name in _COUNTS)


def build_arguments_table(classes: list[PlacedClass], tests: pl.DataFrame) -> pl.DataFrame:
    """Say how the tests with each value of an argument fared. The most telling arguments come first.

    Enum arguments are counted from the classes, which every level has; the others from the tests' names.
    """
    results = ("non_reproducible", "reproducible")
    keys = ("routine", "argument", "value")
    rows = [
        (
            placed.routine,
            name,
            value,
            placed.class_.stats.get("non_reproducible", 0),
            placed.class_.stats.get("reproducible", 0),
        )
        for placed in classes
        for name, value in placed.named.items()
    ]
    schema: dict[str, Any] = {**dict.fromkeys(keys, pl.String), **dict.fromkeys(results, pl.Int64)}
    enums = pl.DataFrame(rows, schema=schema, orient="row")
    counted = [enums]
    for name in (name for name in tests.columns if name not in (*_TESTS, "category", "group", "repeat")):
        by_value = (
            tests.drop_nulls(name)
            .group_by("routine", name)
            .agg((pl.col("status") == r).sum().alias(r) for r in results)
        )
        frame = by_value.select("routine", pl.lit(name).alias("argument"), pl.col(name).alias("value"), *results)
        counted.append(frame.cast(enums.schema).join(enums, on=["routine", "argument"], how="anti"))

    judged = pl.sum_horizontal(results)
    table = pl.concat(counted).group_by(keys).sum().filter(judged > 0).filter(pl.len().over("routine", "argument") > 1)
    table = table.with_columns(share=pl.col("non_reproducible") / judged)
    # The variance that the argument explains, per degree of freedom: else one with a value per test would always win.
    mean = pl.col("non_reproducible").sum() / judged.sum()
    separation = ((judged * (pl.col("share") - mean) ** 2).sum() / (pl.len() - 1)).over("routine", "argument")
    table = table.sort("routine", -separation.round(9), "argument", -pl.col("share"), "value")
    return table.select(
        pl.Series("id", [make_row_id(*key) for key in table.select(keys).rows()], dtype=pl.Int64), pl.all()
    )
