"""The output of dnn-benchmarking: its three JSON layouts, its raw-sample files and its CSV."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from workbench.core.errors import ReadError, build_truncation_error
from workbench.core.sheet import Sheet
from workbench.core.source import Source
from workbench.formats.timings.reading import ONLY_BLOCK, Reading, has_header, tidy_rows, warn_unfinished

_TOOL = "dnn-benchmarking"
_RAW_KEYS = ("kernel_timings", "host_timings", "e2e_timings")
_NO_ENGINE = "no engine"
_CSV_COLUMNS = ("graph_name", "engine_name", "kernel_median_ms")


def _is_json(source: Source) -> bool:
    return source.head.lstrip().startswith("{") and any(f'"{key}"' in source.head for key in ("graphs", *_RAW_KEYS))


def recognises(source: Source) -> bool:
    return _is_json(source) or has_header(source, *_CSV_COLUMNS)


def read(source: Source) -> Reading:
    if not _is_json(source):
        return Reading(
            _TOOL,
            tidy_rows(source.name, _read_csv_rows(Sheet.parse_with_header(source.name, source.decode(), _CSV_COLUMNS))),
        )
    text = source.decode().rstrip()
    try:
        root = json.loads(text)
        rows = list(_read_suite_rows(root) if "graphs" in root else _read_raw_rows(root))
        partial = (root.get("run") or {}).get("complete") is False
    except json.JSONDecodeError as error:
        if (
            (error.pos >= len(text) - 24 and not text.endswith("}"))
            or error.pos == len(text)
            or "Unterminated" in error.msg
        ):
            raise build_truncation_error(source.name, error.lineno) from None
        raise ReadError(source.name, f"this is not valid JSON: {error.msg}", "Mend it.", error.lineno) from None
    except (AttributeError, KeyError, TypeError, ValueError, OverflowError) as error:
        detail = f"{error} is missing" if isinstance(error, KeyError) else "a value is of the wrong kind"
        cause = f"this is no layout of dnn-benchmarking's that we know: {detail}"
        raise ReadError(source.name, cause, "Write it again with `dnn-benchmark -o FILE`.") from None
    return Reading(_TOOL, tidy_rows(source.name, rows), (warn_unfinished("The run"),) if partial else ())


def _name_problems(graphs: Iterable[tuple[str, str | None]]) -> dict[tuple[str, str | None], str]:
    """Name the graphs by name and id. The id tells apart graphs of one name, in the same way in every file."""
    ids = defaultdict(set)
    for name, graph_id in graphs:
        ids[name].add(graph_id)
    return {(name, i): f"{name} ({i})" if i and len(own) > 1 else name for name, own in ids.items() for i in own}


def _name_variant(seen: Counter[tuple[str, str]], problem: str, engine: str) -> str:
    seen[problem, engine] += 1
    return f"variant {seen[problem, engine]}" if seen[problem, engine] > 1 else ""


def _read_suite_rows(root: dict[str, Any]) -> Iterator[dict[str, Any]]:
    keys = [(graph["graph_name"], graph.get("graph_id")) for graph in root["graphs"]]
    names, repeats, seen = _name_problems(keys), Counter[str](), Counter[tuple[str, str]]()
    for graph, name in zip(root["graphs"], map(names.__getitem__, keys), strict=True):
        repeats[name] += 1
        problem = name if repeats[name] == 1 else f"{name} ({repeats[name]})"
        results = [result for result in graph.get("results") or () if result.get("role") != "reference"]
        for result in results:
            engine = _read_engine_name(result)
            key, variant = {"problem": problem, "engine_name": engine}, _name_variant(seen, problem, engine)
            row = _read_default_plan(result)
            yield {**key, "knobs": variant, **row}
            if result.get("oracle") or result.get("oracle_error"):
                yield {**key, "knobs": f"{variant} oracle".strip(), **_read_tuned_plan(result, row.get("error"))}
        failed = graph.get("status") not in (None, "ok", "success")
        if failed or not results:
            status, reason = graph["status"] if failed else "no results", graph.get("error") or graph.get("message")
            yield {"problem": problem, "engine_name": _NO_ENGINE, "error": _describe_failure(status, False, reason)}


def _read_engine_name(result: dict[str, Any]) -> str:
    engine = result.get("engine") or {}
    names = (engine.get("name"), result.get("engine_name"), result.get("provider"), engine.get("id"))
    return str(next(filter(None, names), result.get("engine_id")))


def _read_default_plan(result: dict[str, Any]) -> dict[str, Any]:
    nested = result.get("ootb") or {}
    sizes = (holder.get("workspace_bytes") for holder in (nested, result.get("metrics") or {}, result))
    wrong = result.get("verdict") == "failed" or _matches(nested or result) is False
    reason = result.get("message") or result.get("error_message") or result.get("skip_reason")
    error = _describe_failure(result.get("status"), wrong, reason)
    size = next((size for size in sizes if size is not None), None)
    return {"workspace_size": size, **({"error": error} if error else _read_figures(nested or result))}


def _read_tuned_plan(result: dict[str, Any], default_error: str | None) -> dict[str, Any]:
    """Read the same engine after tuning. Unless its own output was checked, it shares the default plan's failure."""
    oracle = result.get("oracle") or {}
    reason, matches = oracle.get("error") or result.get("oracle_error"), _matches(oracle)
    failed = reason or oracle.get("status") not in (None, "ok", "success")
    error = _describe_failure("tuning failed" if failed else None, matches is False, reason)
    if error := error or (None if matches else default_error):
        return {"error": error}
    baseline = oracle.get("baseline_kernel") or oracle.get("warm_baseline_gpu_kernel_stats") or {}
    untuned = baseline.get("median_ms")
    return {
        "workspace_size": oracle.get("workspace_bytes"),
        "untuned_ms": untuned and float(untuned),
        **_read_figures(oracle),
    }


def _matches(plan: dict[str, Any]) -> Any:
    correctness = plan.get("correctness") or {}
    return correctness.get("match", correctness.get("tolerance_match"))


def _read_figures(plan: dict[str, Any]) -> dict[str, Any]:
    stats = plan.get("kernel") or plan.get("gpu_kernel_stats")
    if not stats:
        return {"error": "no device time recorded"}
    mean, deviation = stats.get("mean_ms"), stats.get("std_ms")
    count = stats.get("n") or (round(stats["total_ms"] / mean) if mean and stats.get("total_ms") else None)
    if count and deviation is not None:
        # It divides by n - 1; the tuner, and so our tables, by n.
        deviation *= math.sqrt((count - 1) / count)
    figures = {"time_ms": stats["median_ms"], "min_ms": stats.get("min_ms"), "mean_ms": mean, "stddev_ms": deviation}
    return {**{k: v and float(v) for k, v in figures.items()}, "count": count, "statistic": "median"}


def _describe_failure(status: str | None, wrong: bool, reason: str | None) -> str | None:
    """Say how a run failed. An engine that gives the wrong output must not win, however fast it is."""
    if status not in (None, "", "success"):
        return f"{status}: {reason}" if reason else status
    return f"wrong output{f': {reason}' if reason else ''}" if wrong else None


def _read_raw_rows(root: dict[str, Any]) -> Iterator[dict[str, Any]]:
    metadata = root.get("metadata") or {}
    timer = next((key for key in _RAW_KEYS if root.get(key)), _RAW_KEYS[0])
    key = {
        "problem": metadata.get("graph_name") or ONLY_BLOCK,
        "engine_name": str(metadata.get("engine_name") or metadata.get("engine_id") or "unnamed engine"),
        "timer": timer.removesuffix("_timings"),
    }
    return ({**key, "iteration": n, "time_ms": float(time)} for n, time in enumerate(root.get(timer) or ()))


def _read_csv_rows(sheet: Sheet) -> Iterator[dict[str, Any]]:
    records = sheet.read_records(_CSV_COLUMNS)
    names = _name_problems((cells["graph_name"], cells.get("graph_id")) for _, cells in records)
    seen = Counter[tuple[str, str]]()
    for row, cells in records:
        if cells.get("role") == "reference":
            continue
        problem = names[cells["graph_name"], cells.get("graph_id")]
        engine = cells["engine_name"] or cells.get("engine_id") or _NO_ENGINE
        error = _describe_failure(cells.get("status"), cells.get("verdict") == "failed", cells.get("message"))
        whole = {key: sheet.read_integer(cells[key], row, key) for key in ("n", "workspace_bytes") if cells.get(key)}
        median = cells["kernel_median_ms"]
        if median and engine == _NO_ENGINE and not cells.get("status"):
            raise ReadError(sheet.file, "this row names no engine", "Name one, or delete a row of totals.", row.line)
        yield {
            "problem": problem,
            "engine_name": engine,
            "knobs": _name_variant(seen, problem, engine),
            "time_ms": sheet.read_number(median, row, "kernel_median_ms") if median and not error else None,
            "statistic": "median",
            "count": whole.get("n"),
            "workspace_size": whole.get("workspace_bytes"),
            "error": error,
        }
    for problem in sorted(set(names.values()) - {problem for problem, _ in seen}):
        yield {"problem": problem, "engine_name": _NO_ENGINE, "error": "no results"}
