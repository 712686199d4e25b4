"""A report for a terminal."""

from workbench.core.display import Excerpt
from workbench.core.units import make_printable, shorten_name
from workbench.report.model import Report

_MAX_CELL = 110


def write_text(report: Report, limit: int = 200) -> str:
    summary = report.summary
    warnings = [f"! {warning}" for warning in summary.warnings]
    lines = [report.title, *([summary.sentence, *warnings] if report.answer_first else [*warnings, summary.sentence])]
    if summary.figures:
        lines.append(" | ".join(f"{figure.label}: {figure.value}" for figure in summary.figures))
    lines += summary.notes
    for section in report.sections:
        excerpt = section.take_excerpt(limit)
        if excerpt.rows:
            lines += ["", *([section.title] if len(report.sections) > 1 else [])]
            lines += _write_paragraphs(excerpt) if section.prose else _write_columns(excerpt)
            lines += [excerpt.remark] if excerpt.omitted else []
    return "".join(f"{make_printable(line).rstrip()}\n" for line in lines)


def _write_columns(excerpt: Excerpt) -> list[str]:
    rows = [excerpt.headings, *([shorten_name(cell, _MAX_CELL) for cell in row] for row in excerpt.rows)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    layout = list(zip(widths, excerpt.numeric, strict=True))
    return [
        "  ".join(c.rjust(width) if right else c.ljust(width) for c, (width, right) in zip(row, layout, strict=True))
        for row in rows
    ]


def _write_paragraphs(excerpt: Excerpt) -> list[str]:
    """Write rows as prose. The last two cells of a row are sentences; the others head them."""
    return [
        line for *head, first, second in excerpt.rows for line in ("  ".join(head), f"    {first}", f"    {second}")
    ]
