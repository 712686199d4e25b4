"""Adding a tuning result to a file, with the rules and bytes of hipDNN's own writer."""

# This keeps the aliases of types short in `help`.
from __future__ import annotations

import codecs
import json
import os
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

import msgspec

from workbench.core import atomic
from workbench.core.errors import WorkbenchError
from workbench.core.limits import build_limit_error, enforce
from workbench.core.units import shorten
from workbench.core.validation import validate
from workbench.formats.hipdnn.content import CURRENT_VERSION
from workbench.formats.hipdnn.model import ProblemModel, Result
from workbench.formats.hipdnn.text import dialect
from workbench.formats.hipdnn.text.floats import to_float32
from workbench.formats.hipdnn.text.serialise import serialise

_START_AGAIN = "or pass delete_all=True to replace it."
_UPGRADE = f"Load it, upgrade() or repair() it and save, {_START_AGAIN}"
_REFUSALS = {
    "root_not_object": f"its top level is not an object. Choose another file, {_START_AGAIN}",
    "version_missing": f"it has no version, so it is version 1. {_UPGRADE}",
    "version_not_integer": f"its version is not an integer. {_UPGRADE}",
    "version_not_current": f"its version is not 2. {_UPGRADE}",
    "tensor_id_missing": "the entry needs at least one tensor, each with a tensor_id.",
    "tensor_id_duplicate": "two tensors have the same tensor_id. Give each its own.",
}


class WriteRefused(WorkbenchError):
    """hipDNN's writer would refuse too. `reason` is the name of the rule, such as `version_not_current`."""

    def __init__(self, file: str, reason: str) -> None:
        super().__init__(file, reason)
        self.reason = reason

    def __str__(self) -> str:
        return f"{self.args[0]} was not written: {_REFUSALS[self.reason]}"


def write_results(
    path: str | os.PathLike[str],
    *,
    op: str,
    tensors: Sequence[Any],
    results: Iterable[Any],
    criteria: Mapping[str, int] | None = None,
    delete_all: bool = False,
    now: datetime | None = None,
) -> None:
    """Record the first result that succeeded, as hipDNN's writer does. Several processes may call this at once.

    Any entry for the same problem is replaced. A file that is not JSON is moved aside to `<path>.corrupt-<seconds>`. A
    warning names that backup, or whatever else of the file hipDNN's writer drops.

    Args:
        path: The config to write or to add to.
        op: The operation, such as "matmul".
        tensors: Each tensor's `tensor_id`, `dim` and any `stride`.
        results: Mappings, or hipDNN's `AutotuneResult` objects, best first.
        criteria: The operation's criteria, by name.
        delete_all: Whether to start the file afresh.
        now: The time to record. One without a time zone is taken as UTC.

    Examples:
        >>> tensors = [{"tensor_id": "a_tensor_uid", "dim": [4, 8]}, {"tensor_id": "b_tensor_uid", "dim": [8, 2]}]
        >>> results = [{"engine_name": "HIPBLASLT_ENGINE", "succeeded": True, "min_time_ms": 0.25}]
        >>> wb.hipdnn.write_results("tuned.json", op="matmul", tensors=tensors, results=results)
        >>> wb.load("tuned.json").table().select("problem", "time_ms").row(0)
        ('matmul a=4x8 b=8x2', 0.25)
    """
    problem = validate(ProblemModel, {"op": op, "criteria": criteria, "tensors": tensors}, "The problem")
    winner = next((r for r in (validate(Result, item, "A result") for item in results) if r.succeeded), None)
    now = now or datetime.now(timezone.utc)
    now = now.astimezone(timezone.utc) if now.tzinfo else now.replace(tzinfo=timezone.utc)
    target = atomic.resolve_real_path(path)
    notices: list[str] = []
    try:
        with atomic.lock_for_writing(target):
            atomic.refuse_protected(target)
            data = None if delete_all or not target.is_file() else _read_stored(target)
            root = {} if data is None else _read_existing(target, data, now, notices)
            if winner is None:
                return
            _check_ids(problem, str(path))
            entry = {**problem.to_members(), **_describe_winner(winner, now)}
            old = root.get("engine_overrides")
            dropped = list(_list_dropped(data, old)) if data and root else []
            kept = [other for other in old if not _have_same_key(other, entry)] if isinstance(old, list) else []
            root.update(engine_overrides=[*kept, entry], version=CURRENT_VERSION)
            atomic.replace(target, serialise(root) + b"\n")
            notices += [
                f"As hipDNN's writer does, this dropped {what} from {target}, with no backup." for what in dropped
            ]
    finally:
        # These come last, so that a warning that is raised as an error cannot stop the write halfway.
        for notice in notices:
            warnings.warn(notice, stacklevel=2)


def _read_stored(target: Path) -> bytes:
    enforce("max_file_bytes", target.stat().st_size, str(target))
    return target.read_bytes().removeprefix(codecs.BOM_UTF8)


def _list_dropped(data: bytes, entries: object) -> Iterator[str]:
    """Say what a file that is valid JSON loses by being written again."""
    if entries and not isinstance(entries, list):
        yield f"an engine_overrides that is no list ({shorten(json.dumps(entries), 80)})"
    text, _, tail = data.partition(b"\0")
    if tail.strip(b"\0 \t\r\n"):
        yield "the text after a NUL byte"
    repeated: list[str] = []

    def note_repeats(pairs: list[tuple[str, Any]]) -> None:
        if len(dict(pairs)) < len(pairs):
            repeated.extend(key for key, times in Counter(key for key, _ in pairs).items() if times > 1)

    json.loads(text, object_pairs_hook=note_repeats)
    if repeated:
        yield f"all but the last value of the repeated key {shorten(repeated[0], 80)!r}"


def _read_existing(target: Path, data: bytes, now: datetime, notices: list[str]) -> dict[str, Any]:
    try:
        root = dialect.parse_json(dialect.cut_at_nul(data))
    except RecursionError:
        raise build_limit_error("max_nesting", str(target)) from None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        backup = target.rename(atomic.find_unused_name(target, f".corrupt-{int(now.timestamp())}"))
        notices.append(
            f"{target} is not strict JSON ({error}), so it was moved to {backup}, as hipDNN's writer does. "
            "Its entries are no longer in force. To get them back, load the backup, repair() it and merge."
        )
        return {}
    if not isinstance(root, dict):
        raise WriteRefused(str(target), "root_not_object")
    if "version" not in root:
        raise WriteRefused(str(target), "version_missing")
    if type(root["version"]) is not int:
        raise WriteRefused(str(target), "version_not_integer")
    if root["version"] != CURRENT_VERSION:
        raise WriteRefused(str(target), "version_not_current")
    return root


def _check_ids(problem: ProblemModel, file: str) -> None:
    seen = set()
    for name in [tensor.tensor_id for tensor in problem.tensors] or [""]:
        if not name or name in seen:
            raise WriteRefused(file, "tensor_id_duplicate" if name else "tensor_id_missing")
        seen.add(name)


def _describe_winner(winner: Result, now: datetime) -> dict[str, Any]:
    if not winner.engine_name and winner.engine_id is None:
        raise WorkbenchError("The winning result has neither an engine_name nor an engine_id. Give one.")
    metadata = winner.model_dump(exclude={"engine_name", "engine_id", "succeeded", "knobs"})
    metadata |= {key: to_float32(metadata[key]) for key in ("min_time_ms", "avg_time_ms", "stddev_ms")}
    metadata["timestamp"] = now.strftime("%Y-%m-%dT%H:%M:%SZ")
    if winner.strategy != "run_until_stable":
        del metadata["converged"]
    if winner.knobs:
        metadata["knobs"] = [knob.to_members() for knob in winner.knobs]
    name = winner.engine_name or hex((winner.engine_id or 0) % (1 << 64))
    return {"engine_name": name, "autotune_metadata": metadata}


def _have_same_key(old: Any, new: dict[str, Any]) -> bool:
    """Apply the writer's own test, which compares whole JSON objects, and so is narrower than matching."""
    if not isinstance(old, dict) or old.get("op") != new["op"] or not isinstance(old.get("tensors"), list):
        return False
    criteria = old["criteria"] if isinstance(old.get("criteria"), dict) else {}
    return (
        _are_equal(criteria, new.get("criteria", {}))
        and len(old["tensors"]) == len(new["tensors"])
        and all(any(_are_equal(tensor, other) for other in old["tensors"]) for tensor in new["tensors"])
    )


def _are_equal(a: Any, b: Any) -> bool:
    """Compare as `==` does, except that `true` is not 1."""
    if a != b:
        return False
    if isinstance(a, dict):
        return all(_are_equal(a[key], b[key]) for key in a)
    return all(map(_are_equal, a, b)) if isinstance(a, list) else isinstance(a, bool) == isinstance(b, bool)
