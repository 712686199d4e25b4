"""What is worth tuning next."""

import polars as pl
import pytest

import workbench as wb
from tests.formats.aiter.support import BEFORE, table
from tests.formats.miopen.support import AFTER
from tests.support.paths import MEASURED, SAMPLES, corpus
from workbench.cli import main

TILED = "a8w8_blockscale_1x128x128_256x128x128x128_16x16_16x16_1x2_8x32x1_8x32x1_1x16x1x16_8_1x2_intrawave_v1"
TRAINING = SAMPLES / "workloads/training.log"


def by_size(room, column):
    return dict(room.table().select("M", column).rows())


def test_rows_come_by_their_time_less_their_limit():
    rows = wb.headroom(AFTER).table()
    assert (rows["time_ms"] - rows["limit_ms"]).is_sorted(descending=True, nulls_last=True)
    assert rows.height == wb.load(AFTER).table().filter(pl.col("time_ms") > 0).height


def test_a_larger_size_of_the_same_layer_proves_a_time():
    room = wb.headroom(table({"M": 8, "us": 30}, {"M": 16, "us": 25}, {"M": 32, "us": 20}, {"M": 64, "N": 8, "us": 2}))
    assert by_size(room, "proven_ms") == {8: 0.02, 16: 0.02, 32: None, 64: None}
    assert by_size(room, "reason")[8].startswith("a larger size is faster: M=32, by 33.3%")


def test_a_cliff_is_blamed_on_a_wave_only_where_one_starts():
    # With N=2048, tiles of 128 fill 256 CUs exactly at M=2048.
    times = {1024: 40, 1025: 60, 2048: 61, 2049: 100, 2050: 101}
    room = wb.headroom(table(*({"M": m, "us": us, "kernelName": TILED} for m, us in times.items())))
    assert [m for m, is_new in by_size(room, "new_wave").items() if is_new] == [2049]
    assert "272 tiles on 256 CUs need 2" in by_size(room, "reason")[2049]


def test_waves_that_only_grow_with_the_size_explain_no_cliff():
    rows = ({"M": m, "us": us, "kernelName": TILED} for m, us in ((4096, 100), (8192, 500)))
    assert not wb.headroom(table(*rows)).table()["new_wave"].any()


def test_a_short_problem_is_bound_by_its_launch_and_a_long_one_is_far_under_the_roof():
    reasons = by_size(wb.headroom(table({"M": 1, "N": 64, "us": 4}, {"M": 2, "us": 400})), "reason")
    assert reasons == {2: "far under the roof", 1: "so short that its launch bounds it"}


def test_a_workload_weighs_by_calls_and_leaves_out_the_rest():
    rows = wb.headroom(AFTER, workload=TRAINING).table()
    assert 0 < rows.height < wb.headroom(AFTER).table().height and rows["calls"].n_unique() > 1
    assert ((rows["time_ms"] - rows["limit_ms"]) * rows["calls"]).is_sorted(descending=True)


def test_the_first_problems_are_written_as_the_tuners_list(tmp_path):
    room = wb.headroom(BEFORE)
    (path,) = room.write_list(tmp_path / "untuned.csv", top=3)
    assert pl.read_csv(path)["M", "N", "K"].rows() == room.table()["M", "N", "K"].head(3).rows()


def test_without_known_work_the_cause_is_named():
    room = wb.headroom(MEASURED / "h100_device_run1.json", arch="H100")
    assert room.table()["share_of_limit"].count() == 0 and "lacks the sizes or types" in room.summary().sentence


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (SAMPLES / "rocfft/gfx90a_after.dat", {}, "records no times"),
        (AFTER, {"arch": "MI300X"}, "are for gfx90a"),
        (AFTER, {"arch": "banana"}, "banana"),
        (AFTER, {"peak_tflops": 0}, "above 0"),
        (AFTER, {"bandwidth_tb_s": float("nan")}, "above 0"),
    ],
)
def test_bad_input_is_named(source, options, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        wb.headroom(source, **options)


def test_the_command_ranks_and_writes_the_list(tmp_path, capsys):
    assert main(["headroom", str(AFTER), "--workload", str(TRAINING), "--list", str(tmp_path / "l"), "--top", "2"]) == 0
    assert "of the GPU's limit" in capsys.readouterr().out and (tmp_path / "l").read_text().count("MIOpenDriver") == 2
    assert main(["headroom", str(SAMPLES / "rocfft/gfx90a_after.dat")]) == 2


def test_the_mi300x_find_db_spends_its_time_far_under_the_roof():
    rows = wb.headroom(corpus("miopen/gfx942130.HIP.fdb.txt.bz2"), arch="MI300X").table()
    far = rows.filter(pl.col("share_of_limit") < 0.05, pl.col("time_ms") > 1)
    assert (far.height, round(far["time_ms"].sum() / rows["time_ms"].sum(), 2)) == (166, 0.28)
    assert not rows["impossible"].any()


def test_the_cliffs_of_a_real_table_each_start_a_wave():
    assert wb.headroom(corpus("aiter/configs/a8w8_blockscale_tuned_gemm.csv")).table()["new_wave"].sum() == 13


def test_an_answer_is_shown_in_its_view():
    app = wb.show(wb.headroom(BEFORE, arch="MI350X"))
    assert app._tabs.read_settings().items() >= {"View": "Roofline", "GPU": "MI350X"}.items()
    assert wb.show(wb.portfolio(AFTER, 0.1))._tabs.read_settings()["Within"] == "0.1"


@pytest.mark.parametrize("name", ["tunableop_after.csv", "tuning.txt"])
def test_an_override_files_list_asks_for_its_own_rows(name, tmp_path):
    room = wb.headroom(SAMPLES / "tensile" / name)
    (path,) = room.write_list(tmp_path / "to_tune.txt", top=2)
    assert set(room.document.coverage(path).table()["row_id"]) == set(room.table()["id"].head(2))
