"""What a trace says about tuning: what to tune, whether it helped, and whether it was used."""

import itertools

import pytest

import workbench as wb
from tests.support.configs import parsed
from tests.support.paths import SAMPLES, VECTORS
from tests.support.samples import PAIRS
from tests.support.traces import MI300X, Trace, linear
from workbench.problems.kernel_names import is_same_kernel

LLAMA, CUBLASLT = (SAMPLES / name for name in PAIRS["torch-trace"])
RESNET = SAMPLES / "traces/resnet.pt.trace.json.gz"
LOGIC = SAMPLES / "tensile/logic_before.yaml"
MI250 = MI300X | {"name": "AMD Instinct MI250X", "numSms": 104, "computeMinor": 0}
TILE = "Cijk_Alik_Bljk_Invented_MT{}_MI16x16x1_PLR1"


def test_two_traces_have_verdicts_and_a_total_by_calls():
    diff = wb.diff(LLAMA, CUBLASLT)
    assert diff.changes()["m", "n", "verdict"].rows() == [(4096, 8, "inconclusive"), (1024, 768, "faster")]
    assert "Weighted by calls, 12 problems" in diff.summary().sentence
    assert "1 problem clearly slower" in wb.diff(CUBLASLT, LLAMA).gate()[0]


def test_a_repeat_on_another_machine_raises_no_alarm():
    for sides in itertools.permutations([LLAMA, VECTORS / "traces/llama.pt.trace.json.gz"]):
        diff = wb.diff(*sides)
        assert (diff.changes().height, diff.gate()) == (0, [])


def test_a_longer_trace_is_not_slower_and_another_gpu_is_named():
    short, long = (Trace(gpu).call(linear(64, 64, 64), 10, times=n).text() for gpu, n in ((MI300X, 4), (MI250, 40)))
    summary = wb.diff(parsed(short), parsed(long)).summary()
    assert "400 µs → 400 µs" in summary.sentence
    assert "different GPUs" in summary.cautions[0].message


def test_the_roofline_is_that_of_the_gpu_that_the_trace_names():
    room = wb.headroom(LLAMA)
    assert "H200" in " ".join(room.summary().notes)
    for row in room.table().rows(named=True):
        assert row["gap_ms"] == pytest.approx(row["calls"] * (row["time_ms"] - row["limit_ms"]))
    unknown = parsed(Trace({"name": "Some GPU"}).call(linear(64, 64, 64), 10).text())
    assert wb.headroom(unknown).table()["share_of_limit"].to_list() == [None]


@pytest.mark.parametrize(("trace", "tuner"), [(LLAMA, "hipblaslt-bench "), (RESNET, "MIOpenDriver convfp16 ")])
def test_the_command_gives_five_problems_and_their_list(trace, tuner, tmp_path, run):
    status, out, _ = run("headroom", trace, "--top", "5", "--list", tmp_path / "list.txt")
    top = wb.headroom(trace).table()["problem"]
    assert status == 0
    assert [problem in out for problem in top[:6]] == [True] * 5 + [False]
    lines = (tmp_path / "list.txt").read_text().splitlines()
    assert len(lines) == 5 + sum("+W" in problem for problem in top[:5])
    assert all(line.startswith(tuner) for line in lines)
    assert wb.workload(tmp_path / "list.txt").table()["problem"][0] == top[0].removesuffix("+W")


def test_ranks_add_up(tmp_path):
    for rank in (0, 1):
        made = Trace().call(linear(64, 64, 64), 1, times=50).call(linear(128, 64, 64), 100 + rank)
        made.write(tmp_path / f"rank{rank}.json")
    for given in (tmp_path, str(tmp_path / "rank*.json")):
        rows = wb.workload(given).table()["calls", "measured_total_ms"].rows()
        assert rows == [(2, pytest.approx(0.201)), (100, pytest.approx(0.1))]


def test_both_gradients_are_problems_and_share_their_time():
    trace, work = wb.load(RESNET), wb.workload(RESNET).table()
    both = next(problem for problem in trace.table()["problem"] if problem.endswith("B+W")).removesuffix("B+W")
    assert {both + "B", both + "W"} <= set(work["problem"])
    assert work["measured_total_ms"].sum() == pytest.approx(trace.table()["total_ms"].sum())


def test_misses_are_ranked_by_measured_time(tmp_path):
    made = Trace(MI250).call(linear(72, 64, 64), 1, times=50).call(linear(136, 64, 64), 100)
    made.call(linear(1024, 512, 1024), 500)
    coverage = wb.load(SAMPLES / "tensile/tuning.txt").coverage(made.write(tmp_path / "trace.json"))
    assert coverage.table()["outcome", "calls"].rows() == [("exact", 1), ("miss", 1), ("miss", 50)]
    assert {"total_ms", "measured_total_ms"} <= set(coverage.brief_columns())
    (written,) = coverage.write_missing(tmp_path / "misses.txt")
    assert [line.split()[2] for line in written.read_text().splitlines()] == ["136", "72"]


def test_misses_are_written_with_the_keys_that_tunableop_really_uses(tmp_path):
    header, *rows = (VECTORS / "traces/tunable_results.csv").read_text().splitlines()
    results = parsed(f"{header}\n{rows[0]}\n", "results.csv")
    (written,) = results.coverage(VECTORS / "traces/tunable.pt.trace.json.gz").write_missing(tmp_path / "untuned.csv")
    assert set(written.read_text().splitlines()) == {row.rsplit(",", 2)[0] for row in rows[1:]}


def test_the_kernel_that_ran_is_held_against_the_one_that_the_file_picks():
    made = Trace(MI250).call(linear(64, 64, 1024), 5, TILE.format("16x16x64"))
    made.call(linear(64, 2048, 1024), 9, TILE.format("32x32x64"), times=9)
    made.call(linear(64, 2048, 1024), 9, TILE.format("128x128x64"))
    made.call(linear(64, 128, 1024), 1, "some_triton_kernel")
    coverage = wb.load(LOGIC).coverage(parsed(made.text()))
    assert coverage.table()["ran_as_tuned"].to_list() == [False, True, None]
    assert "tile_m 32 → 128" in coverage.table("other_kernel")["what_differs"].item()
    told = "1 ran the file's kernel, 1 ran another, for 1 the kernels' names cannot be compared."
    assert coverage.summary().sentence.endswith(told)


@pytest.mark.parametrize(
    ("picked", "ran", "verdict"),
    [
        ("Cijk_A_MT16x16x64_PLR1_WGM8", "Cijk_A_MT16x16x64_PLR1_WGM1.kd", True),
        ("Cijk_A_MT16x16x64_PLR1", "Cijk_A_MT16x16x64_PLR0", False),
        ("Cijk_A_MT16x16x64_PLR1_NEW1", "Cijk_A_MT16x16x64_PLR1_OLD1", None),
        ("_ZN5aiter11bf16gemm_32E", "aiter::bf16gemm_32", True),
        ("_ZN5aiter11bf16gemm_32E", "aiter::bf16gemm_64", False),
        ("Gemm_Hipblaslt_4711", "Cijk_A_MT16x16x64_PLR1", None),
        ("ConvBinWinogradRxSf2x3", "miopenSp3AsmConv_v30_3_1_gfx9_fp32_f2x3_stride1", None),
    ],
)
def test_kernels_are_compared_only_where_they_are_named_alike(picked, ran, verdict):
    assert is_same_kernel(picked, ran) is verdict


def test_a_library_for_another_gpu_answers_nothing():
    traces = (parsed(Trace(gpu).call(linear(1024, 512, 1024), 5).text()) for gpu in (MI250, MI300X))
    ours, other = (wb.load(SAMPLES / "tensile/library").coverage(trace).table().row(0, named=True) for trace in traces)
    assert (ours["found"], other["found"]) == (True, False)
    assert "is for gfx90a" in other["reason"]
