"""Opening a file from JupyterLab's file browser."""

import shutil

import pytest
from playwright.sync_api import expect

import workbench as wb
from tests.app.test_files import make_an_edit
from tests.support.paths import SAMPLES

pytestmark = pytest.mark.browser
OURS = [
    "gfx90a68.HIP.fdb.txt.bz2",
    "gfx90a68.HIP.3_5_0.ufdb.txt",
    "TensileLibrary_lazy_gfx90a.dat.zlib",
    "aldebaran_Cijk_Alik_Bljk_HHS_BH_UserArgs.yaml",
    "gfx908_rocfft_solution_map.dat",
    "tunableop_results0.csv",
    "a8w8_blockscale_tuned_gemm.csv",
    "tuned_fmoe.csv",
    "run.timings.parquet",
]
OTHERS = ["package.json", "tuned.json", "ci.yaml", "results.csv", "bf16_untuned_gemm.csv", "notes.txt", "a.dat"]


def browse(lab):
    name = lab.folder.name
    lab.page.goto(f"{lab.server.url}/lab/workspaces/{name}/tree/{name}?token={lab.server.token}")
    return lab.page.locator(".jp-DirListing-content")


def test_a_double_click_opens_a_tuning_file_and_no_other(lab):
    shutil.copyfile(SAMPLES / "miopen/gfx90a68.ufdb.txt", lab.folder / "gfx90a68.ufdb.txt")
    (lab.folder / "polars.py").write_text("raise SystemExit('A file beside the data was run.')")
    browse(lab).get_by_text("gfx90a68.ufdb.txt").dblclick()
    lab.sees("A user db of 7 convolutions")

    script = "names => names.filter(n => jupyterapp.docRegistry.defaultWidgetFactory(n).name == 'Autotune Workbench')"
    assert lab.page.evaluate(script, OURS + OTHERS) == OURS
    offered = lab.page.evaluate("jupyterapp.docRegistry.preferredWidgetFactories('tuned_fmoe.csv').map(f => f.name)")
    assert {"Editor", "CSVTable"} <= set(offered)


def test_open_with_edits_and_saves_and_jupyterlab_never_writes(lab):
    path = shutil.copyfile(SAMPLES / "hipdnn/wildcards.json", lab.folder / 'a "b" é.json')
    before = path.read_bytes()
    browse(lab).get_by_text(path.name).click(button="right")
    lab.page.get_by_text("Open With").click()
    lab.page.get_by_role("menuitem", name="Autotune Workbench").click()
    make_an_edit(lab)
    lab.command("docmanager:save")
    lab.command("docmanager:save-all")
    assert path.read_bytes() == before

    lab.page.reload()
    lab.click("Restore them")
    lab.save()
    assert wb.load(path).table()["engine_name"][0] == "42"
    assert [file.name for file in lab.folder.iterdir()] == [path.name]

    expect(lab.page.locator(".jp-DirListing-item.jp-mod-running")).to_have_count(1)
    lab.command("application:close-all")
    expect(lab.page.locator(".jp-DirListing-item.jp-mod-running")).to_have_count(0)
