"""The output of `hipblaslt-bench --algo_method all`: a header and a value line per candidate."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from workbench.core.errors import ReadError, build_truncation_error
from workbench.core.sheet import normalise_heading
from workbench.core.source import Source
from workbench.formats.timings.reading import Reading, tidy_rows, warn_unread
from workbench.stats.samples import SCHEMA

_HEADER = re.compile(r"[ \t]*\[([0-9]+)\]:[ \t]*((?:function,)?transA,.*)")
_DETAIL = re.compile(r"--(Solution index|Solution name|kernel name):\s*(\S+)")
#: A GEMM or candidate that gave no block, or a block of a form unknown here.
_NOTABLE = re.compile(r"\b(?:error|failed|skip|skipped|no solution)\b|transA,", re.IGNORECASE)
#: A grouped size and a complex number have commas within brackets.
_CELL = re.compile(r"(?:^|,)(\([^()]*\)|[^,]*)")
_MEASURED = re.compile(r"^(?:hipblaslt|us$|efficiency|mem-)|freq|MCLK|gran|per.cu", re.IGNORECASE)
_TILE = re.compile(r"_MT([0-9]+x[0-9]+)x([0-9]{1,9})_")
_SIZES = {"m": "m", "n": "n", "batch": "batch_count", "k": "k"}
_KNOBS = ("splitK", "wgm")


class _Problems:
    """The names of the GEMMs. Those that differ only in arguments that the short text omits are numbered apart."""

    def __init__(self) -> None:
        self._names: dict[tuple[tuple[str, str], ...], str] = {}
        self._texts: Counter[str] = Counter()

    def name(self, arguments: dict[str, str]) -> str:
        key = tuple(item for item in arguments.items() if item[0] not in (*_KNOBS, "function"))
        if key not in self._names:
            sizes = " ".join(f"{short}={arguments.get(name)}" for short, name in _SIZES.items())
            text = f"{arguments['transA']}{arguments.get('transB', '')} {sizes} {arguments.get('a_type', '')}".strip()
            self._texts[text] += 1
            self._names[key] = text if self._texts[text] == 1 else f"{text} ({self._texts[text]})"
        return self._names[key]


def recognises(source: Source) -> bool:
    return any(map(_HEADER.match, source.head.splitlines()))


def read(source: Source) -> Reading:
    lines = [(number, line.strip()) for number, line in enumerate(source.decode().splitlines(), 1) if line.strip()]
    starts = [n for n, (_, line) in enumerate(lines) if _HEADER.match(line)]
    taken = {*starts, *(start + 1 for start in starts)}
    others = [line for n, line in enumerate(lines) if n not in taken and not _DETAIL.match(line[1])]
    notable = [(number, line) for number, line in others if _NOTABLE.search(line)]
    return Reading(
        "hipblaslt-bench", tidy_rows(source.name, _read_rows(source.name, lines, starts)), warn_unread(notable)
    )


def _read_rows(file: str, lines: list[tuple[int, str]], starts: list[int]) -> Iterator[dict[str, Any]]:
    problems, seen = _Problems(), set[str]()
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=True):
        is_winner = start > 0 and lines[start - 1][1].startswith("Winner")
        position, _, header = lines[start][1].partition("]:")
        names, values = header.strip().split(","), _CELL.findall(lines[start + 1][1]) if start + 1 < end else []
        if is_winner and seen and len(values) != len(names):
            continue
        if len(values) < len(names) and end == len(lines):
            raise build_truncation_error(file, lines[-1][0])
        if len(values) != len(names) or "us" not in names:
            cause = f"this header has {len(names)} columns, which must include us, and its values {len(values)}"
            raise ReadError(file, cause, "Run hipblaslt-bench again.", lines[start][0])
        cells, first = list(zip(names, map(str.strip, values), strict=True)), _find_first_result(names)
        problem = problems.name(dict(cells[:first]))
        # The winner is printed a second time, unless the log was cut down to winners.
        if is_winner and problem in seen:
            continue
        seen.add(problem)
        details = {match[1]: match[2] for _, line in lines[start:end] if (match := _DETAIL.match(line))}
        yield {
            "problem": problem,
            **_read_candidate(dict(cells), details, f"{position}]"),
            **_read_results(cells[first:]),
        }


def _find_first_result(names: list[str]) -> int:
    """Find where the arguments end, and what was measured begins."""
    first = next(n for n, name in enumerate(names) if _MEASURED.search(name))
    return names.index("use_gpu_timer") + 1 if "use_gpu_timer" in names[:first] else first


def _number(text: str | None) -> float | None:
    try:
        return float(text or "")
    except ValueError:
        return None


def _read_candidate(cells: dict[str, str], details: dict[str, str], position: str) -> dict[str, Any]:
    microseconds, name = _number(cells["us"]), details.get("Solution name")
    tile = _TILE.search(name or "")
    return {
        "engine_name": details.get("Solution index", position),
        "knobs": " ".join(f"{key}={cells[key]}" for key in _KNOBS if key in cells),
        "time_ms": microseconds and microseconds / 1000,
        # With adaptive timing the mean has a column of its own.
        "statistic": "median" if "mean_us" in cells else "mean",
        "error": "failed" if "failed" in cells.values() else None,
        "tile": tile and tile[1],
        "depth_u": tile and int(tile[2]),
        "gflops": _number(cells.get("hipblaslt-Gflops")),
        "solution_name": name,
    }


def _read_results(cells: list[tuple[str, str]]) -> dict[str, float]:
    """Read the other figures, such as clock rates and errors."""
    figures = (
        (normalise_heading(name), _number(cell)) for name, cell in cells if name not in ("us", "hipblaslt-Gflops")
    )
    return {key: figure for key, figure in figures if figure is not None and key not in SCHEMA}
