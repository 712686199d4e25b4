"""What `check()` reports."""

from collections import Counter
from collections.abc import Iterable, Sequence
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
    and `fix` the document method that mends it, if one does.
    """

    code: str
    severity: Severity
    message: str
    where: str
    remedy: str
    row_id: int | None = None
    fix: Remedy | None = None


def worst_first(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: SEVERITIES.index(finding.severity))


def abridged(findings: Sequence[Finding], keep: int) -> list[Finding]:
    """The first `keep` findings of one code, and one that counts the rest: no wall of warnings."""
    if len(findings) <= keep + 1:
        return list(findings)
    message = f"And {len(findings) - keep:,} more like this."
    return [*findings[:keep], replace(findings[keep], message=message, where="the whole file", row_id=None)]


def tally(findings: Iterable[Finding]) -> str:
    """For example "1 error, 2 warnings"."""
    counts = Counter(finding.severity for finding in findings)
    nouns = {"error": "error", "warning": "warning", "info": "note"}
    return ", ".join(count(counts[key], nouns[key]) for key in SEVERITIES if counts[key]) or "no findings"


def findings_table(findings: Sequence[Finding]) -> pl.DataFrame:
    names = ("severity", "code", "where", "message", "remedy")
    columns = {name: [getattr(finding, name) for finding in findings] for name in names}
    return pl.DataFrame(columns, schema=dict.fromkeys(names, pl.String))
