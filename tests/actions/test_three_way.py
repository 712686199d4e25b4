"""Merging with a base. The laws hold for every format that merges, on files made from a few kernels and problems."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import workbench as wb
from tests.actions.support import logic, size
from tests.formats.tensile.support import KERNELS, logic_solution, logic_text, tunableop_text
from tests.support.configs import CONV, MATMUL, config, entry, parsed, text_of
from tests.support.paths import SAMPLES
from workbench.actions.registry import load_source
from workbench.core.source import Source


def named(name, text):
    return load_source(Source(name, text.encode() if isinstance(text, str) else text))


def hipdnn(rows):
    return named(
        "c.json", text_of(*(entry(f"matmul a={n}x8/8x1 b=8x8/8x1", f"E{k}", ms) for n, (k, ms) in rows.items()))
    )


def tensile(rows):
    return named("l.yaml", logic({16 * n: (k, 100 / ms) for n, (k, ms) in rows.items()} | {999: 9}))


def tunableop(rows):
    return named("r.csv", tunableop_text([(8 * n, 8, 8, f"Gemm_Hipblaslt_{k}", ms) for n, (k, ms) in rows.items()]))


def aiter(rows):
    lines = (f"gfx950,256,{n},64,64,ck,{k},0,{ms * 1000},k{k}\n" for n, (k, ms) in rows.items())
    return named(
        "a8w8_blockscale_tuned_gemm.csv", "gfx,cu_num,M,N,K,libtype,kernelId,splitK,us,kernelName\n" + "".join(lines)
    )


def rocfft(rows):
    """The samples' roots, as before or as after, and without times."""
    sides = [wb.load(SAMPLES / f"rocfft/gfx90a_{side}.dat") for side in ("before", "after")]
    roots = wb.diff(*sides).table().filter(change="changed").select("arch", "problem").rows()
    result = sides[0]
    for n, root in enumerate(roots, 1):
        result = result.merge_roots(sides[rows[n][0] % 2], [root]) if n in rows else result.remove_root(*root)
    return named("m.dat", result.to_bytes())


def miopen(rows):
    key, item = "{}-56-56-3x3-128-28-28-16-1x1-2x2-1x1-0-NCHW-FP16-F", "Solver{}:{},0,miopenConvolutionFwdAlgoDirect"
    return named(
        "a.fdb.txt", "".join(f"{key.format(n)}={item.format(*row)}\n" for n, row in ({9: (0, 1.0)} | rows).items())
    )


TIMED = [hipdnn, tensile, tunableop, aiter, miopen]
every_format = pytest.mark.parametrize("make", [*TIMED, rocfft])
every_timed = pytest.mark.parametrize("make", TIMED)
ROW = st.tuples(st.integers(0, 2), st.sampled_from([1.0, 2.0, 4.0]))
FILE = st.dictionaries(st.integers(1, 5), ROW, max_size=5)
EDITS = st.dictionaries(st.integers(1, 5), st.none() | ROW, max_size=4)


def edited(rows, *edits):
    changed = {**rows, **{n: row for edit in edits for n, row in edit.items()}}
    return {n: row for n, row in changed.items() if row}


def assert_same(document, expected):
    """As it reads after saving."""
    table = wb.diff(named(expected.name, document.to_bytes()), expected).table()
    assert set(table["change"]) <= {"unchanged"}
    assert all(set(table[name]) <= {1.0, None} for name in ("ratio", "perf_ratio") if name in table)


@every_format
@settings(max_examples=15)
@given(FILE, EDITS)
def test_an_unchanged_side_gives_the_other(make, rows, edits):
    base, changed = make(rows), make(edited(rows, edits))
    for sides in ((base, changed), (changed, base), (changed, changed)):
        assert wb.merge(*sides, base=base).document.to_bytes() == changed.to_bytes()


@every_format
@settings(max_examples=25)
@given(FILE, EDITS, EDITS)
def test_disjoint_edits_all_survive(make, rows, own, other):
    other = {n: row for n, row in other.items() if n not in own}
    base, ours, theirs = (make(edited(rows, edits)) for edits in ({}, own, other))
    merge = wb.merge(ours, theirs, base=base)
    assert merge.conflicts == []
    assert_same(merge.document, make(edited(rows, own, other)))


@every_format
@settings(max_examples=25)
@given(FILE, EDITS, EDITS)
def test_swapping_the_sides_changes_nothing(make, rows, own, other):
    base, ours, theirs = (make(edited(rows, edits)) for edits in ({}, own, other))
    one, swapped = wb.merge(ours, theirs, base=base, policy="ours"), wb.merge(theirs, ours, base=base, policy="theirs")
    assert {c.problem for c in one.conflicts} == {c.problem for c in swapped.conflicts}
    assert len(one.conflicts) <= len(own.keys() & other.keys())
    assert_same(one.document, named(base.name, swapped.document.to_bytes()))


@every_timed
@pytest.mark.parametrize(
    ("ours", "theirs", "expected"),
    [
        ((0, 2.0), (0, 4.0), (0, 4.0)),
        ((0, 4.0), (0, 1.0), "conflict"),
        ((1, 4.0), (0, 1.0), "conflict"),
        ((1, 4.0), (1, 1.0), "conflict"),
        ((1, 4.0), (1, 4.0), (1, 4.0)),
        (None, (0, 1.0), "conflict"),
        (None, None, None),
        ((1, 2.0), (2, 2.0), "conflict"),
        ((1, 2.0), None, "conflict"),
        (None, (1, 2.0), "conflict"),
    ],
)
def test_only_a_true_disagreement_is_a_conflict(make, ours, theirs, expected):
    start = {1: (0, 2.0), 2: (0, 2.0)}
    sides = make(edited(start, {1: ours, 3: (0, 1.0)})), make(edited(start, {1: theirs, 4: (0, 1.0)}))
    merge = wb.merge(*sides, base=make(start))
    if expected == "conflict":
        (conflict,) = merge.unsettled
        assert conflict.base and ("removed" in (conflict.ours, conflict.theirs)) == (None in (ours, theirs))
        merge, expected = wb.merge(*sides, base=make(start), choices={conflict.problem: "theirs"}), theirs
    assert_same(merge.document, make(edited(start, {1: expected, 3: (0, 1.0), 4: (0, 1.0)})))


@every_timed
def test_faster_does_not_depend_on_the_order_of_the_files(make):
    files = [make({1: row}) for row in ((1, 1.0), (1, 0.5), (2, 0.8))]
    for order in ((0, 1, 2), (0, 2, 1), (2, 0, 1), (2, 1, 0)):
        merge = wb.merge(*(files[n] for n in order), policy="faster")
        assert len(merge.conflicts) == 1 and merge.table("sides").height == 3
        assert set(wb.diff(merge.document, files[0]).table()["change"]) == {"unchanged"}


def test_theirs_is_the_file_that_the_conflict_shows():
    files = [named(f"gpu{n}.json", text_of(entry(CONV, engine))) for n, engine in enumerate("ABC")]
    (conflict,) = wb.merge(*files).conflicts
    merge = wb.merge(*files, choices={CONV: "theirs"})
    assert (conflict.theirs, conflict.file) == (merge.document.table()["engine"][0], "gpu2.json")
    assert merge.table("sides")["taken"].to_list() == [False, False, True]


ROWS, COLUMNS, PROBLEM = "matmul a=*x8 b=8x8", "matmul a=4x* b=8x8", "matmul a=4x8 b=8x8"


@pytest.mark.parametrize(("policy", "engine"), [("ours", "A"), ("theirs", "B")])
def test_the_order_of_overlapping_rules_follows_the_policy(policy, engine):
    a, b = entry(ROWS, "A"), entry(COLUMNS, "B")
    swapped, overlapping = (
        wb.merge(ours, config(b, *rest), policy=policy) for ours, rest in ((config(a, b), [a]), (config(a), []))
    )
    assert len(swapped.conflicts) == 2 and "overlaps our" in overlapping.notes[0]
    assert [merge.document.resolve(PROBLEM).engine_name for merge in (swapped, overlapping)] == [engine] * 2


def test_an_added_rule_still_wins_what_it_won_on_its_branch():
    a, b, other = entry(ROWS, "A"), entry(COLUMNS, "B"), entry(CONV)
    for theirs, engine in ((config(b, a), "B"), (config(a, b), "A")):
        assert wb.merge(config(a, other), theirs, base=config(a)).document.resolve(PROBLEM).engine_name == engine
    assert wb.merge(config(a, b, other), config(b, a), base=config(a, b)).document.resolve(PROBLEM).engine_name == "B"


def test_their_tensor_order_and_our_engine_both_survive():
    base = config(entry(CONV, "A"), {**entry(MATMUL), "note": 1.50})
    sides = base.set_engine(0, "B"), base.reorder_tensors(0, [1, 0])
    for ours, theirs in (sides, sides[::-1]):
        merged = wb.merge(ours, theirs, base=base).document
        assert merged.to_bytes() == sides[0].reorder_tensors(0, [1, 0]).to_bytes()


def test_a_configs_other_keys_merge_as_a_header():
    def file(*entries, **keys):
        return parsed(json.dumps({"engine_overrides": entries, "version": 2, **keys}, indent=2))

    merged = wb.merge(file(entry(CONV), a=1, b=1), file(a=2, c=3), base=file(a=1, b=1)).document
    assert {**json.loads(merged.to_bytes()), "engine_overrides": 0} == {
        "engine_overrides": 0,
        "version": 2,
        "a": 2,
        "c": 3,
    }
    (conflict,) = wb.merge(file(a=3), file(a=2), base=file(a=1)).unsettled
    assert (conflict.problem, conflict.base, conflict.ours, conflict.theirs) == ("header a", "1", "3", "2")


@pytest.mark.parametrize("mapping", [False, True])
def test_a_logic_header_merges_by_the_same_rule(mapping):
    def file(sizes, device, **problem):
        return parsed(logic(sizes, mapping=mapping, **problem).replace("Device 0000", device))

    base, ours = file({16: 0}, "Device 1"), file({16: 0, 32: 1}, "Device 1")
    theirs = file({16: 0}, "Device 2", UseBias=1)
    (conflict,) = wb.merge(ours, theirs, base=base).unsettled
    assert (conflict.problem, conflict.theirs) == (size(32), "absent") and "UseBias" in conflict.difference
    merged = wb.merge(ours, theirs, base=base, policy="ours").document
    header = dict(parsed(merged.to_bytes()).table("header").select("parameter", "value").rows())
    assert (header["DeviceNames"], header["UseBias"], merged.table().height) == ('["Device 2"]', "1", 2)


@pytest.mark.parametrize(("policy", "rows"), [("ours", 2), ("theirs", 1), ("faster", 1)])
def test_a_row_of_another_build_is_a_conflict(policy, rows):
    base = tunableop({1: (0, 1.0)})
    sides = tunableop({1: (0, 1.0), 2: (0, 1.0)}), base.set_validator("PT_VERSION", "9")
    merge = wb.merge(*sides, base=base, policy=policy)
    assert (merge.document.validators["PT_VERSION"], merge.document.table().height) == ("9", rows)
    assert [conflict.difference for conflict in merge.conflicts] == ["ours was made before theirs changed PT_VERSION"]


def test_their_solution_is_appended_as_they_wrote_it():
    def file(*kernels):
        solutions = [
            logic_solution(n, KERNELS[k], ProblemType={"DataType": 4, "UseBeta": True}) for n, k in enumerate(kernels)
        ]
        return logic_text([((16 * (k + 1), 64, 1, 64), n) for n, k in enumerate(kernels)], solutions, flow=False)

    merged = wb.merge(parsed(file(0, 1)), parsed(file(0, 2)), base=parsed(file(0))).document
    assert merged.to_bytes().decode() == file(0, 1, 2)


def test_a_pool_gains_and_loses_what_their_branch_did():
    def pool(*kernels):
        return parsed(logic_text(None, [logic_solution(n, KERNELS[k]) for n, k in enumerate(kernels)], "FreeSize"))

    assert_same(wb.merge(pool(0, 1, 3), pool(0, 2, 4), base=pool(0, 1, 2)).document, pool(0, 3, 4))


@pytest.mark.parametrize(
    "other", [{"DataTypeA": 11}, {"F32XdlMathOp": 10}, {"arch": "{Architecture: gfx90a, CUCount: 104}"}]
)
def test_logic_for_other_gemms_is_refused(other):
    with pytest.raises(wb.WorkbenchError, match="not for the same GEMMs"):
        wb.merge(parsed(logic({16: 0})), parsed(logic({32: 0}, **other)))


def test_taking_our_defaults_is_told():
    merge = wb.merge(parsed(logic({16: 0}, mapping=True, defaults={"NonTemporalD": 32})), parsed(logic({32: 1})))
    assert "do not set NonTemporalD" in " ".join(merge.notes)
    assert size(32) in wb.diff(parsed(logic({16: 0})), merge.document).table()["problem"]


def test_a_base_takes_two_sides():
    with pytest.raises(wb.WorkbenchError, match="two sides"):
        wb.merge(config(), config(), config(), base=config())


def test_edits_are_rebased_onto_a_file_that_is_still_growing(tmp_path):
    path = tmp_path / "results.csv"
    path.write_bytes(tunableop({1: (0, 1.0), 2: (0, 1.0)}).to_bytes())
    mine = wb.load(path).remove_row(0)
    path.write_bytes(tunableop({1: (0, 1.0), 2: (0, 1.0), 3: (1, 1.0)}).to_bytes())
    with pytest.raises(wb.WorkbenchError, match="rebase"):
        mine.save()
    merged = mine.rebase().document
    assert merged.save().read_bytes() == tunableop({2: (0, 1.0), 3: (1, 1.0)}).to_bytes()
    with pytest.raises(wb.WorkbenchError, match="changed on disk"):
        mine.save()


def test_our_order_survives_their_new_time():
    a, b = entry(ROWS, "A", 1.0), entry(COLUMNS, "B", 1.0)
    sides = config(b, a), config(entry(ROWS, "A", 2.0), b)
    for ours, theirs in (sides, sides[::-1]):
        merged = wb.merge(ours, theirs, base=config(a, b)).document
        assert merged.table().select("engine_name", "min_time_ms").rows() == [("B", 1.0), ("A", 2.0)]


def test_a_further_device_strands_no_row():
    theirs = parsed(logic({16: 0}).replace("Device 0000", "Device 0000, Device 0001"))
    assert wb.merge(parsed(logic({16: 0, 32: 1})), theirs, base=parsed(logic({16: 0}))).conflicts == []
