"""Writing a report, an export or a list to tune, without destroying what someone tuned."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from workbench.core import atomic
from workbench.core.errors import ReadError, UnknownFormat, WorkbenchError, WouldOverwrite
from workbench.core.source import Source
from workbench.core.tree import OnDisk
from workbench.model.stored_file import Registry


def write_outputs(
    outputs: Mapping[Path, bytes], inputs: Iterable[str], registry: Registry, *, overwrite: bool = False
) -> list[Path]:
    """Write all outputs, or none if one would replace an input or, without `overwrite`, a tuning file."""
    read = set(map(os.path.realpath, inputs))
    for path, data in outputs.items():
        target = atomic.resolve_real_path(path)
        if str(target) in read:
            raise WorkbenchError(f"{path} is an input, and the output would destroy it. Choose another name.")
        if not overwrite and target.is_file() and (what := _describe_tuning_file(target, data, registry)):
            raise WouldOverwrite(
                f"{path} is {what}, which this would replace. Choose another name, or add --overwrite."
            )
    return [atomic.write_file(path, data) for path, data in outputs.items()]


def _describe_tuning_file(path: Path, output: bytes, registry: Registry) -> str:
    """Say what the file is, unless it is no tuning file or an earlier output of this kind."""
    source = None
    try:
        source = Source.read(OnDisk(path))
        title = registry.name_format(source)
    except UnknownFormat:
        return ""
    except ReadError:
        return "" if source and not source.data.strip() else "a file that may hold tuning results"
    # A table that we exported can read as a tuning file, but only ours has the column `id`.
    header = output.partition(b"\n")[0]
    is_export = b"id" in header.split(b",") and source.data.partition(b"\n")[0] == header
    return "" if is_export or source.data == output else f"a {title}"
