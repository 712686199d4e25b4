"""What typing in a table's filter box means."""

import operator
import re
from collections.abc import Sequence

import polars as pl

_COMPARISON = re.compile(r"(\w+)(<=|>=|!=|<|>|=)(.+)")
_OPERATORS = {
    "<=": operator.le,
    ">=": operator.ge,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "=": operator.eq,
}


def parse_filter(text: str, schema: pl.Schema, columns: Sequence[str]) -> pl.Expr:
    """Turn a filter into an expression.

    Every word must hold: `nhwc` is found in a shown column, `-nhwc` is not, `m>=128` compares.
    """
    return pl.all_horizontal(pl.lit(value=True), *(_word(word, schema, columns) for word in text.split()))


def _word(word: str, schema: pl.Schema, columns: Sequence[str]) -> pl.Expr:
    if (comparison := _parse_comparison(word, schema)) is not None:
        return comparison
    if word.startswith("-") and len(word) > 1:
        return ~_word(word[1:], schema, columns)
    numeric = word.isdecimal()
    present = (name for name in dict.fromkeys(columns) if name in schema)
    searched = [n for n in present if schema[n] == pl.String or (numeric and schema[n].is_integer())]
    found = (pl.nth(schema.names().index(name)).cast(pl.String) for name in searched)
    # A key that is pasted from a file has commas where the table has spaces.
    pattern = "(?i)" + "[, ]".join(map(pl.escape_regex, word.split(",")))
    return pl.any_horizontal(pl.lit(value=False), *(c.str.contains(pattern).fill_null(False) for c in found))


def _parse_comparison(word: str, schema: pl.Schema) -> pl.Expr | None:
    if not (match := _COMPARISON.fullmatch(word)):
        return None
    name = next((n for n in schema if match[1].lower() in (n.lower(), n.lower().removesuffix("_ms"))), None)
    if name is None or schema[name].is_nested():
        return None
    compare, value = _OPERATORS[match[2]], match[3].lower()
    if not schema[name].is_numeric():
        if schema[name] == pl.Boolean:
            value = {"yes": "true", "no": "false"}.get(value, value)
        return pl.Expr.fill_null(compare(pl.col(name).cast(pl.String).str.to_lowercase(), value), False)
    try:
        return pl.Expr.fill_null(compare(pl.col(name), float(value)), False)
    except ValueError:
        return None
