"""A report for a terminal."""

import sys
from collections.abc import Iterator
from dataclasses import replace

from workbench.core.units import shorten_name
from workbench.report.layout import wrap_text, write_table
from workbench.report.model import Report
from workbench.report.one_screen import Line, plan_everything, plan_one_screen, write_group, write_line

#: The width of a short report that goes to no terminal. Other reports then keep each row on one line, for grep.
DEFAULT_WIDTH = 120
_MOST_ROWS, _LONGEST_CELL = 200, 110
_BY_TONE = {"bad": "31", "warn": "33", "good": "32"}
_BY_ROLE = {"title": "1", "gate": "1", "answer": "1", "heading": "1", "note": "2", "figures": "2"}


def write_text(report: Report, *, width: int | None = None, colour: bool = False, everything: bool = False) -> str:
    is_short = report.groups is not None and not everything
    width = width or (DEFAULT_WIDTH if is_short else sys.maxsize)
    plan = plan_one_screen(report, width) if is_short else plan_everything(report)
    lines = [line._replace(text=text) for line in plan.head for text in write_line(line, width, plan.head_lines)]
    lines += [Line("", "row")] if plan.groups else []
    for group, rows in plan.groups:
        written = write_group(group, rows, width, plan.most_lines)
        lines += (Line(text, role, group.tone if role == "heading" else "plain") for role, text in written)
    if report.groups is None:
        lines += _write_sections(report, width, everything=everything)
    if plan.last_line:
        lines += (Line(text, "note") for text in ("", *wrap_text(plan.last_line, width)))
    return "".join(f"{_paint(line) if colour else line.text}\n" for line in lines)


def _write_sections(report: Report, width: int, *, everything: bool) -> Iterator[Line]:
    for section in report.sections:
        excerpt = section.take_excerpt(section.shown.height if everything else _MOST_ROWS)
        if not excerpt.rows:
            continue
        if not everything:
            excerpt = replace(
                excerpt, rows=[[shorten_name(cell, _LONGEST_CELL) for cell in row] for row in excerpt.rows]
            )
        yield Line("", "row")
        if len(report.sections) > 1:
            yield Line(section.title, "heading")
        yield from (Line(text, "row") for text in write_table(excerpt, width))
        if excerpt.omitted:
            yield Line(excerpt.remark, "note")


def _paint(line: Line) -> str:
    codes = ";".join(filter(None, (_BY_ROLE.get(line.role), _BY_TONE.get(line.tone))))
    return f"\x1b[{codes}m{line.text}\x1b[0m" if codes and line.text else line.text
