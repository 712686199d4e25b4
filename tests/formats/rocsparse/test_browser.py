import pytest
from playwright.sync_api import expect

from tests.formats.rocsparse.support import AFTER, BEFORE
from tests.support.paths import VECTORS

pytestmark = pytest.mark.browser


def test_drill_from_the_overview_to_a_test_that_stopped_being_reproducible(lab):
    lab.show(BEFORE, AFTER)
    lab.sees("3 worse")
    lab.tab("Overview")
    lab.click_point(lab.app.locator(".wb-plot:visible .barlayer .point").filter(has_text="10"))
    expect(lab.rows("Tests").first).to_contain_text("csrmv")
    lab.rows("Classes").filter(has_text="transA=NT uplo=L spmv_alg=csradaptive").click()
    expect(lab.rows("Tests")).to_have_count(4)
    lab.rows("Tests").filter(has_text="worse").first.click()
    card = lab.app.locator(".wb-card:visible")
    expect(card).to_contain_text("quick/csrmv.level2/f32_r_9000_600_")
    expect(card).to_contain_text("reproducible → non_reproducible")
    lab.segment("Arguments")
    lab.sees("transA = T")


def test_a_finding_leads_to_the_hidden_test(lab):
    lab.show(BEFORE)
    expect(lab.button("Save…")).to_be_hidden()
    lab.tab("Findings")
    lab.click("Show the row")
    expect(lab.app.locator(".wb-card:visible")).to_contain_text("quick/csrsv.level2/f64_r_9000_")


def test_a_report_without_tests_drills_to_classes_and_its_text_is_inert(lab):
    name, path = "<img src=x onerror=alert(1)>", lab.folder / "report.json"
    path.write_text((VECTORS / "rocsparse/level2.json").read_text().replace("gfx90a", name).replace("csrmm", name))
    lab.show(path)
    lab.sees(f"{name}:sramecc")
    expect(lab.rows("Classes").first).to_be_visible()
    expect(lab.app.locator(".wb-plot .ytick").filter(has_text="<img src=x")).to_have_count(1)
    expect(lab.app.locator("img")).to_have_count(0)
