"""The files that a glob or a folder stands for."""

import glob
import os
import re
from collections.abc import Sequence
from pathlib import Path

from workbench.core.errors import ReadError, WorkbenchError


def find_files(pattern: str | os.PathLike[str]) -> list[Path]:
    """Find the files of a glob or a folder in natural order, with `night2` before `night10`."""
    text = os.path.expanduser(pattern)  # noqa: PTH111
    if os.path.lexists(text) and not Path(text).is_dir():
        return [Path(text)]
    wanted = str(Path(glob.escape(text), "*")) if os.path.lexists(text) else text
    found = [path for path in map(Path, glob.glob(wanted, recursive=True)) if path.is_file()]  # noqa: PTH207
    if not found:
        if wanted == glob.escape(text):
            raise ReadError(text, "there is no such file", "Check the path.")
        raise WorkbenchError(f"No file matches {text}. Check the path or the pattern.")
    return sorted(found, key=make_natural_key)


def order_runs(names: Sequence[str]) -> list[int]:
    """Give the places of runs in their order. Nobody means night1, night10, night2, which sorting as text gives."""
    places = list(range(len(names)))
    is_sorted_text = len(set(names)) > 2 and list(names) == sorted(names)
    return sorted(places, key=lambda place: make_natural_key(names[place])) if is_sorted_text else places


def make_natural_key(name: object) -> list[int | str]:
    """Make a key that sorts night2 before night10."""
    return [int(part) if part.isdecimal() else part for part in re.split(r"(\d+)", str(name))]
