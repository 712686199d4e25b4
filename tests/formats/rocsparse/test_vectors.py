"""Reports whose bytes came from rocSPARSE's own writer."""

import json

import pytest

import workbench as wb
from tests.support.paths import VECTORS
from workbench.formats.rocsparse.model import TEST_STATUSES

FOLDER = VECTORS / "rocsparse"
FACTS = json.loads((FOLDER / "facts.json").read_text(encoding="utf-8"))
(DIFF,) = FACTS["diffs"]
each_report = pytest.mark.parametrize(("name", "facts"), FACTS["files"].items(), ids=FACTS["files"])


def counts(row):
    return {status: row[status] for status in TEST_STATUSES if row[status]}


def input_text(pairs):
    return " ".join(map("=".join, pairs))


@each_report
def test_config_and_routines(name, facts):
    report = wb.load(FOLDER / name)
    assert report.kind == "rocsparse"
    assert report.level == (facts["level"] if facts["routines"] else None)
    assert report.config == {key: value for key, value in facts["config"].items() if key != "command_hex"}
    assert report.to_bytes() == (FOLDER / name).read_bytes()
    assert report.table("routines")["routine"].to_list() == list(facts["routines"])
    for row in report.table("routines").iter_rows(named=True):
        routine = facts["routines"][row["routine"]]
        assert (row["worst_status"], row["num_tests"]) == (routine["status_worst"], routine["num_tests"])
        assert counts(row) == routine["test_status_counts"]
        assert row["non_executed"] == routine["class_status_counts"].get("non_executed", 0)
        if fraction := routine["coverage_fraction"]:
            assert [row["classes_run"], row["classes_possible"]] == fraction
            assert row["coverage"] == pytest.approx(fraction[0] / fraction[1])
        else:
            assert row["coverage"] is None


@each_report
def test_classes_and_tests(name, facts):
    report = wb.load(FOLDER / name)
    expected = [(routine, c) for routine, told in facts["routines"].items() for c in told["executed_classes"]]
    classes = report.table("classes").filter(non_executed=0).iter_rows(named=True)
    assert [(c["routine"], c["input"], c["status"], counts(c)) for c in classes] == [
        (routine, input_text(c["input"]), c["status"], c["stats"]) for routine, c in expected
    ]
    tests = [test for _, class_ in expected for test in class_["tests"] or ()]
    for row, test in zip(report.table().iter_rows(named=True), tests, strict=True):
        wanted = {"problem": test["name"], **{key: test[key] for key in ("hash", "status", "description")}}
        assert {key: row[key] for key in wanted | test["columns"]} == wanted | test["columns"]
    assert {finding.code for finding in report.check()} <= {"hidden-status", "outside-coverage"}


@each_report
def test_the_export_is_json_and_opens_again(name, facts, tmp_path):
    report = wb.load(FOLDER / name)
    (tmp_path / name).write_text(report.to_json())
    assert json.loads(report.to_json())["config"]["num_iterations"] == facts["config"]["num_iterations"]
    again = wb.load(tmp_path / name)
    assert (again.config, again.level, again.to_json()) == (report.config, report.level, report.to_json())
    assert all(again.table(table).equals(report.table(table)) for table in report.table_names)
    assert wb.diff(report, again).changes().is_empty()


def test_the_diff_of_tests():
    table = wb.diff(FOLDER / DIFF["before"], FOLDER / DIFF["after"]).table()
    assert sorted(table.filter(change="added")["problem"]) == DIFF["tests_added"]
    assert sorted(table.filter(change="removed")["problem"]) == DIFF["tests_removed"]
    changed = table.filter(change="changed").select("problem", "before_status", "after_status").rows()
    new_hashes = {name: ["reproducible"] * 2 for name in DIFF["hash_changed_while_reproducible"]}
    assert {name: statuses for name, *statuses in changed} == DIFF["test_status_changed"] | new_hashes


def test_the_diff_of_classes_and_routines():
    diff = wb.diff(FOLDER / DIFF["before"], FOLDER / DIFF["after"])
    routines, classes = diff.table("routines"), diff.table("classes")
    both = [report.table("classes").select("id", "routine", "input").rows() for report in (diff.before, diff.after)]
    ids = {(routine, text): class_id for rows in both for class_id, routine, text in rows}
    for change, column in (("added", "id"), ("removed", "before_id")):
        assert routines.filter(change=change)["routine"].to_list() == DIFF[f"routines_{change}"]
        expected = {ids[c["routine"], input_text(c["input"])] for c in DIFF[f"executed_classes_{change}"]}
        assert set(classes.filter(change=change)[column]) == expected
    moved = routines.filter(change="changed").select("routine", "before_status", "after_status").rows()
    assert {name: statuses for name, *statuses in moved if len(set(statuses)) > 1} == DIFF["routine_worst_changed"]
    moved = classes.filter(classes["before_status"] != classes["after_status"]).select(
        "id", "before_status", "after_status"
    )
    expected = {(ids[c["routine"], input_text(c["input"])], *c["change"]) for c in DIFF["class_status_changed"]}
    assert set(moved.rows()) == expected
