"""What `lab` and `app` share: the working copy, a notebook for some files, and a private address."""

import argparse
import os
import secrets
import shutil
import socket
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from workbench.core.errors import WorkbenchError

HOST = "127.0.0.1"
#: Our JupyterLab extensions and Voila template. Only the opener of files is also installed for every JupyterLab.
JUPYTER_FILES = Path(__file__).with_name("jupyter")

_PACKAGE = Path(__file__).parents[1]
_FIRST_PORT = 8888
_CELL = "import os\n\nimport workbench as wb\n\nos.chdir({folder!r})\napp = wb.show({files})\napp"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", metavar="FILE", nargs="*", help="the last is edited, and compared with the first")
    about = "open on the review of a commit, A..B or A...B; with none, of the uncommitted changes"
    parser.add_argument("--review", metavar="REVISIONS", nargs="?", const="", help=about)
    parser.add_argument("--port", type=int, help=f"default: the first free one from {_FIRST_PORT}")
    parser.add_argument("--no-browser", action="store_true", help="only print the address, as on a remote machine")


def make_working_copy(folder: Path) -> None:
    """Copy the notebooks and the samples, so that edits never touch the shipped ones. Nothing is overwritten."""
    bundled = _PACKAGE / "bundled" if (_PACKAGE / "bundled/notebooks").is_dir() else _PACKAGE.parent
    try:
        for name in ("notebooks", "sample_configs"):
            for source in (bundled / name).rglob("*"):
                target = folder / source.relative_to(bundled)
                if source.is_file() and not target.exists() and ".ipynb_checkpoints" not in source.parts:
                    target.parent.mkdir(parents=True, exist_ok=True)
                    shutil.copyfile(source, target)
    except OSError as error:
        raise WorkbenchError(
            f"The tour cannot be copied to {folder}: {error.strerror}. Choose another with --dir."
        ) from None


def build_notebook(files: Sequence[str], revisions: str | None = None) -> bytes:
    """Build a notebook whose one cell shows these files or a review. "" reviews the uncommitted changes."""
    import nbformat

    for file in files if revisions is None else ():
        if not os.path.lexists(file) and ":" not in file:
            raise WorkbenchError(f"{file}: there is no such file. Check the path.")
    shown = ", ".join(map(repr, files))
    if revisions is not None:
        from workbench.actions.git.revisions import Checkout

        # A mistake is told here, and not in a browser. The files limit the review.
        with closing(Checkout(".")) as checkout:
            checkout.resolve_span(revisions or None, files)
        shown = f"wb.review({revisions or None!r}{f', paths={list(files)!r}' if files else ''})"
    code = _CELL.format(folder=str(Path.cwd()), files=shown)
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = nbformat.v4.new_notebook(
        cells=[nbformat.v4.new_code_cell(code, metadata={"jupyter": {"source_hidden": True}})],
        metadata={"kernelspec": kernel},
    )
    return str(nbformat.writes(notebook)).encode()


def announce(wanted_port: int | None, page: str) -> tuple[int, str]:
    """Choose a port and a token, and print the address. Servers run in this process, so `ps` never shows the token."""
    port = _find_free_port([wanted_port] if wanted_port is not None else range(_FIRST_PORT, _FIRST_PORT + 200))
    token = os.environ.get("JUPYTER_TOKEN") or secrets.token_hex(24)
    print(f"The workbench is at http://{HOST}:{port}/{page}?token={token}\nPress Ctrl+C to stop it.", flush=True)
    return port, token


def _find_free_port(candidates: Sequence[int]) -> int:
    for port in candidates:
        try:
            with socket.create_server((HOST, port)) as probe:
                return int(probe.getsockname()[1])
        except (OSError, OverflowError):
            continue
    raise WorkbenchError(f"Port {candidates[0]} is not free. Choose another with --port.")
