"""What is wrong with an override file, alone or beside a library."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from workbench.core.findings import Finding, abridged
from workbench.formats.tensile.overrides.model import VERSION, VERSION_PREFIX, Dialect, Row
from workbench.formats.tensile.overrides.read import Fault
from workbench.formats.tensile.overrides.tables import is_ignored
from workbench.formats.tensile.overrides.verify import Verifier

_KEPT_PER_CODE = 50
_RETUNE = "Tune again with this build, or remove the row."
_VALIDATE = "Copy the line from a file that this build wrote, or use set_validator."


def check(
    dialect: Dialect, faults: Iterable[Fault], validators: Mapping[str, str], rows: Sequence[Row]
) -> Iterator[Finding]:
    for code, message, line in faults:
        where = f"line {line}" if line else "the whole file"
        yield Finding(
            code, "error", message, where, "Repair it: that writes the file as its library does.", fix="repair"
        )
    if cause := missing_validator(dialect, validators, rows):
        yield Finding("no-version", "error", cause, "line 1", _VALIDATE)
    for found in (_collisions(rows), _unusable(rows)):
        yield from abridged(list(found), _KEPT_PER_CODE)


def missing_validator(dialect: Dialect, validators: Mapping[str, str], rows: Sequence[Row]) -> str | None:
    """Why the library would ignore the file, for want of a line that says which build it is for."""
    if dialect == "tunableop":
        return None if "PT_VERSION" in validators else "There is no PT_VERSION validator, so PyTorch rejects the file."
    if VERSION in validators or all(row.meaning.kernel_name for row in rows):
        return None
    return f"There is no {VERSION_PREFIX.strip()!r} line, so hipBLASLt ignores the file."


def against(verifier: Verifier, rows: Sequence[Row]) -> Iterator[Finding]:
    verdicts = [(row, verifier.verdict(row)) for row in rows]
    for status, code in (("stale", "stale-index"), ("unfit", "unfit-index")):
        found = [
            Finding(code, "error", v.reason, row.where, _RETUNE, row.id) for row, v in verdicts if v.status == status
        ]
        yield from abridged(found, _KEPT_PER_CODE)


def _collisions(rows: Sequence[Row]) -> Iterator[Finding]:
    firsts: dict[str, Row] = {}
    for row in rows:
        if not is_ignored(row) and (first := firsts.setdefault(row.meaning.problem, row)) is not row:
            same = first.meaning.winner == row.meaning.winner
            effect = "Both name one solution." if same else f"{first.meaning.winner} runs, not {row.meaning.winner}."
            message = f"It has the key of {first.where}, and the first wins. {effect}"
            remedy = "Remove the row that you do not want."
            yield Finding("colliding-key", "info" if same else "warning", message, row.where, remedy, row.id)


def _unusable(rows: Sequence[Row]) -> Iterator[Finding]:
    for row in rows:
        if is_ignored(row):
            message = f"hipBLASLt ignores an index of 0 or less, and this is {row.meaning.winner}."
            yield Finding("ignored-index", "warning", message, row.where, _RETUNE, row.id)
        elif row.meaning.backend is None:
            message = f"{row.meaning.winner!r} is not Default, Gemm_Hipblaslt_<index> or Gemm_Rocblas_<index>."
            yield Finding("unknown-winner", "warning", message, row.where, "Check its spelling.", row.id)
