"""From a log to the list to tune, in a browser."""

import shutil

import pytest
from playwright.sync_api import expect

import workbench as wb
from tests.support.paths import SAMPLES
from tests.support.repository import Repo

pytestmark = pytest.mark.browser
LOG = SAMPLES / "workloads/training.log"
BEFORE, AFTER = (SAMPLES / f"miopen/gfx90a68_{side}.fdb.txt" for side in ("before", "after"))


def test_an_uploaded_log_weighs_the_screen_until_it_is_removed(lab):
    lab.show(BEFORE, AFTER).choose("More", "Add a model's workload")
    lab.app.locator("input[type=file]").last.set_input_files(LOG)
    lab.sees("Of 31 convolutions, 28 hit an exact entry")
    expect(lab.rows("Coverage").first).to_contain_text("miss")
    with lab.page.expect_download() as download:
        lab.click("Download 3 misses")
    assert wb.workload(download.value.path()).table()["problem"].str.contains("2048").to_list() == [True] * 3
    lab.tab("Compare")
    lab.sees("12.3% of calls change kernel")
    expect(lab.rows("Changes")).to_have_count(5)
    lab.app.get_by_role("button", name="Only training.log").click()
    lab.sees("4 changed winners, 2 added, 1 removed")


def test_a_review_opens_on_what_the_model_gets(lab):
    repo = Repo(lab.folder)
    for sample in (BEFORE, AFTER):
        repo.commit({"db/gfx90a68.HIP.fdb.txt": sample}, "Tune")
    shutil.copy(LOG, lab.folder)
    lab.run("import workbench as wb\nwb.show(wb.review('HEAD', workload='training.log'))")
    lab.sees("12.3% of calls change kernel")
    lab.click("Open in Compare")
    expect(lab.rows("Changes")).to_have_count(5)
