"""How a document answers a whole list of problems, such as the layers of a model."""

import os
import re
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, ClassVar, Generic, Protocol, TypeVar, runtime_checkable

import polars as pl

from workbench.core.errors import WorkbenchError
from workbench.core.progress import track
from workbench.core.sheet import Sheet, header_key, header_separator
from workbench.core.source import Source
from workbench.core.tabular import Tabular
from workbench.core.tree import OnDisk

P = TypeVar("P")
Record = Mapping[str, Any]
#: A text or a file, which is a CSV or has a problem a line; a frame; a list; or a mapping from problems to calls.
Problems = str | os.PathLike[str] | pl.DataFrame | Iterable[str | Record]
CALLS = ("calls", "count", "call_count")
_OF_ANY_LIST = (*CALLS, "name")


@runtime_checkable
class Covers(Protocol):
    def coverage(self, problems: Problems, /) -> Tabular: ...


class Coverage(Tabular, Generic[P]):
    """The main table has `problem`, `name`, `calls`, `found`, `outcome`, and the format's own `_columns`."""

    _noun = "Problem"
    #: The columns by which a CSV is known.
    _header: ClassVar[tuple[str, ...]] = ("problem",)
    #: A line's `problem`, between a `leading` and a trailing count of its `calls`.
    _line: ClassVar[re.Pattern[str]]
    _columns: ClassVar[dict[str, type[pl.DataType]]]
    _missed = "miss"

    def __init__(self, problems: Problems) -> None:
        self._unread: dict[str, None] = {}
        self._asked = [self._ask(place, record) for place, record in self._listed(problems)]

    @abstractmethod
    def _problem(self, given: str | Record) -> P: ...

    @abstractmethod
    def _answer(self, problem: P) -> tuple[object, ...]:
        """The problem as text, its outcome, and its `_columns`."""

    def _reads(self, column: str) -> bool:
        return column in self._header

    def _turn(self, problem: P) -> str:
        """Problems are looked up in the order of this."""
        return ""

    def _count(self, outcome: str) -> int:
        return int((self.table()["outcome"] == outcome).sum())

    def _notes(self) -> tuple[str, ...]:
        return (f"These columns were not read: {', '.join(self._unread)}.",) if self._unread else ()

    def _build_table(self, name: str) -> pl.DataFrame:
        turns = sorted(enumerate(self._asked), key=lambda asked: self._turn(asked[1][0]))
        asked = track(turns, "Looking up problems", len(turns))
        rows = [(number, label, calls, *self._answer(problem)) for number, (problem, label, calls) in asked]
        shared = {"id": pl.Int64, "name": pl.String, "calls": pl.Float64, "problem": pl.String, "outcome": pl.String}
        table = pl.DataFrame(rows, schema=shared | self._columns, orient="row").sort("id")
        return table.with_columns(found=pl.col("outcome") != self._missed)

    def _ask(self, place: str, record: str | Record) -> tuple[P, str | None, float]:
        record = {"problem": record} if isinstance(record, str) else record
        try:
            own = {key: value for key, value in record.items() if key not in _OF_ANY_LIST}
            calls = next((record[key] for key in CALLS if record.get(key) is not None), 1)
            if not isinstance(calls, int | float) or not calls >= 0:
                raise WorkbenchError(f"Its calls must be a number from 0 up, not {calls!r}.")
            return self._problem(own.get("problem", own)), str(record.get("name") or "") or None, float(calls)
        except WorkbenchError as error:
            raise WorkbenchError(f"{place}: {error}") from None

    def _listed(self, problems: Problems) -> Iterator[tuple[str, str | Record]]:
        """Each problem, after its place in the list."""
        if isinstance(problems, os.PathLike) or (isinstance(problems, str) and _is_path(problems)):
            source = Source.read(OnDisk.at(problems))
            source.refuse_non_content()
            return self._in_text(source.name, source.text())
        if isinstance(problems, str):
            return self._in_text("The list", problems)
        if isinstance(problems, pl.DataFrame):
            problems = problems.rename(header_key).select(self._known(problems.columns)).iter_rows(named=True)
        elif isinstance(problems, Mapping):
            problems = ({"problem": problem, "calls": calls} for problem, calls in problems.items())
        return ((f"{self._noun} {number} of the list", item) for number, item in enumerate(problems, 1))

    def _in_text(self, file: str, text: str) -> Iterator[tuple[str, Record]]:
        sheet = Sheet.parse(file, text, separator) if (separator := header_separator(text, self._header)) else None
        if sheet and (header := next((row for row in sheet.rows if sheet.is_header(row, self._header)), None)):
            known = self._known(header.cells)
            for row, cells in sheet.records(known):
                counts = {key: sheet.integer(cells[key], row, key) for key in CALLS if cells.get(key)}
                yield f"{file}, line {row.line}", {key: cells[key] for key in known if cells[key]} | counts
            return
        for number, line in enumerate(text.splitlines(), 1):
            body, _, name = line.partition("#")
            if body.strip() and (parts := self._line.fullmatch(" ".join(body.split()))):
                calls = float(parts["calls"] or 1) * float(parts["leading"] or 1)
                yield f"{file}, line {number}", {"problem": parts["problem"], "calls": calls, "name": name.strip()}

    def _known(self, headings: Iterable[str]) -> list[str]:
        """The keys of the columns that are read. The others are noted."""
        keys = {heading: header_key(heading) for heading in headings if heading}
        self._unread |= {
            heading: None for heading, key in keys.items() if not (key in _OF_ANY_LIST or self._reads(key))
        }
        return [key for heading, key in keys.items() if heading not in self._unread]


def _is_path(text: str) -> bool:
    return os.path.lexists(text) or bool(re.fullmatch(r"[^\s=]*[./][^\s=]*", text))
