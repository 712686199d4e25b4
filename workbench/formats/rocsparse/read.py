"""From a report's text to its parts.

The text is not JSON: `stats` has pairs in square brackets, and nothing is escaped. It is rewritten into JSON
line for line, so that the standard parser does the work and its errors have the right line.
"""

import json
import re
from collections.abc import Sequence
from typing import Any

from pydantic import ValidationError

from workbench.core.errors import ReadError, build_truncation_error
from workbench.core.limits import enforce_shape
from workbench.core.source import Source, find_line
from workbench.core.units import shorten
from workbench.core.validation import describe_fault
from workbench.formats.rocsparse.model import Content

_AS_WRITTEN = re.compile(r'"config" :|"stats"\s*:\s*\[')
_COMMAND = re.compile(r'"command"\s*:\s*"(.*)",\s*"gpu"\s*:\s*"', re.DOTALL)
_STATS = re.compile(r'("stats"\s*:\s*)\[([^\[\]{}]*)\]')
_QUOTING_DESCRIPTION = re.compile(r'^(\s{0,40}"description": ")([^"\n]*"[^\n]*)(?="[ \t]*$)', re.MULTILINE)
_TOKEN = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"|[{}\[\],]')
_REMEDY = "Run rocsparse-test again, or restore the file."


def read_content(source: Source) -> Content:
    text = source.decode()
    if text.partition("\n")[0].endswith("\r"):
        text = text.replace("\r\n", "\n")
    if _AS_WRITTEN.search(text):
        text = _convert_to_json(source.name, text)
    data = _parse(source.name, text)
    try:
        content = Content.model_validate(data)
    except ValidationError as error:
        raise _build_read_error(source.name, text, error) from None
    enforce_shape(data, source.name)
    return content


def _convert_to_json(file: str, text: str) -> str:
    if not (command := _COMMAND.search(text, max(text.find('"command"'), 0), text.rfind('"gpu"') + 64)):
        if '"results"' not in text:
            raise build_truncation_error(file, find_line(text, len(text.rstrip())))
        raise ReadError(file, 'the config has no "command" followed by "gpu"', _REMEDY, find_line(text, text.find("{")))
    rest = text[command.end(1) + 1 :].replace("\\", "\\\\")
    rest = _QUOTING_DESCRIPTION.sub(lambda match: match[1] + match[2].replace('"', '\\"'), rest)
    lines_kept = "\n" * command[1].count("\n")
    return text[: command.start(1) - 1] + json.dumps(command[1]) + lines_kept + _STATS.sub(r"\1{\2}", rest)


def _collect_members(pairs: list[tuple[str, Any]]) -> object:
    """Make a dict of an object.

    An object that repeats a key stays a list of pairs. That suits `input`, and is an error elsewhere.
    """
    members = dict(pairs)
    return members if len(members) == len(pairs) else pairs


def _parse(file: str, text: str) -> Any:
    try:
        # The parser is not strict, because a description may hold a tab.
        return json.loads(text, object_pairs_hook=_collect_members, strict=False)
    except json.JSONDecodeError as error:
        end = len(text.rstrip("\0 \t\r\n"))
        if error.pos >= end or not (error.msg == "Extra data" or "}" in text[error.pos :]):
            raise build_truncation_error(file, find_line(text, end)) from None
        offset = _find_first_fault(text, error.pos)
        line = text[text.rfind("\n", 0, offset) + 1 :].partition("\n")[0].strip()
        raise ReadError(
            file, f"the report is damaged at {shorten(line, 60)!r}", _REMEDY, find_line(text, offset)
        ) from None
    except ValueError:
        digits = re.search("[0-9]{1000}", text)
        raise ReadError(
            file, "a number is far too long", _REMEDY, find_line(text, digits.start() if digits else 0)
        ) from None


def _find_first_fault(text: str, offset: int) -> int:
    """Find where the damage starts. A lost quote shows only at the next one, which is on a later line."""
    start = 0
    for token in _TOKEN.finditer(text, 0, offset):
        start = token.start() if "\n" in token[0] else start
        if start:
            return start
    return offset


def _build_read_error(file: str, text: str, error: ValidationError) -> ReadError:
    detail = error.errors(include_url=False)[0]
    name = next((step for step in reversed(detail["loc"]) if isinstance(step, str) and step != "[key]"), "the report")
    return ReadError(file, describe_fault(detail, [name]), _REMEDY, find_line(text, _find_offset(text, detail["loc"])))


def _find_offset(text: str, place: Sequence[int | str]) -> int:
    """Find where the value at a path of keys and positions starts or, failing that, the nearest one around it."""
    path: list[int | str | None] = []
    offset = matched = 0
    for token in _TOKEN.finditer(text):
        mark = token[0]
        if mark in "}]":
            path.pop()
        elif mark == ",":
            path[-1] = path[-1] + 1 if isinstance(path[-1], int) else None
        else:
            if path and path[-1] is None:
                path[-1] = mark[1:-1]
            if len(path) > matched and path == list(place[: len(path)]):
                offset, matched = token.start(), len(path)
            if mark in "{[":
                path.append(0 if mark == "[" else None)
    return offset
