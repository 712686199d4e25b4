"""What is wrong with an override file's lines and rows, alone or beside a library."""

from collections.abc import Iterable, Iterator, Sequence

from workbench.core.findings import Fault, Finding, Severity
from workbench.core.units import count
from workbench.formats.tensile.overrides.model import Row
from workbench.formats.tensile.overrides.parsed_file import ParsedFile
from workbench.formats.tensile.overrides.tables import find_rows_in_force
from workbench.formats.tensile.overrides.verify import Verifier

_CODES = {"stale": "stale-index", "unfit": "unfit-index"}
_QUOTED = 60
_NOT_FOUND = "PyTorch will not find it when this GEMM runs."
_RETUNE = "Tune again with this build, or remove the row."


def check(read: ParsedFile, faults: Iterable[Fault], rows: Sequence[Row], platform: str | None) -> Iterator[Finding]:
    for code, message, line in faults:
        where = f"line {line}" if line else "the whole file"
        yield Finding(
            code,
            "error",
            message,
            where,
            "Repair it: that writes the file as its library does.",
            fix="repair",
            subject="the whole file",
        )
    if (last := read.open_ended) and last in rows:
        message = f"The file stops at the winner {last.meaning.winner}, with no time. It may have lost digits."
        yield _build_finding(last, "open-end", "warning", message, "Check that the whole file was copied.")
    yield from (*_check_skipped(read), *_check_collisions(rows), *_check_unusable(rows, platform))


def check_against_library(verifier: Verifier, rows: Sequence[Row]) -> Iterator[Finding]:
    verdicts = [(row, verifier.judge(row)) for row in rows]
    if foreign := [verdict for _, verdict in verdicts if verdict.status == "other-gpu"]:
        severity: Severity = "error" if len(foreign) == len(rows) else "warning"
        message = f"{foreign[0].reason} That leaves {count(len(foreign), 'row')} unchecked."
        yield Finding("other-gpu", severity, message, "the whole file", "Give the library of the file's own GPU.")
    for row, (status, reason, _) in sorted(verdicts, key=lambda judged: judged[1].status):
        if status in _CODES:
            yield _build_finding(row, _CODES[status], "error", f"{reason} Checked against {verifier.label}.", _RETUNE)


def _build_finding(row: Row, code: str, severity: Severity, message: str, remedy: str) -> Finding:
    return Finding(code, severity, message, row.where, remedy, row.id, subject=row.meaning.problem)


def _check_skipped(read: ParsedFile) -> Iterator[Finding]:
    for line in read.skipped:
        text = read.lines[line].strip()
        severity: Severity = "info" if text.startswith("#") else "warning"
        message = f"The library skips this line, and saving keeps it: {text[:_QUOTED]!r}."
        yield Finding(
            "stray-line", severity, message, f"line {line + 1}", "Correct it, if it was meant as a row.", subject=text
        )


def _check_collisions(rows: Sequence[Row]) -> Iterator[Finding]:
    used = find_rows_in_force(rows)
    for row in rows:
        if not row.is_ignored and (other := used[row.meaning.problem]) is not row:
            same = other.meaning.winner == row.meaning.winner
            effect = "Both name one solution." if same else f"{other.meaning.winner} runs, not {row.meaning.winner}."
            message = f"It has the key of {other.where}, and {row.precedence}. {effect}"
            remedy = "Remove the row that you do not want."
            # The library itself appends a row with a schema in order to replace an earlier one.
            severity: Severity = "info" if same or row.is_versioned else "warning"
            yield _build_finding(row, "colliding-key", severity, message, remedy)


def _check_unusable(rows: Sequence[Row], platform: str | None) -> Iterator[Finding]:
    for row in rows:
        if row.has_ignored_index:
            message = f"hipBLASLt ignores an index below {row.lowest_index}, and this is {row.meaning.winner}."
            yield _build_finding(row, "ignored-index", "warning", message, _RETUNE)
        elif row.rejection:
            message = f"hipBLASLt passes over this row: {row.rejection}."
            yield _build_finding(row, "rejected-row", "error", message, _RETUNE)
        elif cause := row.explain_foreign_winner(platform):
            yield _build_finding(row, "foreign-winner", "error", f"{cause} {_NOT_FOUND}", _RETUNE)
        elif row.meaning.backend is None:
            message = f"{row.meaning.winner!r} is not Default, or a winner such as Gemm_Hipblaslt_<index>. {_NOT_FOUND}"
            yield _build_finding(row, "unknown-winner", "error", message, "Check its spelling.")
        elif row.meaning.m is None:
            message = (
                f"{row.cells['parameters'][:_QUOTED]!r} does not start like tn_<m>_<n>_<k>, so no GEMM may match it."
            )
            yield _build_finding(row, "unknown-key", "warning", message, "Check its spelling.")
