import pytest

import workbench as wb
from tests.support.configs import ANY_BATCH, CONV, MATMUL, codes, config, entry
from tests.support.paths import MEASURED, SAMPLES


@pytest.mark.parametrize(
    ("entries", "expected"),
    [
        ([entry(CONV), entry(ANY_BATCH)], []),
        ([entry(ANY_BATCH), entry(CONV)], ["shadowed"]),
        ([entry("matmul a=4x8 b=8x2"), entry(MATMUL)], ["shadowed"]),
        ([entry("matmul a=4x8/*x* b=8x2/*x*"), entry("matmul a=4x8 b=8x2")], ["shadowed"]),
        ([entry("matmul a=*x8 b=8x2"), entry("matmul a=4x* b=8x2")], []),
        ([entry(MATMUL), entry("matmul b=8x2/2x1 a=4x8/8x1")], ["duplicate"]),
        ([entry("Matmul a=1 b=1")], ["unknown-op"]),
        ([entry('conv_fprop "X"=1 "W"=1')], ["wrong-tensor-id"]),
        ([entry("matmul a=1")], ["missing-tensor"]),
        ([entry("reduction in=8")], ["missing-criterion"]),
        ([entry("reduction in=8 reduction_mode=99")], ["unknown-criterion-value"]),
        ([entry("resample_fwd x=8 resample_mode=1 padding_mode=0")], []),
        ([entry(f"{CONV} pointwise_mode=RELU_FWD")], ["foreign-criterion"]),
        ([entry("matmul a=4x8/8 b=8x2")], ["stride-length"]),
        ([entry("matmul a=-2x8 b=8x2")], ["negative-size"]),
        ([entry(CONV, "MIOPEN_ENGIN")], ["engine-typo"]),
        ([entry(CONV, "miopen")], ["engine-typo"]),
        ([entry(CONV, "15967863177188703225")], ["engine-typo"]),
        ([entry(CONV, "hipkernel:my_plugin"), entry(MATMUL, "0x1a2b")], []),
        ([entry(CONV, "")], ["engine-empty"]),
        ([entry(CONV, ms=1, converged=False)], ["not-converged"]),
        ([entry(CONV, ms=1, stddev_ms=0.9)], ["noisy"]),
        ([entry(CONV, ms=1, mode="exhaustive", ran_exhaustive=False)], ["exhaustive-not-run"]),
        ([{**entry(CONV), "engine_name": 5}], ["invalid-entry"]),
        ([], ["no-entries"]),
    ],
)
def test_findings(entries, expected):
    document = config(*entries)
    assert codes(document) == expected
    assert all(finding.where and finding.remedy for finding in document.check())


def test_findings_give_the_line():
    places = {finding.code: finding.where for finding in wb.load(SAMPLES / "hipdnn/mistakes.json").check()}
    assert places == {
        "comment": "line 4",
        "trailing-comma": "line 18",
        "wrong-tensor-id": "entry 2, line 11",
        "missing-criterion": "entry 4, line 17",
        "shadowed": "entry 1, line 8",
        "engine-typo": "entry 3, line 14",
    }


@pytest.mark.parametrize("path", sorted(MEASURED.glob("*.json")), ids=lambda path: path.stem)
def test_a_healthy_file_has_no_wall_of_warnings(path):
    severities = [finding.severity for finding in wb.load(path).check()]
    assert set(severities) <= {"info"}
    assert len(severities) <= 6


def test_damaged_timings_beside_a_config_are_a_finding(samples):
    (samples / "measured/h100_contended.timings.parquet").write_bytes(b"PAR1 cut short")
    assert codes(wb.load(samples / "measured/h100_contended.json")) == ["timings-unreadable"]
