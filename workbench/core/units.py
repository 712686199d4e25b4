"""How durations, sizes, counts and text from files are written for people."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from numbers import Real
from pathlib import PurePath
from typing import Literal

#: The smallest change of time that matters, as a fraction.
DEFAULT_THRESHOLD = 0.05
#: The gate fails on one entry that is slower by this many thresholds.
GATE_THRESHOLDS = 3
# Control characters, the marks that reorder text, and surrogates from undecodable file names.
_INVISIBLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_HEADINGS = {"ratio": "Δ time", "perf_ratio": "Δ perf, as recorded"}


def _format_three_digits(value: float) -> str:
    size = abs(value)
    return f"{value:,.0f}" if size >= 99.95 else f"{value:.1f}" if size >= 9.995 else f"{value:.2f}"


def format_duration(ms: float | None, *, signed: bool = False) -> str:
    if ms is None or not math.isfinite(ms):
        return ""
    size = abs(ms)
    scale, unit = (1e3, "µs") if size < 0.9995 else (1.0, "ms") if size < 999.5 else (1e-3, "s")
    return f"{'−' if ms < 0 else '+' if signed else ''}{_format_three_digits(size * scale)} {unit}"


def format_byte_size(amount: float | None) -> str:
    if amount is None or amount < 0:
        return ""
    for unit in ("B", "KiB", "MiB", "GiB"):
        if amount < 1024:
            return f"{amount:.0f} B" if unit == "B" else f"{_format_three_digits(amount)} {unit}"
        amount /= 1024
    return f"{_format_three_digits(amount)} TiB"


def format_change(ratio: float | None) -> str:
    """Write a ratio of times as "+12.3%", or as "24.0×" once percentages stop being readable."""
    if ratio is None or not math.isfinite(ratio):
        return ""
    if ratio >= 2:
        return f"{_format_three_digits(ratio)}×"
    percent = round((ratio - 1) * 100, 1)
    return f"{percent:+.1f}%".replace("-", "−") if percent else "0.0%"


def is_number(value: object) -> bool:
    """Tell whether an argument is a finite number, and no flag."""
    return isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)


def count(amount: int, noun: str, plural: str | None = None) -> str:
    if amount != 1:
        noun = plural or re.sub("(?<=[^aeou])y$", "ie", re.sub("(s|x|ch|sh)$", r"\1e", noun)) + "s"
    return f"{amount:,} {noun}"


def make_printable(text: str) -> str:
    """Spell out the characters that would act on a terminal or hide on a page."""
    return _INVISIBLE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def shorten(text: str, width: int) -> str:
    return text if len(text) <= width else f"{text[: width - 1]}…"


def shorten_name(name: str, width: int) -> str:
    """Shorten a name in its middle, since long names mostly differ at their ends."""
    return name if len(name) <= width else f"{name[: width // 3]}…{name[width // 3 + 1 - width :]}"


def shorten_distinctly(names: Sequence[str], width: int) -> list[str]:
    """Shorten names to the part in which each first differs from the one that is most like it."""

    def count_shared(name: str, other: str) -> int:
        return next(
            (n for n, (a, b) in enumerate(zip(name, other, strict=False)) if a != b), min(len(name), len(other))
        )

    def cut(name: str) -> str:
        if len(name) <= width:
            return name
        shared = max((count_shared(name, other) for other in names if other != name), default=0)
        start = min(shared - width // 3, len(name) - width + 1)
        if not shared:
            return shorten_name(name, width)
        return shorten(f"…{name[start:]}" if start > 1 else name, width)

    # Names that also differ further on can still come out alike, and those keep both of their ends.
    short = {name: cut(name) for name in names}
    uses = Counter(short.values())
    return [short[name] if uses[short[name]] == 1 else shorten_name(name, width) for name in names]


def name_distinctly(paths: Sequence[str]) -> list[str]:
    """Name each path by its last part, led by as few of its folders as tell it from the others."""
    parts = [PurePath(path).parts for path in paths]
    names = [own[-1] if own else "." for own in parts]
    for depth in range(2, max(map(len, parts), default=0) + 1):
        sharing = Counter(name for name, _ in set(zip(names, parts, strict=True)))
        pairs = zip(names, parts, strict=True)
        names = [str(PurePath(*own[-depth:])) if sharing[name] > 1 else name for name, own in pairs]
    return names


def format_cell(column: str, value: object) -> str:
    """Write a table's value as text. The column's name carries its unit."""
    if value is None:
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float):
        return _number(column, value)
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d}"
    if column == "commit":
        return make_printable(str(value))[:10]
    if isinstance(value, list):
        return ", ".join(format_cell(column, item) for item in value)
    return make_printable(str(value))


def find_unit(column: str) -> Literal["duration", "size", "ratio", "share", "number"]:
    """Tell by its name what a column of numbers measures."""
    if column.endswith("_ms"):
        return "duration"
    if column.endswith("_bytes") or column in ("workspace_size", "bytes"):
        return "size"
    if column.endswith(("ratio", "slowdown")):
        return "ratio"
    return "share" if column.endswith(("share", "coverage")) or column.startswith("share_") else "number"


def _number(column: str, value: float) -> str:
    unit = find_unit(column)
    if unit == "duration":
        return format_duration(value, signed=column.startswith("delta"))
    if unit == "size":
        return format_byte_size(value)
    if unit == "ratio":
        return format_change(value)
    if unit == "share":
        return f"{value:.1%}"
    if column == "calls":
        return f"{value:,.15g}"
    return f"{value:.6g}" if isinstance(value, float) else str(value)


def format_heading(column: str) -> str:
    """Write a column's name as a heading for the values that `format_cell` writes."""
    return _HEADINGS.get(column) or make_printable(re.sub("_(ms|bytes|ratio)$", "", column).replace("_", " "))


def format_calls(calls: float) -> str:
    return f"{calls:,.15g} call{'' if calls == 1 else 's'}"
