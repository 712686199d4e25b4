"""Times that were copied, and several runs of one side."""

import itertools

import pytest

import workbench as wb
from tests.formats.tensile.support import tunableop_text
from tests.support.configs import CONV, config, entry, measured, parsed
from tests.support.paths import SAMPLES


def results(*times):
    return parsed(tunableop_text([(8 * n, 8, 8, "Default", time) for n, time in enumerate(times, 1)]))


def test_a_time_that_was_not_measured_again_is_the_same():
    assert wb.diff(results(1.0, 2.0), results(1.0, 2.1)).table()["verdict"].to_list() == ["same", "inconclusive"]
    timings = "problem,engine_name,time_ms\np,A,1.5\n"
    assert wb.diff(parsed(timings), parsed(timings)).table()["verdict"].to_list() == ["same"]


def test_copied_times_do_not_make_the_rest_look_quiet():
    before, again = measured("h100_host_run1"), measured("h100_host_run2")
    some = range(40, 130)
    alone = wb.diff(before.delete_entry(some), again.delete_entry(some)).table()
    mixed = wb.merge(again.delete_entry(some), before.delete_entry(range(40))).document
    table = wb.diff(before, mixed).table()
    assert table.head(40).select("verdict", "noise_share").equals(alone.select("verdict", "noise_share"))
    assert table.tail(90)["verdict"].unique().to_list() == ["same"]


def test_repeats_of_override_files_give_verdicts_and_a_gate():
    def run(jitter, first):
        return results(first * (1 + jitter), *(n * (1 + jitter * (-1) ** n) for n in range(2, 14)))

    before = [run(jitter, 1.0) for jitter in (0.001, -0.002, 0.003)]
    diff = wb.diff(before, [run(jitter, 1.5) for jitter in (0.002, -0.001, 0.004)])
    assert diff.table()["verdict"].to_list() == ["slower", *["same"] * 12]
    assert diff.gate()


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [("AA", "AB", ("changed", "A → A or B")), ("AB", "AB", ("unchanged", "flips in the repeats: A or B"))],
)
def test_the_order_of_the_repeats_hides_no_flip(before, after, expected):
    for old, new in itertools.product(itertools.permutations(before), itertools.permutations(after)):
        sides = ([config(entry(CONV, engine, 1.0)) for engine in side] for side in (old, new))
        assert wb.diff(*sides).table().select("change", "what_changed").row(0) == expected


def test_repeats_that_cannot_be_used_are_named():
    old, new = (SAMPLES / f"rocfft/gfx90a_{side}.dat" for side in ("before", "after"))
    assert "Left out: gfx90a_after.dat" in wb.diff([old, new], old).summary().warnings[0]
