import csv

import polars as pl
import pytest

import workbench as wb
from tests.support.paths import corpus

ROOT = corpus("aiter")
TABLES = [path for path in sorted(ROOT.rglob("*.csv")) if "untuned" not in path.name]
# One table has rows past its tuner's limit, and one is from before there was a cu_num.
REAL_ERRORS = {"a8w8_tuned_gemm": {"high-error"}, "a8w8_blockscale_tuned_gemm_2025-02-27": {"missing-column"}}


def dated(date):
    return ROOT / f"history/a8w8_blockscale_tuned_gemm_{date}.csv"


def records(path):
    return list(csv.DictReader(path.read_text().splitlines()))


@pytest.mark.parametrize("path", TABLES, ids=lambda path: path.stem)
def test_a_real_table_opens_whole_and_finds_its_own_rows(path, tmp_path):
    document = wb.load(path)
    times = [float(record.get("us") or 0) / 1000 for record in records(path)]
    assert document.table()["time_ms"].to_list() == pytest.approx([t if 0 < t < 1e9 else None for t in times])
    assert {finding.code for finding in document.errors} == REAL_ERRORS.get(path.stem, set())
    assert document.save(tmp_path / path.name).read_bytes() == path.read_bytes()
    unreachable = [finding.row_id for finding in document.check() if finding.code == "unreachable-row"]
    used = document.table().filter("in_force", ~pl.col("id").is_in(unreachable))
    for row_id, problem in used.select("id", "problem").gather_every(used.height // 10 + 1).rows():
        assert document.resolve(problem).row_id == row_id


def test_the_real_folder_joins_without_a_collision():
    folder = wb.load(ROOT / "configs")
    assert folder.table().height == sum(len(records(path)) for path in TABLES if "configs" in path.parts[-3:])
    assert {finding.code for finding in folder.errors} == {"high-error"}
    assert "short-row" in {finding.code for finding in folder.check()}


def test_a_retune_that_also_added_cu_num():
    before, after = dated("2025-02-27"), dated("2025-05-01")
    table = wb.diff(before, after).table()
    assert table["before_id"].count() == len(records(before)) and table.height == len(records(after))
    paired = table.filter(pl.col("before_id").is_not_null()).select("before_id", "id", "change")
    for old, new, change in ((records(before)[a], records(after)[b], change) for a, b, change in paired.rows()):
        assert [old[name] for name in "MNK"] == [new[name] for name in "MNK"]
        assert (change == "changed") == any(old[name] != new[name] for name in ("kernelName", "splitK"))


def test_a_merge_across_columns_only_adds_lines():
    ours = dated("2025-05-01")
    merged = wb.merge(ours, dated("2025-11-10"), policy="ours").document
    assert merged.to_bytes().startswith(ours.read_bytes()) and merged.errors == []
    assert merged.table().height == wb.diff(ours, dated("2025-11-10")).table().height
