"""No click loses work, and no screen misleads."""

import shutil
import subprocess

import pytest
from playwright.sync_api import expect

import workbench as wb
from tests.app.test_files import WILDCARDS, make_an_edit
from tests.support.paths import MEASURED, SAMPLES

pytestmark = pytest.mark.browser


def copies(lab, source, *names):
    return [shutil.copyfile(source, lab.folder / name) for name in names]


def test_replace_it_replaces_only_the_file_that_it_asked_about(lab):
    own, asked, other = copies(lab, WILDCARDS, "a.json", "b.json", "c.json")
    make_an_edit(lab.show(own))
    lab.click("Save…")
    lab.field("Save to").fill("b.json")
    lab.click("Write file")
    lab.sees("b.json already exists")
    lab.field("Save to").fill("c.json")
    lab.page.keyboard.press("Control+s")
    asked.write_text(asked.read_text() + "\n")
    lab.click("Replace it")
    lab.sees("has changed since you were asked")
    expect(lab.field("Save to")).to_have_value("c.json")
    lab.click("Replace it")
    lab.sees("All edits are saved")
    assert [wb.load(path).table()["engine"][0] for path in (own, asked, other)] == [
        "ROCKE_ENGINE",
        "42",
        "ROCKE_ENGINE",
    ]


def test_a_typed_name_outlives_an_upgrade_and_an_error_does_not_outlive_its_cause(lab):
    (old,) = copies(lab, SAMPLES / "hipdnn/version1.json", "old.json")
    lab.show(old).click("Save…")
    lab.field("Save to").fill("absent/new.json")
    lab.click("Upgrade")
    lab.click("Write file")
    lab.sees("No such file")
    lab.field("Save to").fill("new.json")
    lab.click("Write file")
    lab.sees("All edits are saved")
    assert (wb.load(old).version, wb.load(lab.folder / "new.json").version) == (1, 2)


def test_settled_conflicts_outlive_other_work(lab):
    lab.show(MEASURED / "h100_host_run1.json", MEASURED / "h100_host_run2.json").choose("More", "Merge")
    lab.click("Take theirs")
    settled = lab.rows("Conflicts").get_by_role("gridcell", name="theirs", exact=True)
    expect(settled).to_have_count(1)
    lab.tab("Entries")
    make_an_edit(lab)
    lab.click("Undo")
    lab.choose("Before", "(no comparison)")
    lab.tab("Merge")
    expect(settled).to_have_count(1)


def test_an_edit_reaches_only_the_rows_that_the_filter_shows(lab):
    (path,) = copies(lab, SAMPLES / "tensile/tunableop_before.csv", "results0.csv")
    before = wb.load(path).table()
    lab.show(path).rows("Entries").first.click()
    lab.page.keyboard.press("Control+a")
    lab.segment("Kernel")
    expect(lab.field("solution")).to_have_value("")
    lab.field("Filter Entries").fill(before["problem"][1].replace(" ", ","))
    expect(lab.rows("Entries")).to_have_count(1)
    expect(lab.field("solution")).to_have_value(before["winner"][1].removeprefix("Gemm_"))
    lab.field("solution").fill("Rocblas_-9")
    lab.button("Use it").dblclick()
    lab.save()
    assert (wb.load(path).table()["winner"] != before["winner"]).arg_true().to_list() == [1]


def test_the_library_is_browsed_for_or_named_from_the_open_file(lab):
    lab.show(SAMPLES / "tensile/tuning.txt").choose("More", "Check against")
    lab.field("Library").fill("library")
    lab.click("Check indices")
    lab.sees("library/TensileLibrary_lazy_gfx90a.dat (gfx90a)")
    lab.click("Browse…")
    lab.rows("Files").filter(has_text="library_retuned").click()
    lab.click("Use this")
    lab.sees("library_retuned/TensileLibrary_lazy")


def test_two_files_open_in_the_order_of_the_clicks(lab):
    for name in ("logic_before.yaml", "logic_after.yaml"):
        copies(lab, SAMPLES / "tensile" / name, name)
    lab.show().rows("Files").filter(has_text="logic_before").click()
    lab.rows("Files").filter(has_text="logic_after").click(modifiers=["Control"])
    sides = lab.app.locator("dd:visible")
    for expected in (["logic_before.yaml", "logic_after.yaml"], ["logic_after.yaml", "logic_before.yaml"]):
        expect(sides).to_have_text(expected)
        lab.click("Swap")
    lab.click("Open selected")
    expect(lab.field("After")).to_have_text("logic_after.yaml")
    expect(lab.rows("Changes").first).to_have_attribute("aria-selected", "true")


def test_a_revision_is_read_in_the_folder_shown_and_downloads_under_the_name_given(lab):
    (repository := lab.folder / "other").mkdir()
    shutil.copyfile(WILDCARDS, repository / "run.json")
    for command in ("init", "add .", "-c user.name=Test -c user.email=test@example.invalid commit -m Add"):
        subprocess.run(["git", *command.split()], cwd=repository, check=True, capture_output=True)
    lab.show().rows("Files").filter(has_text="other/").dblclick()
    expect(lab.field("Path")).to_have_value(str(repository))
    lab.field("Path").fill("HEAD:run.json")
    lab.click("Open selected")
    make_an_edit(lab)
    lab.click("Save…")
    with lab.page.expect_download() as download:
        lab.click("Download")
    lab.sees(f"Downloaded {download.value.suggested_filename}.")


def test_what_if_lists_what_nothing_fits_and_refuses_an_unclear_cap(lab):
    lab.show(MEASURED / "h100_host_run1.json").tab("What if")
    cap = lab.field("Workspace cap (MiB)")
    cap.fill("1,024")
    cap.press("Enter")
    lab.sees("decimals or thousands")
    cap.fill("32")
    cap.press("Enter")
    expect(lab.rows("Entries that would change").first).to_contain_text("none fits")
    expect(lab.app.get_by_role("alert")).to_have_count(0)


def test_a_tab_says_what_it_lacks_and_an_answer_leads_to_its_editor(lab):
    lab.show(SAMPLES / "rocfft/gfx90a_before.dat").choose("More", "Copy roots")
    lab.click("Choose a file…")
    lab.rows("Files").filter(has_text="gfx90a_after").dblclick()
    expect(lab.rows("Their roots").first).to_be_visible()
    lab.tab("Look up")
    lab.field("Problem").fill("rocfft-bench --length 100 64 -o")
    lab.click("Look up")
    lab.sees("Understood as 64×100")
    lab.click("Edit this root")
    expect(lab.rows("Roots").and_(lab.page.locator("[aria-selected=true]"))).to_contain_text("64×100")
