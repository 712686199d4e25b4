"""Whole jobs in the Explore tab, in JupyterLab."""

import struct

import pytest
from playwright.sync_api import expect

import workbench as wb
from tests.formats.aiter.support import BEFORE
from tests.formats.miopen.support import AFTER as FIND_DB
from tests.support.walk import settle

pytestmark = pytest.mark.browser


def download(lab, act):
    with lab.page.expect_download() as started:
        act()
    return started.value.path().read_bytes()


def export(lab, choice):
    lab.choose("Export", choice)


def selected(lab):
    return lab.rows("Rows").and_(lab.app.locator("[aria-selected=true]"))


def test_a_view_is_built_saved_as_a_picture_and_restored_from_its_cell(lab):
    lab.show(BEFORE).tab("Explore")
    lab.sees("TFLOPS against M, by tile, a panel per layer")
    lab.choose("Y", "time")
    lab.choose("Panels", "none")
    lab.field("Filter Rows").fill("N=2048 M>=1024")
    expect(lab.points()).to_have_count(4)
    lab.click_point(lab.points().last)
    expect(selected(lab)).to_contain_text("8192")

    assert struct.unpack(">4s12xII", download(lab, lambda: export(lab, "Save as PNG"))[:24]) == (b"\x89PNG", 1920, 1080)
    picture = download(lab, lambda: export(lab, "Save as SVG")).decode()
    assert "Time against M, by tile" in picture and "Only 4 of 42 rows" in picture

    lab.context.grant_permissions(["clipboard-read", "clipboard-write"])
    export(lab, "Copy as Python")
    lab.sees("copied")
    lab.run(lab.page.evaluate("navigator.clipboard.readText()")).sees("Time against M, by tile")
    expect(lab.field("Filter Rows")).to_have_value("N=2048 M>=1024")
    expect(selected(lab)).to_contain_text("8192")


def test_a_title_of_several_lines_is_whole_in_the_picture(lab):
    lab.show(FIND_DB).tab("Explore")
    lab.segment("Roofline")
    lab.sees("the median reaches")
    settle(lab)
    picture = download(lab, lambda: export(lab, "Save as SVG")).decode()
    page = lab.context.new_page()
    page.set_content(f"<body style='margin:0'>{picture}")
    title, panel = (page.locator(name).first.bounding_box() for name in (".gtitle", ".annotation"))
    page.close()
    assert title["height"] > 30 and 0 < title["y"] < title["y"] + title["height"] < panel["y"]


def test_the_roofline_leads_to_the_tuners_list(lab):
    lab.show(BEFORE).tab("Explore")
    lab.segment("Roofline")
    lab.choose("Why", "a larger size")
    expect(lab.rows("Rows")).to_contain_text(["M=512"])
    assert download(lab, lambda: lab.click("Tuner's list")).split() == [
        b"gfx,cu_num,M,N,K",
        b"gfx950,256,256,2048,3072",
    ]
    lab.choose("GPU", "my own peaks")
    lab.field("TFLOPS").fill("1000")
    lab.field("TFLOPS").press("Enter")
    lab.sees("The limit uses your 1000 TFLOPS")


def test_one_click_takes_a_portfolio_to_what_if(lab):
    lab.show(FIND_DB).tab("Explore")
    lab.segment("Portfolio")
    lab.choose("Keep", "the first 1")
    lab.sees("4 of 15 kernels keep 47 of 65 convolutions")
    lab.choose("Keep", "all")
    lab.choose("Within", "50%")
    settle(lab)
    lab.click("Try it in What if")
    db = wb.load(FIND_DB)
    lab.sees(f"{db.what_if(banned=wb.portfolio(db, 0.5).dropped).height} entries would change")
