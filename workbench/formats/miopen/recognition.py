"""Telling a find-db from other files, and from its sibling, the perf-db."""

import re

from workbench.core.errors import ReadError, UnknownFormat
from workbench.core.source import Source

_RECORD = re.compile(r"[ \t\"]*[0-9]+(?:[-x][0-9]+){8,}[-x][A-Z][\w-]*=")
_TIMED = re.compile(r"[=;]miopenConvolution|:[-+.\deE]+,\d+,(?:miopen|[A-Za-z]\w*\s*(?:;|$))", re.MULTILINE)
_SQLITE = b"SQLite format 3\0"
_SAMPLED_LINES = 40


def is_find_db(source: Source) -> bool:
    """Recognise a find-db. A page or a log that quotes a few records is not a db."""
    if source.data.startswith(_SQLITE):
        return "perf_db" in source.head
    lines = [line for line in source.head.splitlines() if line.strip() and not line.startswith("#")][:_SAMPLED_LINES]
    records = sum(bool(_RECORD.match(line)) for line in lines)
    return records > 0 and (2 * records >= len(lines) or "fdb.txt" in source.name)


def refuse_others(source: Source) -> None:
    """Of the files that `is_find_db` accepts, those that hold no find-db to read."""
    head = source.head
    if source.data.startswith(_SQLITE) or not (_TIMED.search(head) or "fdb.txt" in source.name):
        cause = "this is a MIOpen perf-db, which holds each solver's parameters and no times"
        raise UnknownFormat(source.name, cause, "Open the find-db beside it: *.fdb.txt or *.ufdb.txt.")
    if "\n" not in head and "\r" in head.strip():
        cause = "its lines end in a lone carriage return, so MIOpen reads them all as one"
        raise ReadError(source.name, cause, "Save it with LF line ends.")
