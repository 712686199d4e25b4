import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import workbench as wb
from tests.formats.tensile.support import KERNELS, kernel_name, tunableop_text, tuning_text
from tests.support.paths import SAMPLES
from workbench.actions.registry import load_source
from workbench.core.errors import EditError, ReadError
from workbench.core.source import Source
from workbench.core.tree import OnDisk
from workbench.formats.tensile.overrides.recognition import is_overrides

FOLDER = SAMPLES / "tensile"
TUNING, RESULTS = ((FOLDER / name).read_text() for name in ("tuning.txt", "tunableop_before.csv"))
HEADER = TUNING.splitlines(True)[1]


def load(text):
    return load_source(Source("overrides", text if isinstance(text, bytes) else text.encode()))


def named(index, kernel, version="0123abcd"):
    text = tuning_text([(64, 64, 64, index, 5.0)], version)
    return text.replace(",CUs", ",CUs,kernel_name").replace(",104\n", f",104,{kernel_name(KERNELS[kernel])}\n")


def test_both_dialects_give_one_table():
    columns = ("m", "n", "batch", "k", "transposes", "dtype", "solution_index", "time_ms")
    expected = [(8, 16, 1, 32, "TN", "Half", 7, 0.002)]
    assert load(tuning_text([(8, 16, 32, 7, 2.0)])).table().select(columns).rows() == expected
    assert load(tunableop_text([(8, 16, 32, "Gemm_Hipblaslt_TN_7", 0.002)])).table().select(columns).rows() == expected
    assert load(tunableop_text([(8, 8, 8, "Default", float("inf"))])).table()["time_ms"].to_list() == [None]


def test_a_bench_log_is_timings():
    assert not is_overrides(Source.read(OnDisk(FOLDER / "bench.log")))
    assert wb.load(FOLDER / "bench.log").kind == "timings"


def test_the_first_of_two_rows_with_one_key_wins():
    overrides = load(TUNING)
    assert [(finding.code, finding.where) for finding in overrides.check()] == [("colliding-key", "line 11")]
    assert overrides.resolve("1024x512x1024 TN").winner == "104"
    assert overrides.remove_row(0).resolve("1024x512x1024").winner == "106"
    assert not overrides.resolve("1024x512x1024 NN").found
    assert load(RESULTS).resolve("tn_1024_64_1024_ld_1024_1024_1024").row_ids == (0,)


def test_against_a_library():
    overrides = load(TUNING)
    assert overrides.verify(FOLDER / "library").select("status", "default_index", "effective_index").rows() == [
        ("ok", 105, 104),
        ("ok", 100, 108),
        ("unfit", 105, 105),
        ("stale", 101, 101),
        ("hidden", 105, None),
    ]
    codes = [finding.code for finding in overrides.check(wb.load(FOLDER / "library"))]
    assert codes == ["stale-index", "unfit-index", "colliding-key"]
    with pytest.raises(ReadError, match="not a built Tensile library"):
        overrides.check(FOLDER / "tuning.txt")


@pytest.mark.parametrize("text", [TUNING, RESULTS], ids=["hipblaslt", "tunableop"])
def test_no_row_is_ok_in_the_library_of_another_gpu(text):
    foreign, library = load(text.replace("gfx90a", "gfx942:xnack-")), FOLDER / "library"
    verdicts = foreign.verify(library)
    assert set(verdicts["status"]) - {"hidden"} == {"other-gpu"}
    assert verdicts["effective_index"].count() == 0
    assert re.search(r"library/TensileLibrary\S+ \(gfx90a\)$", verdicts["library"][0])
    (error,) = (finding for finding in foreign.check(library) if finding.severity == "error")
    assert error.code == "other-gpu"
    assert all(word in error.message for word in ("gfx942", "gfx90a", "TensileLibrary"))


def test_a_lone_shard_has_its_gpu_in_its_name():
    shard = next(path for path in (FOLDER / "library").glob("*gfx90a*") if "lazy" not in path.name)
    assert load(TUNING.replace("gfx90a", "gfx942")).verify(shard)["status"][0] == "other-gpu"


def test_a_named_row_keeps_a_name_where_nothing_else_ties_it_to_a_build():
    unversioned = load(named(107, 7).partition("\n")[2])
    with pytest.raises(EditError, match="kernel name of solution 104"):
        unversioned.set_solution(0, 104)
    assert unversioned.set_solution(0, 104, library=FOLDER / "library").save_refusal() is None


def test_the_compute_type_narrows_the_rows():
    plain = tuning_text([(8, 8, 8, 1, 1.0)]).replace("f16_r", "f32_r")
    reduced = plain.partition("\n")[2].replace("f32_r,1.0,1.0,1,", "xf32_r,1.0,1.0,2,")
    overrides, command = load(plain + reduced), "./hipblaslt-bench -m 8 -n 8 -k 8 --transA T --precision f32_r"
    assert overrides.resolve(f"{command} --compute_type xf32_r").winner == "2"
    assert overrides.resolve(f"{command} --compute_type f32_r").winner == "1"
    assert not overrides.resolve(f"{command} --compute_type f32_bf16_r").found
    assert not overrides.resolve(f"{command} --c_type f16_r").found
    assert overrides.resolve("8x8x8 xf32").winner == "2"
    assert overrides.resolve("8x8x8 TN").reason.endswith("Understood as m=8 n=8 batch=1 k=8 TN.")
    assert "2 rows" in overrides.resolve("8x8x8 TN").reason
    assert not any(overrides.resolve(f"8x8x8 {word}=f16").found for word in ("b_type", "c_type", "out"))
    assert "key holds no bias, lda" in overrides.resolve("8x8x8 xf32 bias lda=16").reason


def test_a_kernel_name_reveals_an_index_that_moved():
    overrides = load(named(107, 7))
    assert overrides.verify(FOLDER / "library")["status"].to_list() == ["ok"]
    moved = overrides.verify(FOLDER / "library_retuned").row(0, named=True)
    assert (moved["status"], moved["same_kernel"][0]) == ("stale", 110)
    assert wb.diff(overrides, load(named(110, 7, "later"))).changes().is_empty()
    assert b"kernel_name" not in overrides.set_solution(0, 110).to_bytes()


def test_edits_are_saved_in_the_librarys_form(tmp_path):
    path = load(TUNING).set_solution(0, 107).remove_row(4).save(tmp_path / "tuning.txt")
    assert path.read_text().splitlines() == [
        line.replace("36092.2,29.75,104", "0,0,107") for line in TUNING.splitlines()[:-2]
    ]
    problem = "GemmTunableOp_Half_TN tn_1024_64_1024_ld_1024_1024_1024"
    edited = load(RESULTS).set_solution(problem, 7).set_solution(1, "Default").set_validator("PT_VERSION", "3")
    lines = edited.to_bytes().decode().splitlines()
    assert lines[0] == "Validator,PT_VERSION,3"
    assert [line.split(",")[2:] for line in lines[5:7]] == [["Gemm_Hipblaslt_7", "0"], ["Default", "0"]]
    assert lines[7:] == RESULTS.splitlines()[7:]


@pytest.mark.parametrize(("row", "solution"), [(0, 0), (0, "Default"), (0, 1.5), (99, 1), ("nothing", 1)])
def test_a_bad_edit_is_refused(row, solution):
    with pytest.raises(EditError):
        load(TUNING).set_solution(row, solution)


def semicolons(text):
    return (
        "".join(line if "Validator" in line else line.replace(".", "\0") for line in text.splitlines(True))
        .replace(",", ";")
        .replace("\0", ",")
    )


@pytest.mark.parametrize("clean", [TUNING, RESULTS], ids=["hipblaslt", "tunableop"])
@pytest.mark.parametrize(
    ("rewrite", "code"),
    [
        (lambda text: text.replace("\n", "\r\n"), "line-ends"),
        (lambda text: text.encode("utf-8-sig"), "encoding"),
        (lambda text: text.encode("utf-16"), "encoding"),
        (semicolons, "spelling"),
        (lambda text: text.replace(",", ", "), "spelling"),
        (lambda text: text.replace("\n", ",,\n"), "spelling"),
    ],
)
def test_files_as_people_save_them(clean, rewrite, code):
    overrides = load(rewrite(clean))
    assert overrides.table().equals(load(clean).table())
    assert code in [finding.code for finding in overrides.check() if finding.fix == "repair"]
    assert overrides.save_refusal().remedy == "repair"
    assert overrides.repair().to_bytes() == clean.encode()


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (TUNING.replace(HEADER, "").replace("abcd\n", f"abcd\n{HEADER}"), "no-header"),
        (TUNING.replace("abcd\n", "abcd\n# my tuning\n"), "stray-line"),
        (TUNING.replace("transA,transB", "Trans A,TRANSB"), "spelling"),
        (TUNING.replace("transA,transB", "transB,transA").replace("T,N,", "N,T,"), "column-order"),
    ],
)
def test_headers_that_hipblaslt_would_not_follow(text, code):
    assert load(text).check()[0].code == code
    assert load(text).repair().to_bytes() == TUNING.encode()


def test_a_file_without_its_version_is_not_saved_until_it_has_one():
    overrides = load(TUNING.partition("\n")[2])
    assert "ignores the file" in str(overrides.save_refusal())
    assert overrides.set_validator("Git Version", "0123abcd").to_bytes() == TUNING.encode()


@pytest.mark.parametrize(
    "text", [TUNING[:-25], TUNING + HEADER, TUNING + HEADER[:30], RESULTS[:-30], RESULTS[:-15]], ids=range(5)
)
def test_a_truncated_file_is_named_as_such(text):
    with pytest.raises(ReadError, match="truncated"):
        load(text)


def test_an_open_quote_does_not_swallow_the_rows():
    with pytest.raises(ReadError, match="line 1: a cell holds"):
        load(RESULTS.replace("2.9.0", '"2.9.0'))


def test_a_diff_claims_no_significance():
    diff = wb.diff(FOLDER / "tunableop_before.csv", FOLDER / "tunableop_after.csv")
    assert diff.changes()["change"].to_list() == ["changed", "changed", "added"]
    moved = diff.table().filter(change="changed")
    assert moved["verdict"].to_list() == ["faster", "slower"]
    assert all("as recorded, not proven" in reason for reason in moved["reason"])
    assert set(diff.table().filter(change="unchanged")["verdict"]) == {"inconclusive", "same"}
    assert "1 GEMM slower as recorded (not proven)" in diff.gate()[0]


def test_a_diff_compares_builds_first():
    diff = wb.diff(load(TUNING), load(TUNING).set_validator("Git Version", "4567"))
    assert "Git Version 0123abcd → 4567" in diff.summary().warnings[0]


def test_merge():
    before, after = (wb.load(FOLDER / f"tunableop_{side}.csv") for side in ("before", "after"))
    assert [conflict.chosen for conflict in wb.merge(before, after, policy="faster").conflicts] == ["theirs", "ours"]
    merged = wb.merge(before, after, policy="theirs").document
    assert wb.diff(load(merged.to_bytes()), after).changes().is_empty()
    assert wb.merge(merged, after).document.to_bytes() == merged.to_bytes()
    with pytest.raises(wb.WorkbenchError, match="different builds"):
        wb.merge(before, after.set_validator("PT_VERSION", "3"))


ROWS = st.lists(st.tuples(st.integers(1, 3), st.just(8), st.just(8), st.integers(1, 3), st.just(1.5)), max_size=4)


@settings(derandomize=True, max_examples=25, deadline=None)
@given(ROWS, ROWS)
def test_laws(ours, theirs):
    one, other = load(tuning_text(ours)), load(tuning_text(theirs))
    assert one.set_validator("Git Version", "x").set_validator("Git Version", "0123abcd").to_bytes() == one.to_bytes()
    assert wb.diff(one, one).changes().is_empty()
    assert (
        wb.diff(one, other).table().filter(change="added").height
        == wb.diff(other, one).table().filter(change="removed").height
    )
    merged = wb.merge(one, other, policy="theirs").document
    assert wb.merge(merged, other, policy="theirs").document.to_bytes() == merged.to_bytes()
    assert set(wb.diff(other, load(merged.to_bytes())).changes()["change"]) <= {"added"}
    assert one.resolve("2x8x8").winner == next((str(row[3]) for row in ours if row[0] == 2), None)


def test_findings_name_the_lines_as_they_are_after_an_edit(tmp_path):
    edited = wb.load(SAMPLES / "tensile/tuning.txt").remove_row(1)
    saved = wb.load(edited.save(tmp_path / "tuning.txt"))
    assert [(f.where, f.message) for f in edited.check()] == [(f.where, f.message) for f in saved.check()] != []
