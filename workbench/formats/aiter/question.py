"""A question as people type it, or as a table or a chart shows it."""

import re
from collections.abc import Collection, Iterator

from workbench.core.errors import WorkbenchError
from workbench.core.units import shorten
from workbench.formats.aiter import columns
from workbench.formats.aiter.families import FAMILIES, expand_name
from workbench.formats.aiter.rows import shorten_value
from workbench.formats.aiter.spelling import PATTERNS, spell_briefly, spell_cell

WORD = re.compile(r"""\b(\w+)\s*[=:]\s*['"]?([^\s,'"]+)['"]?""")
#: These turn what is shown into `name=value`, in this order.
_SHOWN = {
    r"(?<=\d),(?=\d{3}\b)": "",
    r"\b(a8w8|bf16) (?=batched)": r"\1_",
    r"^\s*(\w\w+):\s+(?=\w+[=×])": r"family=\1 ",
    r"(?<=\d)\s*[×*]\s*(?=\d)|(?<=\d)\s+x\s+(?=\d)": "x",
    r"\b(\d+)x(\d+)x(\d+)x(\d+)\b": r"B=\1 M=\2 N=\3 K=\4",
    r"\b(\d+)x(\d+)x(\d+)\b": r"M=\1 N=\2 K=\3",
    r"\b(gfx\w+)/(\d+)\b": r"\1 cu_num=\2",
    r"(?:\bwith )?\(?\b(\d+) CUs\b(?!\s*=)\)?": r"cu_num=\1",
}
_SHORT_NAMES = {"otype": "outdtype", "e": "expert", "a": "q_dtype_a", "w": "q_dtype_w", "cus": "cu_num"}
_TRUTHS = {"true": "True", "1": "True", "yes": "True", "false": "False", "0": "False", "no": "False"}
_ACTIVATIONS = ("Silu", "Gelu", "Swiglu", "Situv2")
EXAMPLE = "gfx=gfx950 cu_num=256 M=90 N=2048 K=3072"


def parse_question(text: str, known: Collection[str]) -> dict[str, str]:
    """Give the values of a question by column. `known` are the columns that may be named, beside `family`."""
    names = {name.casefold(): name for name in (*known, *columns.GPU, "family", columns.TAG)}
    names |= {brief: name for brief, name in _SHORT_NAMES.items() if name in names.values() and brief not in names}
    asked: dict[str, str] = {}
    for typed, value in _split_words(text, known):
        if (name := typed if typed in known else names.get(typed.casefold())) is None:
            raise WorkbenchError(f"{shorten(typed, 40)} is no part of the key, which has: {', '.join(known)}.")
        if asked.setdefault(name, parse_value(name, value)) != parse_value(name, value):
            raise WorkbenchError(f"{name} is given twice, as {asked[name]} and {value}.")
    return asked


def _split_words(text: str, known: Collection[str]) -> Iterator[tuple[str, str]]:
    for shown, words in _SHOWN.items():
        text = re.sub(shown, words, text)
    layer = r"model_dim=\1 inter_dim=\2" if re.search(r"(?i)\btoken\b", text) else r"N=\1 K=\2"
    text = re.sub(r"(?<![\w=])(\d+)x(\d+)\b", layer, text)
    yield from (_find_column(word, known) for word in WORD.sub("", text).replace(",", " ").split())
    yield from WORD.findall(text)


def _find_column(word: str, known: Collection[str]) -> tuple[str, str]:
    """Find the column of a value that stands alone. A flag stands for itself being on."""
    if word == "doweight":
        return "doweight_stage1", "1"
    if flag := next((name for name in known if name.casefold() == word.casefold()), None):
        if flag in columns.FLAGS or flag not in columns.KEYS:
            return flag, "True"
    elif name := next((name for name in ("gfx", "dtype", "q_type") if spell_cell(name, word)), None):
        return name, word
    elif spell_briefly("act_type", word) in _ACTIVATIONS:
        return "act_type", word
    elif expand_name(word) in FAMILIES or "tuned" in word:
        return "family", word
    raise WorkbenchError(f"{shorten(word, 40)!r} is not name=value. Write a problem like {EXAMPLE}.")


def parse_value(name: str, typed: str) -> str:
    if name == "family":
        return expand_name(typed)
    if name in columns.FLAGS:
        if typed.casefold() not in _TRUTHS:
            raise WorkbenchError(f"{name} is True or False, not {typed!r}.")
        return _TRUTHS[typed.casefold()]
    if name not in columns.WHOLE_NUMBERS:
        return spell_briefly(name, typed) if name in PATTERNS else shorten_value(typed)
    digits = {"true": "1", "false": "0"}.get(typed.casefold(), typed)
    if not re.fullmatch("-?[0-9]{1,18}", digits) or (name in ("M", "token") and int(digits) < 0):
        raise WorkbenchError(f"{name} is a whole number, not {shorten(typed, 40)!r}.")
    return str(int(digits))
