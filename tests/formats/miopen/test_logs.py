"""The commands that MIOpen logs, the keys that they come to, and shapes as the tables show them."""

import pytest

import workbench as wb
from workbench.actions.registry import load_source
from workbench.core.source import Source
from workbench.problems.convolution import Convolution

CALL, SEARCH = (f"MIOpen(HIP): Command [LogCmd{kind}Convolution] ./bin/MIOpenDriver" for kind in ("", "Find"))
SHAPE, END = "-n 2 -c 4 -H 8 -W 8 -k 6 -y 3 -x 3", "-m conv -g 1 -F 1 -t 1"
KEY = "4-8-8-3x3-6-6-6-2-0x0-1x1-1x1-0-NCHW-FP32-F"
HALF = KEY.replace("FP32", "FP16")


def db_of(*keys, time=1):
    text = "".join(f"{key}=ConvDirectNaiveConvFwd:{time},0,miopenConvolutionFwdAlgoDirect\n" for key in keys)
    return load_source(Source("gfx90a68.HIP.fdb.txt", text.encode()))


def answers(db, *lines):
    return db.coverage(wb.workload(list(lines))).table()


@pytest.mark.parametrize(
    ("options", "layouts"),
    [
        ("-c 4 -H 8 -W 8 -y 1 -x 1 --in_layout NHWC --out_layout NHWC", "NHWC-NHWC-NHWC"),
        ("-c 4 -H 8 -W 8 -y 1 -x 1 --fil_layout NHWC", "NCHW"),
        ("-c 1 -H 8 -W 8 --fil_layout NHWC --out_layout NHWC", "NHWC-NHWC-NHWC"),
        ("-c 4 -H 3 -W 3 --in_layout NHWC --fil_layout NHWC", "NHWC-NHWC-NHWC"),
        ("-c 32 -g 32 -H 8 -W 8 --in_layout NHWC --out_layout NHWC", "NHWC-NHWC-NHWC"),
        ("-c 4 -H 8 -W 8 --in_layout NHWC --out_layout NHWC", "NHWC-NCHW-NHWC"),
        ("-c 4 --fil_d 1 -y 1 -x 1 --spatial_dim 3 --in_layout NDHWC --out_layout NDHWC", "NDHWC-NDHWC-NDHWC"),
    ],
)
def test_the_key_has_a_layout_that_all_three_tensors_fit(options, layouts):
    line = f"{CALL} conv -n 2 {options} -F 1 -t 1"
    (key,) = wb.workload([line]).table()["problem"]
    assert f"-0-{layouts}-FP32" in key
    assert db_of(key).resolve(line).found and answers(db_of(key), line)["outcome"].item() == "exact"


@pytest.mark.parametrize(
    ("command", "keys", "outcome", "entry"),
    [
        ("convfp16 {} -M 0", [HALF], "exact", HALF),
        ("conv {} -M 1 -S 85", [f"{KEY}_cxTF32", KEY], "exact", KEY),
        ("conv {} -M 1", [f"{KEY}_cxTF32"], "miss", None),
        ("conv {} -M 0", [KEY, f"{KEY}_cxTF32"], "exact", f"{KEY}_cxTF32"),
        ("conv {} -M 0", [KEY], "stand-in", KEY),
    ],
)
def test_the_math_type_counts_for_fp32_alone(command, keys, outcome, entry):
    db, line = db_of(*keys), f"{CALL} {command.format(f'{SHAPE} {END}')}"
    assert answers(db, line).select("outcome", "entry").row(0) == (outcome, entry)
    assert db.resolve(line).found == bool(entry)


def test_tf32_is_measured_again_as_tf32():
    assert "-M 0" in db_of(KEY).driver_command(f"{KEY}_cxTF32")


def test_a_search_is_listed_with_no_call():
    lines = (f"{SEARCH} conv {SHAPE} {END}", f"{CALL} conv {SHAPE} {END}", f"{SEARCH} convfp16 {SHAPE} {END}")
    assert answers(db_of(KEY), *lines).select("outcome", "calls").rows() == [("exact", 1), ("miss", 0)]


@pytest.mark.parametrize("command", ["conv {} --fast 1 2", "conv {} -M 7", "conv {} --in_layout NCHWc", "convfp4 {}"])
def test_what_is_not_known_is_counted_as_unclear(command):
    line = f"{CALL} {command.format(f'{SHAPE} {END}')}"
    assert answers(db_of(KEY), line, line).select("outcome", "calls").rows() == [("unclear", 2)]


@pytest.mark.parametrize("prefix", [CALL, SEARCH])
def test_a_cut_line_is_unreadable(prefix):
    work = wb.workload([f"{prefix} conv {SHAPE}"])
    assert not work.queries and len(work.unreadable) == 1


@pytest.mark.parametrize(
    "key",
    [
        KEY,
        "6-4-7-3x1-4-8-14-2-1x0-2x2-1x1-0-NHWC-NCHW-NCHW-BF16-B_g2",
        "4-8-8-8-3x3x3-6-4-4-4-2-0x0x0-1x1x1-2x2x2-0-NDHWC-NDHWC-NDHWC-FP16-F_ciFP8",
        "6-5-7-8-1x3x3-4-5-9-10-2-0x0x0-1x1x1-1x1x1-0-NCDHW-INT8INT8INT32-W",
    ],
)
def test_a_shape_is_found_as_it_is_shown(key):
    db, shown = db_of(HALF, key), str(Convolution.from_key(key))
    typed = shown.replace("×", "x").replace("→", "->").replace("²", "^2").lower()
    assert db.resolve(shown).row_id == db.resolve(typed).row_id == 1
    assert db.coverage([shown, typed]).table()["entry"].to_list() == [key, key]


def test_solvers_takes_natural_spellings_and_refuses_others():
    db = db_of(KEY, HALF, KEY[:-1] + "W")
    assert db.solvers(direction="forward")["entries"].to_list() == [2]
    assert db.solvers("weight gradient", "float32", "nchw")["entries"].to_list() == [1]
    assert db.solvers(dtype="bfloat16").is_empty()
    with pytest.raises(wb.WorkbenchError, match="Use one of F, W, B"):
        db.solvers(direction="sideways")


def test_a_winner_with_a_time_of_0_has_no_time():
    assert db_of(KEY, time=0).active_entries["time_ms"].to_list() == [None]
