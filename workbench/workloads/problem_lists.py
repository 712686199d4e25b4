"""Problems as people list them: one to a line, a CSV, a frame, or in Python."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

import polars as pl

from workbench.core.errors import ReadError, WorkbenchError
from workbench.core.sheet import Row, Sheet, normalise_heading
from workbench.model.log_syntax import NOTHING, LogSyntax, Record
from workbench.model.query import Query, Unreadable

CALLS = ("calls", "count", "call_count")
_OF_ANY_LIST = (*CALLS, "name", "library", "id")
_TITLE_LINES, _LONGEST_HEADER = 20, 2000
Item = Query | Unreadable


class ListReader:
    """A reader of lists. With one syntax every item is read by it, and with several by the first that knows it."""

    def __init__(self, syntaxes: Sequence[LogSyntax], shared: Record = NOTHING) -> None:
        self._syntaxes, self._shared = syntaxes, shared
        self._unread: dict[str, None] = {}

    @property
    def remarks(self) -> list[str]:
        return [f"These columns were not read: {', '.join(self._unread)}."] if self._unread else []

    def recognises(self, line: str) -> bool:
        return any(re.search(syntax.sign, line) for syntax in self._syntaxes)

    def find_header(self, file: str, head: str) -> tuple[str, list[str]] | None:
        """Give the separator and the headings, if this is the start of a CSV."""
        for line in [line for line in head.splitlines() if line.strip(" ,;\t")][:_TITLE_LINES]:
            for separator in ",;\t|":
                headings = [cell.strip(' "') for cell in line[:_LONGEST_HEADER].split(separator)]
                if "problem" in map(normalise_heading, headings) or self._pick_for_columns(headings, file):
                    return separator, headings
        return None

    def read_text(self, file: str, text: str) -> Iterator[Item]:
        if header := self.find_header(file, text[: 1 << 16]):
            yield from self._read_sheet(Sheet.parse(file, text, header[0]), header[1])
            return
        for number, line in enumerate(text.splitlines(), 1):
            yield from self.read_line(f"{file}, line {number}", line)

    def read_line(self, place: str, line: str) -> Iterator[Item]:
        body, _, name = line.partition("#")
        failures: list[Item] = []
        for syntax in self._pick_for_text(body) if body.strip() else ():
            parts = re.fullmatch(syntax.list_line, " ".join(body.split()))
            assert parts
            calls = float(parts["calls"] or 1) * float(parts["leading"] or 1)
            found = self._read_items(
                place, {"problem": parts["problem"], "calls": calls, "name": name.strip()}, [syntax]
            )
            if not any(isinstance(item, Unreadable) for item in found):
                yield from found
                return
            failures += found
        yield from failures[:1]

    def read_objects(self, problems: pl.DataFrame | Iterable[str | Record]) -> Iterator[Item]:
        if isinstance(problems, pl.DataFrame):
            problems = problems.select(self._select_known(problems.columns, "")).iter_rows(named=True)
        elif isinstance(problems, Mapping):
            problems = ({"problem": problem, "calls": calls} for problem, calls in problems.items())
        for number, item in enumerate(problems, 1):
            record = item if isinstance(item, Mapping) else {"problem": item}
            yield from self._read_items(f"Problem {number} of the list", record)

    def _read_sheet(self, sheet: Sheet, headings: list[str]) -> Iterator[Item]:
        known, keys = self._select_known(headings, sheet.file), list(map(normalise_heading, headings))
        start = next((n for n, row in enumerate(sheet.rows) if sheet.is_header(row, keys)), len(sheet.rows))
        for row in sheet.rows[start + 1 :]:
            if list(map(normalise_heading, row.cells)) != keys:
                yield from self._read_row(sheet, row, keys, known)

    def _read_row(self, sheet: Sheet, row: Row, keys: list[str], known: list[str]) -> list[Item]:
        place = f"{sheet.file}, line {row.line}"
        # A tuned table's rows can stop short of columns that say nothing of the problem.
        if set(keys[len(row.cells) :]).isdisjoint(map(normalise_heading, known)):
            row = row._replace(cells=row.cells + [""] * (len(keys) - len(row.cells)))
        try:
            cells = sheet.read_record(keys, row)
            counts = {key: sheet.read_integer(cells[key], row, key) for key in CALLS if cells.get(key)}
        except ReadError as error:
            return [Unreadable(place, error.advice, sheet.delimiter.join(row.cells))]
        record = {
            heading: counts.get(normalise_heading(heading), cells[normalise_heading(heading)] or None)
            for heading in known
        }
        return self._read_items(place, record, file=sheet.file)

    def _read_items(self, place: str, record: Record, syntaxes: Sequence[LogSyntax] = (), file: str = "") -> list[Item]:
        about = {normalise_heading(key): value for key, value in record.items() if value is not None}
        own = {key: value for key, value in record.items() if normalise_heading(key) not in _OF_ANY_LIST}
        given, library = about.get("problem", own), about.get("library")
        calls = next((about[key] for key in CALLS if key in about), 1)
        if not isinstance(calls, int | float) or not 0 <= calls < 1e30:
            return [Unreadable(place, f"Its calls must be a number from 0 up, not {calls!r}.", str(given))]
        named = [syntax for syntax in self._syntaxes if library in syntax.libraries]
        fitting = self._pick_for_text(given) if isinstance(given, str) else self._pick_for_record(given, file)
        failures: list[Item] = []
        for syntax in syntaxes or named or fitting:
            try:
                found = syntax.read_typed(given, file=file, shared=self._shared)
            except WorkbenchError as error:
                failures.append(Unreadable(place, str(error), str(given)))
                continue
            stated = {"name": str(about.get("name", "")) or None} | ({"library": library} if named else {})
            return [one._replace(calls=one.calls * calls, **stated) for one in found]  # type: ignore[arg-type]
        return failures[:1]

    def _pick_for_text(self, text: str) -> Sequence[LogSyntax]:
        signs = ((syntax, f"{syntax.sign}|{syntax.marker or '$^'}") for syntax in self._syntaxes)
        return [syntax for syntax, sign in signs if re.search(sign, text.strip())] or self._syntaxes

    def _pick_for_record(self, record: object, file: str) -> Sequence[LogSyntax]:
        return self._pick_for_columns(list(record) if isinstance(record, Mapping) else [], file) or self._syntaxes

    def _pick_for_columns(self, headings: Sequence[str], file: str) -> list[LogSyntax]:
        """Pick the syntaxes that know these headings. A later one is a more particular one, and comes first."""
        own = [heading for heading in headings if heading and normalise_heading(heading) not in _OF_ANY_LIST]
        return [syntax for syntax in reversed(self._syntaxes) if syntax.is_header(own, file)]

    def _select_known(self, headings: Sequence[str], file: str) -> list[str]:
        """Select the headings that are read, and note the others."""
        keys = {heading: normalise_heading(heading) for heading in headings if heading}
        readers = [] if "problem" in keys.values() else (self._pick_for_columns(headings, file) or self._syntaxes)[:1]
        unread = [
            h
            for h, k in keys.items()
            if k not in (*_OF_ANY_LIST, "problem") and not any(n.reads_column(h) for n in readers)
        ]
        self._unread |= dict.fromkeys(unread)
        return [heading for heading in keys if heading not in unread]
