"""Cases whose expected values come from hipDNN's own C++ reader and writer."""

import csv
import json
from datetime import datetime

import pytest

import workbench as wb
from tests.support.configs import parsed
from tests.support.paths import VECTORS, corpus
from workbench.formats.hipdnn.text.floats import write_float

WRITE, RESOLVE, IDS = (
    json.loads((VECTORS / f"hipdnn/{n}.json").read_bytes()) for n in ("write", "resolve", "engine_ids")
)
# What is not JSON at all, or has no list of entries, is refused rather than opened.
REFUSED = ("empty file", ": truncated", "trailing text", "root is a list", "overrides missing", "overrides is a number")


def content(case, key):
    if f"{key}_hex" in case:
        return bytes.fromhex(case[f"{key}_hex"])
    return None if case[key] is None else case[key].encode()


@pytest.mark.filterwarnings("ignore:.*hipDNN's writer")
@pytest.mark.parametrize("case", WRITE["cases"], ids=lambda case: case["name"])
def test_write(case, tmp_path):
    path, before = tmp_path / "config.json", content(case, "before")
    if before is not None:
        path.write_bytes(before)
    outcomes = []
    for operation in case["operations"]:
        arguments = {key: value for key, value in operation.items() if key != "timestamp"}
        try:
            wb.hipdnn.write_results(
                path, **arguments, now=datetime.strptime(operation["timestamp"], "%Y-%m-%dT%H:%M:%S%z")
            )
            outcomes.append("ok")
        except wb.hipdnn.WriteRefused as refusal:
            outcomes.append(refusal.reason)
    assert outcomes == case["outcomes"]
    expected = {
        path.name: content(case, "after"),
        f"{path.name}{case['backup_suffix']}": case["backup_suffix"] and before,
    }
    assert {p.name: p.read_bytes() for p in tmp_path.iterdir()} == {k: v for k, v in expected.items() if v is not None}


def test_floats():
    assert [write_float(float.fromhex(value)) for value, _ in WRITE["floats"]] == [text for _, text in WRITE["floats"]]


@pytest.mark.parametrize("case", WRITE["statistics"])
def test_stop_rule(case):
    settings = {key: value for key, value in case.items() if key != "expected"}
    assert wb.hipdnn.replay_stop_rule(**settings)._asdict() == case["expected"]


@pytest.mark.parametrize("case", RESOLVE["configs"], ids=lambda case: case["name"])
def test_resolve(case):
    data = content(case, "text")
    if case["name"].endswith(REFUSED):
        assert not case["loaded"]
        with pytest.raises(wb.WorkbenchError):
            parsed(data)
        return
    config = parsed(data)
    assert config.to_bytes() == data
    assert config.runtime_loads == case["loaded"]
    if case["loaded"]:
        assert config.table().height == case["rule_count"]
    else:
        assert config.check()[0].severity == "error"
        assert "ignores the whole file" in config.summary().warnings[0]
    for query in case["queries"]:
        result = config.resolve({key: query[key] for key in ("op", "criteria", "tensors")})
        assert (result.rule_index, result.engine_id) == (query["rule_index"], query["engine_id"])
        assert result.reason


def test_engine_ids():
    for case in IDS["names"]:
        spellings = (case["engine_name"], case["hex_padded"], case["hex_short"])
        assert {wb.hipdnn.engine_id(name) for name in spellings} == {case["id"]}


def test_engine_ids_of_real_runs():
    with corpus("hipdnn/applicability_bnorm_fwd.csv").open() as file:
        pairs = {(row["engine_name"], int(row["engine_id"])) for row in csv.DictReader(file) if row["role"] == "engine"}
    assert pairs
    assert all(wb.hipdnn.engine_id(name) == number for name, number in pairs)
