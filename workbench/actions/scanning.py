"""Many runs as one frame."""

# This keeps the aliases of types short in `help`.
from __future__ import annotations

import glob
import os
from collections.abc import Iterable

import polars as pl

from workbench.actions.loading import PathLike, load, locate
from workbench.actions.registry import find_sidecar
from workbench.core.errors import WorkbenchError
from workbench.core.file_patterns import find_files, make_natural_key
from workbench.core.git import InGit
from workbench.core.parallel import map_files
from workbench.core.tree import OnDisk
from workbench.core.units import make_printable, name_distinctly
from workbench.documents.document import Document


def scan(runs: PathLike | Iterable[PathLike | Document]) -> pl.DataFrame:
    """Stack the main tables of many files of one kind, with `run`, `run_index` and `path` in front.

    Large scans use all cores and show progress.

    Args:
        runs: A list, or a glob or a folder, which is taken in the order of its names with run2 before run10.

    Examples:
        >>> wb.scan("sample_configs/nightly/night*.csv")["run"].n_unique()
        30
    """
    sources = find_runs(runs) if isinstance(runs, str | os.PathLike) else list(runs)
    if not sources:
        raise WorkbenchError("There is no run to read. Give a glob, a folder or a list of files.")
    stamps = [OnDisk.from_typed(source).read_stamp() for source in sources if not isinstance(source, Document)]
    total = sum(stamp.size_bytes for stamp in stamps if stamp) if len(stamps) == len(sources) else 0
    loaded = map_files(_load_main_table, sources, "Reading runs", total_bytes=total)
    first_kind, first_path, _ = loaded[0]
    for kind, path, _ in loaded:
        if kind != first_kind:
            raise WorkbenchError(f"{path} is of kind {kind}, and {first_path} of kind {first_kind}. Scan one kind.")
    names = name_distinctly([path for _, path, _ in loaded])
    return pl.concat(
        (
            table.select(
                pl.lit(name).alias("run"),
                pl.lit(n, pl.Int64).alias("run_index"),
                pl.lit(path).alias("path"),
                pl.exclude("run", "run_index", "path"),
            )
            for n, (name, (_, path, table)) in enumerate(zip(names, loaded, strict=True))
        ),
        how="diagonal_relaxed",
    )


def _load_main_table(source: PathLike | Document) -> tuple[str, str, pl.DataFrame]:
    document = load(source)
    return document.kind, make_printable(str(document.path or document.name)), _add_scope_columns(document)


def _add_scope_columns(document: Document) -> pl.DataFrame:
    """Add what the file says once for all of its rows, which stacked rows need."""
    columns = document.scope_columns
    return document.table().with_columns(pl.lit(value).alias(name) for name, value in columns.items())


def find_runs(pattern: PathLike) -> list[PathLike | Document]:
    """Find the runs in a folder or a glob. A run's timings lie beside it, and are no run."""
    if glob.escape(text := os.fspath(pattern)) == text:
        with locate(pattern) as place:
            if isinstance(place, InGit) and (names := place.list_names()):
                files = (name for name in sorted(names, key=make_natural_key) if (place / name).list_names() is None)
                lead = text if text.endswith((":", "/")) else f"{text}/"
                return [lead + name for name in files if not name.endswith(".timings.parquet")]
    found = find_files(pattern)
    sidecars = {find_sidecar(OnDisk(path)).path for path in found}
    return [path for path in found if path.absolute() not in sidecars]
