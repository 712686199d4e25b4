"""Saving by patching the text that was read. Lines that an edit does not concern stay as they are."""

import re
from collections.abc import Callable, Mapping, Sequence

from workbench.core.errors import ReadError, SaveRefused
from workbench.formats.tensile.logic.layout import Item, Section, find_section
from workbench.formats.tensile.logic.model import Row, Solution
from workbench.formats.tensile.logic.read import Contents, parse
from workbench.formats.tensile.parameters import differences
from workbench.formats.tensile.yaml_text import flow, without_comments

_SCALAR = re.compile(r"(?!-\s)[^\s\[\],]+")
_NUMBERING = re.compile(r"""\bSolutionIndex["']?: +(-?\d+)""")


def patched(text: str, read: Contents, now: Contents, file: str) -> str:
    """`text`, which holds `read`, changed to hold `now`. The result is parsed again, to prove that it does."""
    if "\r" in text and "\n" not in text:
        return patched(text.replace("\r", "\n"), read, now, file).replace("\n", "\r")
    newline = "\r\n" if text[: text.find("\n") + 1].endswith("\r\n") else "\n"
    result = text if text.endswith("\n") else text + newline

    def patch(name: str, items: Callable[[Section], list[Item]]) -> str:
        if (section := find_section(result, name, is_mapping=read.header.is_mapping)) is None:
            raise _unpatchable(file)
        lines = section.render(items(section))
        lines = re.sub(r"\r?\n", newline, lines) if newline != "\n" else lines
        return result[: section.start] + lines + result[section.end :]

    if now.rows != read.rows:
        result = patch("ExactLogic", lambda section: _rows(section, read.rows, now.rows))
    if now.solutions != read.solutions:
        result = patch("Solutions", lambda section: _solutions(section, read.solutions, now.solutions))
    if not _holds(result, now, file):
        raise _unpatchable(file)
    return result if text.endswith("\n") else result.removesuffix(newline)


def _rows(section: Section, read: Sequence[Row], rows: Sequence[Row]) -> list[Item]:
    own = section.items if section.items and len(section.items) == len(read) else []
    by_id = {row.id: row for row in rows}
    # An alias may name a part of any row, so a table that has one is written out in full.
    plain = not any("*" in without_comments(item.body) for item in own)
    items = []
    for old, (lead, body) in zip(read, own, strict=False):
        row = by_id.pop(old.id, None)
        if row is None:
            body = ""
        elif not plain:
            body = _new_row(row, section.indent)
        elif row != old:
            body = _with_values(body, old, row) or _new_row(row, section.indent)
        items.append(Item(lead, body))
    model = _uncommented(own[-1].body) if own and plain else ""
    for row in by_id.values():
        items.append(Item("", (model and _with_values(model, read[-1], row)) or _new_row(row, section.indent)))
    return items


def _with_values(body: str, old: Row, new: Row) -> str:
    """The text of `old` with the values of `new`, or nothing if the two do not line up."""
    before, after = ((*row.key, row.solution, row.perf) for row in (old, new))
    scalars = [found for found in _SCALAR.finditer(without_comments(body)) if not found[0].startswith("&")]
    if not len(scalars) == len(before) == len(after):
        return ""
    changed = zip(scalars, before, after, strict=True)
    return _spliced(body, {found.span(): flow(value) for found, was, value in changed if value != was})


def _new_row(row: Row, indent: str) -> str:
    return f"{indent}- - {flow(row.key)}\n{indent}  - {flow([row.solution, row.perf])}\n"


def _solutions(section: Section, read: Sequence[Solution], solutions: Sequence[Solution]) -> list[Item]:
    own = section.items if section.items and len(section.items) == len(read) else []
    kept = {solution.origin: solution for solution in solutions}
    anchor_lost = any(n not in kept and "&" in without_comments(item.body) for n, item in enumerate(own))
    items = []
    for old, (lead, body) in zip(read, own, strict=False):
        solution = kept.get(old.origin)
        if solution is None:
            body = ""
        elif anchor_lost:
            body = _new_solution(solution, section.indent)
        elif solution is not old and (number := _NUMBERING.search(without_comments(body))):
            body = _spliced(body, {number.span(1): flow(solution.stored["SolutionIndex"])})
        items.append(Item(lead, body))
    new = (solution for solution in solutions if solution.origin is None or not own)
    return items + [Item("", _new_solution(solution, section.indent)) for solution in new]


def _new_solution(solution: Solution, indent: str) -> str:
    lines = [f"{flow(name)}: {flow(value)}" for name, value in solution.stored.items()] or ["{}"]
    return f"{indent}- " + f"\n{indent}  ".join(lines) + "\n"


def _spliced(text: str, replacements: Mapping[tuple[int, int], str]) -> str:
    for (start, end), new in sorted(replacements.items(), reverse=True):
        text = text[:start] + new + text[end:]
    return text


def _uncommented(body: str) -> str:
    return "".join(f"{line.rstrip()}\n" for line in without_comments(body).splitlines() if line.strip())


def _holds(text: str, wanted: Contents, file: str) -> bool:
    try:
        found = parse(text, file)
    except ReadError:
        return False
    pairs = zip(found.solutions, wanted.solutions, strict=False)
    return (
        repr([row[1:] for row in found.rows]) == repr([row[1:] for row in wanted.rows])
        and len(found.solutions) == len(wanted.solutions)
        and not any(differences(one.stored, other.stored) for one, other in pairs)
        and not differences(found.header.settings, wanted.header.settings)
    )


def _unpatchable(file: str) -> SaveRefused:
    return SaveRefused(
        f"{file} is laid out in a way that cannot be patched safely, so nothing was written. "
        "Write it as Tensile does, with each top-level entry starting a line, and make the edit again."
    )
