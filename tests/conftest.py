import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings
from playwright.sync_api import sync_playwright

from tests.support import browsers
from tests.support.lab import Lab, Screen, SharedLab, lab_server
from tests.support.paths import SAMPLES
from tests.support.repository import Repo
from workbench.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=30)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def _own_state_folder(tmp_path_factory):
    """Drafts must not reach the developer's own. Kernels inherit this."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        yield


@pytest.fixture(autouse=True)
def _no_earlier_drafts(_own_state_folder):
    shutil.rmtree(Path(os.environ["XDG_STATE_HOME"], "autotune-workbench"), ignore_errors=True)


@pytest.fixture
def samples(tmp_path):
    """A copy of the samples that a test may write to."""
    return shutil.copytree(SAMPLES, tmp_path / "sample_configs")


@pytest.fixture
def run(capsys):
    """Run a command, and give its exit status, its output and its errors."""
    return lambda *words: (main(list(map(str, words))), *capsys.readouterr())


@pytest.fixture
def repo(tmp_path, monkeypatch):
    """An empty repository, which is the current folder."""
    made = Repo(tmp_path / "repo")
    monkeypatch.chdir(made.folder)
    return made


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield browsers.launch(playwright)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with lab_server(tmp_path_factory.mktemp("lab")) as running:
        yield running


@pytest.fixture(scope="session")
def _shared_lab(browser, server):
    return SharedLab(browser, server)


@pytest.fixture
def lab(_shared_lab):
    """Every test also proves that there was no console error and no outside request."""
    _shared_lab.start_test()
    yield _shared_lab
    _shared_lab.assert_clean()


@pytest.fixture
def own_lab(browser, server):
    """A page and a kernel of the test's own, which it may reload or kill."""
    page = Lab(browser, server)
    try:
        yield page
        page.assert_clean()
    finally:
        page.close()


@pytest.fixture
def screen(browser):
    page = Screen(browser)
    try:
        yield page
        page.assert_clean()
    finally:
        page.context.close()
