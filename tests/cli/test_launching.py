"""The two commands that start a server, as a user types them; `lab` from a wheel, outside the checkout."""

import os
import re
import shlex
import shutil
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
from tests.support.paths import ROOT, SAMPLES
from tests.support.repository import Repo
from tests.support.samples import PAIRS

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


def clean_environment(folder):
    """Gives a way to run its programs, outside the checkout."""
    venv.create(folder / "env", symlinks=True)

    def run(program, *words, cwd=folder):
        pip = [sys.executable, "-m", "pip", "--python", folder / "env/bin/python"]
        command = [*pip, *words, "--no-compile"] if program == "pip" else [folder / "env/bin" / program, *words]
        return subprocess.run(command, cwd=cwd, env={**os.environ, "PYTHONPATH": ""}, capture_output=True, text=True)

    return run


def assert_light_install_gates(run, wheel, folder):
    """By the very lines of the manual."""
    section = (ROOT / "docs/install.md").read_text().partition("## For a CI job")[2]
    for line in re.findall("^pip install .*", section, re.MULTILINE):
        installed = run(*shlex.split(line.replace("$WORKBENCH", str(wheel))))
        assert installed.returncode == 0, installed.stderr
    assert run("python", "-c", "import ipywidgets").returncode == 1

    repo = Repo(folder / "repo")
    pairs = [pair for pair in PAIRS.values() if (SAMPLES / pair[0]).is_file()]
    for side in (0, 1):
        for pair in pairs:
            shutil.copyfile(SAMPLES / pair[side], repo.folder / Path(pair[1]).name)
        repo.commit({}, "Tune")
    reviewed = run("workbench", "review", "HEAD", "--gate", "--format", "markdown", cwd=repo.folder)
    assert (reviewed.returncode, reviewed.stderr) == (1, "") and f"{len(pairs)} tuning files" in reviewed.stdout
    libraries = [SAMPLES / name for name in PAIRS["tensile-library"]]
    for words in (["check", repo.folder, "-o", "found.json"], ["diff", *libraries]):
        done = run("workbench", *words)
        assert done.returncode < 2 and not done.stderr
    refused = run("workbench", "diff", *libraries, "-o", "report.html")
    assert refused.returncode == 2 and "with its dependencies" in refused.stderr


def assert_tour_is_in_view(screen):
    expect(screen.page.get_by_role("heading", name="The five-minute tour")).to_be_in_viewport(ratio=1)
    expect(screen.app).to_be_in_viewport(ratio=0.6)


@pytest.mark.slow
def test_the_wheel_in_a_clean_environment(screen, tmp_path):
    """First with what a CI job needs, and then with all its dependencies. It needs a package index."""
    subprocess.run(
        [sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, ROOT], check=True, capture_output=True
    )
    run, (wheel,) = clean_environment(tmp_path), tmp_path.glob("*.whl")
    assert_light_install_gates(run, wheel, tmp_path)
    installed = run("pip", "install", wheel)
    assert installed.returncode == 0, installed.stderr
    assert (tmp_path / "env/share/jupyter/labextensions/autotune-workbench/static/opener.js").exists()

    # A new user has not yet answered the question about news.
    fresh = {"PYTHONPATH": "", "JUPYTERLAB_SETTINGS_DIR": str(tmp_path / "no settings")}
    with launched([tmp_path / "env/bin/workbench", "lab"], tmp_path, **fresh) as address:
        screen.page.goto(address)
        screen.sees("3 changed engines")
        expect(screen.points().first).to_be_visible()
        expect(screen.page.get_by_text("Jupyter news")).to_have_count(0)
        assert_tour_is_in_view(screen)
        screen.tab("Entries")
        make_an_edit(screen)
        screen.page.on("dialog", lambda dialog: dialog.accept())
        screen.page.reload()
        screen.sees("1 unsaved")
        assert_tour_is_in_view(screen)
        screen.click("Save…")
        expect(screen.field("Save to")).to_have_value(re.compile(re.escape(str(tmp_path / "workbench-tour"))))
        screen.assert_clean()
        screen.page.goto("about:blank")
        screen.errors.clear()
    copied = {path.name for path in (tmp_path / "workbench-tour/notebooks").glob("*.ipynb")}
    assert copied == {path.name for path in (ROOT / "notebooks").glob("*.ipynb")}
