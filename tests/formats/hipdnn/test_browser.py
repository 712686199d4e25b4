"""An analyst's journeys through a config, each ending at the file on disk."""

import json
import shutil

import pytest
from playwright.sync_api import expect

import workbench as wb
from tests.support.paths import MEASURED, SAMPLES

pytestmark = pytest.mark.browser


def copied(lab, *names):
    for name in names:
        for path in [*MEASURED.glob(f"{name}.*"), *(SAMPLES / "hipdnn").glob(f"{name}.*")]:
            shutil.copyfile(path, lab.folder / path.name)
    return [lab.folder / f"{name}.json" for name in names]


def test_compare_pick_a_point_edit_undo_redo_and_save(lab):
    before, after = copied(lab, "h100_device_run1", "h200_device_run1")
    expected = json.loads(after.read_text())
    lab.show(before, after)
    lab.sees("3 changed engines")
    expect(lab.rows("Changes").filter(has_text="→")).to_have_count(3)

    # The longest problem stands alone at the right of the plot.
    expect(lab.points()).to_have_count(133)
    lab.click_point(
        lab.points().nth(
            lab.points().evaluate_all(
                "all => all.map(p => p.getBoundingClientRect().x).reduce((m, x, n, xs) => x > xs[m] ? n : m, 0)"
            )
        )
    )
    expect(lab.rows("Changes").filter(has_text="CUDNN_ENG46 → CUDNN_ENG73")).to_have_attribute("aria-selected", "true")

    lab.tab("Entries")
    lab.sees("Entry 66")
    lab.segment("Kernel")
    lab.options("Kernel")
    lab.page.keyboard.type("eng40\n")
    lab.sees("here, +")
    lab.click("Use it")
    lab.sees("1 unsaved")
    lab.segment("Edit")
    tensors = lab.app.get_by_role("list", name="Tensors").get_by_role("listitem")
    tensors.nth(1).drag_to(tensors.nth(0), source_position={"x": 10, "y": 10})
    lab.sees("2 unsaved")
    expect(tensors.first.locator("b")).to_have_text("w")
    lab.click("Undo")
    expect(tensors.first.locator("b")).to_have_text("dy")
    lab.click("Redo")
    expect(tensors.first.locator("b")).to_have_text("w")

    lab.click("Save…")
    lab.sees("doc = doc.reorder_tensors(66, [1, 0])")
    lab.click("Write file")
    lab.sees("HIPDNN_HEUR_CONFIG_PATH")

    original = after.read_text()
    entry = expected["engine_overrides"][66]
    entry["engine_name"], entry["autotune_metadata"]["measured_engine_name"] = "CUDNN_ENG40", "CUDNN_ENG73"
    entry["tensors"].reverse()
    assert json.loads(original) == expected
    assert (
        after.read_bytes()
        == wb.load(MEASURED / after.name).set_engine(66, "CUDNN_ENG40").reorder_tensors(66, [1, 0]).to_bytes()
    )


def test_review_a_contended_run(lab):
    lab.show(*copied(lab, "h100_device_run1", "h100_contended"))
    lab.sees("10.3% slower overall")
    lab.choose("Chart", "Difference")
    lab.sees("median +1.28 µs")

    area = lab.app.locator(".wb-plot:visible .nsewdrag").bounding_box()
    lab.page.mouse.move(area["x"] + 5, area["y"] + 30)
    lab.page.mouse.down()
    lab.page.mouse.move(area["x"] + area["width"] / 2, area["y"] + area["height"] - 5, steps=8)
    lab.page.mouse.up()
    expect(lab.app.locator(".wb-table-count:visible")).to_contain_text("selected")

    lab.rows("Changes").nth(1).click()
    expect(lab.app.locator('.wb-plot:visible .point[style*="opacity: 0.55"]')).to_have_count(129)
    lab.segment("Runs")
    lab.sees("The gate fails")
    lab.field("Label for after").fill("busy GPU")
    lab.click("Set labels")
    expect(lab.field("After")).to_contain_text("busy GPU")
    sentence = lab.app.locator(".wb-sentence").inner_text()
    lab.app.get_by_role("slider").press("End")
    expect(lab.app.locator(".wb-sentence")).not_to_have_text(sentence, use_inner_text=True)


def test_see_five_engines_and_switch_to_the_runner_up(lab):
    [path] = copied(lab, "h100_device_run1")
    runner_up = wb.load(path).table()["runner_up"][1]
    lab.show(path).rows("Entries").nth(1).click()
    expect(lab.app.locator(".wb-plot:visible path.violin")).to_have_count(5)
    lab.sees(f"The runner-up, {runner_up}")
    lab.segment("Kernel")
    expect(second := lab.options("Kernel").nth(2)).to_contain_text(f"{runner_up}median")
    second.click()
    lab.click("Use it")
    lab.segment("Details")
    lab.sees("is that of CUDNN_ENG73")
    lab.save()
    assert wb.load(path).table().select("engine", "min_time_ms").row(1) == (runner_up, None)


def test_settle_merge_conflicts_one_by_one(lab):
    theirs, ours = copied(lab, "h200_device_run1", "h100_device_run1")
    lab.show(theirs, ours).choose("More", "Merge")
    for left, choice in ((3, "Take theirs"), (2, "Keep ours"), (1, "Keep ours")):
        lab.sees(f"{left} not settled")
        expect(lab.button("Apply merge")).to_be_disabled()
        lab.click(choice)
    lab.click("Apply merge")
    lab.sees("1 unsaved")
    lab.save()
    assert (wb.diff(theirs, ours).table()["change"] == "changed").sum() == 2


def test_repair_an_ignored_file_by_keyboard(lab):
    [path] = copied(lab, "mistakes")
    lab.show(path).sees("ignores the whole file, because of a comment on line 4")
    lab.button("Repair").press("Enter")
    lab.sees("1 unsaved")
    grid = lab.app.get_by_role("grid", name="Entries")
    grid.press("ArrowDown")
    lab.sees("Entry 0")
    grid.press("ArrowDown")
    lab.button("Move above it").press("Enter")
    lab.sees("2 unsaved")
    lab.app.get_by_role("radio", name="Details").press("ArrowRight")
    lab.app.get_by_role("radio", name="Candidates", checked=True).press("ArrowRight")
    lab.app.get_by_role("list", name="Tensors").get_by_role("listitem").first.press("ArrowDown")
    lab.sees("3 unsaved")
    expect(lab.app.get_by_role("listitem").filter(has=lab.page.get_by_text("x", exact=True))).to_be_focused()
    lab.page.keyboard.press("b")
    lab.page.keyboard.press("Control+z")
    lab.sees("2 unsaved")
    lab.page.keyboard.press("Control+s")
    lab.button("Write file").press("Enter")
    lab.sees("All edits are saved")
    expect(lab.page.locator(".jp-Cell")).to_have_count(1)
    assert wb.load(path).resolve("conv_fprop x=1x64x28x28 w=128x64x3x3").engine_name == "ROCKE_ENGINE"


def test_tie_a_log_to_an_entry_and_check_coverage(lab):
    path, *_ = copied(lab, "all_operations", "autotune", "problems")
    lab.show(path).rows("Entries").first.click()
    lab.segment("Candidates")
    lab.field("Timings").fill("autotune.log")
    lab.click("Load")
    lab.click("Tie to this entry")
    lab.sees("out of memory")
    lab.choose("More", "Add a model's workload")
    lab.field("Problems").fill("problems.txt")
    lab.click("Check coverage")
    lab.sees("Of 5 problems, 2 hit an exact entry")
