"""A report for a pull request."""

import re

from workbench.core.units import printable, shorten, shorten_name
from workbench.report.model import Excerpt, Report

# GitHub takes 65,536 characters. The lines around the tables stay below that by themselves.
_MOST_BYTES, _MOST_LINES, _LINE_BYTES = 64_000, 10, 2_400
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
# An underscore inside a word is inert, and names are full of them.
_MARKUP = re.compile(r"[&<>\\`*\[\]|~$#!]|(?<![^\W_])_|_(?![^\W_])")
# Hosts turn these into links and mentions after parsing, so an escape is not enough to stop them.
_AUTOLINK = re.compile(r"(@|:(?=//)|(?<=www)\.)", re.IGNORECASE)


def _inert(text: str) -> str:
    escaped = _MARKUP.sub(lambda match: _ENTITIES.get(match[0], f"\\{match[0]}"), printable(text))
    return _AUTOLINK.sub(r"\1&#8203;", escaped)


def markdown(report: Report) -> str:
    """It fits a comment, however large the report: with fewer rows, if need be."""
    texts = (_written(report, limit) for limit in (100, 70, 50, 30, 20, 10, 3, 0))
    return next(text for text in texts if len(text.encode()) < _MOST_BYTES or not text.count("\n|"))


def _written(report: Report, limit: int) -> str:
    summary = report.summary
    warnings = [f"> **Warning:** {_line(text)}" for text in summary.warnings[:_MOST_LINES]]
    warnings += [f"> And {len(summary.warnings) - _MOST_LINES:,} more."] if summary.warnings[_MOST_LINES:] else []
    answer = f"**{_line(summary.sentence)}**"
    blocks = [f"### {_line(report.title)}", *([answer, *warnings] if report.answer_first else [*warnings, answer])]
    if summary.figures:
        blocks.append(" · ".join(f"{_inert(f.label)}: **{_inert(f.value)}**" for f in summary.figures))
    blocks += map(_line, summary.notes[:_MOST_LINES])
    for section in (section for section in report.sections if section.shown.height):
        title, body = _inert(section.title), _table(section.excerpt(limit))
        if section.folded:
            blocks += [f"<details><summary>{title} ({section.shown.height:,})</summary>", *body, "</details>"]
        else:
            blocks += [f"#### {title}", *body]
    return "\n\n".join(blocks) + "\n"


def _line(text: str) -> str:
    # Escaped, a character can take eight.
    lengths = (_inert(shorten(text, width)) for width in (1500, 300))
    return next(line for line in lengths if len(line.encode()) <= _LINE_BYTES)


def _table(excerpt: Excerpt) -> list[str]:
    rule = "|".join(["", *("--:" if right else "---" for right in excerpt.numeric), ""])
    head, *rows = (
        f"| {' | '.join(_inert(shorten_name(cell, 300)) for cell in row)} |"
        for row in [excerpt.headings, *excerpt.rows]
    )
    return list(filter(None, ["\n".join([head, rule, *rows]) if rows else "", excerpt.remark]))
