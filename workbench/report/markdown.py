"""A report for a pull request."""

import re

from workbench.core.units import printable, shorten_name
from workbench.report.model import Report

_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
# An underscore inside a word is inert, and names are full of them.
_MARKUP = re.compile(r"[&<>\\`*\[\]|~$#!]|(?<![^\W_])_|_(?![^\W_])")
# Hosts turn these into links and mentions after parsing, so an escape is not enough to stop them.
_AUTOLINK = re.compile(r"(@|:(?=//)|(?<=www)\.)", re.IGNORECASE)


def _inert(text: str) -> str:
    escaped = _MARKUP.sub(lambda match: _ENTITIES.get(match[0], f"\\{match[0]}"), printable(text))
    return _AUTOLINK.sub(r"\1&#8203;", escaped)


def markdown(report: Report, limit: int = 100) -> str:
    summary = report.summary
    blocks = [f"### {_inert(report.title)}", *(f"> **Warning:** {_inert(text)}" for text in summary.warnings)]
    blocks.append(f"**{_inert(summary.sentence)}**")
    if summary.figures:
        blocks.append(" · ".join(f"{_inert(f.label)}: **{_inert(f.value)}**" for f in summary.figures))
    blocks += map(_inert, summary.notes)
    for section in report.sections:
        excerpt = section.excerpt(limit)
        if not excerpt.rows:
            continue
        rule = "|".join(["", *("--:" if right else "---" for right in excerpt.numeric), ""])
        head, *rows = (
            f"| {' | '.join(_inert(shorten_name(cell, 300)) for cell in row)} |"
            for row in [excerpt.headings, *excerpt.rows]
        )
        blocks += [f"#### {_inert(section.title)}", "\n".join([head, rule, *rows])]
        blocks += [excerpt.remark] if excerpt.omitted else []
    return "\n\n".join(blocks) + "\n"
