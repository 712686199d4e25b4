"""Finding a browser, or installing one. `python -m tests.support.browsers` does so ahead of the tests."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

IS_ROOT = hasattr(os, "geteuid") and os.geteuid() == 0
_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
_QUIET = ("--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic")


def find(playwright):
    own = playwright.chromium.executable_path
    candidates = (os.environ.get("WORKBENCH_BROWSER"), *map(shutil.which, _NAMES), Path(own).exists() and own)
    return next(filter(None, candidates), None)


def firefox():
    """One test needs it, and skips without."""
    return shutil.which("firefox-esr") or shutil.which("firefox")


def launch(playwright):
    executable = find(playwright)
    assert executable, "No browser. Run `make test`, install Chromium, or set WORKBENCH_BROWSER."
    return playwright.chromium.launch(executable_path=executable, args=_QUIET, chromium_sandbox=False)


def _from_apt(package):
    can = IS_ROOT and shutil.which("apt-get")
    return [["apt-get", "update", "-qq"], ["apt-get", "install", "-y", "-qq", package]] if can else []


def _run(commands):
    for command in commands:
        subprocess.run(command, check=False, env={**os.environ, "DEBIAN_FRONTEND": "noninteractive"})


def ensure():
    with sync_playwright() as playwright:
        for commands in (_from_apt("chromium"), [[sys.executable, "-m", "playwright", "install", "chromium"]]):
            if find(playwright):
                return
            _run(commands)
        if not find(playwright):
            sys.exit("No browser could be installed. Install Chromium or Chrome, or set WORKBENCH_BROWSER.")


if __name__ == "__main__":
    ensure()
    if not firefox():
        _run(_from_apt("firefox-esr"))
