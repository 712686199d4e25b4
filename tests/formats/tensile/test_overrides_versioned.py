"""hipBLASLt's rows with a `schema_version`. All rows here are invented."""

import pytest

import workbench as wb
from tests.support.configs import codes, parsed
from tests.support.paths import SAMPLES
from workbench.core.errors import EditError

LIBRARY = SAMPLES / "tensile/library"
CELLS = dict(
    pair.split("=")
    for pair in """schema_version=2 git_version=0123abcd transA=T transB=N m=64 n=64 k=64 batch_count=1 a_type=f16_r
    b_type=f16_r c_type=f16_r d_type=f16_r compute_type=f32_r compute_input_type_a=4 compute_input_type_b=4 lda=64
    ldb=64 ldc=64 ldd=64 stride_a=0 stride_b=0 stride_c=0 stride_d=0 lde=0 stride_e=0 batch_mode=0 epilogue=1
    gradient=0 bias_type=255 bias_stride=0 bias_vector=0 aux_type=255 scaleA_format=0 scaleB_format=0 scaleA=0 scaleB=0
    scaleC=0 scaleD=0 scaleE=0 scaleAlphaVec=0 amaxD=0 swizzle_a=0 swizzle_b=0 streamk_tile_scheduling=0
    sm_count_target=0 uniform_summation_order=0 gcnArchName=gfx90a:sramecc+:xnack- CUs=104 solution_index=0
    kernel_name=Cijk_Invented solution_name=Cijk_Invented_GSU1 required_workspace=4096 us=5.5 complete=1 budget_ms=0
    tuning_mode=tune search_all_kernels=1 search_max_candidates=0 search_workspace=0 cold_iters=2 hot_iters=10
    flush_icache=1 rotating_mb=0""".split()  # noqa: SIM905
)


def row(**changed):
    cells = {name: str(cell) for name, cell in (CELLS | changed).items() if cell is not None}
    return f"    {','.join(cells)}\n{','.join(cells.values())}\n"


def cache(*rows):
    return "Git Version: 0123abcd\n" + "\n".join(rows)


@pytest.mark.parametrize(
    "text", [cache(row()), row(), cache(row()).replace("\n", "\r\n"), cache(row(schema_version=1))]
)
def test_a_sound_file_has_no_findings(text):
    overrides = parsed(text)
    assert (codes(overrides), overrides.save_refusal()) == ([], None)
    assert overrides.table().select("solution_index", "time_ms", "in_force").rows() == [(0, 0.0055, True)]
    assert "HIPBLASLT_TUNING_MODE=cache HIPBLASLT_TUNING_CACHE_PATH=" in overrides.usage()


def test_the_wider_key_keeps_rows_apart():
    others = [{"lda": 128}, {"epilogue": 36, "bias_vector": 1}, {"d_type": "f32_r"}, {"gcnArchName": "gfx942"}]
    others += [{"scaleA": 1, "scaleB": 1, "scaleA_format": 2, "scaleB_format": 2}]
    overrides = parsed(cache(row(), *(row(solution_index=n, **other) for n, other in enumerate(others, 1))))
    assert (codes(overrides), overrides.table()["in_force"].all()) == ([], True)
    asked = ("lda=128", "activation=gelu", "c_type=f16 out=f32", "arch=gfx942", "scale_ab=Vector")
    assert [overrides.resolve(f"64x64x64 {words}").winner for words in asked] == ["1", "2", "3", "4", "5"]
    assert [overrides.resolve(problem).winner for problem in overrides.table()["problem"]] == list("012345")


def test_the_last_finished_search_wins():
    overrides = parsed(cache(row(solution_index=1), row(solution_index=2), row(solution_index=3, complete=0)))
    assert overrides.table()["in_force"].to_list() == [False, True, False]
    assert overrides.resolve("64x64x64").winner == "2"
    assert overrides.remove_row(overrides.table()["problem"][0]).resolve("64x64x64").winner == "1"


@pytest.mark.parametrize(
    ("changed", "words"),
    [
        ({"kernel_name": "", "solution_name": ""}, "no kernel_name"),
        ({"lda": None}, "no lda"),
        ({"scaleA": 2}, "scaleA cannot be '2'"),
        ({"schema_version": 3}, "schema_version is '3'"),
    ],
)
def test_a_row_that_hipblaslt_passes_over(changed, words):
    overrides = parsed(cache(row(**changed)))
    assert (codes(overrides), overrides.table()["in_force"][0]) == (["rejected-row"], False)
    assert words in overrides.check()[0].message


@pytest.mark.parametrize("kept", [40, -60])
def test_a_half_written_row_does_not_hide_the_next(kept):
    overrides = parsed(cache(row(m=8)[:kept], row()))
    assert (set(codes(overrides)), overrides.save_refusal()) == ({"stray-line"}, None)
    assert overrides.table()["m"].to_list() == [64]


def test_an_edit_leaves_a_usable_row():
    overrides = parsed(cache(row()))
    with pytest.raises(EditError, match="kernel name of solution 104, or a library"):
        overrides.set_solution(0, 104)
    edited = overrides.set_solution(0, 7, kernel_name="Cijk_Other")
    dropped = {"solution_name": "", "us": 0, "required_workspace": 0}
    assert edited.to_bytes().decode() == cache(row(solution_index=7, kernel_name="Cijk_Other", **dropped))
    found = overrides.set_solution(0, 104, library=LIBRARY)
    name = wb.load(LIBRARY).solution(104).kernel_name
    assert found.edits[-1].python == f"doc.set_solution(0, '104', kernel_name={name!r})"
    assert parsed(found.to_bytes()).verify(LIBRARY)["status"].to_list() == ["ok"]
    with pytest.raises(EditError, match="would not honour 7400"):
        overrides.set_solution(0, 7400, library=LIBRARY)
