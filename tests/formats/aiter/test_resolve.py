import pytest

import workbench as wb
from tests.formats.aiter.support import AFTER, BF16, FOLDER, GEMM, MOE, table, without

LAYER, MOE_LAYER = "N=2048 K=3072", "model_dim=4096 inter_dim=512"


@pytest.mark.parametrize(
    ("m", "n", "tuned", "expected"),
    [
        (90, 64, (90, 96, 128), ("exact", 90)),
        (90, 64, (96, 128), ("fine", 96)),
        (90, 64, (112, 128), ("coarse", 128)),
        (257, 64, (272, 288), ("fine", 288)),
        (1025, 64, (1056, 1088), ("fine", 1088)),
        (4097, 64, (4160, 4224), ("fine", 4224)),
        (9000, 4096, (8192, 16384), ("coarse", 16384)),
        (9000, 4097, (8192, 16384), ("coarse", 8192)),
        (64, 64, (80, 128), (None, None)),
    ],
)
def test_padding(m, n, tuned, expected):
    answer = table(*({"M": size, "N": n, "kernelName": f"k{size}"} for size in tuned)).resolve(f"M={m} N={n} K=3072")
    assert (answer.attempt, answer.padded_m) == expected
    assert (answer.found, answer.winner) == ((True, f"k{expected[1]}") if expected[0] else (False, None))


@pytest.mark.parametrize(("tokens", "expected"), [(3, 4), (4, 4), (5, None), (20000, 32768), (100000, 32768)])
def test_moe_rounds(tokens, expected):
    document = table({"token": 4}, {"token": 5}, {"token": 32768}, header=MOE)
    assert document.resolve(f"token={tokens} {MOE_LAYER}").padded_m == expected


def test_moe_falls_back_on_any_activation_before_a_lower_tier():
    gelu = {"act_type": "ActivationType.Gelu"}
    document = table({"token": 32768}, {"token": 131072, **gelu}, {"_tag": "flydsl_fallback"}, header=MOE)
    question = f"token=200000 {MOE_LAYER} act_type=Silu"
    assert document.resolve(question).row_id == 1 and "Gelu" in document.resolve(question).notes[0]
    assert document.remove_entry(1).resolve(question).attempt == "lower tier"
    assert not document.resolve(f"token=16 {MOE_LAYER} act_type=Silu").found


def test_batched_families_take_the_exact_size_only():
    document = table({"B": 2}, header=GEMM.replace("M", "B,M"), name="bf16_tuned_batched_gemm")
    assert [document.resolve(f"B=2 M={m} {LAYER}").found for m in (15, 16)] == [False, True]


def test_a_flag_that_is_not_named_is_off():
    document = table({"bias": True}, {"bias": "FALSE"}, {"M": 32, "bias": True}, header=BF16)
    assert [document.resolve(f"M=16 {LAYER} {flag}").row_id for flag in ("bias=1", "", "dtype=bf16")] == [0, 1, 1]
    assert not document.resolve(f"M=32 {LAYER}").found


def test_a_lone_table_with_no_gfx_serves_any_gpu_of_its_cu_count():
    question = f"gfx=gfx1250 cu_num=256 M=16 {LAYER}"
    assert table({}, header=without(GEMM, "gfx")).resolve(question).found
    assert not table({}).resolve(question).found
    assert not table({}, header=MOE).resolve(f"gfx=gfx1250 token=16 {MOE_LAYER}").found


def test_a_miss_names_what_is_near():
    document = table({}, {"M": 512})
    assert document.resolve(f"M=100 {LAYER}").notes == ("The nearest that is tuned: M=16 or M=512.",)
    assert document.resolve("M=16 N=2048 K=1").notes == ("It is tuned with K=3072.",)
    assert document.resolve(f"gfx942 M=16 {LAYER}").notes == ("It is tuned with gfx=gfx950 cu_num=256.",)


@pytest.mark.parametrize(
    "question",
    [
        "90x2048x3072",
        "m = 90, n = 2048, k = 3072 GFX=gfx950",
        "[aiter] shape is M:90, N:2048, K:3072, not found tuned config in /c/a8w8_blockscale_tuned_gemm.csv, will use",
        "shape is M:90, N:2048, K:3072, found padded_M: 96, N:2048, K:3072 is tuned on cu_num = 256 in /x.csv , kernel",
    ],
)
def test_ways_to_ask(question):
    assert wb.load(AFTER).resolve(question).reason.endswith(f"Understood as gfx=gfx950 cu_num=256 M=90 {LAYER}.")


@pytest.mark.parametrize(
    ("question", "message"),
    [
        (f"M=16 {LAYER}", "Add gfx=gfx1250 or gfx=gfx950"),
        ("M=16 N=2048", "Give K too"),
        (f"M=1.5 {LAYER}", "whole number"),
        (f"M=1 M=2 {LAYER}", "given twice"),
        (f"M=1 {LAYER} colour=red", "colour is no part of the key"),
        (f"M=1 {LAYER} quickly", "'quickly' is not name=value"),
        (f"M=1 {LAYER} family=tuned_fmoe", "no family tuned_fmoe"),
    ],
)
def test_a_bad_question_says_what_to_change(question, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        table({}, {"gfx": "gfx1250"}).resolve(question)


def test_a_folder_infers_the_family_where_only_one_fits():
    folder = wb.load(FOLDER / "configs")
    assert "model_configs/lark" in folder.resolve("M=9 N=7168 K=2048").reason
    assert folder.resolve(f"token=9 {MOE_LAYER}").padded_m == 16
    assert not folder.resolve("M=1 N=1 K=1").found
    with pytest.raises(wb.WorkbenchError, match="Add family=a8w8_blockscale_tuned_gemm or family=bf16_tuned_gemm"):
        folder.resolve(f"M=16 {LAYER}")
    assert folder.resolve(f"M=16 {LAYER} family=bf16_tuned_gemm").backend == "torch"
