"""A file's own tab is a document of JupyterLab like any other."""

import os
import shutil
import signal

import psutil
import pytest
from playwright.sync_api import expect

import workbench as wb
from tests.support.paths import SAMPLES
from tests.support.tables import NAME, tuned, written
from workbench.actions.drafts import list_drafts

pytestmark = pytest.mark.browser
OURS = [
    "linear.autotune.json",
    "rank0.pt.trace.json",
    "rank0.pt.trace.json.gz",
    "N=512,K=7168,device_name=NVIDIA_H20,dtype=fp8_w8a8,block_shape=[128, 128].json",
    "gfx950-GEMM-A16W16-N=256-K=7168.json",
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
START = {16 * n: ("old", 10.0 * n) for n in range(1, 9)}


def browse(lab):
    name = lab.folder.name
    lab.page.goto(f"{lab.server.url}/lab/workspaces/{name}/tree/{name}?token={lab.server.token}")
    return lab.page.locator(".jp-DirListing-content")


def dirty_tabs(lab):
    return lab.page.locator(".lm-DockPanel-tabBar .lm-TabBar-tab.jp-mod-dirty")


def remove_a_row(lab, left):
    expect(lab.rows("Entries")).to_have_count(left + 1)
    lab.rows("Entries").first.click()
    lab.click("Remove")
    expect(lab.rows("Entries")).to_have_count(left)
    expect(dirty_tabs(lab)).to_have_count(1)


def start(lab, command, arguments=None):
    """Start a command that may wait for a dialog."""
    lab.page.evaluate(
        "([name, args]) => void jupyterapp.commands.execute(name, args).catch(() => {})", [command, arguments or {}]
    )


def answer_dialog(lab, text, button, typed=None):
    dialog = lab.page.locator(".jp-Dialog").filter(has_text=text)
    if typed:
        dialog.locator("input").fill(typed)
    dialog.get_by_role("button", name=button).click()
    expect(dialog).to_have_count(0)


def count_rows(path):
    return wb.load(path).table().height


def test_the_file_menu_saves_reloads_renames_and_closes(own_lab):
    lab, path = own_lab, written(own_lab.folder / NAME, tuned(START))
    (lab.folder / "polars.py").write_text("raise SystemExit('A file beside the data was run.')")
    browse(lab).get_by_text(NAME).dblclick()
    remove_a_row(lab, 7)
    assert {file.name for file in lab.folder.rglob("*") if file.is_file()} == {NAME, "polars.py"} and count_rows(
        path
    ) == 8
    assert lab.page.evaluate("jupyterapp.shell.currentWidget.context.canSave") is False, "Nothing is autosaved."
    script = "names => names.filter(n => jupyterapp.docRegistry.defaultWidgetFactory(n).name == 'Autotune Workbench')"
    assert lab.page.evaluate(script, OURS + OTHERS) == OURS

    lab.rows("Entries").first.click()
    lab.page.keyboard.press("Control+s")
    expect(dirty_tabs(lab)).to_have_count(0)
    assert path.read_text() == tuned({m: row for m, row in START.items() if m != 16})

    remove_a_row(lab, 6)
    start(lab, "docmanager:reload")
    answer_dialog(lab, "Are you sure you want to reload", "Reload")
    expect(dirty_tabs(lab)).to_have_count(0)

    remove_a_row(lab, 6)
    renamed = path.with_name(f"wren_{NAME}")
    paths = [f"{lab.folder.name}/{file.name}" for file in (path, renamed)]
    lab.page.evaluate("async (paths) => { await jupyterapp.serviceManager.contents.rename(...paths); }", paths)
    lab.sees(renamed.name)
    lab.wait_until(lambda: (len(list_drafts(path)), len(list_drafts(renamed))) == (0, 1))
    lab.command("docmanager:save-all")
    assert not path.exists() and count_rows(renamed) == 6

    remove_a_row(lab, 5)
    wb.load(renamed).remove_entry(5).save()
    start(lab, "docmanager:save")
    answer_dialog(lab, "changed on disk", "Close")
    lab.click("Merge and save")
    expect(dirty_tabs(lab)).to_have_count(0)
    assert count_rows(renamed) == 4

    remove_a_row(lab, 3)
    start(lab, "application:close")
    answer_dialog(lab, "Save changes", "Discard")
    expect(lab.page.locator(".jp-DirListing-item.jp-mod-running")).to_have_count(0)
    assert count_rows(renamed) == 4 and list_drafts(renamed) == [] and lab.list_kernels() == []


def test_save_as_goes_through_our_writer_and_its_refusals(own_lab):
    lab = own_lab
    path = shutil.copyfile(SAMPLES / "hipdnn/version1.json", lab.folder / 'a "b" é.json')
    before, other = path.read_bytes(), written(lab.folder / "other.json", "precious")
    browse(lab).get_by_text(path.name).click(button="right")
    lab.page.get_by_text("Open With").click()
    lab.page.get_by_role("menuitem", name="Autotune Workbench").click()
    expect(lab.button("Upgrade")).to_be_visible()

    def save_as_other():
        start(lab, "docmanager:save-as")
        answer_dialog(lab, "Save File As", "Save", f"{lab.folder.name}/{other.name}")
        answer_dialog(lab, "already exists", "Overwrite")

    save_as_other()
    answer_dialog(lab, "File Save Error", "Close")
    assert other.read_text() == "precious"
    lab.click("Upgrade")
    expect(dirty_tabs(lab)).to_have_count(1)
    save_as_other()
    expect(lab.page.locator(".lm-DockPanel-tabBar .lm-TabBar-tab").filter(has_text=".json")).to_have_text(
        ["other.json"]
    )
    lab.sees("hipDNN config v2")
    assert path.read_bytes() == before and other.read_bytes() == wb.load(path).upgrade().to_bytes()


def test_the_edits_outlive_a_reload_a_crash_and_a_shutdown(own_lab):
    lab, path = own_lab, written(own_lab.folder / NAME, tuned(START))
    browse(lab).get_by_text(NAME).dblclick()
    remove_a_row(lab, 7)
    lab.page.wait_for_function("location.pathname.endsWith('.csv')")
    lab.page.on("dialog", lambda dialog: dialog.accept())
    lab.page.reload()
    remove_a_row(lab, 6)
    lab.sees("2 unsaved")

    (kernel,) = lab.list_kernels()
    (process,) = (child for child in psutil.Process().children(recursive=True) if kernel in " ".join(child.cmdline()))
    os.kill(process.pid, signal.SIGKILL)
    lab.sees("The kernel stopped, and was started again. Your edits are back.")
    remove_a_row(lab, 5)

    lab.stop_kernels()
    lab.sees("The kernel stopped, and was started again. Your edits are back.")
    expect(lab.rows("Entries")).to_have_count(5)
    lab.command("docmanager:save")
    assert count_rows(path) == 5 and list_drafts(path) == []
    # JupyterLab itself complains of the kernel that has gone.
    lab.errors[:] = [error for error in lab.errors if "/api/kernels/" not in error and "/api/sessions" not in error]
