"""What a reviewer needs of a logic file's diff."""

import pytest

import workbench as wb
from tests.actions.support import logic, size
from tests.formats.tensile.support import KERNELS, logic_solution, logic_text
from tests.support.configs import parsed

START = dict.fromkeys(range(16, 96, 16), (0, 1000.0))


def diff(after, before=START):
    return wb.diff(parsed(logic(before)), parsed(logic(after)))


def test_recorded_perf_is_given_and_marked():
    result = diff(START | {16: (1, 1340.0), 32: (1, 1580.0)})
    assert result.changes().select("before_perf", "after_perf", "perf_ratio").row(0) == (1000, 1340, 1.34)
    assert "Recorded perf of 2 retuned sizes: +34.0% to +58.0%" in result.summary().notes[0]
    assert {"before_tile", "perf_ratio"} <= set(result.brief_columns()) and not result.gate()


@pytest.mark.parametrize(
    ("after", "outcome"),
    [
        (START | {48: (1, 100.0)}, "failed"),
        (START | dict.fromkeys((16, 32, 48), (1, 100.0)), "failed"),
        (START | {48: (1, 950.0)}, "passed"),
        (START | {48: (1, 0.0)}, "could not judge"),
        (dict.fromkeys(START, (0, 0.6)) | {48: (1, 0.55)}, "passed"),
        (dict.fromkeys(START, (0, 0.6)) | {48: (1, 0.05)}, "failed"),
        (dict.fromkeys(START, (1, 0.6)), "could not judge"),
        (dict.fromkeys(START, (0, 333.0)), "failed"),
        (dict.fromkeys(START, (0, 333.0)) | {48: (1, 333.0)}, "failed"),
    ],
)
def test_a_large_fall_fails_unless_the_unit_changed(after, outcome):
    assert diff(after).gate_outcome() == outcome


def test_the_worst_comes_first():
    assert diff(dict.fromkeys(START, (1, 1000.0)) | {80: (1, 800.0)}).changes()["problem"][0] == size(80)


def test_a_file_wide_change_is_told_once_by_its_leaf():
    def file(version, first):
        support = {"KernArgsVersion": version, "SupportUserGSU": True}
        solutions = [logic_solution(n, KERNELS[k], InternalSupportParams=support) for n, k in enumerate((0, 1, first))]
        return parsed(logic_text([((16 * (n + 1), 64, 1, 64), n) for n in range(3)], solutions))

    result = wb.diff(file(1, 2), file(2, 7))
    assert result.summary().notes[0] == "File-wide: InternalSupportParams.KernArgsVersion 1 → 2."
    assert "1 retuned; 2 have only the file-wide change" in result.summary().sentence
    first, *others = result.changes()["what_changed"]
    assert first.startswith("tile_m") and "KernArgs" not in first
    assert others == ["only the file-wide change"] * 2


def test_tuned_parameters_come_before_a_count_of_the_derived():
    def file(**parameters):
        return parsed(logic_text([((64, 64, 1, 64), 0)], [logic_solution(0, KERNELS[0], **parameters)]))

    old, new = (
        file(AssertFree0ElementMultiple=8, LSPA=1, NonTemporalD=0),
        file(AssertFree0ElementMultiple=1, LSPA=2, NonTemporalD=4),
    )
    assert wb.diff(old, new).table()["what_changed"][0] == "NonTemporalD 0 → 4 (2 derived or minor)"
