"""The CSV of rocFFT's offline tuner: a block of candidate kernels per phase and leaf, which it does not name."""

from collections.abc import Iterator
from itertools import takewhile
from typing import Any

from workbench.core.sheet import Row, Sheet, normalise_heading
from workbench.core.source import Source
from workbench.formats.timings.reading import Reading, has_header, tidy_rows, warn_unread
from workbench.stats.samples import SCHEMA

_REQUIRED = ("ssn", "problem", "ms", "kernelname")
_WHOLE = ("wgs", "tpb", "tpt_0", "tpt_1", "lds_bytes", "occupancy", "numblocks")
_REAL = ("gflops", "granularity", "bw_eff")
_FLAGS = {"half_lds": "_halfLds", "dir_reg": "_dirReg", "buffer_inst": "_intrinsic"}
_TAKEN = {*_REQUIRED, *_WHOLE, *_REAL, *_FLAGS, *SCHEMA, "factors"}
# A skipped candidate has the largest double as its time.
_SKIPPED_MS = 1e300


def recognises(source: Source) -> bool:
    return has_header(source, *_REQUIRED)


def read(source: Source) -> Reading:
    sheet = Sheet.parse_with_header(source.name, source.decode(), _REQUIRED)
    above = takewhile(lambda row: not sheet.is_header(row, _REQUIRED), sheet.rows)
    headless = [(row.line, ", ".join(row.cells)) for row in above if row.cells[0].isdecimal()]
    return Reading("rocFFT's tuner", tidy_rows(source.name, _read_rows(sheet)), warn_unread(headless))


def _read_rows(sheet: Sheet) -> Iterator[dict[str, Any]]:
    keys: list[str] = []
    block = 0
    for row in sheet.rows:
        if sheet.is_header(row, _REQUIRED):
            keys, block = list(map(normalise_heading, row.cells)), block + 1
        elif keys:
            yield _read_candidate(sheet, row, sheet.read_record(keys, row), block)


def _read_candidate(sheet: Sheet, row: Row, cells: dict[str, str], block: int) -> dict[str, Any]:
    time, kernel = sheet.read_number(cells["ms"], row, "MS"), cells["kernelname"]
    factors = "×".join(cells.get("factors", "").strip("[]").replace(",", " ").split())
    settings: dict[str, Any] = {key: sheet.read_integer(cells[key], row, key) for key in _WHOLE if cells.get(key)}
    settings |= {key: sheet.read_number(cells[key], row, key) for key in _REAL if cells.get(key)}
    why = "could not be built or loaded" if settings.get("occupancy") == -1 else "skipped by the tuner"
    return {
        "problem": f"{cells['problem']} block {block}",
        "engine_name": f"#{cells['ssn']} {factors} wgs {settings.get('wgs', '?')}",
        "time_ms": time if time < _SKIPPED_MS else None,
        "error": None if time < _SKIPPED_MS else why,
        "statistic": "median",
        "factors": factors,
        **settings,
        **{name: mark in kernel for name, mark in _FLAGS.items()},
        "kernel_name": kernel,
        **{key: cell for key, cell in cells.items() if key not in _TAKEN},
    }
