"""Override files that their library would not follow, and edits that must not make one."""

import pytest

import workbench as wb
from tests.formats.tensile.support import results
from tests.support.configs import parsed
from tests.support.paths import SAMPLES
from workbench.core.errors import EditError

KEY = "GemmTunableOp_Half_TN,tn_64_32_16_ld_16_16_64"
ROCM = results(f"{KEY},Default,0.01")
PLAIN_CUDA = f"Validator,PT_VERSION,2.9.0\n{KEY},Default,0.01\n"
CUDA = f"Validator,CUBLASLT_VERSION,12\nValidator,CUDA_DEVICE,9.0\n{PLAIN_CUDA}"


def errors(text):
    return [finding.code for finding in parsed(text).errors]


@pytest.mark.parametrize(("text", "line"), [*((ROCM, n) for n in range(5)), (CUDA, 0), (CUDA, 1)])
def test_losing_any_validator_fails_the_gate(text, line):
    short = text.replace(text.splitlines(keepends=True)[line], "")
    assert (errors(text), len(errors(short))) == ([], 1)
    assert wb.diff(parsed(text), parsed(short)).gate()


@pytest.mark.parametrize(
    ("text", "winner"),
    [
        (ROCM, "Cublaslt_5"),
        (CUDA, "Hipblaslt_5"),
        (CUDA, "Rocblas_-12"),
        (ROCM.replace("GemmT", "GemmAndBiasT"), "Rocblas_-12"),
        (ROCM.replace("Half", "c10::complex<float>"), "Hipblaslt_5"),
    ],
)
def test_a_winner_of_another_back_end_is_refused_and_is_an_error(text, winner):
    with pytest.raises(EditError, match=winner):
        parsed(text).set_solution(0, winner)
    broken = text.replace("Default", f"Gemm_{winner}")
    assert errors(broken) == ["foreign-winner"]
    assert parsed(broken).set_solution(0, "Default").errors == []


def test_a_bare_index_is_no_winner_for_cuda():
    with pytest.raises(EditError, match="CUDA"):
        parsed(PLAIN_CUDA).set_solution(0, 5)
    assert parsed(CUDA).set_solution(0, "Cublaslt_5").errors == []


def test_a_misspelt_winner_is_an_error():
    assert errors(ROCM.replace("Default", "Gemm_Hipblas_5")) == ["unknown-winner"]


def test_removing_a_row_tells_of_the_one_that_it_hid():
    file = parsed(results(f"{KEY},Default,0.01", f"{KEY},Gemm_Rocblas_7,0.5"))
    assert file.remove_row(0).edits[-1].description.endswith("which puts Gemm_Rocblas_7 in force")
    assert "in force" not in file.remove_row(1).edits[-1].description
    assert "in force" not in file.remove_row(1).remove_row(0).edits[-1].description


@pytest.mark.parametrize("name", ["tuning.txt", "tunableop_before.csv"])
def test_a_code_fence_is_a_stray_line(name):
    text = (SAMPLES / "tensile" / name).read_text()
    fenced = parsed(f"```csv\n{text}```\n")
    assert fenced.table().equals(parsed(text).table())
    assert "stray-line" in [finding.code for finding in fenced.check()]
    assert fenced.repair().errors == []
