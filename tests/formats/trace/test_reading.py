"""A trace gives each problem's time as PyTorch counts it, or says why it cannot."""

import gzip
import json
import random
from collections import Counter

import polars as pl
import pytest

import workbench as wb
from tests.support.configs import codes, parsed
from tests.support.paths import SAMPLES, VECTORS, corpus
from tests.support.traces import MI300X, Trace, linear
from workbench.formats.trace import stream

OURS = VECTORS / "traces"
LLAMA, RESNET = OURS / "llama.pt.trace.json.gz", SAMPLES / "traces/resnet.pt.trace.json.gz"
OPERATORS = OURS / "operators.pt.trace.json.gz"
SMALL = linear(64, 32, 16)


def sum_by_op(trace):
    sums = trace.table().group_by("op").agg(pl.sum("calls"), pl.sum("total_ms") * 1000)
    return {op.removeprefix("aten::"): (calls, round(us)) for op, calls, us in sums.rows()}


@pytest.mark.parametrize(("path", "model"), [(LLAMA, "llama"), (RESNET, "resnet")])
def test_totals_are_those_of_pytorch(path, model):
    calls, times = Counter(), Counter()
    for row in json.loads((OURS / f"{model}.key_averages.json").read_text()):
        calls[row["op"]] += row["calls"]
        times[row["op"]] += row["device_time_us"]
    # PyTorch counts the ResNet's very first convolution twice. The profiler asked for a buffer during that call.
    if model == "resnet":
        stem = wb.load(path).table("samples").filter(pl.col("problem").str.starts_with("3-224-224"), iteration=0)
        times["aten::cudnn_convolution"] -= stem["time_ms"].item() * 1000
    assert sum_by_op(wb.load(path)) == {op.removeprefix("aten::"): (calls[op], round(times[op])) for op in calls}


@pytest.mark.parametrize(
    ("name", "totals"),
    [
        ("Qwen_Qwen1.5-0.5B-Chat__1016005", {"mm": (96, 8664), "addmm": (72, 2955), "bmm": (1, 27)}),
        ("resnet_act_checkpoint", {"miopen_convolution": (117, 4948), "convolution_backward": (60, 5437)}),
        ("sglang_Qwen3-8B_prefilldecode", {"mm": (145, 420_306)}),
    ],
)
def test_totals_of_real_traces_from_an_mi300x(name, totals):
    trace = wb.load(corpus("traces", f"{name}.json.gz"))
    assert totals.items() <= sum_by_op(trace).items()
    assert trace.timed_on == ("gfx942", 304)
    # A Tensile kernel's name says which operands are transposed.
    gemms = trace.table().filter(pl.col("kernel").str.starts_with("Cijk")).drop_nulls("transposes")
    for transposes, kernel in gemms["transposes", "kernel"].rows():
        assert kernel.startswith({"TN": "Cijk_Alik_Bljk", "NN": "Cijk_Ailk_Bljk", "NT": "Cijk_Ailk_Bjlk"}[transposes])


def test_sizes_are_as_blas_sees_them():
    head = wb.load(LLAMA).table().row(0, named=True)
    assert [head[name] for name in ("op", "m", "n", "k", "batch", "transposes")] == [
        "aten::mm",
        128256,
        8,
        4096,
        1,
        "TN",
    ]


def test_every_call_is_a_sample():
    trace = wb.load(LLAMA)
    sums = trace.table("samples").group_by("problem", maintain_order=True).agg(pl.len(), pl.sum("time_ms"))
    assert sums["len"].to_list() == trace.table()["calls"].to_list()
    assert sums["time_ms"].to_list() == pytest.approx(trace.table()["total_ms"].to_list())


def test_rarer_operators_are_understood_or_reported():
    trace = wb.load(OPERATORS)
    assert {
        "m=96 n=128 batch=1 k=256 TT BFloat16",
        "m=384 n=96 batch=1 k=256 TN BFloat16 bias",
        "m=128 n=64 batch=1 k=256 TN Float8 out=BFloat16 scale_ab=Scalar",
        "m=128 n=64 batch=1 k=256 TN Int8 out=Int32",
        "32-28-28-3x5-64-14-28-4-1x2-2x1-1x1-0-NCHW-FP16-F",
        "64-14-28-3x5-32-28-28-4-1x2-2x1-1x1-0-NCHW-FP16-B+W",
        "32-28-28-3x3-48-28-28-4-2x2-1x1-2x2-0-NHWC-NHWC-NHWC-FP16-F_g2",
        "32-1-100-1x5-64-1-100-4-0x2-1x1-1x1-0-NCHW-FP16-F",
        "8-6-14-14-3x3x3-16-6-14-14-2-1x1x1-1x1x1-1x1x1-0-NCDHW-FP16-F",
        "32-14-14-4x4-16-28-28-4-1x1-2x2-1x1-0-NCHW-FP16-B (aten::cudnn_convolution_transpose)",
    } <= set(trace.table()["problem"])
    theirs = Counter()
    for row in json.loads((OURS / "operators.key_averages.json").read_text()):
        theirs[row["op"]] += row["device_us"]
    ours = pl.concat(trace.table(name)["op", "total_ms"] for name in ("entries", "unknown"))
    for op, total in ours.group_by("op").sum().rows():
        assert total * 1000 == pytest.approx(theirs[op]), op
    assert trace.table("unknown")["op"].to_list() == ["aten::_grouped_mm", "aten::addmv_"]
    assert {"unknown-operator", "replayed-graph"} == set(codes(trace))
    assert "under a replayed graph" in trace.summary().notes[0]


def test_a_nested_call_counts_once_and_other_threads_do_not_count():
    made = Trace().launch(500, tid=2)
    made.call(SMALL, 10, times=3, within=[("aten::linear", {}), ("aten::matmul", {})])
    aiter = SMALL | {"Input Dims": [[32, 16], [64, 16]]}
    made.call(SMALL, 10, within=[("aiter::gemm_a16w16", aiter)]).call(aiter, 7, op="aiter::gemm_a16w16")
    trace = parsed(made.text())
    assert sum_by_op(trace) == {"mm": (4, 40), "aiter::gemm_a16w16": (1, 7)}
    assert trace.table()["m", "n", "k"].unique().rows() == [(64, 32, 16)]
    assert "91.4% of the GPU's time is in no GEMM" in trace.summary().notes[0]


@pytest.mark.parametrize(
    "args",
    [
        SMALL | {"Input Dims": [[32, 16], [17, 64]]},
        SMALL | {"Input type": ["c10::Novel"] * 2},
        SMALL | {"Input Dims": [[]]},
    ],
)
def test_a_gemm_that_is_not_understood_keeps_its_time(args):
    trace = parsed(Trace().call(SMALL, 10).call(args, 30, times=2).text())
    assert trace.table("unknown")["op", "calls", "total_ms"].rows() == [("aten::mm", 2, 0.06)]
    assert "60.0 µs" in trace.summary().cautions[0].message
    assert "60.0 µs" in wb.workload(trace).summary().cautions[0].message


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (lambda: OURS / "llama_no_shapes.pt.trace.json.gz", "record_shapes=True"),
        (lambda: corpus("traces/sglang_Qwen3-8B_decode.json.gz"), "replayed graph"),
        (
            lambda: Trace().launch(9, by="hipGraphLaunch").text().encode(),
            "100.0% of its GPU time is under a replayed graph",
        ),
        (lambda: Trace().launch(9).text().encode(), "no GEMM or convolution operators"),
        (lambda: Trace().call(SMALL, 1).text().replace('"kernel"', '"other"').encode(), "no work on a GPU"),
        (lambda: Trace().call(SMALL, 1).text().encode()[:-40], "truncated"),
        (lambda: LLAMA.read_bytes()[:100_000], "truncated"),
        (lambda: Trace().call(SMALL, 1).text(indent=1).replace('"dur": 5', '"dur": five').encode(), "line 19"),
    ],
)
def test_a_trace_without_problems_is_refused(source, cause, tmp_path, run):
    path = given if not isinstance(given := source(), bytes) else tmp_path / "trace.json"
    if isinstance(given, bytes):
        path.write_bytes(given)
    for command in (("show", path), ("resolve", SAMPLES / "tensile/tuning.txt", "--list", path)):
        status, _, error = run(*command)
        assert status == 2
        assert cause in error


def test_a_trace_reads_alike_however_it_was_saved(tmp_path, monkeypatch):
    monkeypatch.setattr(stream, "_CHUNK_BYTES", 4096)
    made = Trace()
    for size in range(1, 120):
        made.call(linear(size % 7 + 1, 8, 8), size, kernel='f<},{"a": 1}>')
    expected, root = parsed(made.text()).table(), json.loads(made.text())
    shuffled = random.Random(0).sample(made.events, len(made.events))
    forms = [
        made.text(indent=2).replace("\n", "\r\n").encode(),
        made.text().encode("utf-8-sig"),
        made.text().encode("utf-16"),
        gzip.compress(made.text(separators=(",", ":")).encode()),
        json.dumps(dict(reversed(root.items()))).encode(),
        json.dumps(root | {"traceEvents": [{"ph": "M"}, *shuffled]}).encode(),
    ]
    for form in forms:
        (path := tmp_path / "any name").write_bytes(form)
        assert wb.load(path).table().equals(expected)
        assert wb.load(path).product_name == MI300X["name"]


def test_a_trace_has_a_limit_of_its_own(monkeypatch):
    assert wb.limits.max_trace_bytes >= 4 << 30
    monkeypatch.setattr(wb.limits, "max_file_bytes", 1000)
    monkeypatch.setattr(wb.limits, "max_decompressed_bytes", 1000)
    assert wb.load(LLAMA).kind == "torch-trace"
    monkeypatch.setattr(wb.limits, "max_trace_bytes", 1 << 20)
    with pytest.raises(wb.WorkbenchError, match="max_trace_bytes"):
        wb.load(LLAMA)


def test_a_trace_is_read_only(tmp_path):
    with pytest.raises(wb.WorkbenchError, match=r"read-only|not saved|never"):
        wb.load(LLAMA).save(tmp_path / "copy.json")
