"""Lists of `AutotuneResult` from hipDNN's Python binding, or of mappings with the same names."""

from collections.abc import Mapping, Sequence
from typing import Any

from workbench.core.errors import ReadError
from workbench.formats.timings.reading import ONLY_BLOCK, ROBUST, Reading, tidy_rows

NAME = "autotune results"


def read_results(results: Sequence[Any] | Mapping[str, Sequence[Any]]) -> Reading:
    """Read one call's results, or several calls' by problem."""
    blocks = results if isinstance(results, Mapping) else {ONLY_BLOCK: results}
    try:
        rows = [_read_row(problem, result) for problem, block in blocks.items() for result in block]
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        cause = f"these are not results of graph.autotune ({error!r})"
        raise ReadError(NAME, cause, "Give a path, a polars frame, or the list that autotune returned.") from None
    return Reading("hipDNN's Python binding", tidy_rows(NAME, rows))


def _get(holder: Any, name: str, *default: Any) -> Any:
    if isinstance(holder, Mapping):
        return holder.get(name, *default) if default else holder[name]
    return getattr(holder, name, *default)


def _read_row(problem: str, result: Any) -> dict[str, Any]:
    knobs = _get(result, "knob_settings", None) or _get(result, "knobs", ())
    row = {
        "problem": problem,
        "engine_name": _get(result, "engine_name", "") or hex(_get(result, "engine_id") % (1 << 64)),
        "knobs": " ".join(f"{_get(knob, 'knob_id')}={_get(knob, 'value')}" for knob in knobs),
        "workspace_size": _get(result, "workspace_size", None),
    }
    # A failed result has times of 0.0, which would rank it first.
    if not _get(result, "succeeded"):
        return {**row, "error": _get(result, "error_message", "") or "failed"}
    least, mean, deviation = (float(_get(result, name)) for name in ("min_time_ms", "avg_time_ms", "stddev_ms"))
    figures = {"time_ms": least, "min_ms": least, "mean_ms": mean, "stddev_ms": deviation}
    if (robust := _get(result, ROBUST, None)) is not None:
        figures[ROBUST] = float(robust)
    return {**row, **figures, "statistic": "minimum", "count": _get(result, "iterations_run", None)}
