"""The output of `hipblaslt-bench --algo_method all`: a header and a value line per candidate."""

import re
from collections.abc import Iterator
from typing import Any

from workbench.core.errors import ReadError, truncated
from workbench.core.source import Source
from workbench.formats.timings.reading import Reading, tidy

_HEADER = re.compile(r"^[ \t]*\[([0-9]+)\]:[ \t]*(transA,.*)", re.MULTILINE)
_DETAIL = re.compile(r"--(Solution index|Solution name|kernel name):\s*(\S+)")
_TILE = re.compile(r"_MT([0-9]+x[0-9]+)x([0-9]{1,9})_")
_SIZES = {"m": "m", "n": "n", "batch": "batch_count", "k": "k"}


def recognises(source: Source) -> bool:
    return bool(_HEADER.search(source.head))


def read(source: Source) -> Reading:
    return Reading("hipblaslt-bench", tidy(source.name, _rows(source)))


def _rows(source: Source) -> Iterator[dict[str, Any]]:
    lines = [(number, line.strip()) for number, line in enumerate(source.text().splitlines(), 1) if line.strip()]
    starts = [n for n, (_, line) in enumerate(lines) if _HEADER.match(line)]
    blocks: dict[str, str] = {}
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=True):
        # The winner is printed a second time.
        if start and lines[start - 1][1].startswith("Winner"):
            continue
        position, _, header = lines[start][1].partition("]:")
        names, values = header.strip().split(","), lines[start + 1][1].split(",") if start + 1 < end else []
        if len(values) < len(names) and end == len(lines):
            raise truncated(source.name, lines[-1][0])
        if len(values) != len(names) or "us" not in names:
            cause = f"this header has {len(names)} columns, which must include us, and its values {len(values)}"
            raise ReadError(source.name, cause, "Run hipblaslt-bench again.", lines[start][0])
        cells = dict(zip(names, values, strict=True))
        details = {match[1]: match[2] for _, line in lines[start:end] if (match := _DETAIL.match(line))}
        yield {"problem": _problem(cells, names, blocks), **_candidate(cells, details, f"{position}]")}


def _problem(cells: dict[str, str], names: list[str], blocks: dict[str, str]) -> str:
    """GEMMs that differ only in arguments that the short text omits are numbered apart."""
    sizes = " ".join(f"{short}={cells.get(name)}" for short, name in _SIZES.items())
    text = f"{cells['transA']}{cells.get('transB', '')} {sizes} {cells.get('a_type', '')}".strip()
    results = next(n for n, name in enumerate(names) if name in ("splitK", "wgm", "us") or name.startswith("hipblaslt"))
    arguments = ",".join(cells[name] for name in names[:results])
    if arguments not in blocks:
        earlier = sum(name.partition(" (")[0] == text for name in blocks.values())
        blocks[arguments] = f"{text} ({earlier + 1})" if earlier else text
    return blocks[arguments]


def _number(text: str | None) -> float | None:
    try:
        return float(text or "")
    except ValueError:
        return None


def _candidate(cells: dict[str, str], details: dict[str, str], position: str) -> dict[str, Any]:
    microseconds, name = _number(cells["us"]), details.get("Solution name")
    tile = _TILE.search(name or "")
    return {
        "engine_name": details.get("Solution index", position),
        "knobs": " ".join(f"{key}={cells[key]}" for key in ("splitK", "wgm") if key in cells),
        "time_ms": microseconds and microseconds / 1000,
        "statistic": "mean",
        "error": "failed" if "failed" in cells.values() else None,
        "tile": tile and tile[1],
        "depth_u": tile and int(tile[2]),
        "gflops": _number(cells.get("hipblaslt-Gflops")),
        "solution_name": name,
    }
