"""Many runs as one frame."""

import glob
import os
from collections.abc import Iterable

import polars as pl

from workbench.actions.git import InGit
from workbench.actions.loading import PathLike, load, located, sidecar_of
from workbench.actions.patterns import matching_files, natural_order
from workbench.actions.registry import FORMATS
from workbench.core.document import Document
from workbench.core.errors import WorkbenchError
from workbench.core.parallel import map_files
from workbench.core.tree import OnDisk
from workbench.core.units import distinct_names, printable


def scan(runs: PathLike | Iterable[PathLike | Document]) -> pl.DataFrame:
    """The main tables of many files of one kind, stacked, with `run`, `run_index` and `path` in front.

    `runs` is a glob or a folder, taken in the order of their names (run2 before run10), or a list.
    Large scans use all cores and show progress.
    """
    sources = runs_matching(runs) if isinstance(runs, str | os.PathLike) else list(runs)
    if not sources:
        raise WorkbenchError("There is no run to read. Give a glob, a folder or a list of files.")
    stamps = [OnDisk.at(source).stamp() for source in sources if not isinstance(source, Document)]
    total = sum(stamp.size_bytes for stamp in stamps if stamp) if len(stamps) == len(sources) else 0
    loaded = map_files(_main_table, sources, "Reading runs", total_bytes=total)
    first_kind, first_path, _ = loaded[0]
    for kind, path, _ in loaded:
        if kind != first_kind:
            raise WorkbenchError(f"{path} is of kind {kind}, and {first_path} of kind {first_kind}. Scan one kind.")
    names = distinct_names([path for _, path, _ in loaded])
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


def _main_table(source: PathLike | Document) -> tuple[str, str, pl.DataFrame]:
    document = load(source)
    return document.kind, printable(str(document.path or document.name)), _with_scope(document)


def _with_scope(document: Document) -> pl.DataFrame:
    """Stacked rows need what their file says once for all of them."""
    columns = FORMATS[document.kind].scope_columns(document)
    return document.table().with_columns(pl.lit(value).alias(name) for name, value in columns.items())


def runs_matching(pattern: PathLike) -> list[PathLike | Document]:
    """A run's timings lie beside it, and are no run."""
    if glob.escape(text := os.fspath(pattern)) == text:
        with located(pattern) as place:
            if isinstance(place, InGit) and (names := place.names()):
                files = (name for name in sorted(names, key=natural_order) if (place / name).names() is None)
                lead = text if text.endswith((":", "/")) else f"{text}/"
                return [lead + name for name in files if not name.endswith(".timings.parquet")]
    found = matching_files(pattern)
    sidecars = {sidecar_of(OnDisk(path)).path for path in found}
    return [path for path in found if path.absolute() not in sidecars]
