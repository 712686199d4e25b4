import bz2
import gzip
import lzma
import shutil

import pytest

import workbench as wb
from tests.support.paths import MEASURED, SAMPLES
from workbench.cli import main

FORMS = {".gz": gzip, ".bz2": bz2, ".xz": lzma}
every_form = pytest.mark.parametrize(("suffix", "codec"), FORMS.items())
CONFIG = SAMPLES / "hipdnn/wildcards.json"


@every_form
@pytest.mark.parametrize(
    "name",
    [
        "hipdnn/wildcards.json",
        "hipdnn/autotune.log",
        "rocfft/gfx90a_after.dat",
        "rocsparse/after.json",
        "tensile/logic_after.yaml",
        "tensile/tuning.txt",
    ],
)
def test_every_format_opens_compressed(name, suffix, codec, tmp_path):
    (path := tmp_path / f"file{suffix}").write_bytes(codec.compress((SAMPLES / name).read_bytes()))
    assert wb.load(path).table().equals(wb.load(SAMPLES / name).table())


@every_form
def test_it_saves_back_in_that_form_whatever_its_name(suffix, codec, tmp_path):
    (path := tmp_path / "run").write_bytes(stored := codec.compress(CONFIG.read_bytes()))
    config = wb.load(path)
    assert config.save().read_bytes() == stored
    edited = config.set_engine(0, "B")
    assert codec.decompress(edited.save().read_bytes()) == edited.to_bytes()
    assert "Decompress" in edited.usage()
    assert edited.save(tmp_path / "plain.json").read_bytes() == edited.to_bytes()
    assert codec.decompress(edited.save(tmp_path / f"other.json{suffix}").read_bytes()) == edited.to_bytes()


@every_form
def test_damage_and_size_are_refused_by_name(suffix, codec, tmp_path, monkeypatch):
    path, stored = tmp_path / f"run.json{suffix}", codec.compress(CONFIG.read_bytes())
    for data, words in ((stored[:-20], "truncated"), (stored[:30] + bytes(40) + stored[70:], "damaged")):
        path.write_bytes(data)
        with pytest.raises(wb.WorkbenchError, match=words):
            wb.load(path)
    path.write_bytes(stored)
    monkeypatch.setattr(wb.limits, "max_decompressed_bytes", 1000)
    with pytest.raises(wb.WorkbenchError, match="over the limit"):
        wb.load(path)


def test_timings_are_found_beside_it_and_an_export_is_what_its_name_says(tmp_path):
    shutil.copyfile(MEASURED / "h100_device_run1.timings.parquet", tmp_path / "run.timings.parquet")
    (path := tmp_path / "run.json.gz").write_bytes(gzip.compress((MEASURED / "h100_device_run1.json").read_bytes()))
    assert "candidates" in wb.load(path).table_names
    assert main(["export", str(path), "-o", str(out := tmp_path / "rows.json.gz")]) == 0
    assert gzip.decompress(out.read_bytes()).startswith(b"[")
