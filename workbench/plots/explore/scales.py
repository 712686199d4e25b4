"""How the values of any column are laid along an axis, or sorted into a few groups."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

import polars as pl

from workbench.core import units
from workbench.core.errors import WorkbenchError
from workbench.plots import theme

#: An axis is logarithmic by itself once its values span this factor.
_LOG_SPAN = 30
_MOST_CATEGORIES = 16
#: A speed is read against zero, and its cliffs show only on a linear axis.
_RATES = ("tflops", "gflops", "bw", "share_of_limit")
_TITLES = {"tflops": "TFLOPS", "gflops": "GFLOP/s", "flops": "operations", "intensity": "operations per byte"}
_TITLES |= {"before_ms": "time before", "after_ms": "time after", "share_of_limit": "share of the limit"}
_TITLES |= {"bw": "GB/s", "margin_ratio": "runner-up behind the winner", "slowdown": "time over the problem's best"}


class Words(NamedTuple):
    """How columns and their values are written. The widget gives those of its tables."""

    heading: Callable[[str], str] = units.format_heading
    text: Callable[[str, Any], str] = units.format_cell

    def name(self, column: str) -> str:
        return _TITLES.get(column) or self.heading(column)


class Groups(NamedTuple):
    """A column as a few groups. `codes` has each row's position in `names`, and `values` is None for the rest."""

    codes: pl.Series
    values: list[Any]
    names: list[str]
    #: How many values share the last group.
    others: int


def to_plain(column: pl.Series) -> pl.Series:
    """Give numbers as they are, and anything else as values that can be grouped."""
    if column.dtype == pl.List:
        return column.cast(pl.List(pl.String)).list.join("x")
    return column if column.dtype.is_numeric() or column.dtype == pl.Boolean else column.cast(pl.String)


def sort_into_groups(column: pl.Series, most: int, words: Words, width: int = 24) -> Groups:
    """Make a group of each of the most frequent values, in their natural order, and one of all the others."""
    counts = column.alias("value").value_counts().sort("count", "value", descending=[True, False])
    kept = counts["value"].head(most if counts.height <= most else most - 1)
    values = sorted(kept.to_list(), key=_make_natural_key)
    others = counts.height - len(values)
    texts = ["none" if value is None else words.text(column.name, value) for value in values]
    names = [*units.shorten_distinctly(texts, width), *([f"{others:,} others"] if others else [])]
    old = pl.Series(values, dtype=column.dtype)
    codes = column.replace_strict(old, range(len(values)), default=len(values), return_dtype=pl.Int64)
    return Groups(codes, [*values, *([None] if others else [])], names, others)


def _make_natural_key(value: object) -> tuple[object, ...]:
    if isinstance(value, str):
        return 1, [int(part) if n % 2 else part for n, part in enumerate(re.split(r"([0-9]{1,18})", value))]
    return (2, 0) if value is None else (0, value)


class Scale:
    """One column along an axis. `values` are what is drawn, and are null where a row cannot be."""

    def __init__(self, column: pl.Series, log: bool | None, words: Words) -> None:
        self.name, self.title, self.groups = column.name, words.name(column.name), None
        self._is_whole, column = column.dtype.is_integer(), to_plain(column)
        if column.dtype.is_numeric():
            numbers = column.cast(pl.Float64)
            is_measure = units.find_unit(self.name) in ("duration", "ratio") and not self.name.startswith("delta")
            usable = numbers.is_finite() & (numbers > 0) if log or is_measure else numbers.is_finite()
            self.values = numbers.zip_with(usable.fill_null(value=False), numbers.clear(len(numbers)))
            low, high = self.span
            is_wide = low > 0 and (high / low >= _LOG_SPAN or units.find_unit(self.name) == "ratio")
            self.is_log = is_wide and self.name not in _RATES if log is None else log
        elif log:
            raise WorkbenchError(f"{self.name} holds text, so its axis cannot be logarithmic.")
        else:
            self.groups, self.is_log = sort_into_groups(column, _MOST_CATEGORIES, words), False
            # The points of a category are spread evenly across its strip, the same on every drawing.
            offsets = (pl.int_range(len(column), eager=True) * 0.618034 % 1 - 0.5) * 0.6
            self.values = (self.groups.codes + offsets).zip_with(column.is_not_null(), offsets.clear(len(column)))

    @property
    def span(self) -> tuple[float, float]:
        low, high = self.values.alias("v").to_frame().select(pl.min("v"), high=pl.max("v")).fill_null(0).row(0)
        return low, high

    def measure_shares(self) -> pl.Series:
        """Give each row's place between the two ends of the axis, from 0 to 1."""
        value = pl.col("v").log() if self.is_log else pl.col("v")
        share = ((value - value.min()) / (value.max() - value.min())).fill_nan(0.5)
        return self.values.alias("v").to_frame().select(share).to_series()

    def build_axis(self, most_ticks: int = 8) -> dict[str, Any]:
        title, unit = theme.label(self.title), units.find_unit(self.name)
        if self.groups:
            return theme.build_category_axis(self.groups.names, title={"text": title}, tickfont={"size": 10})
        if not self.is_log:
            suffix = {"duration": " (ms)", "size": " (bytes)", "ratio": " (ratio)"}.get(unit, "")
            axis: dict[str, Any] = {"type": "linear", "title": {"text": title + suffix}, "nticks": most_ticks}
            axis |= {"tickformat": "~%"} if unit == "share" else {"exponentformat": "SI"}
            return axis | ({"rangemode": "tozero"} if self.name in _RATES or unit == "share" else {})
        axis = self._build_log_axis(title, unit)
        step = -(-len(axis["tickvals"]) // most_ticks) or 1
        return axis if unit == "ratio" else axis | {key: axis[key][::step] for key in ("tickvals", "ticktext")}

    def _build_log_axis(self, title: str, unit: str) -> dict[str, Any]:
        ends = pl.Series(self.span)
        if unit == "duration":
            return theme.build_time_axis(ends, title)
        if unit == "ratio":
            return theme.build_change_axis(ends, title)
        low, high = self.span
        if self._is_whole and high < 2**62:
            # Sizes are mostly powers of two.
            ticks: list[float] = [1 << n for n in range(max(int(low), 1).bit_length() - 1, int(high).bit_length())]
            texts = [units.format_byte_size(tick) if unit == "size" else _write_power(int(tick)) for tick in ticks]
        else:
            ticks = theme.list_log_ticks(ends)
            texts = [f"{tick * 100:g}%" if unit == "share" else _write_briefly(tick) for tick in ticks]
        return {"type": "log", "title": {"text": title}, "tickvals": ticks, "ticktext": texts}


def _write_power(number: int) -> str:
    step = min((number.bit_length() - 1) // 10, 4)
    return f"{number >> 10 * step}{' KMGT'[step]}".strip()


def _write_briefly(number: float) -> str:
    step = next((step for step in range(5, 0, -1) if number >= 1000**step and number >= 10_000), 0)
    return f"{number / 1000**step:g}{' kMGTP'[step]}".strip()
