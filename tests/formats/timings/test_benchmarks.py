"""The output of hipblaslt-bench and dnn-benchmarking, and lines that give no timing. All of it is invented."""

import json

import pytest

from tests.support.configs import codes, parsed


def block(position, us, m=64, before=(), between=(), after=()):
    arguments = {"transA": "T", "transB": "N", "batch_count": 1, "m": m, "n": 32, "k": 16, "a_type": "f16_r"}
    cells = {**dict(before), **arguments, **dict(between), "hipblaslt-Gflops": 1, "us": us, **dict(after)}
    return f"[{position}]:{','.join(cells)}\n    {','.join(map(str, cells.values()))}\n"


def candidates(document, *columns):
    return document.table("candidates").select(columns).rows()


@pytest.mark.parametrize(
    "between",
    [
        lambda n: {"lowest-avg-freq": 1700 + n, "avg-MCLK": 900 + n},
        lambda n: {"Total Granularity": n, "#CU's": 304, "avg-freq_0": n},
        lambda n: {"use_gpu_timer": 0, "something new": n},
        lambda n: {**({"splitK": 4} if n else {}), "rotating_buffer": 0, "flush": 0},
        lambda n: {"rotating_buffer": 0, **({"wgm": 4} if n else {})},
    ],
)
def test_what_differs_between_candidates_makes_no_new_problem(between):
    bench = parsed("".join(block(n, 9 - n, between=between(n)) for n in range(2)))
    assert bench.table("problems").select("problem", "winner").rows() == [("TN m=64 n=32 batch=1 k=16 f16_r", "[1]")]


def test_other_arguments_make_another_problem_and_other_results_are_kept():
    split = {"splitK": 2}
    bench = parsed("".join(block(0, 5, between={**split, "flush": n}, after={"norm_error": n}) for n in range(2)))
    assert [(name[-5:], error) for name, error in candidates(bench, "problem", "norm_error")] == [
        ("f16_r", 0),
        ("r (2)", 1),
    ]


def test_a_function_name_and_a_grouped_size():
    bench = parsed(block(0, 5, "(64,32)", before={"function": "matmul"}, between={"alpha": "(1,0)"}))
    assert candidates(bench, "problem", "time_ms") == [("TN m=(64,32) n=32 batch=1 k=16 f16_r", 0.005)]


def test_any_line_end_will_do():
    assert candidates(parsed(f"A banner\n{block(0, 5)}".replace("\n", "\r")), "time_ms") == [(0.005,)]


def test_a_winner_counts_once_even_alone():
    bench = parsed(f"{block(0, 5)}Winner:\n{block(0, 5)}Winner:\n{block(3, 7, 128)}")
    assert bench.table()["time_ms"].to_list() == [0.005, 0.007]


@pytest.mark.parametrize(
    ("text", "where"),
    [
        (f"hipBLASLt version: 1\n{block(0, 5)}error: NO solution found!\n", "line 4"),
        (block(0, 5) + block(0, 5).removeprefix("[0]:"), "line 3"),
        (
            "autotune: engine A: iter 1/2, time=1ms\nautotune: engine A: iter 2/2, time=1,5ms\n"
            "autotune: ranking complete - 1 succeeded, 0 failed\n",
            "line 2",
        ),
        ("autotune: engine A: iter 1/1, time=1ms\nautotune: ranking complete - 1 succeeded, 2 failed\n", "line 2"),
        ("0,64_sp,0.5,k\nSSN,Problem,MS,KernelName\n1,64_sp,0.9,k\n", "line 1"),
    ],
)
def test_a_line_that_gave_no_timing_is_reported(text, where):
    assert [(finding.code, finding.where) for finding in parsed(text).check()] == [("unread-line", where)]


def plan(ms, **more):
    return {"kernel": {"median_ms": ms}, **more}


def graph(ms=2.0, graph_id="aa", **more):
    result = {"engine": {"name": "A"}, "status": "success", "ootb": plan(ms), **more}
    return {"graph_name": "conv", "graph_id": graph_id, "status": "ok", "results": [result]}


def suite(*graphs):
    return parsed(json.dumps({"schema_version": 2, "graphs": graphs}))


def test_graphs_of_one_name_are_told_apart_by_id():
    csv = parsed("graph_name,graph_id,engine_name,kernel_median_ms\nconv,bb,A,9\nconv,aa,A,2\n")
    for document in (csv, suite(graph(), graph(9, "bb"))):
        assert sorted(candidates(document, "problem", "time_ms")) == [("conv (aa)", 2), ("conv (bb)", 9)]


@pytest.mark.parametrize(
    ("tuned", "expected"),
    [
        ({"oracle": plan(1.5)}, [("oracle", 1.5, None), ("", 2, None)]),
        ({"oracle": plan(1.5, correctness={"match": False})}, [("", 2, None), ("oracle", None, "wrong output")]),
        ({"oracle": {"status": "error", "error": "x"}}, [("", 2, None), ("oracle", None, "tuning failed: x")]),
        ({"oracle": None, "oracle_error": "x"}, [("", 2, None), ("oracle", None, "tuning failed: x")]),
        ({"oracle": plan(1.5), "verdict": "failed"}, [("", None, "wrong output"), ("oracle", None, "wrong output")]),
    ],
)
def test_the_tuned_plan_is_a_variant_of_its_engine(tuned, expected):
    assert candidates(suite(graph(**tuned)), "knobs", "time_ms", "error") == expected


def test_a_graph_that_failed_is_a_problem_with_no_winner():
    failed = {"graph_name": "bad", "status": "error", "error": "no such tensor", "results": []}
    csv = "graph_name,engine_name,status,kernel_median_ms,message\nconv,A,success,2,\nbad,,error,,no such tensor\n"
    for document in (suite(graph(), failed), parsed(csv)):
        assert document.table("problems").select("problem", "winner").rows() == [("conv", "A"), ("bad", None)]
        assert codes(document)[0] == "no-winner"
        assert "no such tensor" in document.check()[0].message
