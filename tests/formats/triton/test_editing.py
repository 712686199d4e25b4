"""Editing and merging tables of configs, which changes only the lines that it must."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import workbench as wb
from tests.formats.triton.support import MOE, cache_text, name_kernel, row, table_text, write
from workbench.actions.registry import load_source
from workbench.cli import main
from workbench.core.source import Source

START = {1: 16, 8: row(32, kpack=2), 64: row(64, cache_modifier=None)}
LAYOUTS = [{}, {"indent": 2}, {"indent": "\t"}, {"indent": None}, {"indent": None, "separators": (",", ":")}]


def parse(rows, **options):
    return load_source(Source(MOE, table_text(rows, **options).encode()))


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_an_edit_keeps_the_layout(layout, ending):
    def text(rows):
        return table_text(rows, **layout).replace("\n", ending).encode()

    table = load_source(Source(MOE, text(START)))
    assert table.set_kernel("M=8", num_warps=8).to_bytes() == text(START | {8: row(32, num_warps=8, kpack=2)})
    assert table.set_kernel("M=1", like="M=8").to_bytes() == text(START | {1: START[8]})
    assert table.set_kernel("M=8", like="M=1", BLOCK_SIZE_M="128").to_bytes() == text(START | {8: 128})
    for key in START:
        assert table.remove_entry(f"M={key}").to_bytes() == text({k: v for k, v in START.items() if k != key})
    assert wb.merge(table, parse({4: 8, 0: 8})).document.table()["M"].to_list() == [0, 1, 4, 8, 64]
    assert wb.merge(table, parse({4: 8})).document.to_bytes() == text(dict(sorted((START | {4: 8}).items())))
    assert table.set_kernel("M=1", num_warps=4) is table


@pytest.mark.parametrize(
    "wrong",
    [
        {"num_warps": 3},
        {"num_stages": "two"},
        {"BLOCK_SIZE_M": 0},
        {"BLOCK": 1},
        {"kpack": None},
        {"kpack": 1.5},
        {"cache_modifier": 1},
    ],
)
def test_a_value_that_cannot_run_is_refused(wrong):
    with pytest.raises(wb.WorkbenchError):
        parse(START).set_kernel("M=8", **wrong)


def test_text_and_null_can_be_typed():
    edited = parse(START).set_kernel("M=64", cache_modifier=".cg")
    assert edited.resolve("M=64").config["cache_modifier"] == ".cg"
    assert edited.set_kernel("M=64", cache_modifier="").to_bytes() == table_text(START).encode()


def test_a_change_of_order_and_a_remark_survive_a_merge():
    base, ours = parse({2: 16, 4: 32, 9: 64}), parse({2: 16, 4: 32, 9: 128})
    theirs = parse({"triton_version": "3.5", 4: 32, 2: 16, 9: 64})
    for sides in ((ours, theirs), (theirs, ours)):
        merged = wb.merge(*sides, base=base).document
        assert merged.resolve("M=3").bucket == "4" and merged.resolve("M=9").config["BLOCK_SIZE_M"] == 128
        assert merged.header == {"triton_version": "3.5"}


_ROWS = st.dictionaries(st.integers(1, 6), st.sampled_from([16, 32]), max_size=5).map(
    lambda rows: dict(sorted(rows.items()))
)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(_ROWS, _ROWS, _ROWS)
def test_a_merge_has_what_either_side_changed_or_a_conflict(base, ours, theirs):
    merge = wb.merge(parse(ours), parse(theirs), base=parse(base), policy="ours")
    keys = sorted({*base, *ours, *theirs})
    wanted = {key: (theirs if ours.get(key) == base.get(key) else ours).get(key) for key in keys}
    disputed = {f"M={key}" for key in keys if len({base.get(key), ours.get(key), theirs.get(key)}) == 3}
    assert {conflict.problem for conflict in merge.conflicts} == disputed
    assert list(json.loads(merge.document.to_bytes()).items()) == [(str(k), row(v)) for k, v in wanted.items() if v]


def test_git_merges_by_meaning_what_conflicts_by_lines(repo):
    cache, bucket = "c/H/add.autotune.json", "gemm/gfx950-GEMM-A16W16.json"

    def files(sizes, buckets, times):
        return {MOE: table_text(sizes), bucket: table_text(buckets, indent=None), cache: cache_text([1], times)}

    repo.commit(files({1: 16}, {"any": 16}, {16: 1.0, 32: 2.0, 64: 3.0}))
    assert main(["git-setup"]) == 0
    repo.git("switch", "-qc", "other")
    repo.commit(files({1: 16, 2: 32}, {"M_LEQ_8": 8, "any": 16}, {32: 2.0, 64: 3.0}))
    repo.git("switch", "-q", "main")
    repo.commit(files({1: 16, 4: 64}, {"any": 32}, {32: 2.0}))
    repo.git("merge", "-q", "--no-edit", "other")
    merged = files({1: 16, 2: 32, 4: 64}, {"M_LEQ_8": 8, "any": 32}, {32: 2.0})
    assert {name: (repo / name).read_text() for name in merged} == merged
    assert "+M=2: BLOCK_SIZE_K=128 BLOCK_SIZE_M=32" in repo.git("diff", "HEAD~", "--", MOE)
    assert wb.history(cache).table()["what_changed"].to_list()[-1] == f"new: {name_kernel(16)}"
    assert wb.uses("BLOCK_SIZE_M=32", repo.folder).table().select("problem").to_series().sort().to_list() == [
        "M=2",
        "any",
    ]


def test_a_check_of_a_folder_misses_no_file_of_another_kind(tmp_path, capsys):
    write(tmp_path, MOE, START)
    write(tmp_path, "gfx950-GEMM-A16W16.json", {"M_LEQ_8": 16})
    assert main(["check", str(tmp_path)]) == 1 and "no-bucket" in capsys.readouterr().out
