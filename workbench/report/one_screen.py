"""Choosing what of a report fits one screen: the answer, each group's heading, and the rows that matter most."""

from collections import Counter
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from workbench.core.summary import Tone
from workbench.core.units import count, make_printable
from workbench.report.layout import wrap_text, write_table
from workbench.report.model import Group, Report

LINES = 40
_HEAD_LINES, _MOST_REMARKS, _MOST_NAMED = 20, 4, 8


class Line(NamedTuple):
    """A line before it is wrapped. `role` is title, gate, answer, warning, figures, note or heading."""

    text: str
    role: str
    tone: Tone = "plain"


class Plan(NamedTuple):
    """What is shown: each group with its number of rows. No text takes more than `most_lines`."""

    head: list[Line]
    groups: list[tuple[Group, int]]
    last_line: str = ""
    head_lines: int | None = None
    most_lines: int | None = None


def plan_everything(report: Report) -> Plan:
    return Plan(list_head(report), [(group, group.size) for group in report.groups or ()])


def plan_one_screen(report: Report, width: int) -> Plan:
    head, hidden = list_head(report, _MOST_REMARKS), len(list_head(report))
    head_sizes = {most: sum(len(write_line(line, width, most)) for line in head) for most in (6, 3, 2)}
    head_lines = next((most for most, size in head_sizes.items() if size <= _HEAD_LINES), 2)
    # A blank line follows the head, and the last line may wrap.
    room = max(LINES - head_sizes[head_lines] - 4, 12)
    news = sorted((group for group in report.groups or () if not group.is_background), key=lambda one: one.is_minor)
    for most_lines in (4, 2, 1):
        main = (group for group in news if not group.is_minor)
        if sum(len(write_group(group, group.least, width, most_lines)) for group in main) <= room:
            break
    shown = _fill_room(news, room, width, most_lines)
    left_out = [group for group in report.groups or () if not any(group is one for one, _ in shown)]
    is_cut = hidden > len(head) or any(rows < group.size for group, rows in shown)
    is_cut |= head_sizes[head_lines] < sum(len(write_line(line, width, None)) for line in head) or most_lines < 4
    return Plan(head, shown, _write_last_line(left_out, is_cut=is_cut), head_lines, most_lines)


def _fill_room(groups: Sequence[Group], room: int, width: int, most_lines: int) -> list[tuple[Group, int]]:
    """Spend lines on the main groups, the rows of the bad ones, the minor groups, and the other rows, in turn."""
    listed, costs = dict[int, int](), dict[int, int]()

    def try_listing(position: int, rows: int) -> bool:
        cost = len(write_group(groups[position], rows, width, most_lines))
        if fits := sum(costs.values()) - costs.get(position, 0) + cost <= room:
            listed[position], costs[position] = rows, cost
        return fits

    for is_minor in (False, True):
        for position, group in enumerate(groups):
            if group.is_minor == is_minor and not try_listing(position, group.least):
                break
        for rows, position in product(range(1, LINES), list(listed)):
            group = groups[position]
            if (is_minor or group.tone == "bad") and listed[position] < rows <= min(group.wanted, group.size):
                try_listing(position, rows)
    return [(groups[position], rows) for position, rows in sorted(listed.items())]


def _write_last_line(left_out: Sequence[Group], *, is_cut: bool) -> str:
    counted = Counter[str]()
    for group in left_out:
        counted[group.counted_as] += group.size
    names = [group.name for group in left_out if not group.counted_as]
    names[_MOST_NAMED:] = [count(len(names) - _MOST_NAMED, "other")] if names[_MOST_NAMED:] else []
    told = ", ".join([*(count(amount, noun) for noun, amount in counted.items() if noun), *names])
    return f"Not shown: {told}. --all lists everything." if told else "--all lists everything." * is_cut


def list_head(report: Report, most_remarks: int | None = None) -> list[Line]:
    """List the outcome and its reasons, the answer, and the remarks on it."""
    summary = report.summary
    warnings = [Line(text, "warning", "warn") for text in summary.warnings]
    if most_remarks and warnings[most_remarks + 1 :]:
        warnings[most_remarks:] = [
            Line(f"And {count(len(warnings) - most_remarks, 'more warning')}.", "warning", "warn")
        ]
    answer = Line(summary.sentence, "answer")
    lines = [Line(report.title, "title"), *(Line(text, "gate", tone) for text, tone in report.gate)]
    lines += [answer, *warnings] if report.answer_first else [*warnings, answer]
    if summary.figures:
        lines.append(Line(" | ".join(f"{figure.label}: {figure.value}" for figure in summary.figures), "figures"))
    return [*lines, *(Line(text, "note") for text in summary.notes[: most_remarks and most_remarks + 2])]


def write_line(line: Line, width: int, most_lines: int | None) -> list[str]:
    is_alarm = line.role == "warning" or (line.role == "gate" and line.tone != "good")
    return wrap_text("! " * is_alarm + make_printable(line.text), width, most_lines=most_lines)


def list_remarks(group: Group, rows: int, most_lines: int | None) -> tuple[str, str]:
    """Give what stands above the listed rows of a group, and what stands below them."""
    more = f"And {group.size - rows:,} more." if 0 < rows < group.size and most_lines != 1 else ""
    footer = group.footer if most_lines != 1 else ""
    above = group.outline if rows < group.size else group.common
    return make_printable(above), make_printable(f"{more} {footer}".strip())


def write_group(group: Group, rows: int, width: int, most_lines: int | None) -> list[tuple[str, str]]:
    """Write a group as lines, each with its role."""
    above, below = list_remarks(group, rows, most_lines)
    parts = (
        ("heading", wrap_text(make_printable(group.heading), width, 0, 4, most_lines) if group.heading else []),
        ("note", wrap_text(above, width, 2, most_lines=most_lines) if above else []),
        ("row", write_table(group.take_rows(rows), width, 2, most_lines) if rows else []),
        ("note", wrap_text(below, width, 2, most_lines=most_lines) if below else []),
    )
    return [(role, line) for role, lines in parts for line in lines]
