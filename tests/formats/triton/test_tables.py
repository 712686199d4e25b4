"""The tables of vLLM and SGLang."""

import json

import polars as pl
import pytest

import workbench as wb
from tests.formats.triton.support import GEMM, MOE, list_codes, row, table_text, write
from tests.support.paths import SAMPLES, corpus
from workbench.core.errors import ReadError, SaveRefused

SPACED = "E=8,N=512,device_name=NVIDIA_H20,dtype=fp8_w8a8,block_shape=[128, 128]"
SLOW = "Performance might be sub-optimal! Config file not found at"
USUAL = {1: 16, 4: 16, 16: 16, 64: 32, 256: 64, 1024: 128}


def test_the_libraries_own_answers():
    cases = json.loads((corpus().parent / "vectors/triton/lookups.json").read_text())["cases"]
    for case in cases:
        folder = wb.load(corpus().parent / case["folder"])
        words = case["question"] | ({"family": case["family"]} if folder.kind == "aiter-triton" else {})
        question = " ".join(f"{name}={value}" for name, value in words.items())
        if case["family"].startswith(("MOE", "MHC")):
            with pytest.raises(wb.WorkbenchError, match="no look-up"):
                folder.resolve(question)
            continue
        answer = folder.resolve(question)
        assert (answer.file, answer.bucket, answer.config) == (case["file"], case["bucket"], case["config"]), question
        assert answer.found == ("error" not in case) and answer.to_dict().get("is_tuned") == case.get(
            "is_tuned", answer.to_dict().get("is_tuned")
        )
    assert len(cases) == 50


@pytest.mark.parametrize("keys", [[2, 4, 9], [9, 4, 2], [4, 2, 10], [0, 1, 2], [7]])
def test_ranges_and_answers_follow_the_nearest_key_and_then_the_first(tmp_path, keys):
    table = wb.load(write(tmp_path, MOE, dict.fromkeys(keys, 16)))
    for size in range(1, 14):
        wanted = str(min(keys, key=lambda key: abs(key - size)))
        (served,) = (part.row for part in table.files[0].ranges if part.first <= size <= (part.last or size))
        assert table.resolve(f"M={size}").bucket == served.bucket == wanted


def test_sorting_a_table_is_a_change_only_where_it_moves_a_tie(tmp_path):
    before, after = (
        write(tmp_path, f"a/{MOE}", {4: 32, 2: 16, 9: 64}),
        write(tmp_path, f"b/{MOE}", {9: 64, 2: 16, 4: 32}),
    )
    diff = wb.diff(before, after)
    assert diff.changes().select("problem", "what_changed").rows() == [
        ("M=2", "now stands before 4, and so gets the tie at M=3")
    ]
    assert diff.summary().sentence.endswith("Other parameters for M = 3.")
    assert wb.diff(after, write(tmp_path, f"c/{MOE}", {2: 16, 4: 32, 9: 64})).changes().is_empty()


def test_a_diff_gives_ranges_and_a_picture_and_does_not_judge_speed():
    name = "E=24,N=1536,device_name=AMD_Instinct_MI300X.json"
    diff = wb.diff(SAMPLES / "triton/vllm_before" / name, SAMPLES / "triton/vllm_after" / name)
    assert diff.table("ranges").filter(change="changed")["m_range"].to_list() == [
        "41–96",
        "97–160",
        "161–192",
        "641–2560",
    ]
    assert diff.changes().filter(change="added")["what_changed"][0].startswith("in place of 256: BLOCK_SIZE_N 128 → 64")
    assert diff.changes().filter(problem="M=1024")["what_changed"][0] == "GROUP_SIZE_M 8 → 16"
    assert "8→16" in wb.plot(diff).data[1].text
    assert diff.describe_gate() == ["Gate passed. Speed was not judged: no time is recorded."]


def test_a_removed_size_is_lost_unless_its_range_is_served_as_well(tmp_path):
    table = wb.load(write(tmp_path, MOE, USUAL))
    assert wb.diff(table, table.remove_entry("M=64")).gate() == ["1 entry lost."]
    assert wb.diff(table, table.remove_entry("M=4")).gate() == []


def test_a_rename_is_a_change(repo):
    other = MOE.replace("N=512", "N=1024")
    repo.commit({MOE: table_text(USUAL)})
    repo.commit({MOE: None, other: table_text(USUAL)})
    assert wb.review("HEAD").gate_outcome() == "failed"
    assert "No longer serves N=512." in wb.diff(f"HEAD~:{MOE}", other).summary().sentence
    assert wb.history(other).table()["commit"].unique().to_list() == [repo.git("rev-parse", "HEAD")]
    with pytest.raises(wb.WorkbenchError, match="Keep a file for each"):
        wb.merge(f"HEAD~:{MOE}", other)


def test_mending_a_name_that_nobody_asked_for_passes(repo):
    wrong = MOE.replace(".json", ",dtype=bf16.json")
    repo.commit({wrong: table_text(USUAL)})
    repo.commit({wrong: None, MOE: table_text(USUAL)})
    assert wb.review("HEAD").table()["change"].to_list() == ["renamed"] and wb.review("HEAD").gate() == []


@pytest.mark.parametrize(
    ("name", "rows", "code"),
    [
        (MOE, USUAL, None),
        (MOE, {"triton_version": "3.4.0", **USUAL}, None),
        (GEMM, {"triton_version": "3.4.0", **USUAL}, "bad-key"),
        (f"triton_3_5_1/{MOE}", {"triton_version": "3.4.0", **USUAL}, "bad-key"),
        (MOE, {**USUAL, "2k": 16}, "bad-key"),
        (MOE, {"016": 32, **USUAL}, "repeated-key"),
        (MOE, {}, "empty-table"),
        (MOE, {**USUAL, 64: None}, "no-config"),
        ("N=8,K=8,device_name=L40,dtype=fp8_w8a8_channelwise.json", {**USUAL, 64: None}, None),
        (MOE, {**USUAL, 64: row(48)}, "odd-parameter"),
        (MOE, {256: 16, 1024: 16}, "far-from-tuned"),
        (MOE, {1: 16, 4: 16, 16: 16}, "far-from-tuned"),
        (MOE.replace(".json", ",dtype=float8.json"), USUAL, "ignored-name"),
        (MOE.replace("_Instinct_", " Instinct "), USUAL, "ignored-name"),
        (MOE.replace(",N", ", N"), USUAL, "ignored-name"),
        ("vllm/configs/E=8,N=512,device_name=NVIDIA_H200_NVL.json", USUAL, "ignored-name"),
        (f"vllm/configs/{SPACED}.json", USUAL, "ignored-name"),
        (f"{SPACED}.json", USUAL, "no-version-folder"),
    ],
)
def test_findings(tmp_path, name, rows, code):
    table = wb.load(write(tmp_path, name, rows))
    assert table.kind == "triton-table" and [one for one in list_codes(table) if one != "unsorted-keys"] == [
        code
    ] * bool(code)
    assert bool(table.save_refusal()) == (code == "bad-key")


def test_repair_leaves_what_the_library_reads(tmp_path):
    path = write(tmp_path, GEMM, table_text({"triton_version": "3", **USUAL}).encode("utf-8-sig"))
    with pytest.raises(SaveRefused, match="byte order mark"):
        wb.load(path).save()
    assert wb.load(path).repair().save().read_text() == table_text(USUAL)


@pytest.mark.parametrize(
    ("damage", "cause", "line"),
    [
        (lambda text: text[:100], "truncated", 6),
        (lambda text: text.replace("2\n    }\n}", "2\n    },\n}"), "a comma stands before", 9),
        (lambda text: "// tuned\n" + text, "no comments", 1),
        (lambda text: text.replace('"', "'"), "double quotes", 2),
    ],
)
@pytest.mark.parametrize("name", [MOE, "copy.txt"])
def test_bad_json_names_its_line_and_cause(tmp_path, name, damage, cause, line):
    with pytest.raises(ReadError, match=cause) as raised:
        wb.load(write(tmp_path, name, damage(table_text({1: 16}))))
    assert raised.value.line == line


def test_sglang_falls_back_to_the_newest_version_and_to_the_plain_table(tmp_path):
    for version, size in (("3_2_0", 16), ("3_10_0", 32), ("3_4_0", 64)):
        write(tmp_path, f"configs/triton_{version}/{SPACED}.json", dict.fromkeys(USUAL, size))
    write(tmp_path, f"configs/triton_3_2_0/{SPACED}_down.json", dict.fromkeys(USUAL, 128))
    (tmp_path / "configs/triton_old").mkdir()
    folder, ask = wb.load(tmp_path), "E=8 N=512 dtype=fp8_w8a8 block_shape=128x128 M=5"
    asked = ("triton_version=3.4.0", "triton_version=3.3.0", "triton_version=3.4.0 down=true")
    assert [folder.resolve(f"{ask} {more}").config["BLOCK_SIZE_M"] for more in asked] == [64, 32, 128]
    assert {"bad-version-folder", "overridden-tile"} == set(list_codes(folder))


def test_a_log_says_which_table_is_missing_and_how_the_nearest_differs(tmp_path):
    for name in (MOE, GEMM, f"triton_3_2_0/{SPACED}.json"):
        write(tmp_path, f"configs/{name}", USUAL)
    log = f"""
        INFO [fused_moe.py:1] Using configuration from /x/configs/{MOE} for MoE layer.
        (Worker pid=7) WARNING Using default MoE config. {SLOW} ['/x/{MOE.replace("512", "256")}']
        Using default MoE config. {SLOW} /a/{SPACED.replace(", ", ",")}.json, /b/{SPACED.replace(", ", ",")}.json
        [TP0] Using default W8A8 Block FP8 kernel config. {SLOW} /x/{GEMM.replace("H20", "H800")}
        Config file not found at /x/triton_3_5_1/{SPACED}.json. Fallback to triton version 3.2.0 and use MoE kernel
        Using configuration from /etc/other.json
    """
    coverage = wb.load(tmp_path).coverage(wb.workload(log))
    assert coverage.table().sort("id").select("outcome", pl.col("nearest").str.extract(r"json (.*)")).rows() == [
        ("exact", None),
        ("miss", "has N=512 in place of N=256 (as for another tensor-parallel size)"),
        ("miss", "is SGLang's, and only SGLang writes a space after the comma of block_shape"),
        ("miss", "has device_name=NVIDIA_H20 in place of device_name=NVIDIA_H800"),
        ("nearest", None),
    ]
    assert coverage.table().filter(id=1).row(0, named=True)["nearest"].startswith(f"configs/{MOE} has")
    (listed,) = coverage.write_missing(tmp_path / "missing.txt")
    assert listed.read_text().splitlines()[0] == MOE.replace("512", "256")
    assert wb.workload(listed).table().height == 3
    assert wb.workload(f"Using default MoE config. {SLOW} /x/E=8,N=5\n").unreadable


def test_a_review_under_a_log_says_what_the_server_gains(repo):
    repo.commit({f"configs/{MOE}": table_text(USUAL)})
    repo.commit({f"configs/{GEMM}": table_text(USUAL), f"configs/{MOE}": table_text(USUAL | {1024: 256})})
    log = (
        f"Using configuration from /{MOE} for MoE layer.\nUsing default W8A8 Block FP8 kernel config. {SLOW} /{GEMM}\n"
    )
    impact = wb.review("HEAD", workload=log)
    assert set(impact.table()["change"]) == {"changed", "added"} and impact.gate() == []
    assert impact.table().filter(change="changed")["what_changed"][0] == "other parameters for M = 641 and up"


@pytest.mark.parametrize("question", ["", "M=-1", "M=1 M=2", "Q=1", "M=1 block_shape=7", "M=1 down=maybe", "E=8 M=1"])
def test_a_question_that_is_unclear_is_refused(tmp_path, question):
    for name in (MOE, GEMM):
        write(tmp_path, name, USUAL)
    with pytest.raises(wb.WorkbenchError):
        wb.load(tmp_path).resolve(question)


def test_a_group_of_no_rows_is_refused(tmp_path):
    table = wb.load(write(tmp_path, MOE, {16: row(GROUP_SIZE_M=8)}))
    with pytest.raises(wb.WorkbenchError, match="at least 1"):
        table.set_kernel("M=16", GROUP_SIZE_M=0)
