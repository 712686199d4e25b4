"""What only a real page can show: views that come and go, long pastes, and the user's return to the widget."""

import pytest
from playwright.sync_api import expect

import workbench as wb
from tests.support.paths import SAMPLES
from tests.support.repository import Repo
from tests.support.tables import NAME, miss, tuned, written

pytestmark = pytest.mark.browser
START = {16 * n: ("old", 10.0 * n) for n in range(1, 5)}


def test_a_cell_that_is_run_again_is_offered_the_edits_of_its_last_run(lab):
    written(lab.folder / NAME, tuned(START))
    first_time = "if 'app' not in dir(): app = wb.show(path); app.document = app.document.remove_entry(0)"
    lab.run(f"import workbench as wb\npath = {NAME!r}\n{first_time}\nelse: app = wb.show(path)\napp")
    lab.sees("1 unsaved")
    lab.command("notebook:run-all-cells")
    lab.click("Restore them")
    lab.save()
    assert wb.load(lab.folder / NAME).table().height == 3


def test_a_long_paste_arrives_whole(lab):
    lab.show(written(lab.folder / NAME, tuned(START)).name)
    lab.choose("More", "Add a model's workload")
    line = f"{'𝒙' * 1000} {miss(16)}"
    # The text is set without drawing it, which would take most of a minute.
    script = "(box, text) => { box.hidden = true; box.value = text.repeat(3000); box.oninput(); }"
    lab.field("Problems").evaluate(script, line)
    lab.click("Check coverage")
    lab.sees("Of 3,000 calls")


def test_a_review_catches_up_when_the_pointer_returns(lab):
    repo = Repo(lab.folder)
    repo.commit({NAME: tuned(START), ".gitignore": "*.ipynb\n"})
    repo.write({NAME: tuned(START | {999: ("new", 1)})})
    lab.run("import workbench as wb\nwb.show(wb.review())")
    lab.sees("The gate passes")
    lab.page.mouse.move(0, 0)
    repo.write({NAME: tuned(dict.fromkeys(START, ("new", -1)))})
    lab.app.hover()
    lab.sees("The gate could not judge")
    expect(lab.rows("Files of the change")).to_contain_text(["not judged"])


def test_with_no_edit_to_write_ctrl_s_saves_the_notebook(lab):
    lab.show(SAMPLES / "miopen/gfx90a68_after.fdb.txt").rows("Entries").first.click()
    is_saved = "() => !jupyterapp.shell.currentWidget.context.model.dirty"
    assert not lab.page.evaluate(is_saved)
    lab.page.keyboard.press("Control+s")
    lab.page.wait_for_function(is_saved)
    expect(lab.button("Write file")).to_have_count(0)
