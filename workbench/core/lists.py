"""Problems as people list them: one to a line, a CSV, a frame, or in Python."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

import polars as pl

from workbench.core.errors import WorkbenchError
from workbench.core.notation import NOTHING, Notation, Record
from workbench.core.sheet import Row, Sheet, header_key
from workbench.core.workload import Asked, Unreadable

CALLS = ("calls", "count", "call_count")
_OF_ANY_LIST = (*CALLS, "name", "library", "id")
_TITLE_LINES, _LONGEST_HEADER = 20, 2000
Item = Asked | Unreadable


class ListReader:
    """With one notation every item is read by it. With several, by the first that knows it."""

    def __init__(self, notations: Sequence[Notation], shared: Record = NOTHING) -> None:
        self._notations, self._shared = notations, shared
        self._unread: dict[str, None] = {}

    @property
    def remarks(self) -> list[str]:
        return [f"These columns were not read: {', '.join(self._unread)}."] if self._unread else []

    def knows(self, line: str) -> bool:
        return any(re.search(notation.sign, line) for notation in self._notations)

    def header(self, file: str, head: str) -> tuple[str, list[str]] | None:
        """The separator and the headings, if this is the start of a CSV."""
        for line in [line for line in head.splitlines() if line.strip(" ,;\t")][:_TITLE_LINES]:
            for separator in ",;\t|":
                headings = [cell.strip(' "') for cell in line[:_LONGEST_HEADER].split(separator)]
                if "problem" in map(header_key, headings) or self._of_columns(headings, file):
                    return separator, headings
        return None

    def in_text(self, file: str, text: str) -> Iterator[Item]:
        if header := self.header(file, text[: 1 << 16]):
            yield from self._in_sheet(Sheet.parse(file, text, header[0]), header[1])
            return
        for number, line in enumerate(text.splitlines(), 1):
            yield from self.in_line(f"{file}, line {number}", line)

    def in_line(self, place: str, line: str) -> Iterator[Item]:
        body, _, name = line.partition("#")
        failures: list[Item] = []
        for notation in self._for_text(body) if body.strip() else ():
            parts = re.fullmatch(notation.list_line, " ".join(body.split()))
            assert parts
            calls = float(parts["calls"] or 1) * float(parts["leading"] or 1)
            found = self._items(place, {"problem": parts["problem"], "calls": calls, "name": name.strip()}, [notation])
            if not any(isinstance(item, Unreadable) for item in found):
                yield from found
                return
            failures += found
        yield from failures[:1]

    def in_python(self, problems: pl.DataFrame | Iterable[str | Record]) -> Iterator[Item]:
        if isinstance(problems, pl.DataFrame):
            problems = problems.select(self._known(problems.columns, "")).iter_rows(named=True)
        elif isinstance(problems, Mapping):
            problems = ({"problem": problem, "calls": calls} for problem, calls in problems.items())
        for number, item in enumerate(problems, 1):
            record = item if isinstance(item, Mapping) else {"problem": item}
            yield from self._items(f"Problem {number} of the list", record)

    def _in_sheet(self, sheet: Sheet, headings: list[str]) -> Iterator[Item]:
        known, keys = self._known(headings, sheet.file), list(map(header_key, headings))
        start = next((n for n, row in enumerate(sheet.rows) if sheet.is_header(row, keys)), len(sheet.rows))
        for row in sheet.rows[start + 1 :]:
            if list(map(header_key, row.cells)) != keys:
                yield from self._in_row(sheet, row, keys, known)

    def _in_row(self, sheet: Sheet, row: Row, keys: list[str], known: list[str]) -> list[Item]:
        place = f"{sheet.file}, line {row.line}"
        # A tuned table's rows can stop short of columns that say nothing of the problem.
        if set(keys[len(row.cells) :]).isdisjoint(map(header_key, known)):
            row = row._replace(cells=row.cells + [""] * (len(keys) - len(row.cells)))
        try:
            cells = sheet.record(keys, row)
            counts = {key: sheet.integer(cells[key], row, key) for key in CALLS if cells.get(key)}
        except WorkbenchError as error:
            return [Unreadable(place, str(error).removeprefix(f"{place}: "), sheet.delimiter.join(row.cells))]
        record = {heading: counts.get(header_key(heading), cells[header_key(heading)] or None) for heading in known}
        return self._items(place, record, file=sheet.file)

    def _items(self, place: str, record: Record, notations: Sequence[Notation] = (), file: str = "") -> list[Item]:
        about = {header_key(key): value for key, value in record.items() if value is not None}
        own = {key: value for key, value in record.items() if header_key(key) not in _OF_ANY_LIST}
        given, library = about.get("problem", own), about.get("library")
        calls = next((about[key] for key in CALLS if key in about), 1)
        if not isinstance(calls, int | float) or not 0 <= calls < 1e30:
            return [Unreadable(place, f"Its calls must be a number from 0 up, not {calls!r}.", str(given))]
        named = [notation for notation in self._notations if library in notation.libraries]
        fitting = self._for_text(given) if isinstance(given, str) else self._for_record(given, file)
        failures: list[Item] = []
        for notation in notations or named or fitting:
            try:
                found = notation.typed(given, file=file, shared=self._shared)
            except WorkbenchError as error:
                failures.append(Unreadable(place, str(error), str(given)))
                continue
            stated = {"name": str(about.get("name", "")) or None} | ({"library": library} if named else {})
            return [one._replace(calls=one.calls * calls, **stated) for one in found]  # type: ignore[arg-type]
        return failures[:1]

    def _for_text(self, text: str) -> Sequence[Notation]:
        signs = ((notation, f"{notation.sign}|{notation.marker or '$^'}") for notation in self._notations)
        return [notation for notation, sign in signs if re.search(sign, text.strip())] or self._notations

    def _for_record(self, record: object, file: str) -> Sequence[Notation]:
        return self._of_columns(list(record) if isinstance(record, Mapping) else [], file) or self._notations

    def _of_columns(self, headings: Sequence[str], file: str) -> list[Notation]:
        """A later notation is a more particular one."""
        own = [heading for heading in headings if heading and header_key(heading) not in _OF_ANY_LIST]
        return [notation for notation in reversed(self._notations) if notation.is_header(own, file)]

    def _known(self, headings: Sequence[str], file: str) -> list[str]:
        """Those that are read. The others are noted."""
        keys = {heading: header_key(heading) for heading in headings if heading}
        readers = [] if "problem" in keys.values() else (self._of_columns(headings, file) or self._notations)[:1]
        unread = [
            h for h, k in keys.items() if k not in (*_OF_ANY_LIST, "problem") and not any(n.reads(h) for n in readers)
        ]
        self._unread |= dict.fromkeys(unread)
        return [heading for heading in keys if heading not in unread]
