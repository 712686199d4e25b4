"""The gate passes, fails or could not judge, in the same words for files, folders, reviews, workloads and series."""

import itertools
import json
import math

import pytest

import workbench as wb
from tests.actions.support import logic
from tests.formats.rocsparse.support import report_of
from tests.formats.tensile.support import tunableop_text
from tests.support.configs import entry, measured, parsed, text_of
from tests.support.logs import driver
from tests.support.paths import FAULTS, SAMPLES
from tests.support.tables import NAME, miss, tuned, written
from workbench.cli import main

START = {16 * n: ("old", 10.0 * n) for n in range(1, 7)}
CHANGES = {
    "passed": {m: ("new", us * 0.9) for m, (_, us) in START.items()},
    "failed": {m: (kernel, us * 10) for m, (kernel, us) in START.items()},
    "could not judge": dict.fromkeys(START, ("new", -1)),
}


def run(capsys, *words):
    status = main([*map(str, words), "--gate"])
    return status, capsys.readouterr().out


@pytest.mark.parametrize("outcome", CHANGES)
def test_every_command_has_the_same_outcome(outcome, repo, tmp_path, capsys):
    old, new = (written(tmp_path / side / NAME, tuned(rows)) for side, rows in (("a", START), ("b", CHANGES[outcome])))
    repo.commit({NAME: old})
    repo.commit({NAME: new})
    log = written(tmp_path / "run.log", "".join(map(miss, START)))
    commands = [
        ("diff", old, new),
        ("diff", old.parent, new.parent),
        ("review", "HEAD"),
        ("diff", old, new, "--workload", log),
        ("review", "HEAD", "--workload", log),
        ("series", old, new),
    ]
    for command in commands:
        status, text = run(capsys, *command)
        assert status == (outcome != "passed") and f"Gate {outcome}" in text, command
        assert ("6 changed" in text and "could not be judged" in text) >= (outcome == "could not judge")
        assert run(capsys, *command, "--allow-unjudged")[0] == (outcome == "failed"), command
        assert json.loads(run(capsys, *command, "--format", "json")[1])["gate"]["outcome"] == outcome
    assert wb.history(NAME).series.gate_outcome() == outcome


def single_times(times):
    return parsed(tunableop_text([(8 * n, 8, 8, "Default", time) for n, time in enumerate(times, 1)]))


def with_deviations(times):
    return parsed(text_of(*(entry(f"matmul a={n}x8/8x1 b=8x8/8x1", "E", time) for n, time in enumerate(times, 1))))


@pytest.mark.parametrize("make", [single_times, with_deviations])
@pytest.mark.parametrize(("rows", "factor"), [(1, 2), (6, 2), (6, 10), (40, 1.3), (40, 2), (400, 1.5)])
def test_slower_rows_are_not_excused_by_as_many_faster_ones(make, rows, factor):
    before = [1 + n / 7 for n in range(rows)]
    after = [time * factor ** (-1) ** n * (1 + math.sin(n) / 200) for n, time in enumerate(before)]
    diff = wb.diff(make(before), make(after))
    assert diff.gate_outcome() == "failed" and "No change" not in diff.summary().sentence
    assert diff.table()["verdict"].to_list()[::2] == ["slower"] * math.ceil(rows / 2)


def test_measured_repeats_pass():
    for timer, runs in {"h100_device": 3, "h100_host": 3, "h200_device": 2, "h200_host": 2}.items():
        configs = [measured(f"{timer}_run{n + 1}") for n in range(runs)]
        for before, after in itertools.permutations(configs, 2):
            assert wb.diff(before, after).gate() == []


def test_a_rise_of_every_changed_row_fails_and_is_in_the_headline():
    folder = FAULTS / "uniform-slowdown"
    for sides in ((folder / "before", folder / "after"), (folder / "before" / NAME, folder / "after" / NAME)):
        diff = wb.diff(*sides)
        assert diff.gate_outcome() == "failed" and "All 4 times rose, by about 13%." in diff.summary().sentence


def test_a_headline_does_not_say_that_all_times_rose_beside_a_file_that_got_faster(tmp_path):
    for side, gpu in (("before", "h100"), ("after", "h200")):
        written(tmp_path / side / NAME, (FAULTS / "uniform-slowdown" / side / NAME).read_text())
        written(tmp_path / side / "run.json", (SAMPLES / "measured" / f"{gpu}_device_run1.json").read_text())
    sentence = wb.diff(tmp_path / "before", tmp_path / "after").summary().sentence
    assert " faster" in sentence and sentence.endswith(". 4 times of unknown noise rose, by about 13%.")


def test_a_kernel_that_keeps_the_old_time_passes_and_is_counted():
    diff = wb.diff(parsed(tuned(START)), parsed(tuned(START).replace("old", "renamed")))
    assert diff.gate() == []
    assert diff.summary().sentence.endswith("6 changed entries could not be judged (not timed again).")


def test_a_solver_that_wins_with_no_time_is_not_judged():
    line = "64-56-56-3x3-128-28-28-16-1x1-2x2-1x1-0-NCHW-FP16-F=GemmFwdRest:0.2,0,miopenConvolutionFwdAlgoGEMM{}\n"
    naive = ";ConvDirectNaiveConvFwd:0,0,miopenConvolutionFwdAlgoDirect"
    assert wb.diff(parsed(line.format("")), parsed(line.format(naive))).gate_outcome() == "could not judge"


def test_an_edit_is_judged_by_the_new_engines_own_timings():
    config = wb.load(SAMPLES / "measured/h100_device_run1.json")
    edited = config.repick(max_workspace_bytes=2**20, banned=["CUDNN_ENG62"])
    diff = wb.diff(config, edited)
    assert diff.table()["after_ms"].null_count() == 0 and "slower overall" in diff.summary().sentence
    assert diff.overall.after_total_ms > 2 * diff.overall.before_total_ms and "−187" not in str(diff.summary().notes)


@pytest.mark.parametrize("level", [1, 2])
@pytest.mark.parametrize("status", ["test_failed", "execution_failed"])
def test_a_new_test_that_fails_and_another_gpu_fail_a_report(status, level):
    good = report_of("reproducible", level=level)
    assert wb.diff(good, report_of("reproducible", status, level=level)).gate_outcome() == "failed"
    assert wb.diff(report_of(level=level), report_of(status, level=level)).gate_outcome() == "failed"
    assert wb.diff(good, report_of("reproducible", level=level, gpu="gfx942")).gate_outcome() == "failed"


def test_what_a_log_leaves_open_is_not_judged(tmp_path):
    old, new = written(tmp_path / "a" / NAME, tuned(START)), written(tmp_path / "b" / NAME, tuned({16: START[16]}))
    damaged = miss(16) + "shape is M:32, N:64, K\n" * 30
    for sides in ((old, new), (old.parent, new.parent)):
        diff = wb.diff(*sides, workload=damaged)
        assert diff.gate_outcome() == "could not judge" and "30 lines of the log" in diff.summary().sentence
        assert "100.0% of calls" not in diff.summary().sentence
        assert wb.diff(*sides, workload=driver()).gate_outcome() == "could not judge"
    assert wb.diff(old, old, workload=damaged).gate() == []


@pytest.mark.parametrize(("old", "new"), [("old", "new"), ("old", "disabled"), ("old-aiter", "new-aiter")])
def test_a_name_for_another_gpu_or_family_loses_every_problem(old, new):
    assert wb.diff(FAULTS / "renamed-gpu" / old, FAULTS / "renamed-gpu" / new).gate_outcome() == "failed"


@pytest.mark.parametrize(
    ("old", "new", "is_read"),
    [
        (f"configs/{NAME}", f"configs/model_configs/wren_{NAME}", True),
        (f"configs/{NAME}", f"src/configs/{NAME}", True),
        (f"configs/{NAME}", f"configs/old/{NAME}", False),
        (f"configs/{NAME}", f"configs/old_{NAME}", False),
        (f"configs/model_configs/wren_{NAME}", f"configs/model_configs/wren_{NAME}.off", False),
        ("gfx90a68.HIP.fdb.txt", "kernels/gfx90a68.HIP.fdb.txt", True),
        ("gfx90a68.HIP.fdb.txt", "gfx90a68_old.HIP.fdb.txt", False),
        ("Logic/a.yaml", "Logic/gfx90a/b.yaml", True),
        ("Logic/a.yaml", "Logic/a.yaml.off", False),
        ("Logic/a.yaml", "Logic/Experimental/a.yaml", False),
        ("gfx90a_rocfft_solution_map.dat", "gfx942_rocfft_solution_map.dat", False),
    ],
)
def test_a_rename_passes_only_if_the_library_still_reads_the_file(old, new, is_read, repo):
    texts = {"csv": tuned(START), "yaml": logic({16: 0}), "dat": SAMPLES / "rocfft/gfx90a_before.dat"}
    texts["txt"] = SAMPLES / "miopen/gfx90a68_before.fdb.txt"
    repo.commit({old: texts[old.rpartition(".")[2]]})
    repo.commit({old: None, new: texts[old.rpartition(".")[2]]})
    assert wb.review("HEAD").gate_outcome() == ("passed" if is_read else "failed")


def test_files_of_other_problem_types_are_not_paired():
    diff = wb.diff(FAULTS / "rename-other-type/old", FAULTS / "rename-other-type/new")
    assert sorted(diff.table()["change"]) == ["added", "removed", "removed"] and not diff.table()["slower"].sum()


def test_a_flag_of_a_pools_solution_is_a_change(capsys):
    status, text = run(capsys, "diff", FAULTS / "pool-flag/old", FAULTS / "pool-flag/new")
    assert status == 0 and "PreloadKernArgs false → 1" in text and "Speed was not judged" in text
    assert "slower" not in text


@pytest.mark.parametrize(("rule", "outcome"), [("GridBased", "passed"), ("Equality", "failed")])
def test_a_grid_still_answers_its_placeholder(rule, outcome, repo):
    repo.commit({"a.yaml": logic({1: 0}, rule=rule).replace("[1, 64, 1, 64", "[1, 1, 1, 1")})
    repo.commit({"a.yaml": None, "b.yaml": logic({16: 0, 32: 1}, rule=rule)})
    assert wb.review("HEAD").gate_outcome() == outcome


def test_the_hook_finds_what_aiter_raises_on(tmp_path, capsys):
    configs = FAULTS / "hook-collision/configs"
    for table in (configs / NAME, *configs.glob("model_configs/*")):
        assert main(["check", "--skip-others", str(table)]) == 1
        document = wb.load(table)
        assert [finding.code for finding in document.check()] == ["colliding-key"]
        assert document.remove_entry(0).check() == []
    tables = sorted(map(str, (FAULTS / "aiter-path-list").glob("*.csv")))
    assert main(["check", ":".join(tables)]) == 1
    capsys.readouterr()
    assert main(["check", *tables]) == 0 and "1 warning: colliding-key" in capsys.readouterr().out
    assert main(["check", "--skip-others", str(written(tmp_path / "x_tuned_gemm.csv", ""))]) == 2


def test_an_emptied_table_fails_even_where_the_unjudged_may_pass(repo):
    repo.commit({NAME: tuned(START)})
    repo.commit({NAME: ""})
    assert wb.review("HEAD").gate_outcome(allow_unjudged=True) == "failed"


def test_a_run_that_lost_its_times_is_not_judged(tmp_path):
    old, new = (
        written(tmp_path / n / NAME, tuned(r)) for n, r in (("a", START), ("b", dict.fromkeys(START, ("old", 0))))
    )
    for result in (
        wb.diff(old, new),
        wb.diff(old.parent, new.parent),
        wb.diff(old, new, workload=miss(16)),
        wb.series([old, old, new]),
    ):
        assert result.gate_outcome() == "could not judge" and "No change" not in result.summary().sentence


def test_one_bad_night_does_not_excuse_a_later_loss():
    whole, short = parsed(tuned(START)), parsed(tuned({m: row for m, row in START.items() if m != 16}))
    assert wb.series([whole, short, whole, whole, whole, short]).gate_outcome() == "failed"
    assert wb.series([whole, whole, whole, short, whole, short]).gate() == []
