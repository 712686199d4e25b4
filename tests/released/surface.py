"""The public interface as a set of facts, gathered through the public interface alone.

A release is pinned by running this on its commit: `python -m tests.released.surface > tests/released/COMMIT.txt`.
"""

import contextlib
import dataclasses
import inspect
import io
import json
import re

import workbench as wb
from tests.support.paths import SAMPLES
from workbench.cli import main

PAIRS = {
    "hipdnn": ("measured/h100_device_run1.json", "measured/h200_device_run1.json"),
    "timings": ("measured/h100_device_run1.timings.parquet", "measured/h200_device_run1.timings.parquet"),
    "rocfft": ("rocfft/gfx90a_before.dat", "rocfft/gfx90a_after.dat"),
    "rocsparse": ("rocsparse/before.json", "rocsparse/after.json"),
    "tensile-library": ("tensile/library", "tensile/library_retuned"),
    "tensile-logic": ("tensile/logic_before.yaml", "tensile/logic_after.yaml"),
    "gemm-overrides": ("tensile/tunableop_before.csv", "tensile/tunableop_after.csv"),
}
QUESTIONS = {
    "hipdnn": "conv_fprop x=8x64x28x28 w=128x64x3x3",
    "rocfft": "64_sp_ip_complex",
    "tensile-library": "m=1000 n=3000 k=1024 TN Half",
    "tensile-logic": "m=1000 n=3000 k=1024",
    "gemm-overrides": "m=1024 n=512 k=1024",
}
MERGING = ("hipdnn", "rocfft", "tensile-logic", "gemm-overrides")
COMMANDS = ("lab", "app", "show", "check", "resolve", "diff", "merge", "export")


def _callable(label, function):
    """A positional parameter keeps its place, an optional one its default, and no new one is required."""
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    variadic = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)
    required = [p.name for p in parameters if p.default is p.empty and p.kind not in variadic]
    yield f"{label}() requires {', '.join(required) or 'nothing'}"
    for place, parameter in enumerate(parameters):
        if parameter.kind in variadic:
            yield f"{label}() takes {parameter.kind.description}"
            continue
        yield f"{label}() takes {parameter.name}" + ("" if parameter.name in required else f"={parameter.default!r}")
        if parameter.kind is not parameter.KEYWORD_ONLY:
            yield f"{label}() takes {parameter.name} at {place}"


def _members(label, value, names=None):
    for name in names or (name for name in dir(value) if not name.startswith("_")):
        yield f"{label}.{name}"
        member = inspect.getattr_static(value, name, None) if names is None else getattr(value, name)
        if inspect.isfunction(member):
            yield from _callable(f"{label}.{name}", member)


def _columns(label, table):
    return (f"{label} has {name}: {dtype}" for name, dtype in table.schema.items())


def _result(label, result):
    yield from _members(label, result)
    yield f"{label} starts with the table {result.table_names[0]}"
    for name in result.table_names:
        yield from _columns(f"{label}.table({name})", result.table(name))


def _charts(label, subject):
    try:
        wb.plot(subject, "?")
    except wb.WorkbenchError as error:
        names = str(error).rpartition(": ")[2].rstrip(".").split(", ")
    return (f"{label} has the chart {name}" for name in names if name != "none")


def _run(*arguments):
    output = io.TextIOWrapper(io.BytesIO())
    with contextlib.redirect_stdout(output), contextlib.suppress(SystemExit):
        main(list(map(str, arguments)))
    output.flush()
    return output.buffer.getvalue().decode()


def _keys(label, value):
    if isinstance(value, dict):
        for key, item in value.items():
            yield f"{label}.{key}"
            # The figures' labels are words for people.
            yield from () if key == "figures" else _keys(f"{label}.{key}", item)
    elif isinstance(value, list):
        yield from _keys(f"{label}[]", value[0]) if value else ()


def _json(label, *arguments):
    return _keys(f"{label} as JSON", json.loads(_run(*arguments, "--format", "json")))


def _kind(kind, before, after):
    document, diff = wb.load(after), wb.diff(before, after)
    yield f"{kind} is called {document.kind}"
    yield from (*_result(kind, document), *_charts(kind, document), *_json(f"show {kind}", "show", after))
    yield from (*_result(f"{kind} diff", diff), *_charts(f"{kind} diff", diff))
    yield from _json(f"diff {kind}", "diff", before, after, "--gate")
    if kind in QUESTIONS:
        yield from _members(f"{kind} answer", document.resolve(QUESTIONS[kind]))
        yield from _json(f"resolve {kind}", "resolve", after, QUESTIONS[kind])
    if kind in MERGING:
        other = after if kind != "gemm-overrides" else before
        yield from _result(f"{kind} merge", wb.merge(before, other, policy="ours"))


def _others():
    config, library = wb.load(SAMPLES / PAIRS["hipdnn"][0]), wb.load(SAMPLES / "tensile/library")
    runs, mistakes = [SAMPLES / name for name in PAIRS["hipdnn"]], SAMPLES / "hipdnn/mistakes.json"
    folders = wb.diff(SAMPLES / "rocfft", SAMPLES / "rocsparse")
    yield from (*_result("folder diff", folders), *_result("folder", folders.before))
    yield from _json("diff folders", "diff", SAMPLES / "rocfft", SAMPLES / "rocsparse", "--gate")
    yield from _result("hipdnn coverage", config.coverage(SAMPLES / "hipdnn/problems.txt"))
    yield from _result("library coverage", library.coverage([QUESTIONS["tensile-library"]]))
    yield from _members("solution", library.solution(105))
    yield from _members("acceptance", library.accepts(105, m=64, n=64, k=64))
    yield from _columns("verify", wb.load(SAMPLES / "tensile/tuning.txt").verify(library))
    yield from _columns("scan", wb.scan(runs))
    yield from _members("finding", wb.load(mistakes).check()[0])
    yield from _members("summary", config.summary())
    yield from _members("edit", config.delete_entry(0).edits[0])
    yield from _members("overall", wb.diff(*runs).overall)
    yield from _members("conflict", wb.merge(*runs).conflicts[0])
    yield from _members("widget", wb.show(config), ["document", "selection"])
    yield from (f"wb.limits.{field.name}" for field in dataclasses.fields(wb.limits))
    yield from (*_json("check", "check", mistakes), *_json("merge", "merge", *runs))
    for name in ("hipdnn/mistakes.json", "hipdnn/version1.json", "tensile/tuning.txt", "rocsparse/after.json"):
        yield from (f"{name} has the finding {finding.code}" for finding in wb.load(SAMPLES / name).check())


def facts():
    found = [*_members("wb", wb, wb.__all__), *_members("wb.hipdnn", wb.hipdnn, wb.hipdnn.__all__), *_others()]
    for kind, names in PAIRS.items():
        found += _kind(kind, *(SAMPLES / name for name in names))
    for command in COMMANDS:
        usage = _run(command, "--help").partition("\n\n")[0]
        found += (f"workbench {command} {flag}" for flag in re.findall(r"(?<=\[)-[-\w]+", usage))
        choices = (choice for group in re.findall(r"\{(.*?)\}", usage) for choice in group.split(","))
        found += (f"workbench {command} offers {choice}" for choice in choices)
    return set(found)


if __name__ == "__main__":
    print(*sorted(facts()), sep="\n")
