"""Open JupyterLab with the workbench on these files; with none, on the tour."""

import argparse
import os
import time
from contextlib import suppress
from pathlib import Path

from workbench.cli import serving

EXAMPLE = "workbench lab last_week.json today.json"

_TOUR = "notebooks/01_tour.ipynb"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    serving.add_arguments(parser)
    about = "where the notebooks go (default: ./workbench-tour for the tour, else Jupyter's data folder)"
    parser.add_argument("--dir", type=Path, help=about)


def run(arguments: argparse.Namespace) -> int:
    folder, notebook = _prepare(arguments)
    port, token = serving.announce(arguments.port, f"lab/tree/{notebook}")

    from jupyterlab.labapp import LabApp

    server = LabApp.initialize_server(
        [
            f"--ServerApp.ip={serving.HOST}",
            f"--ServerApp.port={port}",
            "--ServerApp.port_retries=0",
            f"--IdentityProvider.token={token}",
            f"--ServerApp.root_dir={folder}",
            # A layout of its own: the user's usual one names files that are not under this folder.
            f"--LabApp.workspaces_dir={folder / '.workspaces'}",
            "--ServerApp.allow_root=True",
            "--ServerApp.log_level=WARN",
            "--LabApp.log_level=WARN",
            f"--LabApp.default_url=/lab/tree/{notebook}",
            f"--LabApp.extra_labextensions_path={serving.JUPYTER_FILES / 'labextensions'}",
            # Without these three, JupyterLab itself asks the internet for news, updates and extensions.
            "--LabApp.news_url=None",
            "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
            "--LabApp.extension_manager=readonly",
            *(["--no-browser"] if arguments.no_browser else []),
        ]
    )
    # Tells our extension which notebook to run.
    server.web_app.settings.setdefault("page_config_data", {})["workbenchNotebook"] = notebook
    server.start()
    return 0


def _prepare(arguments: argparse.Namespace) -> tuple[Path, str]:
    """Give the folder to serve, and the notebook in it to open."""
    if not arguments.files and arguments.review is None:
        folder = (arguments.dir or Path("workbench-tour")).absolute()
        serving.make_working_copy(folder)
        return folder, _TOUR

    from jupyter_core.paths import jupyter_data_dir

    from workbench.core.atomic import write_file

    text = serving.build_notebook(arguments.files, arguments.review)
    folder = (arguments.dir or Path(jupyter_data_dir(), "workbench")).absolute()
    notebook = f"review-{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}.ipynb"
    with suppress(OSError):  # The write below then says what is wrong.
        folder.mkdir(parents=True, exist_ok=True)
    write_file(folder / notebook, text)
    return folder, notebook
