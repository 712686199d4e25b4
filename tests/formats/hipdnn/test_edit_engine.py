"""The quick way to change an engine gives the bytes of the thorough way, or declines."""

import json
import random

import workbench as wb
from tests.support.paths import SAMPLES
from workbench.actions.registry import load_source
from workbench.core.source import Source
from workbench.formats.hipdnn.edit_engine import set_by_parsing, set_by_search

RUN = SAMPLES / "measured/h100_device_run2.json"
ODD = ["A", "B", "", "0x1", "é", 'a"b', "engine_name", "min_time_ms", None, 3, {"engine_name": "A", "mode": 1}]


def varied(entry, rng):
    metadata = dict(rng.sample(list(entry["autotune_metadata"].items()), rng.randrange(6)))
    entry = entry | {"autotune_metadata": metadata, "engine_name": "A"}
    for holder, key in [(entry, "engine_name"), (entry, "mode"), (metadata, "measured_engine_name"), (metadata, "a")]:
        if rng.random() < 0.3:
            holder[key] = rng.choice(ODD)
    return dict(rng.sample(list(entry.items()), len(entry)))


def test_both_ways_agree():
    rng, searched = random.Random(0), 0
    entries = [varied(entry, rng) for entry in json.loads(RUN.read_text())["engine_overrides"] * 4]
    for indent, newline in [(2, "\n"), (None, "\n"), ("\t", "\r\n")]:
        text = json.dumps({"version": 2, "engine_overrides": entries}, indent=indent, ensure_ascii=False)
        content = load_source(Source("c.json", text.replace("\n", newline).encode())).content
        for position, entry in enumerate(content.layout.entries):
            name = rng.choice(["A", "B", "C", "0x1"])
            if quick := set_by_search(bytes(entry), name):
                searched += 1
                assert quick == set_by_parsing(content, position, name)
    assert len(entries) < searched < 2 * len(entries)


def test_what_the_tuner_writes_takes_the_quick_way():
    config = wb.load(RUN)
    for content in (config.content, config.set_engine(range(130), "A").content):
        assert all(set_by_search(bytes(entry), "B") for entry in content.layout.entries)
