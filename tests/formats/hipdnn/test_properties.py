"""Laws that hold for any config. Shapes are tiny, so that rules often overlap."""

import contextlib
import json

from hypothesis import given
from hypothesis import strategies as st

import workbench as wb
from tests.support.configs import config, parsed
from tests.support.paths import SAMPLES
from workbench.formats.hipdnn.problem import Problem, Tensor, parse_problem
from workbench.formats.hipdnn.text.floats import write_float
from workbench.views.open_file import OpenFile
from workbench.views.state import State


def problems(sizes):
    slots = st.lists(st.sampled_from(sizes), min_size=2, max_size=2)
    shape = st.fixed_dictionaries({"dim": slots}, optional={"stride": slots})
    pair = st.tuples(shape, shape, st.permutations(["a_tensor_uid", "b_tensor_uid"]))
    return pair.map(lambda p: {"op": "matmul", "tensors": [{**p[n], "tensor_id": p[2][n]} for n in (0, 1)]})


ENTRIES = st.lists(
    st.builds(lambda p, e: {**p, "engine_name": e}, problems([-1, -1, 1, 2]), st.sampled_from("AB")), max_size=8
)
STEPS = st.lists(st.tuples(st.integers(0, 5), st.integers(0, 7)), max_size=5)


def fits(rule, query, version):
    def slots_fit(pattern, values):
        return len(pattern) == len(values) and all(p in (-1, v) for p, v in zip(pattern, values, strict=True))

    sides = [sorted(p["tensors"], key=lambda t: t["tensor_id"] if version == 2 else "") for p in (rule, query)]
    return all(
        slots_fit(r["dim"], q["dim"]) and ("stride" not in r or slots_fit(r["stride"], q.get("stride", [])))
        for r, q in zip(*sides, strict=True)
    )


def edited(document, kind, number):
    if not (count := document.table().height):
        return document.add_entry("matmul a=1x1 b=1x1", "C")
    index = number % count
    return [
        lambda: document.set_engine(index, "C"),
        lambda: document.reorder_tensors(index, [1, 0]),
        lambda: document.set_wildcard(index, 0, 1),
        lambda: document.move_entry(index, 0),
        lambda: document.duplicate_entry(index),
        lambda: document.delete_entry(index),
    ][kind]()


@given(ENTRIES, st.lists(problems([1, 2]), max_size=6), st.sampled_from([1, 2]))
def test_the_index_equals_a_plain_scan(entries, queries, version):
    document = config(*entries, version=version)
    for query in queries:
        expected = next((n for n, rule in enumerate(entries) if fits(rule, query, version)), None)
        assert document.resolve(query).rule_index == expected


@given(ENTRIES, st.sampled_from([None, 0, 3, "\t"]), STEPS)
def test_rows_stay_true_to_the_text_and_undo_restores(entries, indent, steps):
    text = json.dumps({"version": 2, "engine_overrides": entries}, indent=indent).encode()
    state, file = State(verbs=None), OpenFile(parsed(text))
    state.arrange([file], file, None)
    for step in steps:
        state.edit(edited(state.document, *step))
    assert parsed(state.document.to_bytes()).table().drop("id").equals(state.document.table().drop("id"))
    for _ in steps:
        state.undo()
    assert state.document.to_bytes() == text


@given(ENTRIES, STEPS)
def test_a_diff_with_itself_is_empty_and_swapping_sides_mirrors_it(entries, steps):
    before = after = config(*entries)
    for step in steps:
        after = edited(after, *step)
    assert wb.diff(after, after).changes().is_empty()
    forward, back = (
        dict(wb.diff(*p).table().select("problem", "change").rows()) for p in ((before, after), (after, before))
    )
    assert forward == {k: {"added": "removed", "removed": "added"}.get(v, v) for k, v in back.items()}


@given(ENTRIES, ENTRIES, st.sampled_from(["ours", "theirs", "faster"]))
def test_merge_is_idempotent(ours, theirs, policy):
    once = wb.merge(config(*ours), config(*theirs), policy=policy).document
    assert wb.merge(once, config(*theirs), policy=policy).document.to_bytes() == once.to_bytes()
    assert wb.merge(once, once).document.edits == once.edits


NAMES = st.text(max_size=4) | st.sampled_from(["x_tensor_uid", "reduction_mode", "reduction_mode_tensor_uid"])
SLOTS = st.lists(st.integers(-3, 3), max_size=3).map(tuple)


@given(
    NAMES,
    st.dictionaries(NAMES, st.integers(-1, 12), max_size=2),
    st.lists(st.builds(Tensor, NAMES, SLOTS, SLOTS), max_size=3),
)
def test_problem_text_reads_back(op, criteria, tensors):
    problem = Problem(op, tuple(sorted(criteria.items())), tuple(tensors))
    assert parse_problem(problem.text) == problem.order_tensors()


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_floats_read_back(value):
    assert float(write_float(value)) == value


@given(
    st.integers(0, 1100),
    st.integers(0, 12),
    st.sampled_from([b"", b"null", b'"', b"{}", b"[", b"-1e400", b"\xff", b"/*"]),
)
def test_damage_gives_a_finding_or_our_own_error(start, length, noise):
    data = (SAMPLES / "hipdnn/mistakes.json").read_bytes()
    damaged = data[:start] + noise + data[start + length :]
    with contextlib.suppress(wb.WorkbenchError):
        document = parsed(damaged)
        assert document.to_bytes() == damaged
        assert document.runtime_loads or document.check()[0].severity == "error"
        document.repair().check()


@given(ENTRIES, st.sampled_from([1, 2]))
def test_ruling_out_shadows_in_bulk_misses_none(entries, version):
    content = config(*entries, version=version).content
    one_by_one = {position: content.find_shadower(position) for position in range(len(entries))}
    assert content.shadowers == {position: first for position, first in one_by_one.items() if first is not None}
