"""A report for a pull request."""

import re

from workbench.core.display import Excerpt
from workbench.core.units import make_printable, shorten, shorten_name
from workbench.report.model import Report

# GitHub takes 65,536 characters. The lines around the tables stay below that by themselves.
_MOST_BYTES, _MOST_LINES, _LINE_BYTES = 64_000, 10, 2_400
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
# An underscore inside a word is inert, and names are full of them.
_MARKUP = re.compile(r"[&<>\\`*\[\]|~$#!]|(?<![^\W_])_|_(?![^\W_])")
# Hosts turn these into links and mentions after parsing, so an escape is not enough to stop them.
_AUTOLINK = re.compile(r"(@|:(?=//)|(?<=www)\.)", re.IGNORECASE)


def _make_inert(text: str) -> str:
    escaped = _MARKUP.sub(lambda match: _ENTITIES.get(match[0], f"\\{match[0]}"), make_printable(text))
    return _AUTOLINK.sub(r"\1&#8203;", escaped)


def write_markdown(report: Report) -> str:
    """Write a report so that it fits a comment, with fewer rows if need be."""
    texts = (_write_with_limit(report, limit) for limit in (100, 70, 50, 30, 20, 10, 3, 0))
    return next(text for text in texts if len(text.encode()) < _MOST_BYTES or not text.count("\n|"))


def _write_with_limit(report: Report, limit: int) -> str:
    summary = report.summary
    warnings = [f"> **Warning:** {_clip_line(text)}" for text in summary.warnings[:_MOST_LINES]]
    warnings += [f"> And {len(summary.warnings) - _MOST_LINES:,} more."] if summary.warnings[_MOST_LINES:] else []
    answer = f"**{_clip_line(summary.sentence)}**"
    blocks = [f"### {_clip_line(report.title)}", *([answer, *warnings] if report.answer_first else [*warnings, answer])]
    if summary.figures:
        blocks.append(" · ".join(f"{_make_inert(f.label)}: **{_make_inert(f.value)}**" for f in summary.figures))
    blocks += map(_clip_line, summary.notes[:_MOST_LINES])
    for section in (section for section in report.sections if section.shown.height):
        title, body = _make_inert(section.title), _write_table(section.take_excerpt(limit))
        if section.folded:
            blocks += [f"<details><summary>{title} ({section.shown.height:,})</summary>", *body, "</details>"]
        else:
            blocks += [f"#### {title}", *body]
    return "\n\n".join(blocks) + "\n"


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
