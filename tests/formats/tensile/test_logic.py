import difflib
import json

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

import workbench as wb
from tests.formats.tensile.support import KERNELS, logic_solution, logic_text
from tests.support.paths import SAMPLES
from workbench.actions.registry import load_source
from workbench.core.errors import EditError, ReadError, SaveRefused
from workbench.core.source import Source

A, B, C = (8, 8, 1, 8), (16, 16, 1, 16), (32, 32, 1, 32)
ROWS = [(A, 0, 5.0), (B, 1), (C, 2)]
BEFORE, AFTER = (SAMPLES / f"tensile/logic_{side}.yaml" for side in ("before", "after"))
STYLES = {
    "list": logic_text(ROWS),
    "mapping": logic_text(ROWS, mapping=True),
    "block": logic_text(ROWS, flow=False),
    "crlf": logic_text(ROWS).replace("\n", "\r\n"),
    "cr": f"# a comment\n{logic_text(ROWS)}".replace("\n", "\r"),
    "marked": f"\ufeff---\n{logic_text(ROWS)}...\n",
    "no final newline": logic_text(ROWS).rstrip(),
    "dash alone": logic_text(ROWS).replace("- - - [8,", "- # the table\n  - - [8,"),
    "row on a line": logic_text(ROWS).replace("- - [16, 16, 1, 16]\n    - [1, 0.0]", "- [[16, 16, 1, 16], [1, 0.0]]"),
    "long keys": logic_text([((*key, 1, 2, 3, 4), *rest) for key, *rest in ROWS]),
}


def load(text, encoding="utf-8"):
    return load_source(Source("logic.yaml", text.encode(encoding)))


def rows(logic):
    """As an independent reader finds them in the saved bytes."""
    root = yaml.load(logic.to_bytes(), yaml.CSafeLoader)
    return [(tuple(key[:4]), *value) for key, value in (root["ExactLogic"] if isinstance(root, dict) else root[7])]


def changed_lines(old, new):
    lines = difflib.ndiff(old.to_bytes().decode().splitlines(True), new.to_bytes().decode().splitlines(True))
    return [line[0] + line[2:].strip() for line in lines if line[0] in "+-"]


def test_tables_fill_defaults_and_hide_constants():
    solutions = [{"MacroTile0": 64}, {"MacroTile0": 32, "DepthU": 8}]
    logic = load(logic_text(ROWS[:2], solutions, mapping=True, defaults={"MacroTile1": 16, "DepthU": 32}))
    assert logic.table().select("m", "solution", "perf", "tile", "depth_u").rows() == [
        (8, 0, 5.0, "64x16", 32),
        (16, 1, None, "32x16", 8),
    ]
    assert "DepthU" in logic.table("solutions").columns
    assert "MacroTile1" not in logic.table("solutions").columns
    assert logic.table("constants").drop("id").rows() == [("MacroTile1", "16")]
    assert "Perf is not recorded for 1 size." in logic.summary().notes


def test_older_lists_keep_the_kind_of_table_elsewhere():
    text = logic_text(ROWS)
    assert load(text.replace("- GridBased", "- Fp16AltImpl\n- Equality")).library_type == "Equality"
    assert load(text[: text.index("- DeviceEfficiency")]).library_type == "Euclidean"


@pytest.mark.parametrize("text", STYLES.values(), ids=list(STYLES))
def test_edits_patch_only_their_own_lines(text):
    logic = load(text)
    assert logic.to_bytes() == text.encode()
    assert [line[0] for line in changed_lines(logic, logic.set_solution(B, 2))] == ["-", "+"]
    assert logic.set_solution(B, 2).set_solution(B, 1).to_bytes() == text.encode()
    added = logic.add_size((1, 2, 3, 4), 1, perf=1e-5)
    assert {line[0] for line in changed_lines(logic, added)} == {"+"}
    assert rows(added.remove_size(A)) == [(B, 1, 0.0), (C, 2, 0.0), ((1, 2, 3, 4), 1, 1e-5)]
    emptied = logic.remove_size(A).remove_size(B).remove_size(C)
    assert rows(emptied) == []
    assert rows(load_source(Source("x", emptied.to_bytes())).add_size(A, 2)) == [(A, 2, 0.0)]
    assert rows(logic.remove_size(A).prune()) == [(B, 0, 0.0), (C, 1, 0.0)]


def test_comments_stay():
    text = (
        STYLES["list"].replace("  - - [16,", "  # why 16\n  - - [16,").replace("[2, 0.0]", "[2, 0.0]  # 2 was [3, 4]")
    )
    edited = load(text).remove_size(A).set_solution(C, 0).add_size(A, 1)
    assert "  # why 16\n- - - [16, 16, 1, 16]\n" in edited.to_bytes().decode()
    assert "[0, 0.0]  # 2 was [3, 4]\n  - - [8, 8, 1, 8]\n    - [1, 0.0]\n- null" in edited.to_bytes().decode()


def test_a_row_shared_through_an_alias_is_edited_alone():
    text = STYLES["list"].replace("[1, 0.0]", "&same [1, 0.0]").replace("[2, 0.0]", "*same")
    assert rows(load(text).set_solution(B, 0)) == [(A, 0, 5.0), (B, 0, 0.0), (C, 1, 0.0)]


def test_a_layout_that_cannot_be_patched_is_not_written():
    with pytest.raises(SaveRefused, match="cannot be patched"):
        load(STYLES["mapping"].replace("ExactLogic:", "? ExactLogic\n:")).set_solution(A, 1).to_bytes()


def test_a_new_solution_does_not_inherit_the_old_perf(tmp_path):
    path = load(STYLES["list"]).set_solution(A, 1).save(tmp_path / "saved.yaml")
    assert rows(wb.load(path))[0] == (A, 1, 0.0)


def test_perf_may_follow_the_solution():
    edited = load(STYLES["list"]).set_solution(A, 1, 7.5).add_size((1, 2, 3, 4), 2, 5.0)
    assert rows(edited)[::3] == [(A, 1, 7.5), ((1, 2, 3, 4), 2, 5.0)]


def test_a_new_key_has_leading_dimensions_where_the_others_do():
    assert b"[1, 2, 3, 4, 1, 1, 4, 4]" in load(STYLES["long keys"]).add_size((1, 2, 3, 4), 0).to_bytes()


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda logic: logic.set_solution(A, 3), "no solution 3"),
        (lambda logic: logic.set_solution(A, "best"), "position in the file, from 0, not 'best'"),
        (lambda logic: logic.set_solution((9, 9, 9, 9), 0), "not in the table"),
        (lambda logic: logic.add_size(A, 0), "already"),
        (lambda logic: logic.add_size((0, 1, 1, 1), 0), "at least 1"),
        (lambda logic: logic.add_size((1, 1, 1, 1), 0, perf=float("nan")), "perf"),
        (lambda logic: logic.remove_size((8, 8, 8)), "M, N, batch, K"),
    ],
)
def test_a_bad_edit_is_refused(edit, message):
    with pytest.raises(EditError, match=message):
        edit(load(STYLES["list"]))


def test_check():
    solutions = [
        logic_solution(0, KERNELS[0]),
        logic_solution(1, KERNELS[1], DirectToLds=0),
        logic_solution(7, KERNELS[2]),
    ]
    logic = load(logic_text([(A, 0, 1.0), (A, 1, 2.0), (B, 5)], solutions, "Equality"))
    assert [(finding.code, finding.where) for finding in logic.check()] == [
        ("dangling-solution", "m=16 n=16 batch=1 k=16"),
        ("repeated-size", "m=8 n=8 batch=1 k=8"),
        ("misnumbered-solution", "solution 2"),
        ("inconsistent-type", "DirectToLds"),
        ("unused-solution", "solution 2"),
    ]
    assert "would not build" in str(logic.save_refusal())
    pruned = logic.remove_size(B).prune()
    assert (pruned.check(), rows(pruned)) == ([], [(A, 0, 2.0)])


def test_a_pool_is_never_pruned_and_is_compared_by_its_solutions():
    pool = load(logic_text(None, rule="FreeSize"))
    other = load(logic_text(None, [logic_solution(0, KERNELS[5])], "FreeSize"))
    assert (pool.check(), pool.prune()) == ([], pool)
    assert "1 solution added, 3 removed" in wb.diff(pool, other).summary().sentence
    assert wb.merge(pool, other).document.to_bytes().count(b"SolutionIndex") == 4


def test_utf16_is_read_and_repaired():
    logic = load(STYLES["list"], "utf-16")
    assert logic.table().equals(load(STYLES["list"]).table())
    assert logic.save_refusal().remedy == "repair"
    assert logic.repair().to_bytes() == STYLES["list"].encode()


def test_a_retune_shows_only_what_changed():
    diff = wb.diff(BEFORE, AFTER)
    assert diff.changes().select("change", "m", "n", "k", "what_changed").rows() == [
        ("changed", 4096, 2048, 1024, "tile_m 16 → 256, tile_n 16 → 128, depth_u 64 → 32, WorkGroupMapping 1 → 8"),
        ("changed", 8192, 8192, 1024, "tile_n 128 → 256"),
        ("changed", 8192, 8192, 4096, "tile_n 128 → 256"),
        ("added", 512, 4096, 4096, "new: solution 8, tile 128x128"),
    ]
    assert diff.table("type_changes").select("parameter", "before", "after").rows() == [("DirectToLds", "false", "0")]
    assert diff.table("solutions").select("change", "tile").rows() == [("added", "256x256")]


def test_layout_is_no_change_and_another_problem_type_is_a_warning():
    for text in STYLES.values():
        diff = wb.diff(load(STYLES["list"]), load(text))
        assert (diff.changes().height, diff.summary().warnings) == (0, ())
    assert "DataType 4 → 7" in wb.diff(load(STYLES["list"]), load(logic_text(ROWS, DataType=7))).summary().warnings[0]


def test_ranges():
    first, second = (1, 4, 9, -1, 1, 1, 8, -1), (1, 4, 9, -1, 1, 1, 8, 64)
    logic = load(logic_text([(first, 0), (second, 1)], rule="Range"))
    assert logic.resolve("2x100x4096").solution == 0
    assert wb.diff(logic, logic.set_solution(second, 2)).changes()["problem"].to_list() == [
        "m=1..4 n=9.. batch=1 k=8..64"
    ]


def test_resolve_respects_a_solutions_asserts():
    solutions = [logic_solution(0, KERNELS[0], AssertSummationElementMultiple=8), logic_solution(1, KERNELS[1])]
    logic = load(logic_text(ROWS[:2], solutions))
    assert [logic.resolve(f"5x5x{k}").solution for k in (8, 9)] == [0, 1]


BRACKETED = {
    "json": json.dumps(yaml.safe_load(STYLES["list"])),
    "indented json": json.dumps(yaml.safe_load(STYLES["mapping"]), indent=2),
    "flow": logic_text(ROWS, flow=True),
    "flow mapping": f"# a [comment\n---\n{logic_text(ROWS, flow=True, mapping=True, Note='a, ] b')}",
    "table alone": logic_text(None).replace(
        "- null", "- [[[8, 8, 1, 8], [0, 5.0]], # a, b\n  [[16, 16, 1, 16], [1, 0.0]], [[32, 32, 1, 32], [2, 0.0]],]", 1
    ),
}


@pytest.mark.parametrize("text", BRACKETED.values(), ids=list(BRACKETED))
def test_a_file_in_brackets_is_patched_in_place(text):
    logic = load(text)
    assert sum(a != b for a, b in zip(text, logic.set_solution(B, 2).to_bytes().decode(), strict=True)) == 1
    added = logic.add_size((1, 2, 3, 4), 1).to_bytes().decode()
    assert load(added).remove_size((1, 2, 3, 4)).to_bytes().decode() == text
    assert rows(load(added).remove_size(A).remove_size(B).prune()) == [(C, 1, 0.0), ((1, 2, 3, 4), 0, 0.0)]
    emptied = logic.remove_size(A).remove_size(B).remove_size(C).to_bytes().decode()
    assert rows(load(emptied).add_size(A, 2)) == [(A, 2, 0.0)]
    assert emptied.count("#") == text.count("#")


def test_json_stays_json_through_a_merge():
    theirs = load(logic_text([((2, 2, 2, 2), 0)], [logic_solution(0, KERNELS[8])]))
    root = json.loads(wb.merge(load(BRACKETED["json"]), theirs).document.to_bytes())
    assert (root[5][3]["MacroTile0"], root[7][3]) == (256, [[2, 2, 2, 2], [3, 0.0]])


@pytest.mark.parametrize("style", ["list", "mapping", "crlf", "marked"])
def test_a_malformed_row_is_a_finding_until_it_is_mended_or_removed(style):
    good = load(STYLES[style])
    text = STYLES[style].replace("[1, 0.0]", "[[1, 2.5], [2, 2.6]]")
    bad, line = load(text), text[: text.index("[16, 16, 1, 16]")].count("\n") + 1
    assert [(f.code, f.where) for f in bad.check() if f.severity == "error"] == [("malformed-row", f"line {line}")]
    assert f"line {line}" in str(bad.set_solution(A, 1).save_refusal())
    assert b"[[1, 2.5], [2, 2.6]]" in bad.set_solution(C, 0).to_bytes()
    assert (wb.diff(bad, good).gate(), wb.diff(bad, good).changes()["change"].to_list()) == ([], ["added"])
    assert wb.diff(good, bad).gate()
    for mended in (bad.set_solution(B, 1), bad.add_size(B, 1)):
        assert (mended.save_refusal(), mended.to_bytes()) == (None, good.to_bytes())
    assert bad.remove_size(B).to_bytes() == good.remove_size(B).to_bytes()
    with pytest.raises(wb.WorkbenchError, match="malformed row"):
        wb.merge(bad, good)


def test_a_row_with_no_readable_size_is_placed_and_pruned():
    text = BRACKETED["table alone"].replace("[16, 16, 1, 16]", "[16, x]")
    bad = load(text)
    assert bad.check()[0].where == f"line {text[: text.index('[16, x]')].count(chr(10)) + 1}"
    assert (bad.prune().save_refusal(), rows(bad.prune())) == (None, [(A, 0, 5.0), (C, 1, 0.0)])


@pytest.mark.parametrize(
    ("first", "later", "in_place"),
    [
        (
            ("WorkGroup: [32, 8, 1]", "WorkGroup: &id001 [32, 8, 1]"),
            ("WorkGroup: [32, 8, 1]", "WorkGroup: *id001"),
            True,
        ),
        (("DepthU: 64", "DepthU: &depth 64"), ("DepthU: 64", "DepthU: *depth"), True),
        (("- - Assert", "- - &base\n    Assert"), ("DepthU: 64\n    DirectToLds: false", "<<: *base"), False),
    ],
)
def test_an_alias_is_an_error_that_repair_writes_out(first, later, in_place):
    plain = f"# *kept &kept\n{STYLES['list']}"
    head, _, tail = plain.replace(*first, 1).rpartition(later[0])
    logic = load(head + later[1] + tail)
    assert [(f.code, f.severity, f.where) for f in logic.check()] == [
        ("yaml-alias", "error", f"line {head.count(chr(10)) + 1}")
    ]
    assert logic.save_refusal().remedy == "repair"
    repaired = logic.set_solution(A, 1).repair()
    assert repaired.save_refusal() is None
    assert not any(isinstance(event, yaml.AliasEvent) for event in yaml.parse(repaired.to_bytes()))
    expected = load(plain).set_solution(A, 1).to_bytes()
    assert yaml.safe_load(repaired.to_bytes()) == yaml.safe_load(expected)
    assert (repaired.to_bytes() == expected) == in_place


def test_a_star_in_text_is_no_alias():
    assert load(logic_text(ROWS, Note="a: &b *b")).save_refusal() is None


def test_a_table_by_distance_has_no_batch_in_its_key():
    twin = (8, 8, 4, 8)
    logic, other = (load(logic_text([row], rule="Euclidean")) for row in ((A, 0, 5.0), (twin, 1, 9.0)))
    with pytest.raises(EditError, match="no batch in its key"):
        logic.add_size(twin, 1)
    assert wb.diff(logic, other).changes().select("change", "batch").rows() == [("changed", 4)]
    assert rows(wb.merge(logic, other, policy="theirs").document) == [(A, 1, 9.0)]
    both = load(logic_text([(A, 0, 5.0), (twin, 1, 9.0)], rule="Euclidean"))
    assert [(f.code, f.row_id) for f in both.check() if f.severity == "warning"] == [("repeated-size", 0)]
    assert rows(both.prune()) == [(twin, 0, 9.0)]
    assert wb.diff(both, both.prune()).changes().is_empty()
    assert both.set_solution(twin, 2).resolve("8x8x8").solution == 2


def test_solutions_that_look_alike_are_told_apart():
    settings = [{}, {"WorkGroupMapping": 4}, {"WorkGroupMapping": 4, "Novel": 1}, {}]
    logic = load(logic_text(ROWS, [logic_solution(n, KERNELS[0], **extra) for n, extra in enumerate(settings)]))
    assert [label.removeprefix("16x16, depth 64, ") for label in logic.columns.labels] == [
        "WorkGroupMapping 1",
        "WorkGroupMapping 4, no Novel",
        "WorkGroupMapping 4, Novel 1",
        "WorkGroupMapping 1, a copy of 0",
    ]


def test_a_stray_type_is_an_error_only_where_the_build_packs_it():
    odd = logic_solution(1, KERNELS[1], DirectToLds=0, AssertSummationElementMultiple=True, GlobalSplitU=True)
    found = load(logic_text(ROWS[:2], [logic_solution(0, KERNELS[0]), odd])).check()
    assert [(f.code, f.severity, f.where) for f in found] == [
        ("inconsistent-type", "error", "GlobalSplitU"),
        ("inconsistent-type", "info", "AssertSummationElementMultiple, DirectToLds"),
    ]


def test_a_tiny_tile_among_large_ones_is_a_finding():
    found = [[(f.code, f.where) for f in wb.load(file).check() if f.severity != "info"] for file in (BEFORE, AFTER)]
    assert found == [[("tiny-tile", "m=4096 n=2048 batch=1 k=1024")], []]


def test_a_wide_gap_in_k_is_a_finding():
    solutions = [logic_solution(*item) for item in enumerate((KERNELS[4], KERNELS[7]))]
    logic = load(logic_text([((4096, 4096, 1, 32), 0), ((4096, 4096, 1, 4096), 1)], solutions))
    (finding,) = logic.check()
    assert (finding.code, finding.row_id) == ("k-gap", 0)
    assert "below 2064 gets the tile 64x64" in finding.message
    assert [logic.resolve(f"4096x4096x{k}").solution for k in (2063, 2064)] == [0, 1]
    assert logic.add_size((4096, 4096, 1, 512), 1).check() == []


@pytest.mark.parametrize(("policy", "tiles"), [("ours", "16 32"), ("theirs", "128 256"), ("faster", "16 32")])
def test_merge_policies(policy, tiles):
    ours = load(STYLES["list"])
    solutions = [logic_solution(n, KERNELS[kernel]) for n, kernel in enumerate((8, 7, 2))]
    theirs = load(logic_text([(A, 1, 4.0), (B, 0, 9.0), (C, 2), ((2, 2, 2, 2), 2)], solutions, mapping=True))
    assert len(wb.merge(ours, theirs).unsettled) == 2
    merged = load_source(Source("x", wb.merge(ours, theirs, policy=policy).document.to_bytes()))
    assert merged.table()["tile_m"].to_list() == [*map(int, tiles.split()), 64, 64]
    assert merged.table()["solution"].to_list()[2:] == [2, 2]


def test_merge_refuses_another_problem_type():
    with pytest.raises(wb.WorkbenchError, match="TransposeA true → false"):
        wb.merge(load(STYLES["list"]), load(logic_text(ROWS, TransposeA=False)))


def test_two_folders_diff_file_by_file(tmp_path):
    for side, file in (("a", BEFORE), ("b", AFTER)):
        (tmp_path / side).mkdir()
        (tmp_path / side / "logic.yaml").write_bytes(file.read_bytes())
    assert wb.diff(tmp_path / "a", tmp_path / "b").changes().height > 0


def aliases(form):
    levels = "".join(f"  a{n}: &a{n} {form.replace('@', f'*a{n - 1}')}\n" for n in range(1, 40))
    return f"- MinimumRequiredVersion: &a0 {{x: 1}}\n{levels}"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (STYLES["list"][: STYLES["list"].index("[16, 16, 1, 16]") + 5], "truncated"),
        (STYLES["list"][: STYLES["list"].index("- null")], "truncated"),
        (STYLES["mapping"][: STYLES["mapping"].index("RangeLogic")], "truncated"),
        (STYLES["list"].replace("- gfx90a", "\t- gfx90a"), "line 3"),
        (aliases("[@, @]"), "expanding references"),
        (aliases("{<<: [@, @]}"), "expanding references"),
        ("- MinimumRequiredVersion: &a [*a]", "nesting"),
        ("- MinimumRequiredVersion: " + "[" * 200_000, "nesting"),
    ],
    ids=range(8),
)
def test_bad_text_is_refused_by_name(text, message):
    with pytest.raises(ReadError, match=message):
        load(text)


@st.composite
def logic_files(draw):
    kernels = draw(st.lists(st.sampled_from(KERNELS), min_size=1, max_size=3))
    extent = st.sampled_from((8, 16))
    row = st.tuples(st.tuples(extent, extent, st.just(1), extent), st.integers(0, len(kernels) - 1), st.floats(0, 9))
    solutions = [logic_solution(*item) for item in enumerate(kernels)]
    style = {"mapping": draw(st.booleans()), "flow": draw(st.sampled_from((None, False)))}
    return load(logic_text(draw(st.lists(row, max_size=5)), solutions, "Equality", **style))


@settings(derandomize=True, max_examples=25, deadline=None)
@given(logic_files(), logic_files())
def test_laws(one, other):
    assert wb.diff(one, one.prune()).changes().is_empty()
    mirror = {"added": "removed", "removed": "added"}
    forward, backward = (
        dict(wb.diff(*pair).table().select("problem", "change").rows()) for pair in ((one, other), (other, one))
    )
    assert backward == {problem: mirror.get(change, change) for problem, change in forward.items()}
    merged = wb.merge(one, other, policy="theirs").document
    assert wb.merge(merged, other, policy="theirs").document.to_bytes() == merged.to_bytes()
    # Where both have the same kernel our row stays, with its perf.
    assert set(wb.diff(other, load_source(Source("x", merged.to_bytes()))).table()["change"]) <= {"added", "unchanged"}


def test_a_tile_of_no_area_is_not_weighed_against_its_neighbours():
    broken = load(BEFORE.read_text().replace("MacroTile0: 16\n", "MacroTile0: 0\n"))
    assert 0 in broken.table()["tile_m"] and "tiny-tile" not in {finding.code for finding in broken.check()}
