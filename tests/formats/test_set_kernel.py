"""One editor, and one `set_kernel`, for every format that stores a winner."""

import pytest

import workbench as wb
from tests.support.paths import SAMPLES, corpus
from tests.support.samples import PAIRS
from tests.support.tables import NAME, written
from workbench.core.edits import write_script

HEADER = "gfx,cu_num,M,N,K,libtype,kernelId,splitK,us,kernelName,tflops,bw,errRatio,note\r\n"
CK = "a8w8_blockscale_1x128x128_256x{}x128_16x16_32x32_2x2_8x32x1_8x32x1_1x32x1x8_8_1x1_intrawave_v{}"
SMALL, WIDE, LARGE, LARGE_V1 = (CK.format(*own) for own in (("16x64", 3), ("16x128", 3), ("128x64", 3), ("128x64", 1)))
LINES = [
    f'gfx950,256,16,512,1024,ck,1,0,4.50,{SMALL},1.0,2.0,0.0,"mine, really"\r\n',
    f"gfx950,256,4096,512,1024,ck,7,0,40.0,{LARGE},9.0,2.0,0.0,\r\n",
    "gfx950,256,32,512,1024,cktile,11,2,5.0,tiled,1.0,2.0,0.01,\r\n",
    f"gfx950,256,16,520,1024,ck,2,1,4.6,{WIDE},1.0,2.0,0.0,\r\n",
    f"gfx950,256,8192,512,1024,ck,8,0,80.0,{LARGE_V1}\r\n",
    "gfx942,304,16,512,1024,asm,3,0,6.0,elsewhere,1.0,2.0,0.0,\r\n",
]
STORE_A_WINNER = ("hipdnn", "aiter-tuned", "tensile-logic", "gemm-overrides", "miopen-find-db")


@pytest.fixture
def table(tmp_path):
    (tmp_path / NAME).write_bytes("".join([HEADER, *LINES]).encode())
    return wb.load(tmp_path / NAME)


@pytest.mark.parametrize(
    ("arguments", "choice"),
    [
        ({"like": 2}, "cktile,11,2,,tiled"),
        ({"like": "gfx=gfx950 cu_num=256 M=32 N=512 K=1024", "splitK": 0}, "cktile,11,0,,tiled"),
        ({"splitK": 3}, f"ck,1,3,,{SMALL}"),
        ({"split_k": "3"}, f"ck,1,3,,{SMALL}"),
        ({"backend": "cktile"}, "cktile,11,2,,tiled"),
        ({"kernelName": WIDE}, f"ck,2,1,,{WIDE}"),
        ({"kernelId": 8}, f"ck,8,0,,{LARGE_V1}"),
        ({"tile_m": 128}, f"ck,7,0,,{LARGE}"),
        ({"libtype": "asm", "kernelId": 5, "kernelName": "new_one"}, "asm,5,0,,new_one"),
    ],
)
def test_a_back_end_an_id_and_a_name_move_together_and_only_that_line_changes(table, arguments, choice):
    edited = table.set_kernel(0, **arguments)
    line = f'gfx950,256,16,512,1024,{choice},,,,"mine, really"\r\n'
    assert edited.to_bytes().decode() == "".join([HEADER, line, *LINES[1:]])
    assert edited.table()["time_ms"][0] is None and len(edited.edits) == 1
    replayed = {}
    exec(write_script(edited), replayed)
    assert replayed["doc"].to_bytes() == edited.to_bytes()


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        ({}, "Say which kernel"),
        ({"like": 5}, "tuned for gfx=gfx942"),
        ({"like": 99}, "has no entry 99"),
        ({"like": [1, 2]}, "one entry"),
        ({"M": 8}, "no parameter 'M'. Choose from: splitK"),
        ({"us": 1}, "no parameter 'us'"),
        ({"splitK": -1}, "whole number of 0 or more"),
        ({"splitK": "2,3"}, "whole number"),
        ({"kernelName": "elsewhere"}, "No kernel that the table uses"),
        ({"tile_k": 128, "tile_n": 64, "scheduler": "intrawave", "pipeline_version": 3, "tile_m": 7}, "No kernel"),
        ({"libtype": "ck", "kernelId": 1, "kernelName": "=cmd"}, "cannot be the kernelName"),
    ],
)
def test_a_kernel_that_may_not_run_is_refused(table, arguments, told):
    with pytest.raises(wb.WorkbenchError, match=told):
        table.set_kernel(0, **arguments)


def test_parameters_that_several_kernels_have_are_not_guessed_from(table):
    with pytest.raises(wb.WorkbenchError, match=r"2 kernels have tile_m=128.*like=1"):
        table.set_kernel(2, tile_m=128)


def test_the_same_kernel_keeps_its_time(table):
    assert table.set_kernel(0, like=0) is table.set_kernel(0, splitK=0.0) is table


def test_an_exact_repeat_follows_so_that_the_two_do_not_collide(tmp_path):
    repeated = wb.load(written(tmp_path / NAME, "".join([HEADER, *LINES, LINES[1]])))
    edited = repeated.set_kernel(1, like=2)
    assert edited.save_refusal() is None and edited.table()["kernel"].to_list().count("tiled") == 3


def test_the_kernels_of_neighbouring_sizes_are_offered_first(table):
    offers = table.list_kernel_offers([0])
    assert [offer.like for offer in offers] == [0, 2, 1, 4, 3]
    assert offers[1].evidence == "5.00 µs at M=32; used by 1 entry"


def test_a_folder_is_read_only():
    with pytest.raises(wb.WorkbenchError, match="read-only"):
        wb.load(SAMPLES / "aiter/configs").set_kernel(0, splitK=1)


def test_every_real_table_takes_its_nearest_other_kernel():
    edited_tables = 0
    for path in sorted(corpus("aiter").rglob("*.csv")):
        if "untuned" in path.name:
            continue
        old = wb.load(path)
        row = old.table().filter("in_force")["id"].first()
        for offer in old.list_kernel_offers([row])[1:2] if row is not None else ():
            new = old.set_kernel(row, like=offer.like)
            lines = zip(old.to_bytes().splitlines(), new.to_bytes().splitlines(), strict=True)
            assert sum(was != now for was, now in lines) == 1, path
            own, donor = (new.table().filter(id=one) for one in (row, offer.like))
            assert (
                own.select(new.kernel_columns).equals(donor.select(new.kernel_columns)) and own["time_ms"][0] is None
            ), path
            edited_tables += 1
    assert edited_tables > 12


@pytest.mark.parametrize("kind", STORE_A_WINNER)
def test_the_editor_changes_nothing_until_it_is_told_to(kind):
    app = wb.show(SAMPLES / PAIRS[kind][1])
    start = app.document
    app.selection = [row := start.table()["id"][0]]
    app._state.show_card("Kernel")
    editor = app._tabs.views[app._state.first_tab].side.card
    editor.menu.choose("1")
    assert app.document is start
    editor._use_kernel()
    changes = wb.diff(start, app.document).table().filter("retuned")
    assert changes["id"].to_list() == [row] and len(app.document.edits) == 1
    replayed = {}
    exec(write_script(app.document), replayed)
    assert replayed["doc"].to_bytes() == app.document.to_bytes()
