"""What `check()` reports."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import polars as pl

from workbench.core.errors import Remedy
from workbench.core.units import count

Severity = Literal["error", "warning", "info"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "info")


@dataclass(frozen=True, slots=True)
class Finding:
    """One thing that is wrong or worth knowing.

    `code` is stable, `where` is the place in words, `row_id` the row of `table()` that it concerns,
    and `fix` the document method that mends it, if one does. `subject` is what it is about, in words that outlast
    a change of lines and numbers: two checks have found the same thing if code and subject agree.
    """

    code: str
    severity: Severity
    message: str
    where: str
    remedy: str
    row_id: int | None = None
    fix: Remedy | None = None
    subject: str = ""

    def __post_init__(self) -> None:
        object.__setattr__(self, "subject", self.subject or self.where)


def by_severity(findings: Iterable[Finding]) -> list[Finding]:
    """Errors first, and those of one code together."""
    return [finding for group in _grouped(findings) for finding in group]


def _grouped(findings: Iterable[Finding]) -> list[list[Finding]]:
    alike: dict[tuple[Severity, str], list[Finding]] = {}
    for finding in findings:
        alike.setdefault((finding.severity, finding.code), []).append(finding)
    return sorted(alike.values(), key=lambda group: SEVERITIES.index(group[0].severity))


def listed(findings: Iterable[Finding], most: Callable[[Finding], int]) -> list[Finding]:
    """For people to read: past the `most` of one code, a last finding counts the rest."""
    groups = _grouped(findings)
    for group in groups:
        if (rest := len(group) - most(group[0])) > 1:
            message = f"And {rest:,} more like this."
            group[-rest:] = [replace(group[-rest], message=message, where="the whole file", row_id=None)]
    return [finding for group in groups for finding in group]


def introduced(before: Iterable[Finding], after: Iterable[Finding]) -> list[Finding]:
    """Those of `after` that `before` did not have."""
    known = Counter((finding.code, finding.subject) for finding in before)
    new = []
    for finding in after:
        known[finding.code, finding.subject] -= 1
        new += [finding] if known[finding.code, finding.subject] < 0 else []
    return new


def tally(findings: Iterable[Finding]) -> str:
    """For example "1 error, 2 warnings"."""
    counts = Counter(finding.severity for finding in findings)
    nouns = {"error": "error", "warning": "warning", "info": "note"}
    return ", ".join(count(counts[key], nouns[key]) for key in SEVERITIES if counts[key]) or "no findings"


def findings_table(findings: Sequence[Finding]) -> pl.DataFrame:
    names = ("severity", "code", "where", "message", "remedy")
    columns = {name: [getattr(finding, name) for finding in findings] for name in names}
    return pl.DataFrame(columns, schema=dict.fromkeys(names, pl.String))
