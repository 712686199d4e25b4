"""A question as people type it, or as AITER logs it."""

import re
from collections.abc import Collection

from workbench.core.errors import WorkbenchError
from workbench.core.units import shorten
from workbench.formats.aiter import columns
from workbench.formats.aiter.families import named_in
from workbench.formats.aiter.rows import short

_WORD = re.compile(r"""\b(\w+)\s*[=:]\s*['"]?([^\s,'"]+)['"]?""")
_SHAPE = re.compile(r"\b(\d+)[x×](\d+)[x×](\d+)\b")
_LOGGED = re.compile(r"shape (?:is )?([BM]:.*?)(?:not found|found|is tuned|exact miss|$)")
_LOGGED_GPU = re.compile(r"\b(?:cu_num|gfx) = \w+")
_TRUTHS = {"true": "True", "1": "True", "false": "False", "0": "False"}
_SHORT_TYPES = {"bf16": "bfloat16", "fp16": "float16", "fp32": "float32"}
EXAMPLE = "gfx=gfx950 cu_num=256 M=90 N=2048 K=3072"


def parse(text: str, known: Collection[str]) -> dict[str, str]:
    """Values by column, spelt as in a problem. `known` are the columns that may be named, beside `family`."""
    if logged := _LOGGED.search(text):
        family = named_in(text)
        text = " ".join([logged[1], *_LOGGED_GPU.findall(text), f"family={family}" if family else ""])
    text = re.sub(r"(?<![\w=])(?=gfx\d)", "gfx=", _WORD.sub(r"\1=\2", _SHAPE.sub(r"M=\1 N=\2 K=\3", text)))
    if rest := _WORD.sub("", text).replace(",", " ").split():
        raise WorkbenchError(f"{shorten(rest[0], 40)!r} is not name=value. Write a problem like {EXAMPLE}.")
    names = {name.casefold(): name for name in (*known, *columns.GPU, "family", columns.TAG)}
    names |= {"otype": "outdtype"} if "outdtype" in known else {}
    asked: dict[str, str] = {}
    for typed, value in _WORD.findall(text):
        if (name := typed if typed in known else names.get(typed.casefold())) is None:
            raise WorkbenchError(f"{shorten(typed, 40)} is no part of the key, which has: {', '.join(known)}.")
        if asked.setdefault(name, _value(name, value)) != _value(name, value):
            raise WorkbenchError(f"{name} is given twice, as {asked[name]} and {value}.")
    return asked


def _value(name: str, typed: str) -> str:
    if name in columns.FLAGS:
        if typed.casefold() not in _TRUTHS:
            raise WorkbenchError(f"{name} is True or False, not {typed!r}.")
        return _TRUTHS[typed.casefold()]
    if name not in columns.WHOLE_NUMBERS:
        return _SHORT_TYPES.get(typed.casefold(), short(typed))
    digits = {"true": "1", "false": "0"}.get(typed.casefold(), typed)
    if not re.fullmatch("-?[0-9]{1,18}", digits) or (name in ("M", "token") and int(digits) < 0):
        raise WorkbenchError(f"{name} is a whole number, not {shorten(typed, 40)!r}.")
    return str(int(digits))
