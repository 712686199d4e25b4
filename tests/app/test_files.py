"""Opening, uploading and saving, for any format; and that text stays text on every page."""

import shutil

import pytest
from playwright.sync_api import expect

import workbench as wb
from tests.support import hostile
from tests.support.paths import MEASURED, SAMPLES
from tests.support.walk import walk
from workbench.cli import main

pytestmark = pytest.mark.browser
WILDCARDS = SAMPLES / "hipdnn/wildcards.json"


def make_an_edit(lab):
    lab.rows("Entries").first.click()
    lab.use_kernel(engine="42")
    lab.sees("1 unsaved")


def test_edits_outlive_a_conflict_a_failed_save_and_another_open(lab):
    path, other = (shutil.copyfile(WILDCARDS, lab.folder / name) for name in ("a.json", "b.json"))
    lab.show().rows("Files").filter(has_text="a.json").dblclick()
    make_an_edit(lab)
    lab.choose("More", "Compare with")
    lab.rows("Files").filter(has_text="b.json").dblclick()
    lab.tab("Compare")
    lab.sees("ROCKE_ENGINE → 42")

    lab.click("Open…")
    lab.rows("Files").filter(has_text="b.json").dblclick()
    lab.sees("would discard that work")
    lab.click("Keep editing")

    path.write_text(path.read_text() + "\n")
    lab.click("Save…")
    lab.click("Write file")
    expect(lab.button("Reload (drops your edits)")).to_be_visible()
    lab.click("Save as…")
    expect(lab.field("Save to")).to_have_value(str(lab.folder / "a-edited.json"))
    for target, message in (("absent/c.json", "No such file"), ("b.json", "already exists")):
        lab.field("Save to").fill(target)
        lab.click("Write file")
        lab.sees(message)
        lab.sees("1 unsaved")
    lab.click("Replace it")
    lab.sees("All edits are saved")
    assert [wb.load(file).table()["engine"][0] for file in (path, other)] == ["ROCKE_ENGINE", "42"]


def test_upload_edit_and_download(lab):
    lab.show().app.locator("input[type=file]").set_input_files(WILDCARDS)
    make_an_edit(lab)
    lab.click("Save…")
    with lab.page.expect_download() as download:
        lab.click("Download")
    assert download.value.path().read_bytes() == wb.load(WILDCARDS).set_engine(0, "42").to_bytes()


def test_sort_filter_and_scroll(lab):
    lab.show(MEASURED / "h100_device_run2.json")
    lab.app.get_by_role("grid", name="Entries").evaluate("grid => grid.scrollTo(0, 1e6)")
    expect(lab.rows("Entries").last).to_contain_text("129")
    for first in ("7.", "925 µs"):
        lab.app.get_by_role("columnheader", name="time").get_by_role("button").click()
        expect(lab.rows("Entries").first).to_contain_text(first)
    lab.field("Filter Entries").fill("wgrad min_time>0.1")
    expect(lab.rows("Entries").first).to_contain_text("wgrad")
    lab.field("Filter Entries").fill("work")
    expect(lab.app.get_by_role("option")).to_have_text(["workspace"])
    for key in ("ArrowDown", "Enter", ">", "0"):
        lab.page.keyboard.press(key)
    expect(lab.field("Filter Entries")).to_have_value("workspace>0")
    needing = wb.load(MEASURED / "h100_device_run2.json").table()["workspace_size"] > 0
    lab.sees(f"{needing.sum()} of 130 rows")
    lab.field("Filter Entries").fill("no such thing")
    lab.sees("No row matches the filter")


def test_a_page_too_busy_to_start_widgets_in_time_still_works(own_lab):
    """anywidget gives up on a widget after two seconds. Here it gives up on each at once."""
    lab = own_lab
    lab.page.add_init_script(
        "{ const t = AbortSignal.timeout; AbortSignal.timeout = ms => t.call(AbortSignal, ms === 2000 ? 0 : ms) }"
    )
    lab.show(MEASURED / "h100_device_run1.json")
    make_an_edit(lab)
    lab.segment("Candidates")
    expect(lab.points().first).to_be_visible()
    lab.errors[:] = [error for error in lab.errors if "Failed to initialize model" not in error]


def assert_inert(page):
    assert page.evaluate("window.hacked") is None
    assert page.locator("img[src=x], [href='/trap'], [onclick]").count() == 0


def test_markup_stays_text_in_every_tab(lab):
    before, after = lab.folder / "before.json", lab.folder / hostile.FILE_NAME
    before.write_text(hostile.config_text(2).replace("=1+1", "A"))
    after.write_text(hostile.config_text())
    lab.show(before, after).theme("Dark")
    lab.tab("Entries")
    lab.rows("Entries").first.click()
    lab.sees(hostile.MARKUP)
    lab.choose("More", "Merge")
    lab.sees("conflict")
    for _ in walk(lab):
        assert_inert(lab.page)
    lab.tab("Explore")
    lab.segment("Charts")
    expect(lab.app.locator(".wb-plot:visible .ytick").filter(has_text="<img src=x")).to_have_count(1)
    assert_inert(lab.page)


def test_the_html_report_opens_from_disk_offline(screen, tmp_path):
    (tmp_path / hostile.FILE_NAME).write_text(hostile.config_text())
    runs = [str(MEASURED / f"h100_{name}.json") for name in ("device_run1", "contended")]
    screen.context.set_offline(True)
    for words, text in (
        (["diff", *runs], "10.3% slower overall"),
        (["show", str(tmp_path / hostile.FILE_NAME)], hostile.MARKUP),
    ):
        report = tmp_path / f"{words[0]}.html"
        assert main([*words, "-o", str(report)]) == 0
        screen.page.goto(report.as_uri())
        expect(screen.page.get_by_text(text).first).to_be_visible()
        expect(screen.page.locator(".scatterlayer .point").first).to_be_visible()
        assert_inert(screen.page)
