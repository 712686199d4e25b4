"""What is wrong with the entries of a cache, or worth knowing."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from workbench.core.findings import Finding, Severity
from workbench.core.units import count
from workbench.formats.triton.cache.file import CacheFile, read_candidate
from workbench.formats.triton.json_text import check_encoding

#: Triton cannot use a file that has one of these errors.
FATAL = ("wrong-encoding", "unusable-timings")
_RETUNE = "Delete the file, and Triton tunes it again."


def check_entry(file: CacheFile, entry: Mapping[str, Any], where: str) -> Iterator[Finding]:
    def report(code: str, severity: Severity, message: str, remedy: str) -> Finding:
        return Finding(code, severity, message, where, remedy, entry["id"], subject=entry["problem"])

    yield from (replace(found, where=where, subject=entry["problem"]) for found in check_encoding(file.encoding))
    faults = (
        file.fault,
        *(read_candidate(config).fault for config in file.timings),
        "it has no candidate" * (not file.timings),
    )
    if fault := next(filter(None, faults), ""):
        yield report("unusable-timings", "error", f"Triton cannot use this file: {fault}.", _RETUNE)
    elif entry["failed"] == entry["candidates"]:
        message = "Every candidate failed, so Triton runs the first, which will fail again."
        yield report("no-winner", "warning", message, "Give the kernel a smaller config.")
    elif entry["time_ms"] is None or entry["time_ms"] <= 0:
        yield report("no-time", "warning", "The winner's time is not above 0, so it was not measured.", _RETUNE)
    if entry["hash"]:
        message = "Another folder has this function and key too, for another source, GPU or Triton. No file says which."
        yield report("several-versions", "info", message, "Tune into an empty TRITON_CACHE_DIR to keep them apart.")
    if file.function is None:
        message = "Triton finds the file by the kernel's name, and this name has none."
        yield report("ignored-name", "info", message, "Name it like linear.autotune.json.")


def note_failures(function: str | None, kernel: str, amount: int) -> Finding:
    """Say once for each config how often it failed, since the same few fail for every size."""
    message = f"{kernel} failed for {count(amount, 'key')}."
    remedy = "Drop it from the kernel's configs, so that it is not compiled in vain."
    return Finding(
        "candidate-failed", "info", message, function or "the whole file", remedy, subject=f"{function} {kernel}"
    )
