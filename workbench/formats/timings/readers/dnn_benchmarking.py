"""The output of dnn-benchmarking: its three JSON layouts, its raw-sample files and its CSV."""

import json
import math
from collections import Counter
from collections.abc import Iterator
from typing import Any

from workbench.core.errors import ReadError, truncated
from workbench.core.sheet import Sheet
from workbench.core.source import Source
from workbench.formats.timings.reading import ONLY_BLOCK, Reading, has_header, tidy, unfinished

_TOOL = "dnn-benchmarking"
_RAW_KEYS = ("kernel_timings", "host_timings", "e2e_timings")
_CSV_COLUMNS = ("graph_name", "engine_name", "kernel_median_ms")


def _is_json(source: Source) -> bool:
    return source.head.lstrip().startswith("{") and any(f'"{key}"' in source.head for key in ("graphs", *_RAW_KEYS))


def recognises(source: Source) -> bool:
    return _is_json(source) or has_header(source, *_CSV_COLUMNS)


def read(source: Source) -> Reading:
    if not _is_json(source):
        return Reading(_TOOL, tidy(source.name, _csv_rows(Sheet.parse(source.name, source.text()))))
    text = source.text().rstrip()
    try:
        root = json.loads(text)
        rows = list(_suite_rows(root) if "graphs" in root else _raw_rows(root))
        partial = (root.get("run") or {}).get("complete") is False
    except json.JSONDecodeError as error:
        if (
            (error.pos >= len(text) - 24 and not text.endswith("}"))
            or error.pos == len(text)
            or "Unterminated" in error.msg
        ):
            raise truncated(source.name, error.lineno) from None
        raise ReadError(source.name, f"this is not valid JSON: {error.msg}", "Mend it.", error.lineno) from None
    except (AttributeError, KeyError, TypeError, ValueError, OverflowError) as error:
        cause = f"this is no layout of dnn-benchmarking's that we know ({error!r})"
        raise ReadError(source.name, cause, "Write it again with `dnn-benchmark -o FILE`.") from None
    return Reading(_TOOL, tidy(source.name, rows), (unfinished("The run"),) if partial else ())


def _suite_rows(root: dict[str, Any]) -> Iterator[dict[str, Any]]:
    graphs: Counter[str] = Counter()
    for graph in root["graphs"]:
        name = graph["graph_name"]
        graphs[name] += 1
        problem = name if graphs[name] == 1 else f"{name} ({graphs[name]})"
        engines: Counter[str] = Counter()
        for result in graph["results"]:
            if result.get("role") != "reference":
                row = _suite_row(result)
                engines[row["engine_name"]] += 1
                variant = engines[row["engine_name"]]
                yield {"problem": problem, "knobs": f"variant {variant}" if variant > 1 else "", **row}


def _suite_row(result: dict[str, Any]) -> dict[str, Any]:
    engine, nested = result.get("engine") or {}, result.get("ootb") or {}
    names = (engine.get("name"), result.get("engine_name"), result.get("provider"), engine.get("id"))
    sizes = (holder.get("workspace_bytes") for holder in (nested, result.get("metrics") or {}, result))
    row = {
        "engine_name": str(next(filter(None, names), result.get("engine_id"))),
        "workspace_size": next((size for size in sizes if size is not None), None),
    }
    wrong = result.get("verdict") == "failed" or (result.get("correctness") or {}).get("tolerance_match") is False
    reason = result.get("message") or result.get("error_message") or result.get("skip_reason")
    if error := _failure(result.get("status"), wrong, reason):
        return {**row, "error": error}
    stats = nested.get("kernel") or result.get("kernel") or result.get("gpu_kernel_stats")
    if not stats:
        return {**row, "error": "no device time recorded"}
    mean, deviation = stats.get("mean_ms"), stats.get("std_ms")
    count = stats.get("n") or (round(stats["total_ms"] / mean) if mean and stats.get("total_ms") else None)
    if count and deviation is not None:
        # It divides by n - 1; the tuner, and so our tables, by n.
        deviation *= math.sqrt((count - 1) / count)
    figures = {"time_ms": stats["median_ms"], "min_ms": stats.get("min_ms"), "mean_ms": mean, "stddev_ms": deviation}
    return {**row, **{k: v and float(v) for k, v in figures.items()}, "count": count, "statistic": "median"}


def _failure(status: str | None, wrong: bool, reason: str | None) -> str | None:
    """An engine that gives the wrong output must not win, however fast it is."""
    if status not in (None, "", "success"):
        return f"{status}: {reason}" if reason else status
    return f"wrong output{f': {reason}' if reason else ''}" if wrong else None


def _raw_rows(root: dict[str, Any]) -> Iterator[dict[str, Any]]:
    metadata = root.get("metadata") or {}
    timer = next((key for key in _RAW_KEYS if root.get(key)), _RAW_KEYS[0])
    key = {
        "problem": metadata.get("graph_name") or ONLY_BLOCK,
        "engine_name": str(metadata.get("engine_name") or metadata.get("engine_id") or "unnamed engine"),
        "timer": timer.removesuffix("_timings"),
    }
    return ({**key, "iteration": n, "time_ms": float(time)} for n, time in enumerate(root.get(timer) or ()))


def _csv_rows(sheet: Sheet) -> Iterator[dict[str, Any]]:
    for row, cells in sheet.records(_CSV_COLUMNS):
        if cells.get("role") == "reference":
            continue
        error = _failure(cells.get("status"), cells.get("verdict") == "failed", cells.get("message"))
        whole = {key: sheet.integer(cells[key], row, key) for key in ("n", "workspace_bytes") if cells.get(key)}
        median = cells["kernel_median_ms"]
        yield {
            "problem": cells["graph_name"],
            "engine_name": cells["engine_name"] or cells.get("engine_id"),
            "time_ms": sheet.number(median, row, "kernel_median_ms") if median and not error else None,
            "statistic": "median",
            "count": whole.get("n"),
            "workspace_size": whole.get("workspace_bytes"),
            "error": error,
        }
