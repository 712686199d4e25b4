import io
import json
from types import SimpleNamespace

import polars as pl
import pytest

import workbench as wb
from tests.support.configs import codes, parsed
from tests.support.paths import MEASURED, SAMPLES, corpus

CSV = "problem,engine_name,iteration,time_ms\np,A,0,1.5\np,A,1,2.5\np,B,0,4.25\n"


def ranking(document):
    return document.table("candidates").select("engine_name", "time_ms", "error").rows()


def test_parquet_csv_and_a_frame_agree():
    path = MEASURED / "h100_contended.timings.parquet"
    frame = pl.read_parquet(path)
    tables = [document.table("candidates") for document in (wb.load(path), wb.load(frame), parsed(frame.write_csv()))]
    assert tables[0].height == 637
    assert all(table.equals(tables[0]) for table in tables)


@pytest.mark.parametrize(
    "data",
    [
        CSV.encode("utf-16"),
        CSV.replace("\n", "\r\n").encode("utf-8-sig"),
        CSV.replace(",", ";").replace(".", ","),
        CSV.replace(",", "\t"),
        "Monday's run, second try\n\n" + CSV.replace("p,B", ",,,\n\np,B"),
        CSV.replace("engine_name", " Engine Name ").replace("time_ms", "Time (ms)"),
    ],
)
def test_csv_as_people_save_it(data):
    assert parsed(data).table().equals(parsed(CSV).table())


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (CSV.replace("1.5", "1,5"), "line 2: this row has 5 cells"),
        (CSV.replace("1.5", '"1,500"'), "line 2: .*decimals or thousands"),
        (CSV.replace("1.5", "fast"), "line 2: time_ms is 'fast'"),
        (CSV[:-8], "line 4: the file is truncated"),
        (CSV.splitlines()[0], "no timings"),
        (CSV + "Total,,1,8.25\n", "line 5: this row names no engine"),
        (CSV.replace("engine_name", "engine"), "no row names the columns engine_name"),
    ],
)
def test_an_unclear_csv_is_refused(text, words):
    with pytest.raises(wb.WorkbenchError, match=words):
        parsed(text)


def test_an_unusable_sample_is_left_out_and_reported():
    document = parsed(CSV.replace("1.5", "nan"))
    assert (ranking(document)[0], codes(document)) == (("A", 2.5, None), ["unusable-sample"])


def test_parquet_without_times_or_cut_short_is_refused():
    buffer = io.BytesIO()
    pl.DataFrame({"engine_name": ["A"]}).write_parquet(buffer)
    for data, words in ((buffer.getvalue(), "no column time_ms"), (buffer.getvalue()[:-9], "truncated")):
        with pytest.raises(wb.WorkbenchError, match=words):
            parsed(data)


def test_the_log_gives_samples_and_failures():
    log = wb.load(SAMPLES / "hipdnn/autotune.log")
    assert log.table().filter(problem="block 1", engine_name="ROCKE_ENGINE")["time_ms"].to_list() == [
        0.0702,
        0.0478,
        0.0475,
        0.0477,
    ]
    assert ranking(log)[2] == ("MIOPEN_ENGINE_DETERMINISTIC", None, "Benchmark failed on iteration 0: out of memory")
    assert codes(log) == ["candidate-failed"]


def test_the_log_keeps_threads_and_variants_apart():
    lines = [
        (1, "starting -- 2 candidates"),
        (2, "starting -- 1 candidates"),
        (1, "[1/2] benchmarking engine hipkernel:a (warmup=1, timed iterations=1)"),
        (2, "[1/1] benchmarking engine B (warmup=1, timed iterations=1)"),
        (2, "engine B: iter 1/1, time=2ms"),
        (1, "engine hipkernel:a: iter 1/1, time=9.5e-05ms"),
        (1, "[2/2] benchmarking engine hipkernel:a (warmup=1, timed iterations=1)"),
        (1, "engine hipkernel:a: iter 1/1, time=3ms"),
        (1, "ranking complete — 2 succeeded, 0 failed"),
    ]
    log = parsed("".join(f"[tid {thread}] [info] autotune: {text}\n" for thread, text in lines))
    assert log.table().select("problem", "engine_name", "knobs", "time_ms").rows() == [
        ("block 1", "hipkernel:a", "", 9.5e-05),
        ("block 1", "hipkernel:a", "variant 2", 3),
        ("block 2", "B", "", 2),
    ]
    assert codes(log) == ["unfinished-run"]


def test_a_failed_result_object_does_not_win_with_its_zero():
    def result(name, ms, error=""):
        times = dict.fromkeys(("min_time_ms", "avg_time_ms", "stddev_ms"), ms)
        return SimpleNamespace(engine_name=name, succeeded=not error, error_message=error, **times)

    assert ranking(wb.load([result("A", 2.0), result("B", 0.0, "no plan")])) == [("A", 2, None), ("B", None, "no plan")]


STATS = {"mean_ms": 2.0, "median_ms": 1.5, "std_ms": 2.0, "min_ms": 1.0}


@pytest.mark.parametrize(
    ("good", "wrong"),
    [
        (
            {"provider": "A", "gpu_kernel_stats": {**STATS, "total_ms": 8.0}},
            {"engine_name": "B", "gpu_kernel_stats": STATS, "correctness": {"tolerance_match": False}},
        ),
        ({"engine": {"name": "A"}, "kernel": {**STATS, "n": 4}}, {"engine": {"name": "B"}, "verdict": "failed"}),
        (
            {"engine": {"name": "A"}, "ootb": {"kernel": {**STATS, "n": 4}}},
            {"engine": {"name": "B"}, "verdict": "failed"},
        ),
    ],
)
def test_dnn_benchmarking_layouts(good, wrong):
    others = [{"engine_name": "C", "status": "skipped", "skip_reason": "n/a"}, {**good, "role": "reference"}]
    text = json.dumps(
        {"graphs": [{"graph_name": "g", "results": [{"status": "success", **r} for r in (wrong, good, *others)]}]}
    )
    document = parsed(text)
    assert ranking(document) == [("A", 1.5, None), ("B", None, "wrong output"), ("C", None, "skipped: n/a")]
    assert document.table("candidates").select("count", "stddev_ms").row(0) == (4, pytest.approx(3**0.5))
    with pytest.raises(wb.WorkbenchError, match="truncated"):
        parsed(text[:-30])


def test_dnn_benchmarking_raw_samples_fall_back_on_the_host_timer():
    table = parsed(json.dumps({"e2e_timings": [1, 2], "kernel_timings": None})).table()
    assert table.select("time_ms", "timer").rows() == [(1, "e2e"), (2, "e2e")]


def test_the_rocfft_tuners_blocks():
    header = "SSN, Problem, MS, WGS, Factors, Occupancy, KernelName\n"
    rows = '1,64_sp,0.96,256,"[4, 4, 4]",8,k_dirReg\n0,64_sp,1.79769e+308,512,"[8, 8]",-1,k\n'
    document = parsed(f"\n\n{header}{rows}" * 2)
    assert document.table("problems")["problem"].to_list() == ["64_sp block 1", "64_sp block 2"]
    assert ranking(document)[:2] == [
        ("#1 4×4×4 wgs 256", 0.96, None),
        ("#0 8×8 wgs 512", None, "could not be built or loaded"),
    ]


def test_hipblaslt_bench_counts_its_winner_once_and_claims_no_significance():
    text = corpus("tensile/overrides/invented_bench.log").read_text()
    bench = parsed(text)
    assert [row[:2] for row in ranking(bench)] == [
        ("7400", 0.0525),
        ("7415", 0.05825),
        ("7485", 0.0615),
        ("7401", 0.074),
    ]
    row = wb.diff(bench, parsed(text.replace(",52.5", ",12.5"))).table().row(0, named=True)
    assert (row["ratio"], row["verdict"]) == (pytest.approx(12.5 / 52.5), "inconclusive")


def test_a_diff_of_timings_finds_the_contended_run():
    diff = wb.diff(*(MEASURED / f"h100_{name}.timings.parquet" for name in ("device_run1", "contended")))
    assert (diff.table()["verdict"] == "slower").sum() > 50
    assert diff.gate()
