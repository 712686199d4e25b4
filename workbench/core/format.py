"""What a format gives the rest of the workbench."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from workbench.core.diff import Diff, DiffOptions
from workbench.core.document import Document
from workbench.core.merge import Merge, MergeOptions
from workbench.core.source import Source


@dataclass(frozen=True, kw_only=True)
class Format:
    """One kind of document.

    `recognises` judges by content, cheaply, and says yes to a damaged file too, so that `read` can name
    the damage. `read_folder` gets a folder and the `arch` asked for, and gives None if it is not its own.
    `with_sidecar` attaches the timings that lie beside a file, or the reason why they cannot be read.
    `export_json` writes the whole document as JSON, for a format that has a better form than rows.
    """

    kind: str
    recognises: Callable[[Source], bool]
    read: Callable[[Source], Document]
    diff: Callable[[Any, Any, DiffOptions], Diff[Any]]
    read_folder: Callable[[Path, str | None], Document | None] | None = None
    merge: Callable[[Any, Any, MergeOptions], Merge[Any]] | None = None
    merge_policies: tuple[str, ...] = ("refuse", "ours", "theirs")
    with_sidecar: Callable[[Any, Document | str], Document] | None = None
    export_json: Callable[[Any], bytes] | None = None
