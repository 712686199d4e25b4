"""How two kernels differ, parameter by parameter, and the one way in which that is worded."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import polars as pl

#: The value of a parameter that one side does not have.
ABSENT = "(absent)"
_MOST_NAMED = 4
SHORT_NAME = 40


class Difference(NamedTuple):
    """A parameter and its two values, as text."""

    parameter: str
    before: str
    after: str


def compare_parameters(before: Mapping[str, object], after: Mapping[str, object]) -> list[Difference]:
    """List the parameters whose values differ, in the order given. Those that one side lacks come last."""
    values = ((name, _write_value(before.get(name)), _write_value(after.get(name))) for name in {**before, **after})
    return sorted((Difference(*found) for found in values if found[1] != found[2]), key=lambda found: ABSENT in found)


def describe_differences(found: Sequence[Difference]) -> str:
    """Word a change of kernel, such as "tile_m 64 → 128, splitK 0 → 2". A kernel's name needs no label."""
    shared = [one for one in found if ABSENT not in one]
    # Another kind of kernel has other parameters altogether, and listing those would say nothing.
    told = shared if shared and len(found) - len(shared) >= _MOST_NAMED else found
    words = [
        f"{'' if name == 'kernel' else f'{name} '}{' → '.join(shorten_apart(before, after))}"
        for name, before, after in told[:_MOST_NAMED]
    ]
    return ", ".join([*words, f"and {len(told) - _MOST_NAMED} more"] if told[_MOST_NAMED:] else words)


def tabulate_differences(found: Iterable[tuple[Any, ...]], **leading: type[pl.DataType]) -> pl.DataFrame:
    """Make a table of rows that end in a `Difference`. `leading` types the values before it."""
    schema = leading | dict.fromkeys(Difference._fields, pl.String)
    return pl.DataFrame(list(map(tuple, found)), schema=schema, orient="row").with_columns(id=pl.int_range(pl.len()))


def shorten_apart(old: str, new: str) -> tuple[str, str]:
    """Shorten two long names by the words that both start or end with."""
    if min(len(old), len(new)) <= SHORT_NAME or old == new:
        return old, new
    sides = [re.findall(r"[^_ ]+[_ ]*|[_ ]+", name) for name in (old, new)]
    start = min(_count_shared_words(*sides), min(map(len, sides)) - 1)
    end = _count_shared_words(*(words[:start:-1] for words in sides))
    was, now = ("".join(words[start : len(words) - end]).strip("_ ") for words in sides)
    lead, tail = "…" * bool(start), "…" * bool(end)
    return lead + was + tail, lead + now + tail


def _count_shared_words(old: list[str], new: list[str]) -> int:
    return next((n for n, (was, now) in enumerate(zip(old, new, strict=False)) if was != now), min(len(old), len(new)))


def _write_value(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return ABSENT if value is None else f"{value:g}" if isinstance(value, float) else str(value)
