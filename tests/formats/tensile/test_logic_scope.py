"""Which GEMMs a logic file serves: in a diff, in a look-up, and when a size is typed."""

import pytest

import workbench as wb
from tests.formats.tensile.support import KERNELS, logic_solution, logic_text
from workbench.actions.registry import load_source
from workbench.core.errors import EditError
from workbench.core.source import Source
from workbench.formats.tensile.logic.document import parse_fitting_size

ROWS = [((8, 8, 1, 8), 0), ((8, 8, 1, 7), 0)]
TEXT = logic_text(ROWS)


def load(text):
    return load_source(Source("logic.yaml", text.encode()))


def with_solution(rule="GridBased", **parameters):
    return load(logic_text(ROWS, [logic_solution(0, KERNELS[0], **parameters)], rule))


@pytest.mark.parametrize(
    ("after", "cause"),
    [
        (TEXT.replace("gfx90a", "gfx942"), "ArchitectureName gfx90a → gfx942"),
        (TEXT.replace("gfx90a", "{Architecture: gfx90a, CUCount: 104}"), "CUCount none → 104"),
        (TEXT.replace("DeviceEfficiency", "CUEfficiency"), "PerfMetric DeviceEfficiency → CUEfficiency"),
        (logic_text(ROWS, rule="Equality"), "LibraryType GridBased → Equality"),
        (logic_text(ROWS, DestDataType=0), "DestDataType Half → Float"),
        (logic_text(ROWS, TransposeB=1), "TransposeB off → 1"),
        (logic_text(ROWS, DataTypeA=11), "DataTypeA Half → Float8_fnuz"),
        (logic_text(ROWS, F32XdlMathOp=10), "F32XdlMathOp Float → XFloat32"),
        (logic_text(ROWS, StridedBatched=False), "StridedBatched true → false"),
        (logic_text(ROWS, UseNovelty=True), "UseNovelty false → true"),
    ],
    ids=range(10),
)
def test_another_scope_fails_the_gate(after, cause):
    diff = wb.diff(load(TEXT), load(after))
    assert diff.summary().sentence.startswith(f"No longer serves TN Half on gfx90a ({cause}).")
    assert (len(diff.gate()), len(diff.summary().warnings), diff.table().height) == (1, 1, 2)


@pytest.mark.parametrize(
    "after",
    [
        TEXT.replace("4.33.0", "5.0.0"),
        TEXT.replace("[Device 0000]", "[Device 0000, Device 0001]"),
        logic_text(ROWS, mapping=True, TransposeA=1, TransposeB=0),
        logic_text(ROWS, DataTypeA=4, DataTypeE=4, F32XdlMathOp=0, StridedBatched=True, UseScaleAB="", BiasSrc="D"),
        logic_text(ROWS, UseNovelty=False, IndexUnrollM=0, IndexAssignmentsMetadata=[3, 0, 2], DataTypeMXSA=22),
    ],
    ids=range(5),
)
def test_a_harmless_header_passes(after):
    diff = wb.diff(load(TEXT), load(after))
    assert (diff.gate(), diff.summary().warnings) == ([], ())
    assert diff.summary().sentence == "No change in 2 sizes. Both are for TN Half on gfx90a."


def test_a_pool_for_another_gpu_says_so():
    pool = logic_text(None, rule="FreeSize")
    assert wb.diff(load(pool), load(pool.replace("gfx90a", "gfx942"))).summary().sentence.startswith("No longer")


@pytest.mark.parametrize("demand", [{"AssertSummationElementMultiple": 8}, {"AssertSizeGreaterThan": {3: 7}}])
def test_a_size_that_its_new_solution_rejects_is_lost(demand):
    loose, strict = with_solution("Equality"), with_solution("Equality", **demand)
    (reason,) = wb.diff(loose, strict).gate()
    assert reason.startswith("1 size lost; m=8 n=8 batch=1 k=7 is no longer served, as its solution needs k ")
    assert wb.diff(strict, loose).gate() == []
    assert [(finding.code, finding.row_id) for finding in strict.check()] == [("rejected-size", 1)]


def test_differences_with_no_effect_are_listed_apart():
    off = with_solution(StaggerU=0, StaggerUStride=256, _staggerStrideShift=2, _DepthU=64)
    diff = wb.diff(off, with_solution(StaggerU=0, StaggerUStride=0, StaggerUMapping=0, _staggerStrideShift=0))
    assert (diff.changes().height, diff.table("solutions").height) == (0, 0)
    listed = set(diff.table("derived_changes")["parameter"])
    assert listed == {"StaggerUStride", "StaggerUMapping", "_staggerStrideShift", "_DepthU"}
    assert "4 parameters changed with no effect" in diff.summary().notes[0]
    on = [with_solution(StaggerU=32, StaggerUStride=stride) for stride in (256, 0)]
    assert wb.diff(*on).changes().height == 2


@pytest.mark.parametrize(
    ("words", "misfit"),
    [
        ("NT", "NT"),
        ("TN f64", "Double"),
        ("Half out=Half", "out=Half"),
        ("compute_type=xf32", "xf32"),
        ("arch=gfx942", "arch=gfx942"),
        ("grouped", "grouped"),
        ("activation=gelu", "activation=Gelu"),
        ("bias bias_type=bf16", "bias_type=BFloat16"),
        ("scale_ab=Vector", "scale_ab=Vector"),
    ],
)
def test_a_gemm_that_does_not_fit_the_file_is_a_miss_and_is_not_added(words, misfit):
    logic = load(logic_text(ROWS, DestDataType=0, UseBias=1, BiasDataTypeList=[0, 4], UseScaleAB="Scalar"))
    answer = logic.resolve(f"8x8x8 {words}")
    assert not answer.found
    assert answer.reason.startswith(f"This file is for TN Half out=Float on gfx90a, not for {misfit}. Understood as")
    with pytest.raises(EditError, match=f"not for {misfit}"):
        parse_fitting_size(logic, f"9x9x9 {words}")


def test_what_a_question_leaves_unsaid_is_the_files():
    logic = load(logic_text(ROWS, DestDataType=0, UseBias=1))
    assert logic.resolve("8x8x8 bias").reason.endswith("as m=8 n=8 batch=1 k=8 TN Half out=Float bias arch=gfx90a.")
    assert logic.resolve("hipblaslt-bench --transA C --d_type f32_r arch=gfx90a:xnack-").found
    assert not logic.resolve("hipblaslt-bench --transA T").found
    wide = load(logic_text(ROWS, ComputeDataType=4, HighPrecisionAccumulate=True))
    assert [wide.resolve(f"8x8x8 compute_type={name}").found for name in ("f32", "f16")] == [True, False]
    assert load(TEXT).resolve("hipblaslt-bench --transA T").found
    assert parse_fitting_size(logic, "9x9x9 TN fp16") == (9, 9, 1, 9)
