"""A question as people type it, or as AITER logs it."""

import re
from collections.abc import Collection

from workbench.core.errors import WorkbenchError
from workbench.core.notation import uncoloured
from workbench.core.units import shorten
from workbench.formats.aiter import columns
from workbench.formats.aiter.families import FAMILIES, named_in
from workbench.formats.aiter.rows import short

_WORD = re.compile(r"""\b(\w+)\s*[=:]\s*['"]?([^\s,'"]+)['"]?""")
_SHAPE = re.compile(r"\b(\d+)[x×](\d+)[x×](\d+)\b")
MARKER = r"shape (?:is )?[BM]: ?\d|\[fused_moe\] using \dstage"
_OUTCOMES, _IS_BF16 = "not found|found|is tuned|exact miss", "dtype is bf16"
_LOGGED = re.compile(rf"shape (?:is )?([BM]:.*?)(?:{_OUTCOMES}|$)")
_LOGGED_MOE = re.compile(r"\[fused_moe\] using .* for \((.*)\)")
_LOGGED_GPU = re.compile(r"\b(?:cu_num|gfx) = \w+")
_TRUTHS = {"true": "True", "1": "True", "false": "False", "0": "False"}
_SHORT_TYPES = {"bf16": "bfloat16", "fp16": "float16", "fp32": "float32"}
EXAMPLE = "gfx=gfx950 cu_num=256 M=90 N=2048 K=3072"


def is_whole(line: str) -> bool:
    return bool(_LOGGED_MOE.search(line) or re.search(_OUTCOMES, line))


def _in_words(text: str) -> str:
    """A line of the log as people would type it."""
    if moe := _LOGGED_MOE.search(text):
        values = [re.sub(r"^<|:.*>$", "", value.strip(" '\"")) for value in moe[1].split(",")]
        kind = FAMILIES["tuned_fhmoe" if len(values) > len(FAMILIES["tuned_fmoe"].key) + 2 else "tuned_fmoe"]
        # Older releases leave out gfx, and the oldest cu_num too.
        if not 0 <= len(values) - len(kind.key) <= 2:
            raise WorkbenchError(f"The key has {len(values)} values, where AITER logs {len(kind.key) + 2}.")
        names = (*columns.GPU, *kind.key)[-len(values) :]
        return " ".join([f"family={kind.name}", *map("{}={}".format, names, values)])
    if not (logged := _LOGGED.search(text)):
        return text
    shape, family = logged[1], named_in(text)
    if shape.startswith("B:") and "CKGEMM" in text:
        family = f"{'bf16' if _IS_BF16 in shape else 'a8w8'}_tuned_batched_gemm"
    return " ".join([shape.replace(_IS_BF16, ""), *_LOGGED_GPU.findall(text), f"family={family}" if family else ""])


def parse(text: str, known: Collection[str]) -> dict[str, str]:
    """Values by column, spelt as in a problem. `known` are the columns that may be named, beside `family`."""
    text = _in_words(uncoloured(text))
    text = re.sub(r"(?<![\w=])(?=gfx\d)", "gfx=", _WORD.sub(r"\1=\2", _SHAPE.sub(r"M=\1 N=\2 K=\3", text)))
    if rest := _WORD.sub("", text).replace(",", " ").split():
        raise WorkbenchError(f"{shorten(rest[0], 40)!r} is not name=value. Write a problem like {EXAMPLE}.")
    names = {name.casefold(): name for name in (*known, *columns.GPU, "family", columns.TAG)}
    names |= {"otype": "outdtype"} if "outdtype" in known else {}
    asked: dict[str, str] = {}
    for typed, value in _WORD.findall(text):
        if (name := typed if typed in known else names.get(typed.casefold())) is None:
            raise WorkbenchError(f"{shorten(typed, 40)} is no part of the key, which has: {', '.join(known)}.")
        if asked.setdefault(name, value_of(name, value)) != value_of(name, value):
            raise WorkbenchError(f"{name} is given twice, as {asked[name]} and {value}.")
    return asked


def value_of(name: str, typed: str) -> str:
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
