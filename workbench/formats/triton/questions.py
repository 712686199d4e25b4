"""A question to a table of configs, as `name=value` words."""

import re
from collections.abc import Collection, Mapping

from workbench.core.errors import WorkbenchError
from workbench.core.units import shorten

_WORD = re.compile(r"(?<![\w.])(\w+)\s*[=:]\s*")


def read_words(text: str, names: Collection[str], example: str) -> dict[str, str]:
    """Give the value of each word, under its name as it is in `names`. A bare number is M."""
    if text.strip().isdecimal():
        return {"M": text.strip()}
    lead, *parts = _WORD.split(text)
    if lead.strip() or not parts:
        raise WorkbenchError(f"{shorten(text.strip(), 60)!r} is no question. Write it like {example}.")
    return name_words(
        dict(zip(parts[::2], parts[1::2], strict=True)), names, is_repeated=len(set(parts[::2])) < len(parts[::2])
    )


def name_words(given: Mapping[str, object], names: Collection[str], *, is_repeated: bool = False) -> dict[str, str]:
    """Spell the keys as they are in `names`, whatever their letter case. A value of None is left out."""
    known, words = {name.lower(): name for name in names}, {}
    for key, value in given.items():
        if (name := known.get(key.strip().lower())) is None:
            raise WorkbenchError(f"A question has no {shorten(key, 40)!r}. It takes {', '.join(names)}.")
        if is_repeated or name in words:
            raise WorkbenchError("The question gives one name twice. Ask about each value by itself.")
        words[name] = str(value).strip(" \t,;'\"")
    return {name: text for name, text in words.items() if text.lower() not in ("", "none", "null")}


def read_size(words: Mapping[str, str], name: str) -> int | None:
    if (text := words.get(name)) is not None and not re.fullmatch(r"[0-9]{1,18}", text):
        raise WorkbenchError(f"{name} is a whole number, 0 or more, not {shorten(text, 40)!r}.")
    return None if text is None else int(text)
