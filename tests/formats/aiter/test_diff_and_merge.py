import pytest

import workbench as wb
from tests.formats.aiter.support import AFTER, BEFORE, BF16, FOLDER, GEMM, MOE, opened, table, text_of, without

OLD = without(GEMM, "gfx", "libtype", "tflops", "bw", "errRatio")
TYPED = GEMM.replace("K,l", "K,q_dtype_w,l")


def changes(before, after):
    return wb.diff(before, after).table().select("change", "what_changed").rows()


def test_the_sample_retune():
    rows = wb.diff(BEFORE, AFTER).table().filter(change="changed").select("M", "what_changed")
    assert rows.rows() == [
        (256, "tile_m 16 → 128"),
        (512, "backend ck → cktile"),
        (64, "splitK 0 → 2"),
    ]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (table({}, header=OLD), table({"us": 11, "kernelId": 5})),
        (table({}, header=without(GEMM, "splitK")), table({"splitK": 2})),
        (table({"splitK": "2.0"}), table({"splitK": 2})),
        (table({}, header=without(BF16, "bpreshuffle"), name="bf16_tuned_gemm"), table({}, header=BF16)),
        (table({}, header=MOE), table({"flat": 1}, header=f"gfx,{MOE},flat", name="tuned_fmoe")),
    ],
)
def test_other_columns_and_numbers_are_no_change(before, after):
    assert changes(before, after) == changes(after, before) == [("unchanged", "")]
    assert before.table()["problem"].equals(after.table()["problem"])


def test_an_index_counts_where_there_is_no_name():
    before, after = (table({"kernelName": "", "solidx": n}, header=BF16) for n in (1, 2))
    assert changes(before, after) == [("changed", "kernelId 1 → 2")]


def test_moe_names_the_stage():
    after = table({"kernelName2": "Null", "run_1stage": 1}, header=MOE)
    assert changes(table({}, header=MOE), after) == [("changed", "stage2_kernel down → none, run_1stage 0 → 1")]
    assert table({}, header=MOE).list_kernel_names().rows() == [(0, "up"), (0, "down")]


def test_a_new_key_column_pairs_a_row_with_the_one_most_like_it():
    narrow = table({"kernelName": "b"}, name="a8w8_tuned_gemm")
    wide = table({}, {"q_dtype_w": "torch.int8", "kernelName": "b"}, header=TYPED, name="a8w8_tuned_gemm")
    assert changes(narrow, wide) == [("added", "new: a"), ("unchanged", "")]
    assert changes(wide, narrow) == [("unchanged", ""), ("removed", "was a")]
    assert "q_dtype_w" in wb.diff(narrow, wide).summary().warnings[0]


def test_rows_that_named_no_gpu_are_all_paired_with_the_one_whose_times_are_nearest():
    old = table(*({"M": m} for m in (1, 2, 4)), header=without(GEMM, "gfx", "cu_num"))
    quick = ({"M": m, "us": 3} for m in (1, 2, 4))
    near = ({"M": m, "us": us, "cu_num": 80, "kernelName": "b"} for m, us in ((1, 11), (2, 9), (4, 90)))
    assert wb.diff(old, table(*quick, *near)).table().filter(change="changed")["cu_num"].to_list() == [80, 80, 80]


def test_a_conflict_shows_the_times_and_where_the_names_differ():
    conflicts = wb.merge(BEFORE, AFTER).table().select("ours", "theirs").rows()
    assert conflicts[0] == ("…256x16x128x128… 25.5 µs", "…256x128x128x128… 8.73 µs")


def test_naming_the_gfx_of_an_unknown_cu_count_loses_nothing():
    diff = wb.diff(table({"cu_num": 96}, header=OLD), table({"cu_num": 96, "gfx": "gfx1250"}))
    assert (diff.gate(), diff.summary().warnings, diff.table()["change"].to_list()) == ([], (), ["unchanged"])


def test_two_gpus_are_compared_but_not_merged_into_one():
    old, new = table({"gfx": "gfx942", "cu_num": 304}), table({"kernelName": "b"})
    assert changes(old, new) == [("changed", "a → b")]
    assert "no longer serves gfx942 (304 CUs)" in wb.diff(old, new).gate()[0]
    assert wb.merge(old, new).document.table()["gfx"].to_list() == ["gfx942", "gfx950"]


def test_a_row_with_no_partner_on_the_other_gpu_keeps_its_problem():
    old = table(*({"gfx": "gfx942", "cu_num": 304, "M": m} for m in (1, 2, 4)))
    removed = wb.diff(old, table({"M": 1})).table().filter(change="removed")
    assert removed["problem"].to_list() == old.table()["problem"][1:].to_list()


def test_another_family_is_compared_under_a_warning_and_never_merged():
    ours, other = table({}), table({}, name="a8w8_blockscale_bpreshuffle_tuned_gemm")
    assert "different families" in wb.diff(ours, other).summary().warnings[0] and wb.diff(ours, other).gate()
    nameless = table({}, header=MOE, name="x")
    assert [change for change, _ in changes(ours, nameless)] == ["added", "removed"]
    for theirs, message in ((other, "one family"), (nameless, "one family"), (FOLDER / "configs", "is a folder")):
        with pytest.raises(wb.WorkbenchError, match=message):
            wb.merge(ours, theirs)


def test_a_change_to_an_unused_row_is_not_passed_over():
    before, after = (table({}, {"_tag": "flydsl_fallback", "block_m": m}, header=MOE) for m in (32, 64))
    assert "does not use differ" in wb.diff(before, after).summary().warnings[0]
    assert "Left out: 1 row" in wb.merge(before, after).notes[0]


def test_the_digest_covers_the_whole_row_and_not_its_place():
    start, moved, remeasured = (t.entry_digests for t in (table({}), table({"M": 1}, {}), table({"bw": 5})))
    assert start["digest"][0] == moved["digest"][1] != remeasured["digest"][0]


def test_faster_needs_the_thresholds_margin_and_a_time():
    ours = table({"M": 1}, {"M": 2}, {"M": 4})
    theirs = table(*({"M": m, "us": us, "kernelName": "b"} for m, us in ((1, 9.7), (2, 5), (4, -1))))
    assert wb.merge(ours, theirs, policy="faster").document.table()["winner"].to_list() == ["a", "b", "a"]


def test_a_merge_writes_their_rows_in_our_columns_and_line_ends():
    ours = opened(text_of({"M": 1, "us": "1.50"}, {"bw": 99}).replace("\n", "\r\n").rstrip())
    theirs = table({"kernelName": "a8w8_b", "us": 5}, {"M": 32, "kernelName": "a8w8_c"}, header=OLD)
    merge = wb.merge(ours, theirs, policy="theirs")
    assert merge.document.to_bytes().decode().split("\r\n")[1:] == [
        "gfx950,256,1,2048,3072,ck,0,0,1.50,a,0,0,0",
        "gfx950,256,16,2048,3072,ck,0,0,5,a8w8_b,,,",
        "gfx950,256,32,2048,3072,ck,0,0,10,a8w8_c,,,",
        "",
    ]
    assert "has no gfx, libtype, tflops" in merge.notes[-1]


@pytest.mark.parametrize("cells", [{"libtype": "cktile"}, {"gfx": "gfx1250"}])
def test_a_row_that_our_columns_cannot_hold_is_refused(cells):
    assert wb.merge(table({}, header=OLD), table({"M": 32})).document.table().height == 2
    with pytest.raises(wb.WorkbenchError, match=r"Line 2 .* has no such column"):
        wb.merge(table({}, header=OLD), table({"M": 32, **cells}))


def test_replacing_a_repeated_row_makes_no_collision():
    merged = wb.merge(table({}, {}), table({"kernelName": "b"}), policy="theirs").document
    assert merged.to_bytes().decode() == text_of({"kernelName": "b"})


def test_ids_survive_and_are_not_used_again():
    document = table({"M": 1}, {"M": 2}, {"M": 4}).remove_entry([0, 2])
    assert wb.merge(document, table({"M": 8})).document.table().select("id", "M").rows() == [(1, 2), (3, 8)]


def test_removing_a_problem_removes_the_rows_that_it_hid():
    document = table({}, {"token": 32}, {"us": 9}, header=MOE)
    assert document.remove_entry(document.table()["problem"][0]).table()["id"].to_list() == [1]
    assert document.remove_entry(0).table()["in_force"].all()
    assert document.remove_entry([]) is document
    for wrong in (7, "M=1", None, True, [0, 1.0]):
        with pytest.raises(wb.WorkbenchError, match="has no entry"):
            document.remove_entry(wrong)


def test_an_edit_can_be_replayed_and_the_file_used():
    doc = wb.load(AFTER)
    edited = doc.remove_entry(doc.table().filter(M=16)["problem"])
    assert eval(edited.edits[0].python).to_bytes() == edited.to_bytes() != doc.to_bytes()
    assert doc.usage().endswith(f"export AITER_CONFIG_GEMM_A8W8_BLOCKSCALE={AFTER}")
