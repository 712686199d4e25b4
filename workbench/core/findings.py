"""Anything that is wrong or worth knowing: what a check reports, what a gate objects to and what a summary warns of."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import polars as pl

from workbench.core.display import render_cell
from workbench.core.errors import Remedy
from workbench.core.units import count, make_printable

Severity = Literal["error", "warning", "info"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "info")
NOUNS = {"error": "error", "warning": "warning", "info": "note"}
_COLUMNS = ("severity", "code", "where", "message", "remedy")


@dataclass(frozen=True, slots=True)
class Finding:
    """One thing that is wrong or worth knowing.

    Attributes:
        code: A stable name, for scripts.
        where: The place, in words.
        row_id: The `id` of the row of `table()` that it concerns.
        fix: The name of the document's method that mends it, if one does.
        subject: What it is about, in words that outlast a change of lines and numbers. Two checks have found the
            same thing if their codes and subjects agree.
    """

    code: str
    severity: Severity
    message: str
    where: str = ""
    remedy: str = ""
    row_id: int | None = None
    fix: Remedy | None = None
    subject: str = ""

    def __post_init__(self) -> None:
        object.__setattr__(self, "subject", self.subject or self.where)


def warn(code: str, message: str) -> Finding:
    """Make a warning about a whole result, for its summary."""
    return Finding(code, "warning", message)


def note(code: str, message: str) -> Finding:
    """Make a remark about a whole result, for the small print of its summary."""
    return Finding(code, "info", message)


def reject(code: str, message: str) -> Finding:
    """Make a reason for the gate to reject a change."""
    return Finding(code, "error", message)


class Findings(list[Finding]):
    """A list of findings that can group and count itself. In a cell it shows as a short table."""

    #: An abridged list keeps the one that it was cut from, so that a cell shows true counts.
    _whole: "Findings | None" = None

    def group(self) -> list["Findings"]:
        """Group the findings by severity and code, with the errors first."""
        alike: dict[tuple[Severity, str], Findings] = {}
        for finding in self:
            alike.setdefault((finding.severity, finding.code), Findings()).append(finding)
        return sorted(alike.values(), key=lambda group: SEVERITIES.index(group[0].severity))

    def sort_by_severity(self) -> "Findings":
        """Put the errors first, and the findings of one code together."""
        return Findings(finding for group in self.group() for finding in group)

    def abridge(self, most: int | Callable[[Finding], int]) -> "Findings":
        """Keep the first `most` findings of each code, and then one that counts the rest."""
        groups = self.group()
        for group in groups:
            if (rest := len(group) - (most if isinstance(most, int) else most(group[0]))) > 1:
                where = group[-rest].where and "the whole file"
                group[-rest:] = [
                    replace(group[-rest], message=f"And {rest:,} more like this.", where=where, row_id=None)
                ]
        abridged = Findings(finding for group in groups for finding in group)
        abridged._whole = self._whole or self
        return abridged

    def subtract(self, earlier: Iterable[Finding]) -> "Findings":
        """Keep the findings that an earlier check did not have."""
        known, new = Counter((finding.code, finding.subject) for finding in earlier), Findings()
        for finding in self:
            known[finding.code, finding.subject] -= 1
            if known[finding.code, finding.subject] < 0:
                new.append(finding)
        return new

    def tally(self) -> str:
        """Count the findings in words, such as "1 error, 2 warnings"."""
        counts = Counter(finding.severity for finding in self._whole or self)
        return ", ".join(count(counts[key], NOUNS[key]) for key in SEVERITIES if counts[key]) or "no findings"

    def table(self) -> pl.DataFrame:
        """List the findings as a polars frame.

        Examples:
            >>> wb.load("sample_configs/hipdnn/mistakes.json").check().table().columns
            ['severity', 'code', 'where', 'message', 'remedy']
        """
        columns = {name: [getattr(finding, name) for finding in self] for name in _COLUMNS}
        return pl.DataFrame(columns, schema=dict.fromkeys(_COLUMNS, pl.String))

    @property
    def messages(self) -> tuple[str, ...]:
        return tuple(finding.message for finding in self)

    def _tabulate_groups(self) -> pl.DataFrame:
        """Give a row for each code, with how often it occurs and its first finding."""
        rows = [
            (group[0].severity, group[0].code, len(group), group[0].where, group[0].message)
            for group in (self._whole or self).group()
        ]
        return pl.DataFrame(rows, ["severity", "code", "count", "first", "message"], orient="row")

    def __repr__(self) -> str:
        rows = self._tabulate_groups().rows()
        lines = (f"{severity:<8}{code} ({amount:,}), {where}: {text}" for severity, code, amount, where, text in rows)
        return "\n".join(map(make_printable, [f"{self.tally().capitalize()}.", *lines]))

    def _repr_html_(self) -> str:
        return render_cell(f"{self.tally().capitalize()}.", self._tabulate_groups())


class Fault(NamedTuple):
    """A place where we read a text that its library would not. It becomes a finding once its file is known."""

    code: str
    message: str
    line: int | None = None
