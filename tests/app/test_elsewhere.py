"""One whole job in Notebook 7 and in Firefox; and what shows where no widget can run."""

import shutil

import nbformat
import pytest
from marionette_driver import By, Wait
from marionette_driver.marionette import Marionette
from nbclient import NotebookClient
from nbconvert import HTMLExporter
from playwright.sync_api import expect

import workbench as wb
from tests.app.test_files import make_an_edit
from tests.support.browsers import firefox
from tests.support.lab import KERNEL_IS_READY, Lab, free_port, isolated_environment, lab_server, notebook_of
from tests.support.paths import SAMPLES

RUNS = [SAMPLES / f"measured/{gpu}_device_run1.json" for gpu in ("h100", "h200")]
SHOW = f"import workbench as wb\nwb.show({RUNS[0].name!r}, {RUNS[1].name!r})"


@pytest.mark.browser
def test_compare_edit_and_save_in_notebook_7(browser, tmp_path):
    with lab_server(tmp_path, "notebook") as server:
        lab = Lab(browser, server)
        lab.front = "notebooks"
        edited = [shutil.copy(run, lab.folder) for run in RUNS][-1]
        lab.run(SHOW).sees("3 changed engines")
        expect(lab.points().first).to_be_visible()
        # Notebook trips over its own settings while it starts, with or without the workbench.
        lab.errors[:] = [error for error in lab.errors if "(reading 'schema')" not in error]
        lab.tab("Entries")
        make_an_edit(lab)
        lab.save()
        lab.assert_clean()
        lab.close()
    assert wb.load(edited).table()["engine_name"][0] == "42"


class Firefox:
    """Playwright drives only its own build of Firefox, so this uses Mozilla's driver."""

    def __init__(self, driver):
        self.driver = driver
        self.until = Wait(driver, timeout=60, ignored_exceptions=Exception).until

    def find(self, path):
        elements = lambda driver: driver.find_elements(By.XPATH, f"//*[contains(@class, 'wb-app')]//{path}")  # noqa: E731
        return self.until(lambda driver: next(filter(lambda e: e.is_displayed(), elements(driver))), message=path)

    def sees(self, text):
        self.find(f"*[text()[contains(., '{text}')]]")

    def click(self, path):
        self.until(lambda _: self.find(path).click() or True, message=path)

    def run(self, script):
        return self.driver.execute_script(script, sandbox=None)


@pytest.mark.browser
@pytest.mark.skipif(not firefox(), reason="Firefox is not installed")
def test_compare_edit_and_save_in_firefox(tmp_path):
    with lab_server(tmp_path) as server:
        edited = [shutil.copy(run, server.root) for run in RUNS][-1]
        nbformat.write(notebook_of(SHOW), server.root / "test.ipynb")
        driver = Marionette(port=free_port(), bin=firefox(), headless=True, gecko_log=str(tmp_path / "firefox.log"))
        try:
            driver.start_session()
            driver.set_window_rect(width=1366, height=1000)
            driver.navigate(f"{server.url}/lab/tree/test.ipynb?token={server.token}")
            page = Firefox(driver)
            page.until(lambda _: page.run(f"return ({KERNEL_IS_READY})()"))
            page.run("jupyterapp.restored.then(() => jupyterapp.commands.execute('notebook:run-cell'))")
            page.sees("3 changed engines")
            page.find("*[@class='point']")
            page.click("*[@role='tab'][contains(., 'Entries')]")
            page.click("*[@aria-label='Entries']//*[contains(@class, 'wb-table-row')]")
            page.click("button[.='Kernel']")
            page.click("button[@aria-label='Kernel']")
            page.click("*[@role='option'][contains(., 'MIOPEN_ENGINE')]")
            page.sees("own engines.")
            page.click("button[.='Use it']")
            page.sees("1 unsaved")
            page.click("button[.='Save…']")
            page.click("button[.='Write file']")
            page.sees("All edits are saved")
        finally:
            driver.cleanup()
    assert wb.load(edited).table()["engine_name"][0] == "MIOPEN_ENGINE"


@pytest.mark.parametrize(
    ("sources", "text"),
    [(RUNS, "3 changed engines"), (RUNS[:1], "130 entries"), (["<b>.json"], "&lt;b&gt;.json"), ([], "No file is open")],
)
def test_a_saved_notebook_holds_the_answer_beside_the_widget(sources, text):
    bundle = wb.show(*sources)._repr_mimebundle_()
    assert text in bundle["text/html"] and "application/vnd.jupyter.widget-view+json" in bundle


@pytest.mark.slow
def test_an_export_shows_the_answer(tmp_path):
    notebook = notebook_of(SHOW)
    NotebookClient(notebook, timeout=180).execute(cwd=RUNS[0].parent, env=isolated_environment(tmp_path))
    page = HTMLExporter().from_notebook_node(notebook)[0].rpartition("</main>")[0]
    assert page.count("3 changed engines") == 1 and "<table" in page
