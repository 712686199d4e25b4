"""Whole jobs on find-dbs, in JupyterLab."""

import pytest
from playwright.sync_api import expect

import workbench as wb
from tests.formats.miopen.support import AFTER, COMMAND, USER

pytestmark = pytest.mark.browser


def test_a_user_record_that_hides_a_faster_one_is_found_and_removed(lab, samples):
    path = samples / "miopen" / USER.name
    worst = wb.diff(AFTER, USER).table("hidden")["problem"][0]
    lab.show(AFTER, path).sees("3 hide a faster one")
    lab.segment("Details")
    lab.rows("Changes").filter(has_text="ConvDirectNaiveConvWrw").click()
    lab.click("Remove 1 user record")
    lab.sees("2 hide a faster one")
    lab.save()
    assert path.read_text().splitlines() == [text for text in USER.read_text().splitlines() if worst not in text]


def test_a_solver_is_weighed_and_retired(lab):
    solver = "ConvBinWinogradRxSf2x3g1"
    lab.show(AFTER).tab("Explore")
    lab.sees("TFLOPS against operations")
    lab.choose("Table", "Candidates")
    lab.field("Filter Rows").fill(f"kernel={solver} direction=F")
    rivalled = wb.load(AFTER).table("candidates").filter(engine=solver, direction="F")
    expect(lab.points()).to_have_count(rivalled.height)

    lab.tab("Look up")
    lab.field("Problem").fill(f"{COMMAND} -F 1")
    lab.field("Workspace (MiB)").fill("0")
    lab.click("Look up")
    lab.sees(f"{solver} runs")
    lab.click("Show the entry")
    lab.choose("Solver", solver)
    lab.click("Remove solver")
    lab.tab("Look up")
    lab.sees("ConvDirectNaiveConvFwd runs")
    lab.click("Undo")

    lab.tab("What if")
    lab.choose("Ban", solver)
    lab.sees(f"{wb.load(AFTER).what_if(banned=solver).height} entries would change")
    lab.click("Apply as an edit")
    lab.sees("No entry would change")
