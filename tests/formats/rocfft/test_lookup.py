import pytest

import workbench as wb
from tests.formats.rocfft.support import ARCH, BEFORE, opened
from tests.support.paths import SAMPLES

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


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("rocfft-bench --length 64 -t 0 --precision single", "64 single ip complex fwd"),
        ("./rocfft-bench --length 96 100 64 -o -b 10 -N 5 --double", "64x100x96 double op batch=10"),
        (
            "[0] rocfft-bench --length 8 64 -b 2 -t 3 --itype 3 --istride 40 1 --idist=320 --odist 0 --ioffset 0 0",
            "64x8 real bwd batch=2 istride=1,40 idist=320",
        ),
        ("64 x 100 x 96 float out of place", "64x100x96 single op"),
        ("400 R2C op", "400 real fwd op"),
        ("400 z2d", "400 double real bwd"),
    ],
)
def test_other_ways_to_ask(text, words):
    document = wb.load(SAMPLES / "rocfft/gfx90a_before.dat")
    assert document.resolve(text).attempts == document.resolve(words).attempts


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("rocfft-bench --length 64 --ngpus 2", "--ngpus"),
        ("rocfft-bench --length 64 -t 7", "-t 7"),
        ("rocfft-bench --length 64 -o stray", "stray"),
        ("hipblaslt-bench -m 64", "hipblaslt-bench"),
        ("16,384", "thousands"),
        ("64 batch=1,000", "thousands"),
        ("64 r2c bwd", "direction twice"),
        ("gfx90a gfx942 64", "several GPUs"),
    ],
)
def test_what_is_not_understood_is_refused_by_name(text, named):
    with pytest.raises(wb.WorkbenchError, match=named):
        wb.load(SAMPLES / "rocfft/gfx90a_before.dat").resolve(text)


def test_the_answer_repeats_the_question():
    reason = wb.load(SAMPLES / "rocfft/gfx90a_before.dat").resolve("rocfft-bench --length 8 64 -t 2").reason
    assert reason.endswith("Understood as 64×8 real forward, single precision, in place, batch 1.")
