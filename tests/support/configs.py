"""Small hipDNN configs, built from problem text."""

import json

from tests.support.paths import MEASURED
from workbench.actions.registry import load_source
from workbench.core.source import Source
from workbench.formats.hipdnn.problem import parse_problem

CONV = "conv_fprop x=8x3x32x32/3072x1024x32x1 w=16x3x3x3/27x9x3x1"
ANY_BATCH = "conv_fprop x=*x3x32x32 w=16x3x3x3"
MATMUL = "matmul a=4x8/8x1 b=8x2/2x1"


def entry(text, engine="MIOPEN_ENGINE", ms=None, **metadata):
    problem = parse_problem(text)
    tensors = [{key: value for key, value in tensor._asdict().items() if value} for tensor in problem.tensors]
    made = {"engine_name": engine, "op": problem.op, "tensors": json.loads(json.dumps(tensors))}
    if problem.criteria:
        made["criteria"] = dict(problem.criteria)
    if ms is not None:
        metadata = {"min_time_ms": ms, "avg_time_ms": ms * 1.01, "stddev_ms": ms / 200, "iterations_run": 5, **metadata}
    return {**made, "autotune_metadata": metadata} if metadata else made


def text_of(*entries, version=2):
    return json.dumps({"engine_overrides": entries, "version": version}, indent=2, sort_keys=True) + "\n"


def parsed(text, name="config.json"):
    return load_source(Source(name, text.encode() if isinstance(text, str) else text))


def config(*entries, version=2):
    return parsed(text_of(*entries, version=version))


def codes(document):
    return [finding.code for finding in document.check()]


def measured(name, factor=1.0, where=lambda position: True):
    """A measured run without its raw samples, with some entries' times scaled."""
    root = json.loads((MEASURED / f"{name}.json").read_text())
    for position, item in enumerate(root["engine_overrides"]):
        for key in ("min_time_ms", "avg_time_ms", "stddev_ms") if where(position) else ():
            item["autotune_metadata"][key] *= factor
    return parsed(json.dumps(root), f"{name}.json")
