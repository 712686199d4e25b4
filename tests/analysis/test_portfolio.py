"""Few kernels that serve every problem, and the parameters that matter."""

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import workbench as wb
from tests.formats.aiter.support import BEFORE
from tests.formats.miopen.support import AFTER, convolution, find_db, line
from workbench.analysis.effects import measure_effects
from workbench.cli import main


def contests(*problems, directions="F"):
    keys = (convolution(directions[n % len(directions)], "FP16", "NCHW", n + 1, 8, 8, 8, 1).key for n in range(99))
    return find_db(*(line(key, **times) for key, times in zip(keys, problems, strict=False)))


def test_one_good_all_rounder_replaces_two_winners():
    db = contests({"A": 1, "B": 2, "C": 1.05}, {"A": 2, "B": 1, "C": 1.02})
    best = wb.portfolio(db)
    assert (best.kernels, best.dropped) == (["C"], ["A", "B"])
    assert best.table().select("group", "share_within", "worst_ratio").rows() == [("F", 1, 1.05)]
    assert sorted(wb.portfolio(db, within=0.04).kernels) == ["A", "B"]


def test_a_problem_with_no_time_for_a_chosen_kernel_is_not_served():
    steps = wb.portfolio(contests({"A": 1}, {"A": 1}, {"A": 0, "B": 9}, {"B": 5, "A": 1})).table()
    assert steps.select("kernel", "share_within", "worst_ratio").rows() == [("A", 0.75, None), ("B", 1, 1)]


def test_kernels_compete_only_within_a_direction():
    best = wb.portfolio(contests({"A": 1, "B": 1.01}, {"A": 1, "B": 9}, directions="FW"))
    assert best.table().select("group", "kernel").rows() == [("F", "A"), ("W", "A")] and best.kernels == ["A"]


TIMES = st.dictionaries(st.sampled_from("ABCDEF"), st.sampled_from([1, 1.03, 1.08, 1.5, 4]), min_size=1)


@given(st.lists(TIMES, min_size=1, max_size=12), st.sampled_from([0, 0.05, 0.5]))
def test_every_problem_is_served_and_no_kernel_is_needless(problems, within):
    def serves(kernels):
        limits = (min(times.values()) * (1 + within) + 1e-9 for times in problems)
        return all(
            any(times.get(k, 99) <= limit for k in kernels) for times, limit in zip(problems, limits, strict=True)
        )

    kernels = set(wb.portfolio(contests(*problems), within).kernels)
    assert serves(kernels) and not any(serves(kernels - {kernel}) for kernel in kernels)


@pytest.mark.parametrize(
    ("source", "within", "message"),
    [(BEFORE, 0.05, "time of every candidate"), (AFTER, -1, "0.05 is 5%"), (AFTER, "5%", "0.05 is 5%")],
)
def test_bad_input_is_named(source, within, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        wb.portfolio(source, within)


def test_the_command_lists_the_kernels(capsys):
    assert main(["portfolio", str(AFTER), "--within", "0.1"]) == 0
    told = capsys.readouterr().out
    assert "within 10% of the best" in told and wb.portfolio(AFTER, 0.1).kernels[0] in told


def test_a_parameter_that_only_tells_problems_apart_explains_nothing():
    rows = [
        (number, warps, stages, number, (100 if number else 1) * warps)
        for number in (0, 1)
        for warps in (1, 4)
        for stages in (1, 2, 3)
    ]
    candidates = pl.DataFrame(rows, ["number", "warps", "stages", "size", "slowdown"], orient="row")
    assert measure_effects(candidates, ("stages", "size", "warps")).rows() == [
        ("warps", pytest.approx(1)),
        ("stages", 0),
    ]
