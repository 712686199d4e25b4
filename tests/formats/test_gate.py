"""In every format, the gate fails when a file stops serving a problem that it served."""

import json
import shutil

import pytest

import workbench as wb
from tests.support.configs import ANY_BATCH, CONV, MATMUL, config, entry, parsed
from tests.support.paths import SAMPLES
from tests.support.samples import PAIRS
from workbench.actions.registry import FORMATS


def respelt(name, old, new):
    text = (SAMPLES / name).read_text()
    assert old in text
    return wb.load(SAMPLES / name), parsed(text.replace(old, new))


def edited(name, edit):
    document = wb.load(SAMPLES / name)
    return document, edit(document)


def without_a_shard(folder):
    library = shutil.copytree(SAMPLES / "tensile/library", folder / "library")
    next(library.glob("*_SS_*")).unlink()
    return wb.load(SAMPLES / "tensile/library"), wb.load(library)


def without_a_routine(_):
    report = wb.load(SAMPLES / "rocsparse/before.json")
    root = json.loads(report.to_json())
    root["results"]["routines"].pop()
    root["results"]["routines_size"] -= 1
    return report, parsed(json.dumps(root))


FFT, LOGIC, RESULTS = "rocfft/gfx90a_before.dat", "tensile/logic_before.yaml", "tensile/tunableop_before.csv"
TUNED = "aiter/a8w8_blockscale_tuned_gemm_after.csv"
FIND_DB = "miopen/gfx90a68_before.fdb.txt"
TIMINGS = "problem,engine_name,time_ms,error\np,A,1,\n"
LOSSES = {
    "an entry is deleted": lambda _: (config(entry(CONV), entry(MATMUL)), config(entry(CONV))),
    "an entry is shadowed": lambda _: (config(entry(CONV)), config(entry(ANY_BATCH, "B"), entry(CONV))),
    "hipDNN ignores the file": lambda _: respelt(
        "hipdnn/wildcards.json", '"engine_overrides"', '/**/"engine_overrides"'
    ),
    "a problem is no longer timed": lambda _: (parsed(TIMINGS + "q,A,1,\n"), parsed(TIMINGS)),
    "every candidate fails": lambda _: (parsed(TIMINGS + "q,A,1,\n"), parsed(TIMINGS + "q,A,,crashed\n")),
    "a root is removed": lambda _: edited(FFT, lambda m: m.remove_root("gfx90a", "64_sp_ip_complex")),
    "a plan loses a step": lambda _: edited(FFT, lambda m: m.remove_node("gfx90a", "sbcc_96_sp_ip_complex", 0)),
    "a map is for another GPU": lambda _: respelt(FFT, "gfx90a", "gfx942"),
    "a routine is not run": without_a_routine,
    "a shard is missing": without_a_shard,
    "a size is removed": lambda _: edited(LOGIC, lambda logic: logic.remove_size((4096, 2048, 1, 1024))),
    "logic is for another GPU": lambda _: respelt(LOGIC, "gfx90a", "gfx942"),
    "logic is for another type": lambda _: respelt(LOGIC, "DestDataType: 4", "DestDataType: 0"),
    "a row is removed": lambda _: edited(RESULTS, lambda results: results.remove_row(0)),
    "results are for another GPU": lambda _: respelt(RESULTS, "gfx90a", "gfx942"),
    "a validator is gone": lambda _: edited(RESULTS, lambda results: results.remove_validator("GCN_ARCH_NAME")),
    "a tuned row is removed": lambda _: edited(TUNED, lambda table: table.remove_entry(0)),
    "a table is for another GPU": lambda _: respelt(TUNED, "gfx950", "gfx1250"),
    "AITER misreads the table": lambda _: respelt(TUNED, ",", ";"),
    "a convolution is removed": lambda _: edited(FIND_DB, lambda db: db.remove_entry(db.table()["problem"][0])),
    "a find-db's line is garbled": lambda _: respelt(FIND_DB, "AlgoWinograd", "AlgoWino"),
    "a key is no longer cached": lambda _: edited("triton/h200_run1", lambda cache: cache.remove_entry(0)),
    "a size of a table is removed": lambda _: edited(
        PAIRS["triton-table"][0], lambda table: table.remove_entry("M=64")
    ),
    "a bucket is removed": lambda _: edited(PAIRS["aiter-triton"][0], lambda table: table.remove_entry("M_LEQ_8")),
    "a traced problem is no longer called": lambda _: [
        wb.load(SAMPLES / f"traces/{model}.pt.trace.json.gz") for model in ("llama", "resnet")
    ],
    "PyTorch rejects the file": lambda _: respelt(RESULTS, "HIPBLASLT_VERSION", "HIPBLASLT_VERSON"),
}


@pytest.mark.parametrize("loss", LOSSES)
def test_the_gate_fails(loss, tmp_path):
    before, after = LOSSES[loss](tmp_path)
    assert wb.diff(before, before).gate() == []
    assert wb.diff(before, after).gate()


def test_every_format_is_tried(tmp_path):
    assert {make(tmp_path)[0].kind for make in LOSSES.values()} == set(FORMATS) - {"tensile-logic-tree"}
