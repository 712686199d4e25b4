"""PyTorch's results files. All rows here are invented."""

import subprocess
from pathlib import Path

import pytest

import workbench as wb
from tests.support.configs import codes, parsed
from tests.support.paths import corpus
from workbench.core.errors import EditError, ReadError

ROCM = {
    "PT_VERSION": "2.9.0",
    "ROCM_VERSION": "7.0.0",
    "HIPBLASLT_VERSION": "100000-abc",
    "GCN_ARCH_NAME": "gfx942:sramecc+:xnack-",
    "ROCBLAS_VERSION": "5.0.0.abc",
}
KEY = "GemmTunableOp_Half_TN,tn_64_32_16_ld_16_16_64"
ROW = f"{KEY},Gemm_Hipblaslt_77,0.01"
TAIL = ",BLAS_PARAMS: - { function: matmul, M: 64, N: 32, K: 16 }"


def results(*lines, **changed):
    validators = [f"Validator,{name},{value}" for name, value in (ROCM | changed).items() if value is not None]
    return "\n".join([*validators, *lines]) + "\n"


@pytest.mark.parametrize(
    ("changed", "expected"),
    [
        ({}, []),
        ({"ROCM_VERSION": None, "HIP_VERSION": "702"}, []),
        ({"PT_VERSION": "2.4.1", "ROCBLAS_VERSION": None}, []),
        ({"PT_VERSION": "2.4.1", "HIPBLASLT_VERSION": None}, ["missing-validator"]),
        ({"ROCBLAS_VERSION": None}, ["missing-validator"]),
        (dict.fromkeys(list(ROCM)[1:]), ["missing-validator"]),
        ({"GCN_ARCH_NAME": None, "GCN_ARCH": "gfx942"}, ["unknown-validator", "missing-validator"]),
        ({"HIP_VERSION": "702"}, ["extra-validator"]),
        ({"CUDA_DEVICE": "9.0:NVIDIA H200"}, ["extra-validator"]),
        ({"ROCM_VERSION": ""}, ["empty-validator"]),
    ],
)
def test_the_set_of_validators(changed, expected):
    assert codes(parsed(results(ROW, **changed))) == expected


def test_cuda_builds_have_other_validators():
    none = dict.fromkeys(list(ROCM)[1:])
    assert codes(parsed(results(f"{KEY},Default,0.1", **none))) == []
    tuned = f"{KEY},Gemm_Cublaslt_id_6_tile_20,0.1"
    assert codes(parsed(results(tuned, **none, CUBLASLT_VERSION="130101", CUDA_DEVICE="9.0:NVIDIA H200"))) == []


def test_a_real_file_has_sound_validators():
    found = codes(wb.load(corpus("tensile/overrides/tunableop_gfx1151_before.csv")))
    assert [code for code in found if "validator" in code] == []


def test_editing_validators():
    overrides = parsed(results("Validator,PT_VERSON,1", "Validator,PT_VERSON,2", ROW))
    assert overrides.remove_validator("PT_VERSON").to_bytes().decode() == results(ROW)
    with pytest.raises(EditError, match="Did you mean PT_VERSION"):
        overrides.set_validator("PT_VERSON", "3")
    with pytest.raises(EditError, match="needs a value"):
        overrides.set_validator("PT_VERSION", " ")
    with pytest.raises(EditError, match="no validator 'HIP_VERSION'"):
        overrides.remove_validator("HIP_VERSION")


def test_what_follows_the_time_is_kept():
    overrides = parsed(results(ROW + TAIL))
    assert (codes(overrides), overrides.table()["time_ms"].to_list()) == ([], [0.01])
    assert overrides.set_solution(0, "Default").to_bytes().decode() == results(f"{KEY},Default,0{TAIL}")
    for saved in (results(ROW + TAIL).replace("\n", "\r\n"), results(ROW + TAIL).replace(",", ";")):
        assert parsed(saved).repair().to_bytes().decode() == results(ROW + TAIL)
    assert wb.merge(parsed(results()), overrides).document.to_bytes().decode() == results(ROW + TAIL)
    merged = wb.merge(overrides, parsed(results(f"{KEY},Default")), policy="theirs").document
    assert merged.to_bytes().decode() == results(f"{KEY},Default,0{TAIL}")


def test_a_decimal_comma_is_not_taken_for_a_tail():
    with pytest.raises(ReadError, match=r"line 6: .*its decimals"):
        parsed(results(ROW.replace("0.01", "0,01")))


def test_stray_lines_are_reported_and_kept():
    text = results('# a note, "open; quote', f"# {ROW}", ROW, '"so far', "done")
    overrides = parsed(text)
    assert [(f.code, f.severity, f.where) for f in overrides.check()] == [
        *(("stray-line", "warning", f"line {line}") for line in (9, 10)),
        *(("stray-line", "info", f"line {line}") for line in (6, 7)),
    ]
    assert (overrides.table().height, overrides.save_refusal()) == (1, None)
    assert overrides.set_solution(0, 5).to_bytes().decode() == text.replace('_77,0.01\n"', '_5,0\n"')
    assert parsed(text.replace("\n", "\r\n")).repair().to_bytes().decode() == text


def test_a_garbled_key_is_reported():
    assert codes(parsed(results(ROW.replace("tn_", "**tn_")))) == ["unknown-key"]


def test_a_last_row_is_read_without_a_time():
    text = results(f"{KEY},Gemm_Hipblaslt_77")
    assert codes(parsed(text)) == ["no-time"]
    unended = parsed(text.rstrip())
    assert (codes(unended), unended.table()["solution_index"][0], unended.save_refusal()) == (
        ["open-end", "no-time"],
        77,
        None,
    )


@pytest.mark.parametrize(
    ("typed", "winner"),
    [
        ("Rocblas_-9", "Gemm_Rocblas_-9"),
        (" gemm_ROCBLAS_-9", "Gemm_Rocblas_-9"),
        ("hipblaslt_78", "Gemm_Hipblaslt_78"),
        ("Hipblaslt_tn_78", "Gemm_Hipblaslt_TN_78"),
        ("DEFAULT", "Default"),
    ],
)
def test_a_winner_as_the_table_shows_it(typed, winner):
    assert parsed(results(ROW)).set_solution(0, typed).table()["winner"][0] == winner


KINDS = (
    "GemmTunableOp_float_TN,tn_8_8_8_ld_8_8_8",
    "GemmTunableOp_float_TN,tn_8_8_8_ld_16_8_8",
    "GemmAndBiasTunableOp_float_TN,tn_8_8_8_ld_8_8_8",
    "GemmTunableOp_tf32_TN,tn_8_8_8_ld_8_8_8",
    "ScaledGemmTunableOp_Float8_e4m3fnuz_Float8_e4m3fnuz_BFloat16_TN,tn_8_8_8_ld_8_8_8_rw_0_bias_None",
    "ScaledGemmTunableOp_Float8_e4m3fnuz_Float8_e4m3fnuz_BFloat16_TN,tn_8_8_8_ld_8_8_8_rw_1_bias_None",
    "ScaledGemmTunableOp_Float8_e4m3fnuz_Float8_e5m2fnuz_Half_TN,tn_8_8_8_ld_8_8_8_rw_0_bias_Half",
)


@pytest.mark.parametrize(
    ("question", "ids"),
    [
        ("8x8x8 float", (0, 1, 2)),
        ("8x8x8 float bias", (2,)),
        ("8x8x8 float bias=0 lda=8", (0,)),
        ("8x8x8 op=GemmAndBias", (2,)),
        ("-m 8 -n 8 -k 8 --transA T --a_type f32_r --lda 16", (1,)),
        ("8x8x8 float compute_type=xf32_r", (3,)),
        ("hipblaslt-bench -m 8 -n 8 -k 8 --transA T --precision f32_r --lda 8", (0,)),
        ("8x8x8 tf32", (3,)),
        ("8x8x8 f8_fnuz", (4, 5, 6)),
        ("8x8x8 scale_ab=Vector", (5,)),
        ("8x8x8 b_type=bf8_fnuz", (6,)),
        ("8x8x8 out=bf16 scale_ab=Scalar", (4,)),
        ("8x8x8 f8_fnuz bias", (6,)),
        ("8x8x8 transB=T", ()),
        (f"{KINDS[1]},Default,0.1", (1,)),
    ],
)
def test_every_stated_part_of_the_key_narrows(question, ids):
    answer = parsed(results(*(f"{key},Gemm_Hipblaslt_{n},0.1" for n, key in enumerate(KINDS)))).resolve(question)
    assert (answer.row_ids, answer.found) == (ids, len(ids) == 1)
    assert "Understood as" in answer.reason


@pytest.mark.parametrize(
    ("name", "gpu"),
    [
        ("results0.csv", 0),
        ("results12.csv", 12),
        ("results00.csv", 0),
        ("my results.csv", 0),
        ("gfx1151.csv", 0),
        ("taken.csv", 0),
        ("v1.2/results", 0),
        ("v1.2/results3", 3),
        ("%d/results0.csv", 0),
    ],
)
def test_usage_leads_pytorch_to_this_file(tmp_path, name, gpu):
    path = tmp_path / name
    path.parent.mkdir(exist_ok=True)
    path.write_text(results(ROW))
    (tmp_path / "taken0.csv").write_text("another file")
    script = f'TMPDIR={tmp_path}; export TMPDIR\n{wb.load(path).usage()}\nprintf %s "$PYTORCH_TUNABLEOP_FILENAME"'
    given = subprocess.run(["sh", "-ec", script], capture_output=True, text=True, check=True).stdout
    before, dot, after = given.rpartition(".")
    opened = given.replace("%d", str(gpu), 1) if "%d" in given else f"{before}{gpu}.{after}" if dot else f"{given}{gpu}"
    assert Path(opened).samefile(path)
    assert (tmp_path / "taken0.csv").read_text() == "another file"
