"""A real JupyterLab on loopback, and a page that drives the workbench in it."""

import json
import os
import re
import secrets
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import nbformat
from playwright.sync_api import expect

from tests.support.browsers import IS_ROOT
from tests.support.paths import ROOT

#: With the file browser open, as JupyterLab starts, this leaves the widget about 850 x 580.
LAPTOP = {"width": 1280, "height": 720}
PATIENCE_MS = 60_000
expect.set_options(timeout=PATIENCE_MS)
KERNEL_IS_READY = """() => {
    const kernel = window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel;
    return kernel?.connectionStatus === "connected" && kernel.status === "idle";
}"""
EXECUTE = """async (code) => {
    const { kernel } = jupyterapp.shell.currentWidget.sessionContext.session;
    return (await kernel.requestExecute({ code, silent: true }).done).content;
}"""
SET_CELL = """(code) => {
    const { model } = jupyterapp.shell.currentWidget.content.widgets[0];
    model.outputs.clear();
    model.sharedModel.setSource(code);
}"""
START_AFRESH = """
import ipywidgets, os
ipywidgets.Widget.close_all()
os.chdir({folder!r})
get_ipython().reset(new_session=False)
"""

_direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def notebook_of(code):
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)], metadata={"kernelspec": kernel})


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def isolated_environment(home):
    """Keeps Jupyter away from the developer's own settings, and gives kernels this checkout."""
    names = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    folders = {name: str(home / name) for name in (*names, "JUPYTERLAB_SETTINGS_DIR", "JUPYTERLAB_WORKSPACES_DIR")}
    settings = home / "JUPYTERLAB_SETTINGS_DIR/@jupyterlab/apputils-extension"
    settings.mkdir(parents=True, exist_ok=True)
    (settings / "notification.jupyterlab-settings").write_text(json.dumps({"fetchNews": "false"}))
    return {**os.environ, **folders, "PYTHONPATH": str(ROOT)}


@contextmanager
def serving(command, ready_url, home, **options):
    """Run a server until the block ends."""
    log = home / "server.log"
    with log.open("w") as output:
        process = subprocess.Popen(command, stdout=output, stderr=subprocess.STDOUT, **options)
    try:
        deadline = time.monotonic() + 120
        while True:
            try:
                _direct.open(ready_url, timeout=5).close()
                break
            except urllib.error.HTTPError:
                break
            except OSError:
                assert process.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.2)
        yield process
    finally:
        process.terminate()
        try:
            process.wait(20)
        except subprocess.TimeoutExpired:
            process.kill()


class Server:
    def __init__(self, root, port, token):
        self.root, self.url, self.token = root, f"http://127.0.0.1:{port}", token

    def api(self, path, method="GET"):
        request = urllib.request.Request(f"{self.url}/api/{path}?token={self.token}", method=method)
        with _direct.open(request, timeout=60) as response:
            return json.loads(response.read() or "null")


@contextmanager
def lab_server(home, program="jupyterlab"):
    server = Server(Path(home) / "root", free_port(), secrets.token_hex(16))
    server.root.mkdir(parents=True, exist_ok=True)
    command = [
        *(sys.executable, "-m", program, "--no-browser", "--expose-app-in-browser", "--ip=127.0.0.1"),
        f"--port={urlsplit(server.url).port}",
        f"--IdentityProvider.token={server.token}",
        f"--ServerApp.root_dir={server.root}",
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
        *(["--allow-root"] if IS_ROOT else []),
    ]
    with serving(command, f"{server.url}/api", Path(home), env=isolated_environment(Path(home))):
        yield server


class Screen:
    """The workbench on a page, by role and name. Records console errors, and blocks outside requests."""

    def __init__(self, browser, viewport=LAPTOP, **options):
        self.context = browser.new_context(viewport=viewport, **options)
        self.context.set_default_timeout(PATIENCE_MS)
        self.page = self.context.new_page()
        self.errors, self.outside = [], []
        self.context.route(re.compile(r"^https?://(?!127\.0\.0\.1[:/])"), self._block)
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.on("console", lambda m: m.type == "error" and self.errors.append(f"{m.text} {m.location['url']}"))
        self.app = self.page.locator(".wb-app").first

    def _block(self, route):
        self.outside.append(route.request.url)
        route.abort()

    def assert_clean(self):
        assert not self.errors, self.errors
        assert not self.outside, self.outside
        assert "failed unexpectedly" not in self.page.locator("body").inner_text()

    def button(self, name):
        return self.app.get_by_role("button", name=name, exact=True)

    def click(self, name):
        self.button(name).click()

    def tab(self, name):
        tab = self.app.get_by_role("tab", name=name)
        tab.click()
        expect(tab).to_have_attribute("aria-selected", "true")

    def segment(self, name):
        segment = self.app.get_by_role("radio", name=name, exact=True)
        segment.click()
        expect(segment).to_have_attribute("aria-checked", "true")

    def field(self, label):
        return self.app.get_by_label(label, exact=True).filter(visible=True)

    def options(self, menu):
        """Open a menu, and give its options."""
        self.app.get_by_role("combobox", name=menu, exact=True).click()
        return self.app.get_by_role("option")

    def choose(self, menu, text):
        """Choose the first option that starts with this text."""
        self.options(menu).filter(has_text=re.compile(f"^{re.escape(text)}")).first.click()

    def use_kernel(self, **parameters):
        self.segment("Kernel")
        for name, value in parameters.items():
            self.field(name).fill(value)
        self.click("Use it")

    def rows(self, table):
        return self.app.get_by_role("grid", name=table, exact=True).locator(".wb-table-row")

    def sees(self, text):
        expect(self.app.get_by_text(text).filter(visible=True).first).to_be_visible()

    def wait_until(self, holds):
        """Wait for something outside the page, which the kernel may do only after it has drawn."""
        deadline = time.monotonic() + 30
        while not holds():
            assert time.monotonic() < deadline, "It did not come true in time."
            self.page.wait_for_timeout(50)

    def points(self):
        """The markers of the visible plots."""
        return self.app.locator(".wb-plot:visible .scatterlayer .point")

    def click_point(self, point):
        box = point.bounding_box()
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        self.page.mouse.move(x - 1, y)
        self.page.mouse.move(x, y)
        expect(self.app.locator(".hovertext").first).to_be_visible()
        self.page.mouse.click(x, y)

    def save(self):
        self.click("Save…")
        self.sees("Lines that change")
        self.click("Write file")
        self.sees("All edits are saved")

    def screenshot(self, path):
        """The widget alone, once it has settled."""
        expect(self.app.locator(".wb-busy")).to_have_count(0)
        expect(self.app.get_by_text("Loading the plot…").filter(visible=True)).to_have_count(0)
        self.page.mouse.move(0, 0)
        self.page.wait_for_timeout(700)
        self.app.screenshot(path=path)


class Lab(Screen):
    """A notebook of its own. Its kernel starts in `folder`, which is empty."""

    front = "lab/workspaces/{name}/tree"

    def __init__(self, browser, server, viewport=LAPTOP, **options):
        super().__init__(browser, viewport, **options)
        self.server = server
        self._make_folder()

    def _make_folder(self):
        self.folder = self.server.root / f"t{secrets.token_hex(4)}"
        self.folder.mkdir()

    def show(self, *paths):
        return self.run(f"import workbench as wb\nwb.show({', '.join(repr(str(path)) for path in paths)})")

    def run(self, code, wait_for=".wb-top"):
        """Open a notebook with one cell, run it, and wait for the widget."""
        self.open_notebook(code)
        self.command("notebook:run-cell")
        outcome = self.page.locator(f"{wait_for}, [data-mime-type='application/vnd.jupyter.stderr']").first
        expect(outcome).to_be_visible()
        assert "Traceback" not in outcome.inner_text(), outcome.inner_text()
        self.page.locator(wait_for).first.evaluate("el => (el.closest('.wb-app') ?? el).scrollIntoView()")
        return self

    def open_notebook(self, code):
        nbformat.write(notebook_of(code), self.folder / "test.ipynb")
        name = self.folder.name
        page = f"{self.front}/{name}/test.ipynb".format(name=name)
        self.page.goto(f"{self.server.url}/{page}?token={self.server.token}")
        self.page.wait_for_function(KERNEL_IS_READY)
        self.page.evaluate("async () => { await jupyterapp.restored; }")

    def execute(self, code):
        """Run code in the notebook's kernel, and wait for it and for all that was asked before."""
        reply = self.page.evaluate(EXECUTE, code)
        assert reply["status"] == "ok", reply

    def command(self, name, arguments=None):
        script = "async ([name, args]) => { await jupyterapp.commands.execute(name, args); }"
        self.page.evaluate(script, [name, arguments or {}])

    def theme(self, name):
        """`name` is Light or Dark."""
        self.command("apputils:change-theme", {"theme": f"JupyterLab {name}"})
        self.page.wait_for_selector(f"body[data-jp-theme-name='JupyterLab {name}']", state="attached")
        self.page.wait_for_selector("#jupyterlab-splash", state="detached")

    def close(self):
        self.context.close()
        self.stop_kernels()

    def list_kernels(self):
        sessions = self.server.api("sessions")
        return [own["kernel"]["id"] for own in sessions if own["path"].startswith(f"{self.folder.name}/")]

    def stop_kernels(self):
        for kernel in self.list_kernels():
            self.server.api(f"kernels/{kernel}", "DELETE")


class SharedLab(Lab):
    """One notebook and kernel for many tests, since starting them takes longer than most tests do."""

    def __init__(self, browser, server):
        super().__init__(browser, server)
        super().open_notebook("")

    def open_notebook(self, code):
        self.page.evaluate(SET_CELL, code)
        expect(self.page.locator(".wb-app")).to_have_count(0)
        self.execute(START_AFRESH.format(folder=str(self.folder)))

    def start_test(self):
        self._make_folder()
        self.errors.clear()
        self.outside.clear()
        if self.page.locator("body[data-jp-theme-light=false]").count():
            self.theme("Light")
