"""Look-ups, and what other rules would pick."""

import pytest

import workbench as wb
from tests.formats.miopen.support import BACKWARD, COMMAND, FORWARD, WEIGHTS, find_db, line

DB = find_db(line(FORWARD, Small=(2, 100), Big=(1, 5000), Free=8), line(BACKWARD, Big=(1, 5000)), line(WEIGHTS, Free=1))


@pytest.mark.parametrize(("limit", "engine"), [(None, "Big"), (5000, "Big"), (4999, "Small"), (0, "Free")])
def test_the_first_solver_that_fits_runs(limit, engine):
    for question in (FORWARD, f"{COMMAND} -F 1", line(FORWARD, Other=1)):
        assert DB.resolve(question, limit).engine == engine
    assert limit is None or DB.resolve(f"{COMMAND} -F 1 workspace_bytes={limit}").engine == engine


def test_nothing_fits():
    answer = DB.resolve(BACKWARD, workspace_bytes=10)
    assert (answer.found, answer.row_id) == (False, 1) and "needs 4.88 KiB" in answer.reason


def test_a_command_for_every_direction_is_found_only_if_each_is():
    assert [part.engine for part in DB.resolve(COMMAND).parts] == ["Big", "Big", "Free"]
    assert DB.resolve(COMMAND).found and not DB.remove_entry(WEIGHTS).resolve(COMMAND).found


def test_a_miss_names_the_nearest_entries_and_what_differs():
    batches = (line(FORWARD.replace("-16-", f"-{n}-"), A=1) for n in (1, 256, 32))
    answer = find_db(line(BACKWARD.replace("FP16", "BF16"), A=1), *batches).resolve(FORWARD)
    assert not answer.found and "n is 32, not 16" in answer.reason
    assert [near.differences for near in answer.nearest] == [f"n is {n}, not 16" for n in (32, 1, 256)]


def test_a_miss_tells_of_an_unusable_line():
    assert "Line 2 has this key" in find_db(line(BACKWARD, A=1), f"{FORWARD}=A:1").resolve(FORWARD).reason


@pytest.mark.parametrize("dtype", ["INT8", "INT8INT8INT32"])
def test_an_int8_command_finds_either_spelling(dtype):
    key = FORWARD.replace("FP16", dtype)
    db = find_db(line(key, A=1))
    assert db.resolve(db.driver_command(key)).problem == key


def test_what_if_lists_the_stuck_first_and_repick_makes_the_moves():
    moves = DB.what_if(max_workspace_bytes=1000, banned="Small")
    assert moves.select("problem", "new_engine", "ratio").rows() == [(BACKWARD, None, None), (FORWARD, "Free", 8)]
    assert DB.repick(banned=["Big"]).to_bytes() == DB.remove_candidate(FORWARD, "Big").to_bytes()
    assert DB.repick(max_workspace_bytes=5000) is DB


@pytest.mark.parametrize(
    ("ask", "cause"),
    [
        (lambda: DB.resolve("64-56"), "no key"),
        (lambda: DB.resolve(FORWARD, -1), "0 or more"),
        (lambda: DB.resolve(f"{FORWARD} workspace_bytes=1", 2), "twice"),
        (lambda: DB.what_if(banned=["Bigg"]), "no solver 'Bigg'"),
        (lambda: DB.remove_entry([FORWARD, "x"]), "no entry 'x'"),
        (lambda: DB.remove_entry(99), "no entry 99"),
        (lambda: DB.remove_candidate([FORWARD, WEIGHTS], "Big"), "no candidate 'Big'"),
        (lambda: DB.remove_candidate([FORWARD, WEIGHTS], ["A", "B", "C"]), "do not make pairs"),
    ],
)
def test_a_bad_request_is_named(ask, cause):
    with pytest.raises(wb.WorkbenchError, match=cause):
        ask()
