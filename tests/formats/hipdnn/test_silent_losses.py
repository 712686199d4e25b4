"""What hipDNN passes over without a word, and the workbench does not."""

import json
import warnings

import pytest

import workbench as wb
from tests.support.configs import CONV, config, entry
from workbench.formats.hipdnn.views.entry import describe_runner_up

SOUND = '{"version": 2, "engine_overrides": []}'


@pytest.mark.parametrize(
    ("name", "severities"),
    [
        *((name, ["error"]) for name in ("MIOPEN_ENGIN", "miopen_engine", "MOIPEN_ENGINE", "MIOPEN_ENG", "")),
        *((name, ["error"]) for name in ("MIOPEN_ENGINE ", "MIOPEN_ENGINE_DETERM", "HIPBLASTL_ENGINE")),
        *((name, ["warning"]) for name in ("MIOPEN_ENGINE_V2", "HIP_FLASH3_ENGINE")),
        *((name, []) for name in ("hipkernel:gemm", "CK_SDPA_ENGINE")),
    ],
)
def test_only_a_misspelt_engine_fails_the_gate(name, severities):
    after = config(entry(CONV, name))
    assert [finding.severity for finding in after.check()] == severities
    assert bool(wb.diff(config(entry(CONV, "MIOPEN_ENGINE")), after).gate()) == (severities == ["error"])


def write(path, succeeded=True, **options):
    tensors = [{"tensor_id": "a_tensor_uid", "dim": [4, 8]}]
    results = [{"engine_name": "MIOPEN_ENGINE", "succeeded": succeeded}]
    wb.hipdnn.write_results(path, op="matmul", tensors=tensors, results=results, **options)


@pytest.mark.parametrize("succeeded", [True, False])
def test_the_backup_is_named(succeeded, tmp_path):
    (path := tmp_path / "tuned.json").write_text(f"// mine\n{SOUND}")
    with pytest.warns(UserWarning, match="moved") as told:
        write(path, succeeded)
    (backup,) = tmp_path.glob("*.corrupt-*")
    assert str(backup) in str(told[0].message) and told[0].filename == __file__


@pytest.mark.parametrize(
    ("text", "named"),
    [
        (SOUND.replace("[]", '{"a": {"op": "matmul"}}'), "no list"),
        (SOUND.replace("{", '{"engine_overrides": [{}], '), "repeated key 'engine_overrides'"),
        (f"{SOUND}\0notes", "NUL"),
    ],
)
def test_what_is_dropped_is_named_once_the_file_is_written(text, named, tmp_path):
    (path := tmp_path / "tuned.json").write_text(text)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        with pytest.raises(UserWarning, match=named):
            write(path)
        assert len(json.loads(path.read_text())["engine_overrides"]) == 1
        write(path)
        path.write_text(text)
        write(path, delete_all=True)


def test_the_runner_up_may_be_faster_than_the_entry():
    assert describe_runner_up("B", 1.25) == "The runner-up, B, is at +25.0%."
    assert "faster than the entry's engine" in describe_runner_up("B", 0.9)
    assert "runner-up" not in describe_runner_up("B", None) + describe_runner_up(None, None)
