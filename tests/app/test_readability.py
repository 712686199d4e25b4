"""Every format's screen on a laptop: rows read apart, and nothing is cut, too low or scrolled sideways."""

import pytest
from playwright.sync_api import expect

from tests.support.paths import SAMPLES, corpus
from tests.support.samples import PAIRS
from tests.support.walk import FIND_FLAWS, settle, walk

pytestmark = pytest.mark.browser
#: These have far more columns than fit beside a card.
REAL = {
    "a real MoE table": ["aiter/configs/tuned_fmoe.csv"],
    "a real folder": ["aiter/configs"],
    "a real find-db": ["miopen/gfx900_56.OpenCL.fdb.txt.bz2"],
}
#: Shared code draws these alike for every format, so the one format that has them all is enough.
ALIKE_IN_EVERY_FORMAT = (
    *("History", "Runs", "All", "Groups", "Portfolio", "Difference", "Before and after", "Largest changes", "By group"),
    *("Slowdown", "Profile", "Parameters", "Effects", "Wins", "Total time", "Margins"),
)
#: The tabs that show only once there is a workload, a series or a merge.
SHOWN_LATER = {
    "a workload": (
        f"*{[str(SAMPLES / name) for name in PAIRS['miopen-find-db']]}, workload='{SAMPLES}/workloads/training.log'",
        ["Compare", "Coverage"],
    ),
    "a fleet": (f"'{SAMPLES}/fleet/*.csv'", ["History", "Merge"]),
}


@pytest.mark.parametrize("case", [*PAIRS, *REAL, *SHOWN_LATER])
def test_every_tab_can_be_read(lab, case):
    tabs = None
    if case in SHOWN_LATER:
        arguments, tabs = SHOWN_LATER[case]
        lab.run(f"import workbench as wb\nwb.show({arguments})").choose("More", "Merge")
        lab.sees("conflict")
    elif case in REAL:
        tabs = ["Entries", "Look up"]
        lab.show(*map(corpus, REAL[case]))
    else:
        lab.show(*(SAMPLES / name for name in PAIRS[case]))
    box = lab.app.bounding_box()
    assert box["width"] < 870 and box["height"] <= 580
    skipped = () if case == "hipdnn" else ALIKE_IN_EVERY_FORMAT
    flaws = {place: lab.app.evaluate(FIND_FLAWS) for place in walk(lab, tabs, skipped)}
    assert len(flaws) > 2 and {place: found for place, found in flaws.items() if found} == {}


def test_the_check_finds_each_kind_of_flaw(lab):
    lab.show(*(SAMPLES / name for name in PAIRS["aiter-tuned"]))
    settle(lab)
    damage = """(app) => {
        for (const cell of app.querySelectorAll(".wb-problem")) cell.textContent = "the very same and rather long text";
        app.querySelector(".wb-plot-area").style.flex = "0 0 65px";
    }"""
    flaws = " ".join(lab.app.evaluate(f"(app) => {{ ({damage})(app); return (\n{FIND_FLAWS})(app); }}"))
    assert [told in flaws for told in ("Too wide", "read alike", "65 px high")] == [True] * 3


def test_panes_resize_and_stack_and_the_widget_can_take_the_window(lab):
    lab.show(SAMPLES / PAIRS["miopen-find-db"][1]).rows("Entries").first.click()
    grid, card = lab.app.get_by_role("grid", name="Entries"), lab.app.locator(".wb-card:visible")
    start = grid.bounding_box()["width"]
    lab.app.get_by_role("separator").press("ArrowLeft")
    assert grid.bounding_box()["width"] < start
    lab.app.get_by_role("separator").drag_to(card)
    assert grid.bounding_box()["width"] > start

    lab.click("Full window")
    assert lab.app.bounding_box() == {"x": 0, "y": 0, "width": 1280, "height": 720}
    lab.page.keyboard.press("Escape")
    expect(lab.button("Full window")).to_have_attribute("aria-pressed", "false")

    lab.app.evaluate("app => { app.style.maxWidth = '560px'; }")
    settle(lab)
    assert card.bounding_box()["y"] > grid.bounding_box()["y"] + 200 and lab.app.evaluate(FIND_FLAWS) == []
