"""Remakes the pictures of the manual, in a real JupyterLab: `make screenshots`."""

import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.support import browsers
from tests.support.lab import Lab, lab_server
from tests.support.paths import SAMPLES
from tests.support.repository import Repo
from tests.support.samples import PAIRS

IMAGES = Path(__file__).with_name("images")
BASE = "measured/h100_device_run1.json"


def compare(lab: Lab) -> None:
    lab.show(BASE, "measured/h200_device_run1.json").rows("Changes").nth(1).click()


def review(lab: Lab) -> None:
    lab.show(BASE, "measured/h100_contended.json").theme("Dark")
    lab.choose("Chart", "Difference")
    lab.sees("median +")


def entry(lab: Lab) -> None:
    lab.show(BASE).rows("Entries").nth(4).click()
    lab.sees("The runner-up")


def kernel(lab: Lab) -> None:
    lab.show("aiter/a8w8_blockscale_tuned_gemm_after.csv").field("Filter Entries").fill("7168x2048")
    lab.sees("N 7168")
    lab.rows("Entries").filter(has_text="cktile").filter(has_text="512").click()
    lab.segment("Kernel")
    lab.options("Kernel").nth(2).click()
    lab.sees("at M=")


def explore(lab: Lab) -> None:
    lab.show("aiter/a8w8_blockscale_tuned_gemm_before.csv").tab("Explore")
    lab.sees("a panel per layer")


def roofline(lab: Lab) -> None:
    lab.show("miopen/gfx90a68_after.fdb.txt").tab("Explore")
    lab.segment("Roofline")
    lab.sees("the median reaches")


def coverage(lab: Lab) -> None:
    lab.run("import workbench as wb\nwb.show('miopen/gfx90a68_after.fdb.txt', workload='workloads/training.log')")
    lab.tab("Coverage")


def series(lab: Lab) -> None:
    lab.run("import workbench as wb\nwb.show(wb.series('nightly'))").rows("Across runs").nth(1).click()
    lab.segment("All problems")


def commit(lab: Lab) -> None:
    repo = Repo(lab.folder / "tuning")
    pairs = {
        "Logic/gfx90a/GridBased/hhs_tn.yaml": "tensile-logic",
        "hipdnn/resnet50.json": "hipdnn",
        "tunableop/results.csv": "gemm-overrides",
        "rocfft/gfx90a.dat": "rocfft",
    }
    for side, subject in enumerate(("Add the first tuning", "Retune for the new compiler")):
        repo.commit({name: SAMPLES / PAIRS[kind][side] for name, kind in pairs.items()}, subject)
        repo.git("switch", "-qC", "retune")
    lab.run("import workbench as wb\nwb.show(wb.review('main...retune', 'tuning'))")


def main() -> None:
    with tempfile.TemporaryDirectory() as home, sync_playwright() as playwright:
        browser = browsers.launch(playwright)
        for scene in (commit, compare, coverage, review, entry, kernel, series, explore, roofline):
            with lab_server(Path(home, scene.__name__)) as server:
                lab = Lab(browser, server)
                shutil.copytree(SAMPLES, lab.folder, dirs_exist_ok=True)
                scene(lab)
                lab.screenshot(IMAGES / f"{scene.__name__}.png")
                lab.assert_clean()
                lab.close()


if __name__ == "__main__":
    main()
