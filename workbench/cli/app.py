"""Serve the workbench as a page of its own, without code cells."""

import argparse
import os
import tempfile
from pathlib import Path

from workbench.cli import serving

EXAMPLE = "workbench app last_week.json today.json --theme dark"
_ABANDONED_SECONDS = 12 * 3600


def add_arguments(parser: argparse.ArgumentParser) -> None:
    serving.add_arguments(parser)
    parser.add_argument("--theme", choices=("light", "dark"), default="light")


def run(arguments: argparse.Namespace) -> int:
    text = serving.build_notebook(arguments.files, arguments.review)
    port, token = serving.announce(arguments.port, "")
    os.environ["JUPYTER_PATH"] = os.pathsep.join(filter(None, [str(serving.JUPYTER_FILES), os.getenv("JUPYTER_PATH")]))

    from voila.app import Voila

    with tempfile.TemporaryDirectory(prefix="workbench-") as folder:
        notebook = Path(folder, "Autotune Workbench.ipynb")
        notebook.write_bytes(text)
        Voila.launch_instance(
            [
                str(notebook),
                f"--Voila.ip={serving.HOST}",
                f"--Voila.port={port}",
                "--Voila.port_retries=0",
                f"--Voila.token={token}",
                "--Voila.log_level=WARN",
                # This ends the kernel of a page that went without a word, as when the browser is killed.
                f"--MappingKernelManager.cull_idle_timeout={_ABANDONED_SECONDS}",
                # Voila loads every installed extension, and cannot run Notebook's.
                "--VoilaConfiguration.extension_denylist=@jupyter-notebook/lab-extension",
                # Ours drops the stock template's links to a CDN.
                "--template=workbench",
                f"--theme={arguments.theme}",
                *(["--no-browser"] if arguments.no_browser else []),
            ]
        )
    return 0
