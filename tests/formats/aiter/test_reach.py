"""Which rows AITER can reach, how bad a wrong one is, and asking for a row as it is shown."""

import pytest

import workbench as wb
from tests.formats.aiter.support import BF16, BLOCKSCALE, FOLDER, GEMM, MOE, table, text_of, without
from workbench.formats.aiter.names import find_common_words, shorten_problem

GELU, SILU = {"act_type": "ActivationType.Gelu", "kernelName1": "gelu", "us": 120}, {"us": 40}
ASKED = "token=16 model_dim=4096 inter_dim=512 act_type=Silu"


def found(document):
    return [(finding.code, finding.severity, finding.row_id) for finding in document.check()]


def test_every_activation_gets_the_first_row(tmp_path):
    before, after = table(SILU, header=MOE), table(GELU, SILU, header=MOE)
    answer = after.resolve(ASKED)
    assert (answer.winner, answer.time_ms) == ("gelu + down", 0.12) and "for Gelu" in answer.notes[0]
    assert found(after) == [("hidden-row", "warning", 1)]
    assert (before.coverage([ASKED]).total_ms, after.coverage([ASKED]).total_ms) == (0.04, 0.12)
    after.save(tmp_path / "tuned_fmoe.csv")
    assert (tmp_path / "tuned_fmoe.csv").read_text() == text_of(GELU, SILU, header=MOE)
    assert after.remove_entry(0).resolve(ASKED).time_ms == 0.04


def test_a_row_that_aiter_leaves_out_hides_no_activation():
    for first in ({"_tag": "flydsl_fallback"}, {"dtype": "bfloat16"}):
        assert table(GELU | first, SILU, header=MOE).resolve(ASKED).row_id == 1


def test_the_spelling_of_an_activation_does_not_matter():
    assert table({"act_type": "silu"}, header=MOE).resolve(ASKED).found


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        *((BF16, {"dtype": cell}) for cell in ("bfloat16", "torch.bf16", "torch.BFloat16", "dtypes.bf16")),
        (BF16, {"outdtype": "torch.half"}),
        (GEMM, {"gfx": "GFX950"}),
        (MOE, {"q_dtype_w": "torch.float8_e4m3"}),
        *((MOE, {"q_type": cell}) for cell in ("per_1x128", "QuantType.per_token")),
    ],
)
def test_a_cell_that_aiter_never_matches_is_out_of_reach(header, cells):
    document = table(cells, header=header)
    answer = document.resolve(document.table()["problem"][0])
    assert not answer.found and "Line 2" in answer.notes[0]
    assert found(document) == [("unreachable-row", "warning", 0)]
    assert found(table(cells, {}, header=header)) == [("unreachable-row", "warning", 0)]


def test_a_flag_in_both_words_and_numbers_is_repaired():
    document = table({"bias": 1}, {"bias": False}, header=BF16)
    assert [finding.code for finding in document.errors] == ["spelling"]
    assert document.repair().to_bytes().decode() == text_of({"bias": True}, {"bias": False}, header=BF16)


def test_wrong_output_is_an_error_that_stays_the_same_one(tmp_path):
    old = table({"errRatio": 0.9}, header=without(GEMM, "gfx"))
    new = table({"M": 1}, {"errRatio": 0.8, "us": 9}, {"M": 64, "errRatio": 0.9})
    assert [finding.row_id for finding in new.errors.subtract(old.errors)] == [2]
    new.save(tmp_path / f"{BLOCKSCALE}.csv")


def test_a_moe_error_is_one_only_past_what_ships_and_in_force():
    rows = ({"err1": "17%"}, {"token": 32, "err2": "30%"}, GELU | {"err1": "90%"})
    errors = {row: severity for code, severity, row in found(table(*rows, header=MOE)) if code == "high-error"}
    assert errors == {0: "warning", 1: "error", 2: "warning"}


def test_a_column_that_no_join_can_fill_is_an_error():
    assert found(table({}, header=without(GEMM, "cu_num"))) == [("missing-column", "error", None)]


@pytest.mark.parametrize(
    "document",
    [
        table({}, {"gfx": "gfx942", "cu_num": 304}, {"N": 64}),
        table({"bias": True}, {"bias": True, "dtype": "torch.float16", "outdtype": "torch.float32"}, header=BF16),
        table({}, {"doweight_stage1": 1, "q_type": "QuantType.No", "q_dtype_a": "torch.int8", **GELU}, header=MOE),
        table({"B": 2}, {"B": 4}, header=GEMM.replace(",M,", ",B,M,"), name="a8w8_tuned_batched_gemm"),
    ],
)
def test_a_row_is_found_as_it_is_shown(document):
    problems = document.table()["problem"]
    for common in ((), find_common_words(problems)):
        shown = [shorten_problem(problem, common) for problem in problems]
        assert [document.resolve(text).row_id for text in shown] == list(range(len(shown)))
        assert document.coverage(shown).table()["row_id"].to_list() == list(range(len(shown)))


@pytest.mark.parametrize(
    "asked",
    [
        "family=a8w8_blockscale 16×7168×2048",
        f"16×7168×2048 {BLOCKSCALE} gfx950/256",
        "a8w8_blockscale: N=7168 K=2048 gfx950/256 M=16",
        "16 × 7,168 × 2,048 gfx950 (256 CUs)",
    ],
)
def test_a_folder_takes_what_its_tables_and_charts_show(asked):
    folder = wb.load(FOLDER / "configs")
    row = folder.table().filter(M=16, N=7168, K=2048)["id"].item()
    assert folder.resolve(asked).row_id == folder.coverage([asked]).table()["row_id"].item() == row
