"""How a library answers a whole list of GEMMs, such as the layers of a model."""

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import polars as pl

from workbench.core.errors import WorkbenchError
from workbench.core.progress import track
from workbench.core.sheet import Sheet, header_key, header_separator
from workbench.core.source import Source
from workbench.core.summary import Summary, counted
from workbench.core.tabular import Tabular
from workbench.core.units import count
from workbench.formats.tensile.library.select import select
from workbench.formats.tensile.library.store import Store
from workbench.problems.gemm import DIMENSIONS, Gemm, by_field, is_keyword, make_gemm, parse_keywords

GemmList = pl.DataFrame | os.PathLike[str] | Iterable[str | Mapping[str, Any]]

_SCHEMA = {"id": pl.Int64, "problem": pl.String, "outcome": pl.String, "index": pl.Int64} | dict.fromkeys(
    ("tile", "table", "reason", "shard"), pl.String
)
_HEADER = ("m", "n", "k")


class Coverage(Tabular):
    """A row for each GEMM, with its `outcome`: exact, grid or unanswered."""

    def __init__(self, store: Store, gemms: GemmList, shared: Mapping[str, Any]) -> None:
        self._store = store
        self._unknown_columns: list[str] = []
        defaults = by_field(shared.items())
        self._gemms = [_question(place, item, defaults) for place, item in _listed(gemms, self._unknown_columns)]

    @property
    def table_names(self) -> tuple[str, ...]:
        return ("gemms",)

    def brief_columns(self, name: str | None = None) -> tuple[str, ...]:
        return ("problem", "outcome", "index", "tile")

    def summary(self) -> Summary:
        exact, grid, unanswered = (self.table().filter(outcome=name).height for name in ("exact", "grid", "unanswered"))
        figures = (counted("exact", exact, "good"), counted("grid", grid), counted("unanswered", unanswered, "bad"))
        notes = ["A grid answer is the kernel of a nearby size, so those GEMMs may gain from tuning."]
        if unknown := self._unknown_columns:
            notes.insert(0, f"These columns were not read, as a GEMM has no such keyword: {', '.join(unknown)}.")
        return Summary(f"{exact:,} of {count(len(self._gemms), 'GEMM')} tuned exactly.", figures, notes=tuple(notes))

    def _build_table(self, name: str) -> pl.DataFrame:
        problems = list(map(str, self._gemms))
        # By problem type, so that a shard is read once however small the cache.
        order = sorted(range(len(problems)), key=lambda number: problems[number].split(" ", len(DIMENSIONS))[-1])
        rows = []
        for number in track(order, "Looking up GEMMs", len(order)):
            found = select(self._store, self._gemms[number], 1)
            tile = found.candidates[0].solution.tile if found.found else None
            rows.append(
                (number, problems[number], found.outcome, found.index, tile, found.table, found.reason, found.shard)
            )
        return pl.DataFrame(rows, schema=_SCHEMA, orient="row").sort("id")


def _question(place: str, item: str | Mapping[str, Any], shared: Mapping[str, Any]) -> Gemm:
    try:
        return make_gemm({**shared, **(parse_keywords(item) if isinstance(item, str) else by_field(item.items()))})
    except WorkbenchError as error:
        raise WorkbenchError(f"{place}: {error}") from None


def _listed(gemms: GemmList, unknown_columns: list[str]) -> Iterator[tuple[str, str | Mapping[str, Any]]]:
    """Each GEMM, after its place in the list. The columns that it leaves out are added to `unknown_columns`."""
    if isinstance(gemms, os.PathLike) or (isinstance(gemms, str) and _is_path(gemms)):
        source = Source.read(Path(gemms))
        source.refuse_non_content()
        return _in_text(source.name, source.text(), unknown_columns)
    if isinstance(gemms, str):
        return _in_text("The list", gemms, unknown_columns)
    if isinstance(gemms, pl.DataFrame):
        unknown_columns += [name for name in gemms.columns if not is_keyword(name)]
        gemms = gemms.drop(unknown_columns).iter_rows(named=True)
    return ((f"GEMM {number} of the list", item) for number, item in enumerate(gemms, 1))


def _is_path(text: str) -> bool:
    return os.path.lexists(text) or (len(text.split()) == 1 and ("/" in text or "." in text))


def _in_text(file: str, text: str, unknown_columns: list[str]) -> Iterator[tuple[str, str | Mapping[str, Any]]]:
    sheet = Sheet.parse(file, text, header_separator(text, _HEADER))
    if header := next((row for row in sheet.rows if sheet.is_header(row, _HEADER)), None):
        unknown_columns += [cell for cell in header.cells if cell and not is_keyword(header_key(cell))]
        for row, cells in sheet.records(list(filter(is_keyword, map(header_key, header.cells)))):
            yield f"{file}, line {row.line}", {name: cell for name, cell in cells.items() if cell and is_keyword(name)}
        return
    for number, line in enumerate(text.splitlines(), 1):
        if question := line.partition("#")[0].strip():
            yield f"{file}, line {number}", question
