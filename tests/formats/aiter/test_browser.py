import shutil

import pytest
from playwright.sync_api import expect

import workbench as wb
from tests.formats.aiter.support import AFTER, BEFORE, FOLDER

pytestmark = pytest.mark.browser


def test_a_regression_is_found_removed_and_its_shape_looked_up(lab):
    path = shutil.copy(AFTER, lab.folder / AFTER.name)
    lab.show(BEFORE, path).rows("Changes").filter(has_text="ck → cktile").click()
    lab.segment("Details")
    lab.sees("After: 30.0 µs")

    lab.tab("Explore")
    expect(lab.rows("Rows").and_(lab.app.locator("[aria-selected=true]"))).to_contain_text("30.0 µs")
    lab.tab("Look up")
    lab.field("Problem").fill("M=500 N=7168 K=2048")
    lab.click("Look up")
    lab.sees("The fine padding hits, at M=512")
    lab.click("Show the row")
    lab.click("Remove")
    lab.tab("Look up")
    lab.sees("The nearest that is tuned: M=256 or M=1024.")
    lab.save()
    assert path.read_text().splitlines() == [row for row in AFTER.read_text().splitlines() if ",512,7168," not in row]


def test_a_folders_collision_leads_to_its_row(lab):
    lab.show(FOLDER / "configs").sees("AITER raises on a8w8_blockscale_tuned_gemm")
    lab.tab("Findings")
    lab.rows("Findings").filter(has_text="colliding-key").click()
    lab.sees("On joining them")
    lab.click("Show the row")
    lab.sees("AITER does not use this row.")
    expect(lab.button("Remove")).to_have_count(0)
    lab.field("Filter Entries").fill("M=128")
    lab.sees("2 of")
    lab.click("Open its file")
    expect(lab.button("Remove")).to_be_visible()
    lab.click("← Folder")
    lab.sees("folder of AITER tables")
    expect(lab.field("Filter Entries")).to_have_value("M=128")


def test_a_kernel_is_changed_by_keyboard_and_moving_in_its_menu_edits_nothing(lab):
    path = shutil.copy(AFTER, lab.folder / AFTER.name)
    lab.show(path).field("Filter Entries").fill("512x7168x2048")
    expect(lab.rows("Entries")).to_have_count(1)
    lab.app.get_by_role("grid", name="Entries").press("ArrowDown")
    lab.app.get_by_role("radio", name="Details").press("ArrowRight")
    menu = lab.app.get_by_role("combobox", name="Kernel")
    for key in ("ArrowDown", "ArrowDown", "ArrowDown", "Enter"):
        (lab.page.keyboard if lab.app.get_by_role("option").count() else menu).press(key)
    lab.sees("at M=")
    expect(lab.button("Undo")).to_be_disabled()
    lab.field("splitK").fill("3")
    lab.field("splitK").press("Enter")
    expect(lab.rows("Entries")).to_contain_text(["none"])
    lab.save()
    old = wb.load(AFTER)
    row = old.table().filter(M=512, N=7168)["id"][0]
    assert path.read_bytes() == old.set_kernel(row, like=old.list_kernel_offers([row])[1].like, splitK=3).to_bytes()
