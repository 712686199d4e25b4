"""The commands that rocFFT logs, with options or with a token."""

import pytest

import workbench as wb
from tests.support.paths import SAMPLES

MAP = SAMPLES / "rocfft" / "gfx90a_after.dat"
OFFSETS = "ioffset_0_0_ooffset_0_0"
TOKEN = f"complex_forward_len_64_single_ip_batch_10_istride_1_CI_ostride_1_CI_idist_64_odist_64_{OFFSETS}"


def inverse(lengths, istride, ostride, idist, odist, placement="-o"):
    layout = f"--istride {istride} --ostride {ostride} --idist {idist} --odist {odist} --ioffset 0 0 --ooffset 0 0"
    return f"rocfft-bench --length {lengths} -b 10 {placement} -t 3 --precision single --itype 3 --otype 2 {layout} "


def inverse_token(length):
    layout = f"istride_1_HI_ostride_1_R_idist_201_odist_400_{OFFSETS}"
    return f"rocfft-bench --token real_inverse_len_{length}_single_op_batch_10_{layout}"


def answers(*lines):
    return wb.load(MAP).coverage(wb.workload(list(lines))).table()


@pytest.mark.parametrize(
    ("line", "lengths"),
    [
        (inverse(201, 1, 1, 201, 400), (400,)),
        (inverse(201, 1, 1, 201, 401), (401,)),
        (inverse(400, 1, 1, 201, 400), (400,)),
        (inverse(400, 1, 1, 201, 402, ""), (400,)),
        (inverse(400, 1, 1, 208, 416), (400,)),
        (inverse("8 33", "33 1", "64 1", 264, 512), (64, 8)),
        (inverse_token(201), (400,)),
        (inverse_token(400), (400,)),
        ("rocfft-bench --length 201 -t 3 -o", (201,)),
    ],
)
def test_the_layout_tells_the_length_of_a_real_inverse(line, lengths):
    (asked,) = wb.workload([line]).queries
    assert (asked.subject.lengths, asked.unclear) == (lengths, "")


@pytest.mark.parametrize("ending", ["", "_CB", "_scale", "_CB_scale_autoallocation_off"])
def test_a_token_is_looked_up_in_a_log_and_alone(ending):
    assert answers(f"[rank 0] rocfft-bench --token {TOKEN}{ending}")["entry"].item().endswith("64_sp_ip_complex")
    assert wb.load(MAP).resolve(f"accuracy_test.vs_fftw/{TOKEN}{ending}").token == "64_sp_ip_complex"


def test_a_token_lists_the_slowest_length_first():
    token = f"complex_forward_len_96_100_64_single_op_batch_1_istride_6400_64_1_CI_ostride_6400_64_1_CI_{OFFSETS}"
    match = wb.load(MAP).resolve(token)
    assert (match.token, match.notes) == ("64_100_96_sp_op_complex", ())


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (inverse(201, 1, 1, 201, 402, ""), "400 or 401"),
        (f"rocfft-bench --token {TOKEN}_multigpu_2", "several devices"),
        (f"rocfft-bench --token {TOKEN}_fast_3", "_fast_3"),
        ("rocfft-bench --length 64 --fast 3", "--fast 3"),
    ],
)
def test_what_is_not_known_is_counted_as_unclear(line, cause):
    ((outcome, calls, reason),) = answers(line, line).select("outcome", "calls", "reason").rows()
    assert (outcome, calls) == ("unclear", 2) and cause in reason


@pytest.mark.parametrize("line", [f"rocfft-bench --token {TOKEN[:50]}", "rocfft-bench --length 64 --istr"])
def test_a_cut_line_is_unreadable(line):
    work = wb.workload([line])
    assert not work.queries and len(work.unreadable) == 1


@pytest.mark.parametrize(
    ("layout", "is_noted"),
    [
        ("-b 2", False),
        ("-b 1 --idist 80 --odist 80", False),
        ("-b 2 --idist 80 --odist 80", True),
        ("--istride 2", True),
    ],
)
def test_a_match_says_when_the_data_is_not_contiguous(layout, is_noted):
    line = f"rocfft-bench --length 64 {layout}"
    match = wb.load(MAP).resolve(line)
    assert match.found and any("not contiguous" in note for note in match.notes) == is_noted
    assert ("not contiguous" in answers(line)["reason"].item()) == is_noted
