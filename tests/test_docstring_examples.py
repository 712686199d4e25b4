"""Each public function documents its arguments, and has an example that runs."""

import doctest
import importlib
import inspect
import pydoc
import re

import pytest

import workbench as wb
from tests.support.examples import USER_PAGES, build_subjects
from tests.support.paths import ROOT
from tests.support.repository import Repo
from tests.test_documented_names import CALL, list_members, list_spans, read_prose

MODULES = [
    ".".join(path.relative_to(ROOT).with_suffix("").parts)
    for path in sorted((ROOT / "workbench").rglob("*.py"))
    if ">>> " in path.read_text()
]
EXAMPLES = [
    example
    for name in MODULES
    for example in doctest.DocTestFinder().find(importlib.import_module(name))
    if example.examples
]


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.name.removeprefix("workbench."))
def test_the_example_runs(example, samples, monkeypatch):
    monkeypatch.chdir(samples.parent)
    if re.search(r"wb\.(history|review)\(", example.docstring):
        Repo(samples.parent).commit({})
    example.globs = {"wb": wb}
    assert doctest.DocTestRunner().run(example).failed == 0


def test_every_documented_function_has_its_arguments_and_an_example():
    calls = (CALL.fullmatch(span) for page in USER_PAGES for span in list_spans(read_prose(page)))
    public = {call[1] for call in calls if call} | {*wb.__all__, *wb.hipdnn.__all__}
    members = list_members(build_subjects("python"))
    functions = {member for name in public for member in members.get(name, ()) if inspect.isfunction(member)}
    lacking = []
    for function in (function for function in functions if function.__module__.startswith("workbench.")):
        text = inspect.getdoc(function) or ""
        arguments = set(inspect.signature(function).parameters) - {"self"}
        if ">>> " not in text or arguments != set(re.findall(r"^    \**(\w+): ", text, re.MULTILINE)):
            lacking.append(function.__qualname__)
    assert len(functions) > 80 and lacking == []


@pytest.mark.parametrize("name", [name for name in wb.__all__ if inspect.isfunction(getattr(wb, name))])
def test_help_names_types_briefly(name):
    signature = pydoc.plain(pydoc.render_doc(getattr(wb, name))).splitlines()[2]
    assert len(signature) < 340 and "collections.abc" not in signature and "workbench." not in signature
