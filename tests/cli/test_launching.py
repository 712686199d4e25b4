"""The two commands that start a server, as a user types them; `lab` from a wheel, outside the checkout."""

import re
import site
import subprocess
import sys
import urllib.error
import urllib.request
import venv
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.app.test_files import make_an_edit
from tests.support.lab import free_port, isolated_environment, serving
from tests.support.paths import ROOT

pytestmark = pytest.mark.browser


@contextmanager
def launched(command, folder, **environment):
    """Gives the address that the command printed, once sure that it is no use without its token."""
    port = free_port()
    root = f"http://127.0.0.1:{port}"
    options = {"cwd": folder, "env": {**isolated_environment(folder), **environment}}
    with serving([*map(str, command), "--no-browser", f"--port={port}"], root, folder, **options):
        with pytest.raises(urllib.error.HTTPError, match="403"):
            urllib.request.urlopen(f"{root}/api/kernels/00000000-0000-0000-0000-000000000000", timeout=60)
        yield re.search(r"The workbench is at (\S+)", (folder / "server.log").read_text())[1]


def test_app_mode(screen, samples):
    files = [f"measured/{name}_device_run1.json" for name in ("h100", "h200")]
    with launched(
        [sys.executable, "-m", "workbench", "app", *files, "--theme", "dark"], samples, TMPDIR=str(samples)
    ) as address:
        screen.page.goto(address)
        screen.sees("3 changed engines")
        expect(screen.points().first).to_be_visible()
        screen.tab("Findings")
        screen.sees("very noisy")
        assert screen.page.locator(".jp-InputArea:visible").count() == 0
        screen.assert_clean()

        screen.tab("Entries")
        make_an_edit(screen)
        (kernel,) = samples.glob("voila_*/kernel-*.json")
        with screen.page.expect_event("dialog") as asked:
            screen.page.once("dialog", lambda dialog: dialog.dismiss())
            screen.page.evaluate("location.reload()")
        assert asked.value.type == "beforeunload"
        screen.click("Undo")
        expect(screen.button("Undo")).to_be_disabled()
        expect(screen.app.locator("[data-wb-unsaved]")).to_have_count(0)
        screen.page.reload()
        screen.sees("3 changed engines")
        assert not kernel.exists()
        screen.page.goto("about:blank")
        screen.errors.clear()


@pytest.mark.slow
def test_the_wheel_opens_the_tour_by_itself(screen, tmp_path):
    """The new environment holds only the wheel, and borrows the dependencies of this one."""
    subprocess.run(
        [sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, ROOT], check=True, capture_output=True
    )
    home = tmp_path / "env"
    venv.create(home, symlinks=True)
    install = [
        "-m",
        "pip",
        "--python",
        home / "bin/python",
        "install",
        "--no-deps",
        "--no-index",
        *tmp_path.glob("*.whl"),
    ]
    subprocess.run([sys.executable, *install], check=True, capture_output=True)
    next(home.glob("lib/*/site-packages")).joinpath("borrowed.pth").write_text(site.getsitepackages()[0])
    shared = Path(sys.prefix, "share/jupyter")
    borrowed = {"PYTHONPATH": "", "JUPYTER_PATH": str(shared), "JUPYTERLAB_DIR": str(shared / "lab")}
    # A new user has not yet answered the question about news.
    borrowed["JUPYTERLAB_SETTINGS_DIR"] = str(tmp_path / "no settings")
    borrowed["JUPYTER_CONFIG_PATH"] = str(Path(sys.prefix, "etc/jupyter"))

    with launched([home / "bin/workbench", "lab"], tmp_path, **borrowed) as address:
        screen.page.goto(address)
        screen.sees("3 changed engines")
        expect(screen.points().first).to_be_visible()
        expect(screen.page.get_by_text("Jupyter news")).to_have_count(0)
        screen.click("Save…")
        expect(screen.field("Save to")).to_have_value(re.compile(re.escape(str(tmp_path / "workbench-tour"))))
        screen.assert_clean()
        screen.page.goto("about:blank")
        screen.errors.clear()
    copied = {path.name for path in (tmp_path / "workbench-tour/notebooks").glob("*.ipynb")}
    assert copied == {path.name for path in (ROOT / "notebooks").glob("*.ipynb")}
