"""From a trace to the list for the tuner, in a browser."""

import pytest
from playwright.sync_api import expect

import workbench as wb
from tests.support.paths import SAMPLES
from tests.support.samples import PAIRS

pytestmark = pytest.mark.browser


def test_a_trace_opens_on_the_five_problems_most_worth_tuning(lab, tmp_path):
    trace = SAMPLES / PAIRS["torch-trace"][0]
    lab.show(trace).sees("Most worth tuning")
    expect(lab.app.get_by_text("to gain")).to_have_count(5)
    with lab.page.expect_download() as started:
        lab.click("Download the tuner's list")
    (expected,) = wb.headroom(trace).write_list(tmp_path / "list.txt", top=5)
    assert started.value.path().read_text() == expected.read_text()
