"""Steps, creeps and flips in many runs."""

import json
import shutil

import numpy as np
import polars as pl
import pytest
from playwright.sync_api import expect

import workbench as wb
from benchmarks import series as measured
from tests.support.paths import MEASURED, SAMPLES
from tests.support.runs import results, steady, written
from tests.support.samples import PAIRS
from workbench.cli import main

NIGHTLY = SAMPLES / "nightly"


@pytest.fixture
def of(tmp_path):
    return lambda times, kernels: wb.series(written(tmp_path, times, kernels))


def events(series):
    """As (the problem's number, event, night)."""
    return [(slot, event, run + 1) for slot, event, run in series.table()["problem_id", "event", "run_index"].rows()]


def test_the_samples_tell_their_story():
    series = wb.series(NIGHTLY)
    table = series.table()
    assert [event[:2] for event in events(series)] == [
        *((8, "creep"), (15, "step"), (12, "flips"), (21, "step"), (3, "flips"))
    ]
    assert table["ratio"].to_list() == pytest.approx([1.01**29, 1.2, 1.15, 0.88, 1], rel=0.02)
    assert table["tie"].to_list() == [None, None, False, None, True]
    assert table.row(1, named=True).items() >= {"run": "night17.csv", "fails_gate": False}.items()
    assert table["what_changed"][1] == "Gemm_Hipblaslt_115 → Gemm_Hipblaslt_207"
    assert "night12.csv alone is 1" in series.summary().sentence
    assert series.summary().notes[-1] == "Skipped what is no tuning file: README.md."


@pytest.mark.parametrize(("name", "step"), [("h100_device", 1.1), ("h100_host", 1.2), ("h200_device", 1.1)])
def test_accuracy_on_measured_noise(name, step):
    assert measured.false_alarms(measured.ours, name, 10) <= 0.01
    assert measured.found(measured.ours, name, 10, step) >= 0.95
    assert measured.found(measured.ours, name, 10, None) >= 0.95


@pytest.mark.parametrize("problems", [1, 3, 24])
@pytest.mark.parametrize("noise", [0, 0.01])
@pytest.mark.parametrize(("runs", "start"), [(2, 2), (5, 3), (30, 2), (30, 17), (30, 30)])
def test_a_step_is_found_where_it_starts(of, problems, noise, runs, start):
    times, kernels = steady(problems, runs, noise)
    times[0, start - 1 :] *= 1.25
    assert events(of(times, kernels)) == [(0, "step", start)]


def test_a_regression_and_its_cure_are_two_steps_and_one_spike_is_none(of):
    times, kernels = steady()
    times[0, 9:14] *= 1.2
    times[1, 20] *= 1.5
    series = of(times, kernels)
    assert events(series) == [(0, "step", 10), (0, "step", 15)]
    assert series.table("problems").filter(id=1)["spikes"][0] == 1


def test_a_creep_has_its_start_and_hides_no_step(of):
    times, kernels = steady(noise=0.005)
    times[0, 10:] *= 1.015 ** np.arange(20)
    times[1] *= 1.01 ** np.arange(30) * np.where(np.arange(30) >= 15, 1.3, 1)
    found = events(of(times, kernels))
    assert [(event, abs(night - 12) <= 2) for slot, event, night in found if slot == 0] == [("creep", True)]
    assert (1, "step", 16) in found and (1, "creep", 1) in found


def test_a_new_driver_is_said_once_and_hides_no_problem(of):
    times, kernels = steady(120)
    times[:, 14:] *= 1.1
    times[7, 14:] *= 1.3
    times[9, 22:] *= 1.2
    series = of(times, kernels)
    assert events(series) == [(None, "step", 15), (7, "step", 15), (9, "step", 23)]
    assert series.table()["problem"][0] == "every problem"
    assert series.table()["ratio"].to_list() == pytest.approx([1.1, 1.3, 1.2], rel=0.02)


def test_a_fixed_overhead_on_every_problem_is_said_once(of):
    times, kernels = steady(120)
    times[:, 14:] = times[:, 14:] * 1.05 + 0.004
    assert events(of(times, kernels)) == [(None, "step", 15)]


def test_measured_contention_is_said_once():
    idle = [MEASURED / f"h100_device_run{n}.json" for n in (1, 2, 3, 2, 1, 3, 1, 2, 3, 3, 1, 2)]
    night = wb.series([*idle, MEASURED / "h100_contended.json", *idle])
    assert night.table().filter(event="step").is_empty() and "13: h100_contended.json alone" in night.summary().sentence
    (reason,) = wb.series([*idle, MEASURED / "h100_contended.json"]).gate()[:1]
    assert reason.startswith("The whole run is")


@pytest.mark.parametrize("share", [0.3, 0.5, 0.6])
def test_a_large_family_that_slows_is_not_the_whole_run(of, share):
    times, kernels = steady(100)
    times[: int(100 * share), 14:] *= 1.2
    assert sorted(events(of(times, kernels))) == [(n, "step", 15) for n in range(int(100 * share))]


def test_a_choice_that_flips_in_long_spells_is_one_event(of):
    times, kernels = steady()
    other = np.arange(30) // 5 % 2 == 1
    times[0, other] *= 1.3
    kernels[0, other] += 50
    kernels[1, 15:] += 50
    series = of(times, kernels)
    assert events(series) == [(0, "flips", 6)] and series.table()["ratio"][0] == pytest.approx(1.3, rel=0.02)
    assert "1 GEMM changed choice for good, and kept the time." in series.summary().notes


@pytest.mark.parametrize(("start", "passes"), [(30, False), (29, False), (28, False), (27, True), (17, True)])
def test_the_gate_fails_until_a_level_is_steady(of, start, passes):
    times, kernels = steady()
    times[2, start - 1 :] *= 1.1
    assert (of(times, kernels).gate() == []) == passes


def test_the_gate_knows_each_problems_own_noise(of):
    times, kernels = steady()
    times[0] *= np.exp(0.08 * np.random.default_rng(5).standard_normal(30))
    times[0, -1] = np.median(times[0]) * 1.12
    assert of(times, kernels).gate() == []
    times[1, -1] *= 1.12
    (reason,) = of(times, kernels).gate()
    assert reason.startswith("1 GEMM slower") and "512" in reason


@pytest.mark.parametrize("rows", [slice(0, 1), slice(None)])
def test_the_gate_fails_a_creep(of, rows):
    times, kernels = steady()
    times[rows] *= 1.01 ** np.arange(30)
    series = of(times, kernels)
    assert series.table()["event"].to_list() == ["creep"] and "creeping" in series.gate()[0]


def test_the_end_of_a_short_dip_or_a_bad_night_passes(of):
    times, kernels = steady()
    times[0, 27:29] *= 0.8
    times[:, 25] *= 1.4
    assert of(times, kernels).gate() == []


def test_what_is_missing_is_named_and_stops_nothing(tmp_path):
    times, kernels = steady()
    times[0, 16:] *= 1.2
    times[0, [4, 16]] = times[1, :6] = times[2, 20:] = np.nan
    paths = written(tmp_path, times, kernels)
    paths[9].write_text("<<<<<<< HEAD\n")
    series = wb.series(tmp_path / "night*.csv")
    assert series.table()["run"].to_list() == ["night18.csv"] and series.gate() == []
    missing = series.table("missing").sort("runs")["state", "run", "runs"].rows()
    assert missing == [("gap", "night5.csv", 2), ("new", "night7.csv", 6), ("gone", "night21.csv", 10)]
    assert "night10.csv" in series.summary().warnings[0] and "night10.csv" not in series.labels


def test_a_last_run_that_is_damaged_or_short_fails(tmp_path):
    times, kernels = steady()
    paths = written(tmp_path, times, kernels)
    paths[-1].write_text(results(times[:-1, -1], kernels[:-1, -1]))
    assert wb.series(tmp_path).gate()[0].startswith("1 GEMM lost")
    paths[-1].write_text("")
    assert wb.series(tmp_path).gate()[0].startswith("The last run cannot be read")
    assert wb.series([*paths[:5], tmp_path / "absent.csv"]).gate()[0].startswith("The last run cannot be read")


def test_a_list_keeps_its_order_and_the_shells_is_pointed_out():
    paths = sorted(NIGHTLY.glob("*.csv"))
    series = wb.series(paths)
    assert series.labels[:2] == ["night1.csv", "night10.csv"] and "quote the pattern" in series.summary().warnings[0]
    assert wb.series(paths[:3], ["a", "b", "c"]).labels == ["a", "b", "c"]


@pytest.mark.parametrize(
    ("runs", "options", "message"),
    [
        (NIGHTLY / "night1.csv", {}, "two runs or more"),
        ([], {}, "two runs or more"),
        (NIGHTLY / "*.json", {}, "No file matches"),
        (NIGHTLY / "*.csv", {"labels": ["a"]}, "as many labels"),
        (NIGHTLY, {"threshold": 0}, "threshold"),
        (SAMPLES / "rocfft/*.dat", {}, "has no times"),
    ],
)
def test_refusals(runs, options, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        wb.series(runs, **options)


@pytest.mark.parametrize("kind", ["hipdnn", "timings", "gemm-overrides", "aiter-tuned", "miopen-find-db"])
def test_every_format_with_times_makes_a_series(kind):
    before, after = (wb.load(SAMPLES / name) for name in PAIRS[kind])
    series = wb.series([before] * 5 + [after] * 4)
    assert set(series.table()["run_index"]) <= {5}
    assert series.table("problems").height == wb.diff(before, after).table().height
    assert all(wb.plot(series, name).data for name in series.chart_names)


def test_a_history_gives_the_same_events(repo):
    for night in range(1, 31):
        repo.commit({"results.csv": NIGHTLY / f"night{night}.csv"}, f"Night {night}")
    history, columns = wb.history("results.csv"), ("problem", "event", "run_index", "ratio")
    assert history.table("events")[columns].equals(wb.series(NIGHTLY).table()[columns])
    step = history.table("events").filter(event="step").row(0, named=True)
    assert history.table().filter(problem=step["problem"], subject="Night 17")["commit"][0].startswith(step["run"])
    assert wb.history("results.csv", step["problem"]).table("events")["event"].to_list() == ["step"]
    assert history.chart_names == ("Runs", "Problem")


def test_times_that_commits_carry_over_are_no_evidence(of):
    times, kernels = steady(200, 1)
    times, kernels, random = np.repeat(times, 20, axis=1), np.repeat(kernels, 20, axis=1), np.random.default_rng(0)
    times[:, 10:] *= np.exp(0.03 * random.standard_normal((200, 1)))
    times[5, 14:] *= 1.3
    assert events(of(times, kernels)) == [(5, "step", 15)]


def test_a_folder_in_git_is_a_series(repo):
    repo.commit({f"runs/night{n}.csv": NIGHTLY / f"night{n}.csv" for n in (1, 2, 10)}, "Add runs")
    assert wb.series("HEAD:runs").labels == ["night1.csv", "night2.csv", "night10.csv"]


def test_the_command(capsys, tmp_path):
    assert main(["series", str(NIGHTLY), "--gate", "--format", "json"]) == 1
    report = json.loads(capsys.readouterr().out)
    assert "creeping" in report["gate"]["reasons"][0] and len(report["events"]) == 5
    assert main(["series", str(NIGHTLY / "night[1-5].csv"), "--gate"]) == 0
    assert main(["series", str(NIGHTLY), "-o", str(tmp_path / "series.html")]) == 0
    assert "Each is against its first level" in (tmp_path / "series.html").read_text()
    runs = shutil.copytree(NIGHTLY, tmp_path / "runs")
    assert main(["series", str(runs), "-o", str(runs / "night3.csv")]) == 2


def test_the_picture_has_the_worst_first_and_the_line_its_step():
    series = wb.series(NIGHTLY)
    heatmap = wb.plot(series).data[0]
    assert [row[0][0] for row in heatmap.customdata[:3]] == ["every problem", *series.table()["problem"][:2]]
    line = wb.plot(series, "Problem", series.table()["problem"][1])
    assert [shape.x0 for shape in line.layout.shapes] == [16]
    assert len(wb.plot(series, rows=series.table().filter(pl.col("event") == "step")).data[0].z) == 3


@pytest.mark.browser
def test_from_the_picture_to_one_problem(lab):
    lab.run(f"import workbench as wb\nwb.show(wb.series({str(NIGHTLY)!r}))")
    lab.sees("2 GEMMs got slower")
    lab.sees("last run fails the gate")
    lab.rows("Across runs").nth(1).click()
    lab.sees("step +")
    lab.segment("All problems")
    lab.click_point(lab.points().nth(4))
    lab.sees("A tie: their times are alike")
    lab.tab("Entries")
    expect(lab.app.get_by_text("2 GEMMs got slower")).to_have_count(0)
