"""A GPU comes from the log or from the user, and is never guessed."""

import pytest

import workbench as wb
from tests.support.paths import FAULTS, SAMPLES
from tests.support.tables import HEADER, NAME, miss, tuned, written
from workbench.cli import main
from workbench.core.gpus import Gpu, find_gpu


@pytest.fixture
def table(tmp_path):
    """gfx950 answers the most."""
    rows = tuned({16: ("a", 1), 32: ("a", 1)}) + tuned({16: ("b", 2)}, "gfx942,304").removeprefix(HEADER)
    return written(tmp_path / NAME, rows)


@pytest.mark.parametrize(
    ("name", "gpu"),
    [
        ("mi300x", Gpu("gfx942", 304)),
        ("AMD_Instinct_MI308X", Gpu("gfx942", 80)),
        ("AMD Instinct MI250X/MI250", Gpu("gfx90a")),
        ("GFX942:sramecc+:xnack-", Gpu("gfx942")),
        ("gfx950/256", Gpu("gfx950", 256)),
        ("MI999X", None),
        ("banana", None),
    ],
)
def test_names(name, gpu):
    assert find_gpu(name) == gpu


def test_answers_that_differ_by_gpu_are_not_given(table, tmp_path, capsys):
    log = written(tmp_path / "run.log", miss(16) + miss(32) + miss(4096))
    coverage = wb.load(table).coverage(log)
    assert coverage.table().sort("id")["outcome"].to_list() == ["unclear", "unclear", "miss"]
    with pytest.raises(wb.WorkbenchError, match="--arch"):
        coverage.write_missing(tmp_path / "untuned.csv")
    assert main(["resolve", str(table), "--list", str(log)]) == 2 and "--arch" in capsys.readouterr().err


@pytest.mark.parametrize("line", ["Device 0: AMD Instinct MI300X", "running on gfx942:sramecc+:xnack-"])
def test_the_log_names_the_gpu(table, line):
    assert wb.load(table).coverage(f"{line}\n{miss(16)}{miss(32)}").table()["kernel"].to_list() == ["b", None]


def test_a_build_that_lists_its_targets_names_none(table):
    assert wb.load(table).coverage(f"built for gfx942\n{miss(16)}").table()["outcome"].item() == "unclear"


def test_arch_takes_a_product_and_refuses_anything_else():
    folder = FAULTS / "unknown-arch"
    document = wb.load(folder / NAME)
    assert document.coverage(folder / "shapes.txt", arch="MI300X").table()["time_ms"].item() == 0.0085
    with pytest.raises(wb.WorkbenchError, match="gfx942 with 304 CUs, gfx950 with 256 CUs"):
        document.coverage(folder / "shapes.txt", arch="banana")
    assert wb.load(SAMPLES / "tensile/library", arch="MI210").archs == ("gfx90a",)


def test_a_logged_miss_that_the_table_answers_is_doubted():
    folder = FAULTS / "aiter-miss-called-exact"
    document = wb.load(folder / NAME)
    (warning,) = document.coverage(folder / "serve.log", arch="gfx942").summary().warnings
    assert "2 shapes as not found" in warning and "gfx942 with 80 CUs" in warning
    assert document.coverage(folder / "serve.log", arch="MI300X").table()["outcome"].to_list() == ["miss"] * 2


def test_a_gate_asks_only_where_the_change_depends_on_the_gpu(table, tmp_path):
    after = written(tmp_path / "after" / NAME, table.read_text().replace(",2,b", ",9,c"))
    outcomes = [wb.diff(table, after, workload=wb.workload(miss(16), arch=arch)) for arch in (None, "MI300X", "MI355X")]
    assert [impact.gate_outcome() for impact in outcomes] == ["could not judge", "failed", "passed"]
    assert wb.diff(table, after, workload=miss(32)).gate() == []


def test_faster_does_not_mix_gpus():
    runs = (SAMPLES / f"measured/{gpu}_device_run1.json" for gpu in ("h100", "h200"))
    assert "may be another kind of GPU" in wb.merge(*runs, policy="faster").notes[0]


@pytest.mark.parametrize("name", ["miopen/gfx90a68_after.fdb.txt", "tensile/tunableop_after.csv"])
def test_a_file_for_another_gpu_answers_nothing(name):
    document, log = wb.load(SAMPLES / name), SAMPLES / "workloads/training.log"
    assert document.coverage(log, arch="MI250X").table()["found"].any()
    assert document.coverage(log, arch="MI300X").table()["outcome"].unique().to_list() == ["miss"]
