"""Cases whose answers came from running rocFFT's own code."""

import json

import pytest

import workbench as wb
from tests.support.paths import VECTORS
from workbench.actions.registry import load_source
from workbench.core.source import Source
from workbench.formats.rocfft.tokens import Problem, parse_token

OPERATIONS = json.loads((VECTORS / "rocfft/operations.json").read_text())


def text_of(document):
    canonical = document.to_bytes(canonical=True)
    # The text that a save writes must mean the same as the writer's.
    assert load_source(Source("saved", document.to_bytes())).to_bytes(canonical=True) == canonical
    return {"text": canonical.decode()}


def tree_of(step):
    return {"scheme": step.scheme, "children": [tree_of(child) for child in step.children]}


def look_up(document, device, problem):
    match = document.resolve(problem, device)
    kernels = [kernel and kernel.model_dump(mode="json", exclude_none=True) for kernel in match.kernels]
    found = match.found and {"arch": match.arch, "token": match.token, "tree": tree_of(match.plan), "kernels": kernels}
    return {"match": found or None}


def tokens(problem):
    token = Problem(**problem).to_token()
    assert parse_token(token.full) == token
    return {"minimal": token.minimal, "full": token.full}


def add(document, **arguments):
    edited, option = document.add_node(**arguments)
    return {**text_of(edited), "option": option}


RUN = {
    "rewrite": text_of,
    "convert": lambda document: text_of(document.upgrade()),
    "overlay": lambda first, second: text_of(first.overlay(second)),
    "merge": lambda base, new, roots: text_of(base.merge_roots(new, [(r["arch"], r["token"]) for r in roots])),
    "add": add,
    "remove_tree": lambda document, **address: text_of(document.remove_tree(**address)),
    "remove_node": lambda document, **address: text_of(document.remove_node(**address)),
    "kernels": lambda document, used_only: {"kernels": document.kernels(used_only=used_only)},
    "tokens": tokens,
    "lookup": look_up,
}


def outcome(case):
    try:
        inputs = case.get("inputs", {})
        names = [name for name in ("map", "first", "second", "base", "new") if name in inputs]
        documents = [load_source(Source(name, inputs[name].encode())) for name in names]
        return RUN[case["operation"]](*documents, **case.get("arguments", {}))
    except wb.WorkbenchError:
        return {"error": True}


@pytest.mark.parametrize("case", OPERATIONS["cases"], ids=lambda case: case["name"])
def test_gives_what_rocfft_gives(case):
    result, expected = outcome(case), case["expected"]
    if case["operation"] == "kernels" and not case["arguments"]["used_only"]:
        result, expected = (sorted(side["kernels"], key=json.dumps) for side in (result, expected))
    assert result == expected


@pytest.mark.parametrize("case", OPERATIONS["hazards"], ids=lambda case: case["name"])
def test_avoids_the_defects_of_rocfft(case):
    assert outcome(case) == case["safe"] != case["rocfft"]
