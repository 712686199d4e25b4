"""Invented reproducibility reports."""

import json
from collections import Counter

from tests.support.paths import SAMPLES
from workbench.actions.registry import load_source
from workbench.core.source import Source

BEFORE, AFTER = SAMPLES / "rocsparse/before.json", SAMPLES / "rocsparse/after.json"


def loaded(data):
    return load_source(Source("report.json", data.encode() if isinstance(data, str) else data))


def report_of(*statuses, level=1, routine="doti", hash_=1, **config):
    """One class, with a test of each status."""
    status = next((status for status in statuses if status != "reproducible"), "reproducible")
    class_ = {"input": [], "status": status, "num_tests": len(statuses), "stats": Counter(statuses)}
    if level < 2:
        names = (f"quick/{routine}.level1/f32_r_{size}_5_0b" for size in range(len(statuses)))
        class_["tests"] = [{"name": n, "hash": hash_, "status": s} for n, s in zip(names, statuses, strict=True)]
    routines = [{"name": routine, "classification_size": 1, "classification": [class_]}] if statuses else []
    config = {"date": "Jan  1 2024", "command": "test", "gpu": "gfx90a", "num_iterations": 10} | config
    return loaded(json.dumps({"config": config, "results": {"routines_size": len(routines), "routines": routines}}))
