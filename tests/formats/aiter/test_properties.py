import contextlib
import random

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import workbench as wb
from tests.formats.aiter.support import FOLDER, GEMM, opened, table, text_of, without
from tests.fuzz import damaged, exercise
from workbench.model.comparing import pair_entries

_CELLS = {"M": st.sampled_from([1, 16, 32, 96]), "N": st.sampled_from([64, 8192]), "us": st.sampled_from([0, 5, 9.5])}
_CELLS |= {"kernelName": st.sampled_from(["a8w8_a", "a8w8_b"]), "splitK": st.integers(0, 1)}
ROWS = st.lists(st.fixed_dictionaries(_CELLS), max_size=6, unique_by=lambda row: (row["M"], row["N"]))
HEADERS = st.sets(st.sampled_from(["gfx", "libtype", "tflops", "errRatio"])).flatmap(
    lambda lacking: st.permutations(without(GEMM, *lacking).split(",")).map(",".join)
)


@given(
    ROWS, st.sets(st.integers(0, 5)), st.sampled_from(["\n", "\r\n", "\n\n"]), st.sampled_from(["utf-8", "utf-8-sig"])
)
def test_removing_rows_removes_their_lines_and_nothing_else(rows, ids, end, codec):
    ids, text = {n for n in ids if n < len(rows)}, text_of(*rows).replace("\n", end)
    edited = opened(text.encode(codec)).remove_entry(ids)
    for n in ids:
        text = text.replace(text_of(rows[n]).splitlines()[1] + ("\r\n" if end == "\r\n" else "\n"), "")
    assert edited.to_bytes() == text.encode(codec)
    assert edited.table()["id"].to_list() == [n for n in range(len(rows)) if n not in ids]


@given(ROWS, HEADERS, ROWS, HEADERS)
def test_taking_every_difference_gives_their_choices_and_keeps_our_other_lines(ours, own, theirs, other):
    old, new = table(*ours, header=own), table(*theirs, header=other)
    merged, _ = old.take_entries(
        new, pair_entries(old, new, across_scopes=False).filter(pl.col("change") != "unchanged")
    )

    def choice(row):
        return row["M"], row["N"], row["kernelName"], row["splitK"]

    again = opened(merged.to_bytes()).table().select("M", "N", "winner", "splitK")
    assert sorted(again.rows()) == sorted(map(choice, theirs))
    kept = [row for row in ours if choice(row) in map(choice, theirs)]
    assert set(text_of(*kept, header=own).splitlines()) <= set(merged.to_bytes().decode().splitlines())


@pytest.mark.parametrize("name", ["a8w8_blockscale_tuned_gemm", "bf16_tuned_gemm", "tuned_fmoe", "rope_tuned"])
def test_damage_raises_only_our_own_errors(name):
    rng, original, read = random.Random(0), wb.load(FOLDER / f"configs/{name}.csv"), 0
    for _ in range(25):
        with contextlib.suppress(wb.WorkbenchError):
            exercise(opened(damaged(original.to_bytes(), rng), name), original)
            read += 1
    assert read
