"""What typing in a table's filter box means. It takes whatever the table shows."""

import difflib
import operator
import re
from collections.abc import Callable, Sequence
from functools import reduce

import polars as pl

from workbench.core.errors import WorkbenchError
from workbench.core.units import find_unit, shorten
from workbench.views.parts.look import Look
from workbench.views.parts.quantities import EXAMPLES, QUANTITY, UNITS, parse_quantity

_ORDERINGS = {"<=": operator.le, ">=": operator.ge, "<": operator.lt, ">": operator.gt}
_OPERATOR = "<=|>=|!=|==|<|>|="
_COMPARISON = re.compile(rf"([^<>=!]+)({_OPERATOR})(.*)")
_TRUTHS = {"yes": True, "true": True, "on": True, "1": True, "no": False, "false": False, "off": False, "0": False}
#: A shape may leave out these sizes, as M×N×K does the batch.
_OPTIONAL_SIZES = ("batch", "d")
#: A column with more distinct values than this is searched as it is stored, and not also as it is rewritten.
_MOST_REWRITTEN = 20_000


def normalise_text(text: str) -> str:
    """Write the signs that a table shows as they are typed."""
    return text.translate({ord(shown): typed for shown, typed in zip("×−µμ", "x-uu", strict=True)})


def _make_key(name: str) -> str:
    return re.sub(r"[\s_]", "", name).lower()


class RowFilter:
    """Every word must hold: `nhwc` is found in a column, `-nhwc` is not, `8x64x64` is a shape, `time>1ms` compares.

    `shown` are the columns on the screen. Any other column can still be compared by its name.
    """

    def __init__(self, rows: pl.DataFrame, look: Look, shown: Sequence[str], problem_columns: Sequence[str]) -> None:
        self._rows, self._look, self._shown = rows, look, [name for name in dict.fromkeys(shown) if name in rows]
        self._sizes = [name for name in problem_columns if rows.schema[name].is_integer() and rows[name].count()]
        self._columns = [
            name for name in dict.fromkeys((*self._shown, *rows.columns)) if not rows[name].dtype.is_nested()
        ]

    def list_names(self) -> dict[str, str]:
        """Give each column with the word that names it in a filter: its heading, unless that means another column."""
        words = {name: re.sub(r"\s+", "_", self._look.write_heading(name)) for name in self._columns}
        return {
            name: word if word.isascii() and word.isidentifier() and self._find_column(word) == name else name
            for name, word in words.items()
        }

    def select(self, text: str) -> pl.Series:
        """Give a mask of the rows that fit, or raise if a word cannot be understood."""
        return reduce(operator.and_, map(self._test_word, self._split(normalise_text(text))), self._fill(value=True))

    def _split(self, text: str) -> list[str]:
        for name in self._columns:
            if " " in (heading := self._look.write_heading(name)):
                text = re.sub(
                    rf"(?i)(?<![^\s-]){re.escape(heading)}(?=\s*({_OPERATOR})| [-+]?\d)", _make_key(heading), text
                )
        text = re.sub(rf"\s*({_OPERATOR})\s*", r"\1", text)
        text = re.sub(rf"(?i)(?<=\d) (?!x\b|b\b)({UNITS})(?!\S)|(?<=\d) (B)(?!\S)", r"\1\2", text)
        text = re.sub(r"(?<=\d) x (?=\d)", "x", text)
        text = re.sub(r"(?<!\S)[0-9]+( +[0-9]+)+(?!\S)", self._join_sizes, text)
        words: list[str] = []
        for word in re.findall(r'(?:[^\s"]|"[^"]*"?)+', text):
            # A column that has no room in the row stands under it, as its heading and then its value.
            if words and self._find_column(words[-1]) in self._shown and re.match(r"[-+]?[\d*]", word):
                words[-1] += f"={word}"
            else:
                words.append(word.replace('"', ""))
        return words

    def _join_sizes(self, numbers: re.Match[str]) -> str:
        """Take neighbouring numbers for a shape, if some row shows them so."""
        shape = "x".join(numbers[0].split())
        is_labelled = self._find_column(["", *numbers.string[: numbers.start()].split()][-1]) in self._shown
        return shape if not is_labelled and self._find_shape(shape).any() else numbers[0]

    def _find_column(self, typed: str) -> str | None:
        """Find a column by its heading or its name. One that is shown comes first, and a unit may be left out."""
        key, heading = _make_key(typed), self._look.write_heading
        tests: tuple[tuple[Sequence[str], Callable[[str], bool]], ...] = (
            (self._shown, lambda name: heading(name) == typed),
            (self._columns, lambda name: name == typed),
            (self._shown, lambda name: _make_key(heading(name)) == key),
            (self._columns, lambda name: _make_key(name) == key),
            (self._shown, lambda name: key == "time" and find_unit(name) == "duration" and "before" not in name),
            (
                self._columns,
                lambda name: key in (_make_key(heading(name)), _make_key(re.sub("_(ms|bytes|size)$", "", name))),
            ),
        )
        return next((name for names, test in tests for name in names if test(name)), None)

    def _test_word(self, word: str) -> pl.Series:
        if word.startswith("-") and word[1:] and not self._find_quantity(word).any():
            return ~self._test_word(word[1:].lstrip("-"))
        if match := _COMPARISON.fullmatch(word):
            try:
                return self._compare(*match.groups())
            except WorkbenchError:
                # A problem that is pasted has words such as `x=8x64`, which need be no columns.
                if (found := self._search(word)).any():
                    return found
                raise
        if (name := self._find_column(word)) in self._shown and self._rows.schema[str(name)] == pl.Boolean:
            return self._rows[str(name)].fill_null(value=False)
        return self._search(word) | self._find_shape(word) | self._find_quantity(word)

    def _compare(self, typed: str, sign: str, value: str) -> pl.Series:
        if (name := self._find_column(typed)) is None:
            names = list(self.list_names().values())
            close = difflib.get_close_matches(typed, names, 3) or names[:8]
            raise WorkbenchError(f"No column is called “{shorten(typed, 40)}”. Try {', '.join(close)}.")
        column = self._rows[name]
        if not value:
            return self._fill(value=True)
        if sign in _ORDERINGS:
            limit = self._read_number(name, value)[0] if column.dtype.is_numeric() else value.lower()
            if not column.dtype.is_numeric() and not column.dtype.is_temporal():
                raise WorkbenchError(f"{typed} holds no numbers, so it takes only = and !=.")
            compared = column if column.dtype.is_numeric() else column.cast(pl.String)
            return pl.Series(_ORDERINGS[sign](compared, limit)).fill_null(value=False)
        is_equal = self._equal(column, typed, value).fill_null(value=False)
        return ~is_equal if sign == "!=" else is_equal

    def _equal(self, column: pl.Series, typed: str, value: str) -> pl.Series:
        name, wanted = column.name, value.lower()
        if wanted in ("none", self._look.missing.get(name)) and column.has_nulls():
            return column.is_null()
        if column.dtype == pl.Boolean:
            if wanted not in _TRUTHS:
                raise WorkbenchError(f"{typed} is yes or no, not “{shorten(value, 40)}”.")
            return column.fill_null(value=False) == _TRUTHS[wanted]
        if column.dtype.is_numeric():
            number, tolerance = self._read_number(name, value)
            is_count = column.dtype.is_integer() and find_unit(name) == "number"
            return (column - number).abs() <= (0 if is_count else tolerance)
        pattern = pl.escape_regex(wanted)
        found = self._match(name, f"^{pattern}$")
        if "problem" in self._rows:
            found |= self._match("problem", f"(^| ){pl.escape_regex(typed)}={pattern}( |$)")
        return found if found.any() else self._match(name, f"^{pattern}")

    def _read_number(self, name: str, text: str) -> tuple[float, float]:
        if (quantity := parse_quantity(name, text)) is None:
            heading = self._look.write_heading(name)
            raise WorkbenchError(f"{heading} takes {EXAMPLES[find_unit(name)]}, not “{shorten(text, 40)}”.")
        return quantity

    def _search(self, word: str) -> pl.Series:
        def is_searched(name: str) -> bool:
            kind = self._rows.schema[name]
            return word.isdecimal() if kind.is_integer() else not (kind.is_float() or kind == pl.Boolean)

        # A key that is pasted from a file has commas where the table has spaces.
        pattern = "[, ]".join(map(pl.escape_regex, word.split(",")))
        names = (name for name in self._columns if name in (*self._shown, "problem", "kernel") and is_searched(name))
        return reduce(operator.or_, (self._match(name, pattern) for name in names), self._fill(value=False))

    def _match(self, name: str, pattern: str) -> pl.Series:
        """Find a pattern in a column, as it is stored or as it is shown."""
        column, pattern = self._rows[name], f"(?i){pattern.replace('x', '[x×]')}"
        found = column.cast(pl.String).str.contains(pattern).fill_null(value=False)
        if name in self._look.texts and len(values := column.drop_nulls().unique()) <= _MOST_REWRITTEN:
            texts = pl.Series([self._look.write_text(name, value) for value in values], dtype=pl.String)
            found |= column.is_in(values.filter(texts.str.contains(pattern)).implode()).fill_null(value=False)
        return found

    def _find_shape(self, word: str) -> pl.Series:
        """Find the rows in which neighbouring sizes are those of a word such as 8x7168x2048."""
        found = self._fill(value=False)
        if re.fullmatch("[0-9]{1,18}(x[0-9]{1,18})+", word):
            numbers = list(map(int, word.split("x")))
            for names in (self._sizes, [name for name in self._sizes if name not in _OPTIONAL_SIZES]):
                for start in range(len(names) - len(numbers) + 1):
                    tests = (self._rows[name].eq_missing(n) for name, n in zip(names[start:], numbers, strict=False))
                    found |= reduce(operator.and_, tests)
        return found

    def _find_quantity(self, word: str) -> pl.Series:
        """Find the rows that show a figure such as 12.3µs or +5.1% in any column."""
        found, match = self._fill(value=False), QUANTITY.fullmatch(word.lower())
        for name in self._shown if match and (match[5] or "." in word) else ():
            if self._rows.schema[name].is_numeric():
                # A decimal without its unit may be of a cell in any unit.
                texts = (word, *(word + unit for unit in UNITS.split("|")))
                for number, tolerance in filter(None, (parse_quantity(name, text) for text in texts)):
                    found |= ((self._rows[name] - number).abs() <= tolerance).fill_null(value=False)
        return found

    def _fill(self, *, value: bool) -> pl.Series:
        return pl.repeat(value, self._rows.height, dtype=pl.Boolean, eager=True)
