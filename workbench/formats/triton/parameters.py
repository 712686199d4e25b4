"""The parameters of a Triton config: as text, as typed columns, and as a person types them."""

import json
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from numbers import Integral
from typing import Any

import polars as pl

from workbench.core.errors import EditError
from workbench.core.units import make_printable
from workbench.model.kernel_changes import Difference, compare_parameters

Config = Mapping[str, Any]
#: Triton itself takes these, so any config may gain them.
OPTIONS = ("num_warps", "num_stages", "num_ctas", "waves_per_eu", "matrix_instr_nonkdim", "kpack")
_SIDES = [(f"BLOCK_SIZE_{side}", f"BLOCK_{side}") for side in "MNK"]
_POWERS_OF_TWO = {"num_warps", *(name for names in _SIDES for name in names)}
_NUMBERS = {*OPTIONS, *_POWERS_OF_TWO, "GROUP_SIZE_M", "NUM_KSPLIT"}
_TYPES = {int: pl.Int64, float: pl.Float64, bool: pl.Boolean, str: pl.String}
_WORDS = {"true": True, "on": True, "false": False, "off": False, "null": None, "none": None, "": None}
_MOST_COLUMNS = 200


def write_value(value: object) -> str:
    """Write a value so that no two read alike. Text that could be taken for anything else has quotes."""
    is_plain = isinstance(value, str) and re.fullmatch(r"[A-Za-z._][\w.]*", value) and value.lower() not in _WORDS
    return str(value) if is_plain or type(value) in (int, bool) else json.dumps(value)


def name_config(config: Config) -> str:
    """Write a config's parameters as `name=value` words. One that is null is not set."""
    return make_printable(
        " ".join(f"{name}={write_value(value)}" for name, value in config.items() if value is not None)
    )


def spell_tile(config: Config) -> str | None:
    sides = (next((config[name] for name in names if name in config), None) for names in _SIDES)
    known = [write_value(side) for side in sides if side is not None]
    return "x".join(known) if known[1:] else None


def abridge_config(config: Config) -> str:
    """Write the tile, the warps and the stages, as in 64x128x32 w4 s3. A config with no tile is written whole."""
    brief = {"num_warps": "w", "num_stages": "s"}
    others = {name: value for name, value in config.items() if name not in brief}
    words = (f"{letter}{write_value(config[name])}" for name, letter in brief.items() if name in config)
    return " ".join([spell_tile(config) or name_config(others), *words]).strip()


@lru_cache(maxsize=1 << 12)
def abridge_kernel(name: str) -> str:
    """Do as `abridge_config` for a config's name, and keep the parameters that the short form has no place for."""
    config = {key: int(text) if text.isdecimal() else text for key, text in re.findall(r"(\w+)=(\S{1,18})(?!\S)", name)}
    told = {"num_warps", "num_stages", *(_POWERS_OF_TWO if spell_tile(config) else config)}
    rest = (word for word in name.split() if word.partition("=")[0] not in told or word.partition("=")[0] not in config)
    return " ".join([abridge_config(config), *rest]).strip()


def find_tile_columns(names: Collection[str]) -> tuple[str, ...]:
    return tuple(next((name for name in side if name in names), side[0]) for side in _SIDES[:2])


def compare_configs(before: Config, after: Config) -> list[Difference]:
    """List the parameters that differ, the tile's first."""
    old, new = (
        {
            make_printable(name): None if value is None else write_value(value)
            for name, value in sorted(side.items(), key=lambda item: _rank_name(item[0]))
        }
        for side in (before, after)
    )
    return compare_parameters(old, new)


def _rank_name(name: str) -> int:
    """Rank the tile's sides first. The other parameters keep their order."""
    return next((place for place, side in enumerate(_SIDES) if name in side), len(_SIDES))


def tabulate_configs(configs: Sequence[Config], taken: Collection[str]) -> pl.DataFrame:
    """Give each parameter a typed column. A name that is `taken` gets an underscore at its end."""
    names = dict.fromkeys(name for config in configs for name, value in config.items() if value is not None)
    plain = [name for name in sorted(names, key=_rank_name) if name.isidentifier() and f"{name}_" not in names][
        :_MOST_COLUMNS
    ]
    return pl.DataFrame(
        [
            _build_column(f"{name}_" if name in taken else name, [config.get(name) for config in configs])
            for name in plain
        ]
    )


def _build_column(name: str, values: list[Any]) -> pl.Series:
    kinds = set(map(type, values)) - {type(None)}
    if dtype := pl.Float64 if kinds == {int, float} else _TYPES.get(kinds.pop()) if len(kinds) == 1 else None:
        # A number can be too large for its column, and text can hold half of a character.
        with suppress(OverflowError, TypeError, UnicodeError):
            return pl.Series(name, values, dtype)
    return pl.Series(name, [None if value is None else write_value(value) for value in values], pl.String)


def find_flaws(config: Config) -> Iterator[tuple[str, str]]:
    """Name the parameters whose values Triton cannot compile, each with what it would have to be."""
    for name, value in config.items():
        if name in _NUMBERS and (type(value) is not int or value < 0):
            yield name, "a whole number of 0 or more"
        elif name == "GROUP_SIZE_M" and not value:
            # A kernel divides by it.
            yield name, "at least 1"
        elif name in _POWERS_OF_TWO and value.bit_count() != 1:
            yield name, "a power of two"


def read_typed_value(name: str, given: object, known: Collection[object]) -> object:
    """Give a parameter's value from Python or from a field. It must be of the type of its `known` values."""
    value = int(given) if isinstance(given, Integral) and not isinstance(given, bool) else given
    if isinstance(value, str):
        text = value.strip()
        is_number = re.fullmatch(r"-?[0-9]{1,18}(\.[0-9]{1,18})?", text)
        value = (float(text) if "." in text else int(text)) if is_number else _WORDS.get(text.lower(), text)
    if expected := next((words for _, words in find_flaws({name: value})), None):
        raise EditError(f"{name} is {expected}, not {given!r}.")
    kinds = set(map(type, known))
    # Null stands for no text, as with a cache modifier.
    kinds |= {str, type(None)} if kinds & {str, type(None)} else {int} if float in kinds or name in _NUMBERS else set()
    if type(value) not in kinds & {*_TYPES, type(None)}:
        raise EditError(f"{name} takes values such as {json.dumps(next(iter(known), 1))} here, not {given!r}.")
    return value
