"""Real libraries, logic files and override files, against answers that were obtained independently."""

import json
from functools import cache

import polars as pl
import pytest

import workbench as wb
from tests.support.paths import corpus

ROOT = corpus("tensile")
FACTS = json.loads((ROOT / "facts.json").read_text())
SIZE = ("m", "n", "batch", "k")


@cache
def load(name):
    return wb.load(ROOT / name)


@pytest.mark.parametrize(("name", "facts"), FACTS["built"].items(), ids=list(FACTS["built"]))
def test_library_contents(name, facts):
    library = load(name)
    solutions = library.table("solutions")
    assert (solutions.height, library.table("sizes").height) == (facts["solutions"], facts["table_rows"])
    if facts["shards_named_by_master"]:
        shards = library.table()
        assert (shards.height, shards["present"].sum()) == (facts["shards_named_by_master"], facts["shards_present"])
    for known in facts["index_to_name"]:
        solution = library.solution(known["index"])
        assert solution.name == known["name"]
        assert known["file"].startswith(f"{solution.shard}.")
        assert solution.tile == "{}x{}".format(*known["macroTile"])
        assert (solution.depth_u, solution.split) == (known["depthU"], known["globalSplitU"])
    for file, known in facts["files"].items():
        indices = solutions.filter(pl.col("shard") == file.partition(".")[0])["index"]
        assert (len(indices), indices.min(), indices.max()) == (
            known["solutions"],
            known["index_min"],
            known["index_max"],
        )
    for absent in facts.get("index_not_here", ()):
        with pytest.raises(wb.WorkbenchError, match=absent["mapping_names"] or "mapping starts at"):
            library.solution(absent["index"])
    errors = {finding.code for finding in library.check() if finding.severity == "error"}
    assert errors == ({"missing-shard"} if "partial" in name else set())


@pytest.mark.parametrize("name", [name for name, facts in FACTS["built"].items() if "selection" in facts])
def test_selection_is_that_of_the_real_library(name):
    for case in FACTS["built"][name]["selection"]:
        options = {"trans_a": case["transA"], "trans_b": case["transB"], "dtype": case["type"]}
        found = load(name).select(**dict(zip(SIZE, case["size"], strict=True)), **options, cu_count=case["cu_count"])
        if case["via"] == "fallback":
            assert (found.index, found.outcome) == (None, "unanswered")
        else:
            assert (found.index, found.table, found.shard) == (case["index"], case["via"], case["shard"])
            assert list(found.row_key) == case["row_key"]
            assert ("folding" in found.reason) == ("folded" in case["notes"])


def test_every_shard_can_be_reached_by_its_problem_type():
    library = load("built/hipblaslt-gfx1101-zlib/gfx1101")
    for label, shard in library.table().select("problem_type", "shard").iter_rows():
        row = library.sizes(shard=shard).row(-1, named=True)
        size = " ".join(f"{name}={row[name]}" for name in SIZE)
        assert shard in {item.solution.shard for item in library.resolve(f"{size} {label} top=200").candidates}


def test_encodings_of_one_library_do_not_differ():
    same = FACTS["built"]["built/single/indexed_v2.dat"]["same_content_as"]
    for one, other in (
        ("built/single/KernelsTileLite.dat", "built/single/KernelsTileLite.yaml"),
        ("built/single/indexed_v2.dat", same),
    ):
        diff = wb.diff(load(one), load(other))
        assert diff.table().height > 0
        assert diff.changes().is_empty()
        assert diff.table("solutions").is_empty()


@pytest.mark.parametrize(("name", "facts"), FACTS["logic"].items(), ids=list(FACTS["logic"]))
def test_logic_contents(name, facts):
    logic = load(name)
    sizes, solutions = logic.table(), logic.table("solutions")
    assert (logic.arch, logic.cu_count, logic.library_type) == (
        facts["architecture"],
        facts["cu_count"],
        facts["library_type"],
    )
    assert (sizes.height, solutions.height) == (facts["table_rows"], facts["solutions"])
    assert (solutions["sizes"] == 0).sum() == facts["solutions_in_no_row"]
    assert sizes["perf"].max() == (facts["perf_max"] or None)
    for known in facts["index_to_name"]:
        row = solutions.row(known["position"], named=True)
        assert (row["name"], row["tile_m"], row["tile_n"], row["depth_u"]) == tuple(
            known[key] for key in ("name", "MacroTile0", "MacroTile1", "DepthU")
        )
    for known in facts["size_to_index"]:
        key = known["key"][::2] if logic.library_type == "Range" else known["key"]
        row = sizes.filter(**dict(zip(SIZE, key, strict=False))).row(0, named=True)
        assert (row["solution"], row["perf"]) == (known["index"], known["perf"] or None)
    assert not [finding for finding in logic.check() if finding.severity == "error"]
    assert not {f.code for f in logic.check() if f.severity == "warning"} & {"inconsistent-type", "tiny-tile", "k-gap"}
    assert logic.to_bytes() == (ROOT / name).read_bytes()


@pytest.mark.parametrize("name", [name for name, facts in FACTS["logic"].items() if facts["table_rows"]])
def test_an_edit_of_real_logic_touches_only_its_row(name):
    logic, known = load(name), FACTS["logic"][name]["size_to_index"][0]
    old = logic.to_bytes().splitlines()
    new = logic.set_solution(known["key"], int(known["index"] == 0)).to_bytes().splitlines()
    assert sum(a != b for a, b in zip(old, new, strict=True)) == 1
    moved = logic.remove_size(known["key"]).add_size(known["key"], known["index"], perf=known["perf"])
    assert len(moved.to_bytes().splitlines()) == len(old)
    assert wb.diff(logic, moved).changes().is_empty()


def test_a_real_retune():
    facts = FACTS["diffs"][0]
    before, after = load(facts["before"]), load(facts["after"])
    table = wb.diff(before, after).table()

    def sizes(*condition, **values):
        return sorted(map(list, table.filter(*condition, **values).select(SIZE).rows()))

    assert sizes(change="added") == facts["sizes_added"]
    assert sizes(change="removed") == facts["sizes_removed"]
    assert sizes(change="changed") == [change["size"] for change in facts["solution_changed"]]
    assert sizes("renumbered") == facts["only_renumbered"]
    merged = wb.merge(before, after, policy="theirs").document
    assert wb.diff(merged, after).changes().is_empty()
    assert merged.prune().to_bytes().count(b"SolutionIndex") == after.table("solutions").height


@pytest.mark.parametrize("name", [name for name in FACTS["overrides"] if "tunableop" in name])
def test_tunableop_contents(name):
    facts, overrides = FACTS["overrides"][name], load(name)
    table = overrides.table()
    assert overrides.validators == facts["validators"]
    assert (table.height, table["in_force"].sum()) == (facts["rows"], facts["distinct_keys"])
    assert sorted(table["backend"].value_counts()["count"]) == sorted(facts["by_backend"].values())
    for operator, parameters, winner, time in facts["samples"]:
        assert (winner, float(time)) in table.filter(problem=f"{operator} {parameters}").select(
            "winner", "time_ms"
        ).rows()
    assert overrides.save_refusal() is None


def test_tunableop_diff():
    facts = FACTS["diffs"][1]
    changes = wb.diff(load(facts["before"]), load(facts["after"])).changes()
    assert changes["change"].to_list() == ["added"] * facts["keys_added"]


def test_overrides_against_the_library():
    facts = FACTS["overrides"]["overrides/invented_tuning.txt"]
    table = load("overrides/invented_tuning.txt").verify(load(facts["library"]))
    assert table.select(pl.col("status") == "ok", "default_index", "effective_index").rows() == [
        (entry["honoured"], entry["index_without_file"], entry["index_with_file"]) for entry in facts["entries"]
    ]
    facts = FACTS["overrides"]["overrides/invented_tuning_named.txt"]
    table = load("overrides/invented_tuning_named.txt").verify(ROOT / facts["library"])
    assert table.select(pl.col("status") == "ok", "same_kernel").rows() == [
        (entry["name_matches"], entry["indices_with_that_kernel_name"]) for entry in facts["entries"]
    ]
