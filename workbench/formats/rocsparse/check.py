"""Where a report misleads, or disagrees with itself."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator

import polars as pl

from workbench.core.findings import Finding
from workbench.core.units import count
from workbench.formats.rocsparse.arguments import count_combinations, is_counted
from workbench.formats.rocsparse.model import Content, Routine, Status, pick_worst
from workbench.formats.rocsparse.tables import PlacedClass

_WHOLE_FILE = "the whole file"
_ALTERED = "The file was altered or pieced together after the run. Run rocsparse-test again."


def list_findings(content: Content, classes: list[PlacedClass], tests: pl.DataFrame) -> Iterator[Finding]:
    results = content.results
    yield from [
        *_check_count(
            _WHOLE_FILE, "routines_size", results.routines_size, len(results.routines), "routines are listed"
        ),
        *_find_repeats("routine", (routine.name for routine in results.routines)),
        *_find_repeats("class", (_place(placed) for placed in classes)),
        *_find_repeats("test", tests["problem"]),
        *(finding for routine in results.routines for finding in _check_routine(routine)),
        *(finding for placed in classes for finding in _check_class(placed)),
        *_find_unsplit_names(tests),
    ]


def _place(placed: PlacedClass) -> str:
    return f"{placed.routine} {placed.arguments}".strip()


def _check_count(where: str, key: str, written: int, actual: int, what: str) -> Iterator[Finding]:
    if written != actual:
        yield Finding("count-mismatch", "error", f"{key} is {written:,}, but {actual:,} {what}.", where, _ALTERED)


def _find_repeats(noun: str, names: Iterable[str]) -> Iterator[Finding]:
    for name, times in Counter(names).items():
        if times > 1:
            yield Finding("duplicate", "error", f"This {noun} is listed {times:,} times.", name, _ALTERED)


def _check_routine(routine: Routine) -> Iterator[Finding]:
    classes = routine.classification
    yield from _check_count(
        routine.name, "classification_size", routine.classification_size, len(classes), "classes are listed"
    )
    if routine.coverage is not None and classes:
        # Level 0 lists every combination, which holds even for a release whose enums we do not know.
        listed = sum(class_.has_run for class_ in classes), len(classes)
        fractions = [count_combinations(routine) or listed, listed]
        if not any(math.isclose(routine.coverage, run / possible, rel_tol=1e-6) for run, possible in fractions):
            run, possible = fractions[0]
            message = f"coverage is {routine.coverage:.2%}, but {run:,} of {possible:,} combinations ran."
            yield Finding("coverage-mismatch", "warning", message, routine.name, _ALTERED)
    if count_combinations(routine) and (outside := sum(c.has_run and not is_counted(c) for c in classes)):
        message = (
            f"Coverage leaves out {count(outside, 'class', 'classes')} with a value that rocSPARSE does not count."
        )
        yield Finding("outside-coverage", "info", message, routine.name, "Nothing: the results still stand.")


def _check_class(placed: PlacedClass) -> Iterator[Finding]:
    class_, where = placed.class_, _place(placed)
    yield from _check_count(where, "num_tests", class_.num_tests, sum(class_.stats.values()), "are counted in stats")
    present: list[Status] = [status for status, amount in class_.stats.items() if amount]
    if class_.tests is not None:
        listed = Counter(test.status for test in class_.tests)
        for status in dict.fromkeys([*class_.stats, *listed]):
            yield from _check_count(
                where, f"{status} in stats", class_.stats.get(status, 0), listed[status], "are listed"
            )
        present += listed
    if (actual := pick_worst(present)) == class_.status:
        return
    if present and class_.worst_status == actual:
        tests = zip(placed.test_ids, class_.tests or (), strict=True)
        row = next((test_id for test_id, test in tests if test.status == actual), None)
        message = f"The class's status is {class_.status}, which hides a test that is {actual}."
        remedy = "Go by worst_status. rocSPARSE writes the status of the first test that is not reproducible."
        yield Finding("hidden-status", "warning", message, where, remedy, row)
    else:
        yield Finding(
            "status-mismatch", "error", f"The class is {class_.status}, but none of its tests is.", where, _ALTERED
        )


def _find_unsplit_names(tests: pl.DataFrame) -> Iterator[Finding]:
    unsplit = tests.filter(pl.col("repeat").is_null()).group_by("routine", maintain_order=True)
    for routine, amount, row in unsplit.agg(pl.len(), pl.col("id").first()).rows():
        message = f"The known arguments of this routine do not fit {count(amount, 'test name')}, kept whole."
        remedy = "Nothing: it is probably another release. Statuses and diffs do not need the arguments."
        yield Finding("unsplit-name", "info", message, routine, remedy, row)
