"""A report for a pull request."""

import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace

from workbench.core.display import Excerpt
from workbench.core.units import make_printable, shorten, shorten_name
from workbench.report.model import Group, Report
from workbench.report.one_screen import Plan, list_head, list_remarks, plan_everything, plan_one_screen

# GitHub takes 65,536 characters. A report that concludes stays far below that, with its folded tables.
_MOST_BYTES, _SHORT_BYTES, _MOST_REMARKS, _LINE_BYTES = 64_000, 10_000, 10, 2_400
_WIDTH = 120
_FORMS = {"title": "### {}", "gate": "**{}**", "answer": "**{}**", "warning": "> **Warning:** {}"}
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
# An underscore inside a word is inert, and names are full of them.
_MARKUP = re.compile(r"[&<>\\`*\[\]|~$#!]|(?<![^\W_])_|_(?![^\W_])")
# Hosts turn these into links and mentions after parsing, so an escape is not enough to stop them.
_AUTOLINK = re.compile(r"(@|:(?=//)|(?<=www)\.)", re.IGNORECASE)


def _make_inert(text: str) -> str:
    escaped = _MARKUP.sub(lambda match: _ENTITIES.get(match[0], f"\\{match[0]}"), make_printable(text))
    return _AUTOLINK.sub(r"\1&#8203;", escaped)


def write_markdown(report: Report, *, everything: bool = False) -> str:
    """Write a report so that it fits a comment, with fewer rows if need be. With `everything`, nothing is left out."""
    if everything:
        plan = plan_everything(report)
    else:
        plan = Plan(list_head(report, _MOST_REMARKS), []) if report.groups is None else plan_one_screen(report, _WIDTH)
    blocks = [
        _FORMS.get(line.role, "{}").format(_write_inert(line.text, plan.head_lines, everything)) for line in plan.head
    ]
    blocks += filter(None, ["\n".join(_write_group(*shown, plan.most_lines) for shown in plan.groups).strip()])
    blocks += filter(None, [_make_inert(plan.last_line)])
    if everything:
        return _join([*blocks, *(_write_sections(report, sys.maxsize) if report.groups is None else ())])
    if report.groups is not None and not plan.last_line:
        return _join(blocks)
    most = _MOST_BYTES if report.groups is None else _SHORT_BYTES
    texts = (_join([*blocks, *_write_sections(report, limit)]) for limit in (100, 70, 50, 30, 20, 10, 3))
    return next((text for text in texts if len(text.encode()) < most), _join(blocks))


def _join(blocks: Iterable[str]) -> str:
    return "\n\n".join(blocks) + "\n"


def _write_inert(text: str, most_lines: int | None, everything: bool = True) -> str:
    """Escape a text, and cut it where a terminal would."""
    if most_lines:
        return _clip_line(shorten(text, most_lines * _WIDTH))
    return _make_inert(text) if everything else _clip_line(text)


def _write_group(group: Group, rows: int, most_lines: int | None) -> str:
    def write_items(*texts: str) -> list[str]:
        return [f"  - {_write_inert(text, most_lines)}" for text in texts if text]

    (above, below), excerpt = list_remarks(group, rows, most_lines), group.take_rows(rows)
    heading = _write_inert(group.heading, most_lines)
    if excerpt.headings:
        table = _write_table(replace(excerpt, omitted=0))
        return "\n" + "\n\n".join([f"**{heading}**", *table, *filter(None, [_make_inert(below)])]) + "\n"
    listed = (" · ".join(filter(None, row)) for row in excerpt.rows)
    return "\n".join([f"- **{heading}**" if group.size else f"- {heading}", *write_items(above, *listed, below)])


def _write_sections(report: Report, limit: int) -> Iterator[str]:
    for section in (section for section in report.sections if section.shown.height):
        title, body = _make_inert(section.title), _write_table(section.take_excerpt(limit))
        if section.folded or report.groups is not None:
            yield from (f"<details><summary>{title} ({section.shown.height:,})</summary>", *body, "</details>")
        else:
            yield from (f"#### {title}", *body)


def _clip_line(text: str) -> str:
    # Escaped, a character can take eight.
    lengths = (_make_inert(shorten(text, width)) for width in (1500, 300))
    return next(line for line in lengths if len(line.encode()) <= _LINE_BYTES)


def _write_table(excerpt: Excerpt) -> list[str]:
    rule = "|".join(["", *("--:" if right else "---" for right in excerpt.numeric), ""])
    head, *rows = (
        f"| {' | '.join(_make_inert(shorten_name(cell, 300)) for cell in row)} |"
        for row in [excerpt.headings, *excerpt.rows]
    )
    return list(filter(None, ["\n".join([head, rule, *rows]) if rows else "", excerpt.remark]))
