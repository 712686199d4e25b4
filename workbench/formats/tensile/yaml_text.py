"""YAML in, within the limits; and single values out, spelled so that every YAML 1.1 reader agrees."""

import json
import math
import re
from typing import Any

import numpy as np

from workbench.core.errors import ReadError, build_truncation_error
from workbench.core.limits import enforce, enforce_shape
from workbench.formats.tensile.yaml_parser import loads

_NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))
_COMMENT = re.compile(r"#(?<!\S#)[^\r\n\x85\u2028\u2029]*")
_QUOTED = r"""(?<![^\s\[{,:])(?:"[^"\\\n]*(?:\\.[^"\\\n]*)*"|'[^'\n]*(?:''[^'\n]*)*'(?!'))"""
_QUOTED_OR_COMMENT = re.compile(f"({_QUOTED})|{_COMMENT.pattern}")
_PLAIN = re.compile(r"[A-Za-z_][\w.]*|\d[A-Za-z]{3}\w*", re.ASCII)
_RESERVED = {"y", "n", "yes", "no", "on", "off", "true", "false", "null"}


def parse_yaml(text: str, file: str) -> Any:
    bare = blank_comments(text)
    _enforce_brackets(bare, file)
    _enforce_merges(bare, file)
    try:
        value = loads(text)
    except (ValueError, TypeError, OverflowError) as error:
        raise _build_syntax_error(str(error), text, file) from None
    enforce_shape(value, file)
    return value


def blank_comments(text: str) -> str:
    """Give `text` with blanks in place of its comments, so that offsets stay."""
    return _COMMENT.sub(lambda comment: " " * len(comment[0]), text) if "#" in text else text


def list_comments(text: str) -> list[str]:
    return [comment.strip() for comment in _COMMENT.findall(text)] if "#" in text else []


def reduce_to_structure(text: str) -> str:
    """Blank the comments and fill the quoted text, so that all punctuation that is left is structure."""
    return _QUOTED_OR_COMMENT.sub(lambda found: ("x" if found[1] else " ") * len(found[0]), text)


def _enforce_brackets(text: str, file: str) -> None:
    """Limit the depth of brackets beforehand, since the parser's time grows with its square."""
    codes = np.frombuffer(text.encode().translate(None, _NOT_BRACKETS), np.uint8)
    steps = np.where((codes == ord("[")) | (codes == ord("{")), 1, -1)
    enforce("max_nesting", int(steps.cumsum().max(initial=0)), file)


def _enforce_merges(text: str, file: str) -> None:
    """Limit beforehand what merge keys could copy, since the parser copies all that they name."""
    if "<<" in text or "merge" in text:
        most = text.count(":")
        for following in re.split(r"<<|[!:]merge", text)[1:]:
            most *= 1 + following.count("*")
            enforce("max_expanded_nodes", most, file)


def _build_syntax_error(message: str, text: str, file: str) -> ReadError:
    place = re.search(r"line (\d+) column \d+: ", message)
    line = int(place[1]) if place else None
    if line and line > text.rstrip().count("\n") and (line > text.count("\n") or "end of stream" in message):
        return build_truncation_error(file, min(line, text.count("\n") + 1))
    cause = message[place.end() :] if place else message
    return ReadError(file, f"this is not valid YAML ({cause})", "Check the indentation and brackets there.", line)


def write_flow(value: object) -> str:
    """Write a value on one line."""
    if type(value) is int:
        return str(value)
    if isinstance(value, dict):
        return "{" + ", ".join(f"{write_flow(key)}: {write_flow(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(write_flow, value)) + "]"
    if isinstance(value, float):
        if not math.isfinite(value):
            return str(value).replace("inf", ".inf").replace("nan", ".nan")
        # Without a dot, `1e-05` is a string.
        return repr(value) if "." in repr(value) else repr(value).replace("e", ".0e")
    if isinstance(value, str) and _PLAIN.fullmatch(value) and value.lower() not in _RESERVED:
        return value
    return json.dumps(value, ensure_ascii=False, default=str)
