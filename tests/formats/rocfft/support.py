"""Invented solution maps."""

import json

from tests.support.paths import SAMPLES
from workbench.actions.registry import load_source
from workbench.core.source import Source

BEFORE, AFTER = SAMPLES / "rocfft/gfx90a_before.dat", SAMPLES / "rocfft/gfx90a_after.dat"
ARCH = "gfx90a"


def opened(data, name="map.dat"):
    return load_source(Source(name, data.encode() if isinstance(data, str) else data))


def step(scheme, *children, kind="SOL_INTERNAL_NODE"):
    pointers = [{"child_token": token, "child_option": option} for token, option in children]
    return {"sol_node_type": kind, "using_scheme": scheme, "solution_childnodes": pointers}


def map_of(entries):
    """From token -> nodes."""
    data = [{"Problem": {"arch": ARCH, "token": token}, "Solutions": nodes} for token, nodes in entries.items()]
    return opened(json.dumps({"Version": 3, "Data": data}, indent=1))


def entries_of(path=BEFORE):
    """Token -> nodes, as plain data to change."""
    return {entry["Problem"]["token"]: entry["Solutions"] for entry in json.loads(path.read_text())["Data"]}


def codes(document):
    return {finding.code for finding in document.check()}
