"""What the charts draw."""

import workbench as wb
from tests.formats.miopen.support import BACKWARD, FORWARD, WEIGHTS, find_db, line

DB = find_db(line(FORWARD, A=(1, 900), B=3, Zero=0, C=(4, 50)), line(BACKWARD, B=2, A=4), line(WEIGHTS, B=7))


def test_slowdowns_leave_out_zero_times_and_lone_solvers():
    assert [list(trace.x) for trace in wb.plot(DB, "Slowdown").data] == [[1], [3], [4]]
    assert [list(trace.x) for trace in wb.plot(DB, "Slowdown", "B FP16").data] == [[1], [2]]


def test_directions_are_never_mixed_and_the_title_says_which_is_shown():
    title = wb.plot(DB, "Slowdown").layout.title.text
    assert "same problem: F" in title and "Leaves out direction B, W." in title
    labels = wb.plot(DB, "Slowdown", "FP16").layout.yaxis.ticktext
    assert {"F: B (1)", "B: B (1)"} <= set(labels)


def test_the_profile_is_a_share_of_all_problems_and_not_of_a_solvers_own():
    db = find_db(
        *(line(FORWARD.replace("-16-", f"-{n}-"), Common=2, **({"Rare": 1} if n == 1 else {})) for n in range(1, 5))
    )
    assert [(trace.name, trace.y[0], trace.y[-1]) for trace in wb.plot(db, "Profile").data] == [
        ("Common", 0.75, 0.75),
        ("Rare", 0.25, 0.25),
    ]


def test_wins_count_every_entry():
    assert wb.plot(DB, "Wins").data[0].x == (2, 1)


def test_the_steps_are_what_each_workspace_limit_leaves():
    steps, points = DB.plot(FORWARD).data
    assert (steps.y, points.x, points.text) == ((3, 3, 1, 1), (2, 0, 1), ("2", "3", "4"))


def test_a_solvers_name_stays_text():
    db = find_db(line(FORWARD, **{"<b>%{x}$y$": 1, "B": 2}))
    for figure in (db.plot(FORWARD), *(wb.plot(db, name) for name in ("Slowdown", "Profile", "Wins"))):
        drawn = str([figure.layout.yaxis.ticktext, *((t.name, t.hovertext, t.hovertemplate) for t in figure.data)])
        assert "&lt;b&gt;" in drawn and "<b>" not in drawn and "$" not in drawn
