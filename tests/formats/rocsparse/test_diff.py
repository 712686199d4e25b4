import pytest

import workbench as wb
from tests.formats.rocsparse.support import AFTER, BEFORE, report_of
from tests.support.paths import VECTORS

GOOD, BAD, BLIND, BROKEN = "reproducible", "non_reproducible", "non_tested", "execution_failed"


def test_the_answer_comes_first_and_so_do_the_regressions():
    diff = wb.diff(BEFORE, AFTER)
    assert diff.summary().sentence == "3 worse, 2 lost, 1 with new output, 1 better, 2 new, of 38 tests."
    assert diff.changes()["outcome"][:3].to_list() == ["worse"] * 3
    assert diff.gate()[0].startswith("3 tests got worse")
    assert diff.table("routines").filter(routine="coomv")["outcome"].item() == "lost coverage"


@pytest.mark.parametrize("level", [1, 2])
@pytest.mark.parametrize(
    ("before", "after", "outcome", "fails"),
    [
        ([GOOD], [BAD], "worse", True),
        ([GOOD], [BLIND], "worse", True),
        ([BAD], [BROKEN], "worse", True),
        ([BAD, GOOD], [BAD, BAD], "worse", True),
        ([BLIND, GOOD], [BLIND, BAD], "worse", True),
        ([BAD], [BLIND], "lost coverage", True),
        ([GOOD, BAD], [GOOD], "lost coverage", True),
        ([BAD], [], "lost coverage", True),
        ([BAD], [GOOD], "better", False),
        ([BLIND], [GOOD], "better", False),
        ([BAD], [BAD, BAD], "new", False),
        ([], [BAD], "new", False),
    ],
)
def test_a_change_is_judged_alike_by_test_and_by_class(before, after, outcome, fails, level):
    diff = wb.diff(report_of(*before), report_of(*after, level=level))
    assert diff.changes()["outcome"].to_list() == [outcome]
    assert bool(diff.gate()) == fails


def test_a_new_hash_counts_only_on_a_reproducible_test_and_passes_the_gate():
    diff = wb.diff(report_of(GOOD, BAD), report_of(GOOD, BAD, hash_=2**64 - 1))
    assert diff.table().select("change", "outcome").rows() == [("changed", "new output"), ("unchanged", None)]
    assert not diff.gate()


def test_another_gpu_or_iteration_count_gets_a_warning():
    assert not wb.diff(BEFORE, AFTER).summary().warnings
    gpu, iterations = wb.diff(report_of(GOOD), report_of(GOOD, gpu="gfx942", num_iterations=50)).summary().warnings
    assert "gfx90a and gfx942" in gpu
    assert "10 and 50" in iterations


def test_the_level_is_no_change():
    level0, level1, level2 = (VECTORS / f"rocsparse/level{n}.json" for n in range(3))
    assert wb.diff(level1, level2).changes().is_empty()
    assert set(wb.diff(level0, level2).changes()["routine"]) == {"axpyi", "gtsv"}


def test_swapping_the_sides_mirrors_the_diff():
    there, back = (
        dict(wb.diff(*s).table().select("problem", "change").rows()) for s in ((BEFORE, AFTER), (AFTER, BEFORE))
    )
    assert back == {name: {"added": "removed", "removed": "added"}.get(c, c) for name, c in there.items()}


def test_a_routine_whose_worst_status_stays_still_shows_its_worse_tests():
    routines = wb.diff(VECTORS / "rocsparse/before.json", VECTORS / "rocsparse/after.json").table("routines")
    row = routines.filter(routine="csrmv").row(0, named=True)
    assert (row["change"], row["outcome"], row["before_status"]) == ("changed", "worse", row["after_status"])
