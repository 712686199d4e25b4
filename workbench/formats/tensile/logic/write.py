"""Saving by patching the text that was read. Lines that an edit does not concern stay as they are."""

import json
import re
import textwrap
from collections.abc import Callable, Sequence

from workbench.core.errors import ReadError, SaveRefused
from workbench.formats.tensile.logic.aliases import splice
from workbench.formats.tensile.logic.brackets import Brackets, locate_list
from workbench.formats.tensile.logic.layout import Item, Section
from workbench.formats.tensile.logic.model import Row, Solution
from workbench.formats.tensile.logic.read import Contents, parse
from workbench.formats.tensile.parameters import find_differences
from workbench.formats.tensile.yaml_text import blank_comments, parse_yaml, write_flow

_SCALAR = re.compile(r"(?!-\s)[^\s\[\],]+")
_NUMBERING = re.compile(r"""\bSolutionIndex["']?: *(-?\d+)""")
_LONG_LINE = 200


def patch_text(text: str, read: Contents, now: Contents, file: str) -> str:
    """Change `text`, which holds `read` and no alias, to hold `now`. The result is parsed again, as proof."""
    if "\r" in text and "\n" not in text:
        return patch_text(text.replace("\r", "\n"), read, now, file).replace("\n", "\r")
    newline = "\r\n" if text[: text.find("\n") + 1].endswith("\r\n") else "\n"
    result = text if text.endswith("\n") else text + newline

    def patch(name: str, items: Callable[[Section | Brackets], list[Item]]) -> str:
        if (section := locate_list(result, name, is_mapping=read.header.is_mapping)) is None:
            raise _build_refusal(file)
        lines = section.render(items(section))
        lines = re.sub(r"\r?\n", newline, lines) if newline != "\n" else lines
        return result[: section.start] + lines + result[section.end :]

    if (now.rows, now.malformed) != (read.rows, read.malformed):
        result = patch("ExactLogic", lambda section: _write_rows(section, read, now))
    if now.solutions != read.solutions:
        result = patch("Solutions", lambda section: _write_solutions(section, read.solutions, now.solutions))
    if not _holds(result, now, file):
        raise _build_refusal(file)
    return result if text.endswith("\n") else result.removesuffix(newline)


def _write_rows(section: Section | Brackets, read: Contents, now: Contents) -> list[Item]:
    own = section.items if section.items and len(section.items) == len(read.rows) + len(read.malformed) else []
    was, by_id = ({row.id: row for row in side.rows} for side in (read, now))
    unmended = {row.id for row in now.malformed}
    items = []
    for position, (lead, body) in enumerate(own):
        old, row = was.get(position), by_id.pop(position, None)
        if row is None:
            body = body if position in unmended else ""
        elif row != old:
            body = (old and _replace_values(body, old, row)) or _write_new_row(row, section)
        items.append(Item(lead, body))
    model = _remove_comments(own[read.rows[-1].id].body) if own and read.rows else ""
    model = model.rstrip() if isinstance(section, Brackets) else model
    for row in by_id.values():
        items.append(Item("", (model and _replace_values(model, read.rows[-1], row)) or _write_new_row(row, section)))
    return items


def _replace_values(body: str, old: Row, new: Row) -> str:
    """Give the text of `old` with the values of `new`, or nothing if the two do not line up."""
    before, after = ((*row.key, row.solution, row.perf) for row in (old, new))
    scalars = [found for found in _SCALAR.finditer(blank_comments(body)) if not found[0].startswith("&")]
    if not len(scalars) == len(before) == len(after):
        return ""
    changed = zip(scalars, before, after, strict=True)
    return splice(body, {found.span(): write_flow(value) for found, was, value in changed if value != was})


def _write_new_row(row: Row, section: Section | Brackets) -> str:
    key, target = write_flow(row.key), write_flow([row.solution, row.perf])
    if isinstance(section, Brackets):
        return f"[{key}, {target}]"
    return f"{section.indent}- - {key}\n{section.indent}  - {target}\n"


def _write_solutions(
    section: Section | Brackets, read: Sequence[Solution], solutions: Sequence[Solution]
) -> list[Item]:
    own = section.items if section.items and len(section.items) == len(read) else []
    kept = {solution.origin: solution for solution in solutions}
    items = []
    for old, (lead, body) in zip(read, own, strict=False):
        solution = kept.get(old.origin)
        if solution is None:
            body = ""
        elif solution is not old:
            body = _renumber_text(body, solution) or body
        items.append(Item(lead, body))
    new = (solution for solution in solutions if solution.origin is None or not own)
    return items + [Item("", _write_new_solution(solution, section)) for solution in new]


def _write_new_solution(solution: Solution, section: Section | Brackets) -> str:
    if isinstance(section, Section):
        return textwrap.indent(
            _renumber_text(solution.text, solution) or _write_block(solution, section), section.indent
        )
    # A file that is JSON stays so, unless JSON would spell a value as something else.
    as_json = json.dumps(solution.stored, default=str)
    is_json = any(re.match(r'\{\s*"', item.body) for item in section.items[:1])
    return as_json if is_json and parse_yaml(as_json, "") == solution.stored else write_flow(solution.stored)


def _renumber_text(body: str, solution: Solution) -> str:
    """Write the solution's number into its text, or give nothing if the text has none."""
    number = _NUMBERING.search(blank_comments(body))
    return splice(body, {number.span(1): write_flow(solution.stored["SolutionIndex"])}) if number else ""


def _write_block(solution: Solution, section: Section) -> str:
    """Write a solution as a block.

    A mapping within it takes a line per key if it does in our solutions, or is too long for one.
    """
    model = section.items[-1].body if section.items else ""
    lines = []
    for name, value in solution.stored.items():
        line = f"{write_flow(name)}: {write_flow(value)}"
        if (
            isinstance(value, dict)
            and value
            and (len(line) > _LONG_LINE or re.search(rf"\b{re.escape(name)}:\s*\n", model))
        ):
            lines += [
                f"{write_flow(name)}:",
                *(f"  {write_flow(key)}: {write_flow(item)}" for key, item in value.items()),
            ]
        else:
            lines.append(line)
    return "- " + "\n  ".join(lines or ["{}"]) + "\n"


def list_solution_texts(text: str, contents: Contents) -> list[str]:
    """Give each solution's lines for another file to take, or nothing for one that is not written a key a line."""
    section = locate_list(f"{text}\n", "Solutions", is_mapping=contents.header.is_mapping)
    items = section.items if isinstance(section, Section) and section.items else []
    bodies = [item.body for item in items]
    return bodies if len(bodies) == len(contents.solutions) else [""] * len(contents.solutions)


def _remove_comments(body: str) -> str:
    return "".join(f"{line.rstrip()}\n" for line in blank_comments(body).splitlines() if line.strip())


def _holds(text: str, wanted: Contents, file: str) -> bool:
    try:
        found = parse(text, file)
    except ReadError:
        return False
    pairs = zip(found.solutions, wanted.solutions, strict=False)
    return (
        repr([row[1:] for row in found.rows]) == repr([row[1:] for row in wanted.rows])
        and len(found.malformed) == len(wanted.malformed)
        and len(found.solutions) == len(wanted.solutions)
        and not any(find_differences(one.stored, other.stored) for one, other in pairs)
        and not find_differences(found.header.settings, wanted.header.settings)
    )


def _build_refusal(file: str) -> SaveRefused:
    return SaveRefused(
        f"{file} is laid out in a way that cannot be patched safely, so nothing was written. "
        "Write it as Tensile does, with each top-level entry starting a line, and make the edit again."
    )
