import pytest

import workbench as wb
from tests.support.rocfft import ARCH, BEFORE, opened

MAP = wb.load(BEFORE)
FULL = "64_sp_ip_complex_fwd_batch_1000_istride_1_ostride_1_idist_64_odist_64_ioffset_0_ooffset_0"


@pytest.mark.parametrize(
    ("question", "token"),
    [
        (FULL, FULL),
        ("64 batch=1000", FULL),
        ("64 batch=1000 backward", "64_sp_ip_complex"),
        ("gfx90a:xnack- 64_sp_ip_complex", "64_sp_ip_complex"),
        ("64x100, Single, out-of-place", "64_100_sp_op_complex"),
        ("lengths=400 kind=real op", "400_sp_op_real_fwd"),
        ({"lengths": [1000], "precision": "double", "placement": "op"}, "1000_dp_op_complex"),
    ],
)
def test_a_problem_can_be_put_in_several_ways(question, token):
    assert MAP.resolve(question).token == token


@pytest.mark.parametrize(
    ("question", "reason"),
    [
        ("200", "tuned only as a step"),
        ("1000 double ip", "such as 1000_dp_op_complex"),
        ("gfx942 64", "This map is for gfx90a"),
        ("77", "Nothing of this size"),
    ],
)
def test_a_miss_says_why(question, reason):
    match = MAP.resolve(question)
    assert not match.found
    assert reason in match.reason


def test_every_key_is_listed_in_order_with_the_padding_of_a_real_transform():
    attempts = MAP.resolve("10x6 real ip").attempts
    assert [(a.arch, a.form) for a in attempts] == [(a, f) for a in (ARCH, "any") for f in ("full", "minimal")]
    assert "istride_1_12_ostride_1_6_idist_72_odist_36" in attempts[0].token


@pytest.mark.parametrize(
    "question", ["", "gfx90a", "64 quad", "0", "1x2x3x4", "64 sp dp", "64 istride=1,2", "64 n=2", 7]
)
def test_a_bad_question_is_explained(question):
    with pytest.raises(wb.WorkbenchError, match="Give a token"):
        MAP.resolve(question)


def test_a_map_for_several_gpus_asks_for_one():
    both = MAP.overlay(opened(BEFORE.read_text().replace(ARCH, "gfx942")))
    with pytest.raises(wb.WorkbenchError, match="several GPUs"):
        both.resolve("64")
    assert both.resolve("64", "gfx942").arch == "gfx942"


def test_tokens_are_decoded_into_columns():
    row = MAP.table().filter(problem=FULL).row(0, named=True)
    parts = {
        "lengths": [64],
        "precision": "single",
        "placement": "ip",
        "kind": "complex",
        "batch": 1000,
        "istride": [1],
    }
    assert parts.items() <= row.items()


def test_a_minimal_token_is_told_of_the_full_one_that_could_win():
    assert FULL in MAP.resolve("64_sp_ip_complex").notes[0]
    assert not MAP.resolve("64 batch=2").notes
