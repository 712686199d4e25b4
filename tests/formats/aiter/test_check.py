import pytest

import workbench as wb
from tests.formats.aiter.support import (
    BF16,
    BLOCKSCALE,
    FOLDER,
    GEMM,
    MOE,
    codes,
    opened,
    table,
    text_of,
    without,
    write,
)
from tests.support.paths import FAULTS, ROOT, SAMPLES
from workbench.cli import main
from workbench.core.errors import EditError, SaveRefused, UnknownFormat

MAIN, MODEL, SIBLING = f"{BLOCKSCALE}.csv", f"model_configs/x_{BLOCKSCALE}.csv", "a8w8_blockscale_untuned_gemm.csv"


def found(document):
    return [(finding.code, finding.severity, finding.row_id) for finding in document.check()]


@pytest.mark.parametrize("us", ["0", "-1", "inf", "nan", ""])
def test_no_time(us):
    document = table({"us": us})
    assert found(document) == [("no-time", "warning", 0)] and document.table()["time_ms"][0] is None
    assert document.check()[0].subject == document.table()["problem"][0]


def test_each_tuner_has_its_own_tolerance():
    assert found(table({"errRatio": 0.05}, {"M": 32, "errRatio": 0.06})) == [("high-error", "error", 1)]
    assert found(table({"err1": "6%"}, {"token": 32, "err2": "11%"}, header=MOE)) == [("high-error", "warning", 1)]


def test_a_row_is_measured_against_larger_sizes_of_its_own_layer():
    others = [{"M": 512, "N": 64, "us": 1}, {"M": 512, "gfx": "gfx1250", "us": 1}]
    document = table({"M": 1, "us": 19}, {"M": 2, "us": 30}, {"M": 64, "us": 25}, {"M": 128, "us": 10}, *others)
    assert found(document) == [("slower-than-larger", "warning", row) for row in (1, 2, 0)]
    assert "slower than M=128: 30.0 µs against 10.0 µs (3.00×)" in document.check()[0].message


def test_rows_that_nothing_finds():
    assert found(table({"M": ""}, {"gfx": "MI355"}, {})) == [("unreachable-row", "warning", n) for n in (0, 1)]
    assert found(table({"token": 48}, {"token": 131072}, header=MOE)) == [("unreachable-row", "warning", 0)]


def test_a_short_row_is_harmless_only_if_it_lacks_just_its_tag():
    text = text_of({}, header=MOE)
    assert found(opened(text.replace(",\n", "\n"), "tuned_fmoe")) == [("short-row", "info", 0)]
    assert found(opened(text.replace("0,\n", "\n"), "tuned_fmoe")) == [("short-row", "warning", 0)]


def test_only_some_families_need_gfx():
    assert codes(table({}, header=without(GEMM, "gfx"))) == []
    assert codes(table({}, header=without(BF16, "gfx"), name="bf16_tuned_gemm")) == ["missing-column"]


def test_one_key_twice_in_one_table():
    assert found(table({}, {})) == [("hidden-row", "info", 1)]
    assert found(table({}, {"us": 9}, header=MOE)) == [("hidden-row", "warning", 1)]
    assert found(table({}, {"us": 9}, header=MOE, name="tuned_grouped_fmoe"))[0] == ("hidden-row", "warning", 0)
    assert found(table({"_tag": "flydsl_fallback"}, {}, header=MOE)) == []
    differing = table({}, {"us": 9})
    assert found(differing) == [("colliding-key", "error", 1)]
    assert "line 3" in str(differing.save_refusal()) and differing.remove_entry(1).save_refusal() is None


def test_a_finding_is_the_same_after_its_line_and_columns_change():
    before, after = table({"us": 0}, header=without(GEMM, "gfx")), table({"M": 1}, {"us": 0})
    assert codes(after) == ["no-time"] and after.check().subtract(before.check()) == []


def test_a_join_keeps_the_lowest_us_even_if_it_is_no_time(tmp_path, capsys):
    model = text_of({"us": -1}, header=without(GEMM, "gfx"))
    folder = wb.load(write(tmp_path, {MAIN: text_of({}, {"M": 32}), MODEL: model, SIBLING: "M,N,K\n"}))
    (error,) = folder.errors
    assert (error.code, error.where) == ("colliding-key", f"{MAIN}, line 2") and f"{MODEL}, line 2" in error.message
    assert folder.table().select("file", "in_force").rows() == [(MAIN, False), (MAIN, True), (MODEL, True)]
    assert "raises" in folder.resolve("M=32 N=2048 K=3072").notes[0]
    assert main(["check", str(tmp_path)]) == 1 and "colliding-key" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({MODEL: text_of({}), SIBLING: "M,N,K\n"}, ["colliding-key"]),
        ({MODEL: text_of({})}, ["hidden-row"]),
        ({MODEL: text_of({"us": 9})}, ["colliding-key"]),
        ({MODEL: text_of({"gfx": "gfx1250"}), SIBLING: "M,N,K\n"}, []),
        ({MODEL: text_of({"K": 64}), SIBLING: "M,N\n"}, ["colliding-key"]),
        ({"a8w8_blockscale_bpreshuffle_tuned_gemm.csv": text_of({"us": 9}), SIBLING: "M,N,K\n"}, []),
        ({f"model_configs/untuned_{MAIN}": text_of({"us": 9}), SIBLING: "M,N,K\n"}, ["not-joined"]),
        ({f"old_{MAIN}": text_of({"us": 9}), SIBLING: "M,N,K\n"}, ["not-joined"]),
        ({MODEL: text_of({"M": 1}), SIBLING: ""}, ["unreadable-table"]),
        ({MODEL: "", "notes.csv": ""}, ["unreadable-table"]),
    ],
)
def test_what_is_joined_and_what_collides(files, expected, tmp_path):
    assert codes(wb.load(write(tmp_path, {MAIN: text_of({}), **files}))) == expected


@pytest.mark.parametrize(
    ("tag", "header", "code"),
    [("", MOE, "colliding-key"), ("mine", MOE, "hidden-row"), ("", without(MOE, "_tag"), "hidden-row")],
)
def test_another_tag_or_none_keeps_two_rows_from_colliding(tag, header, code, tmp_path):
    files = {"tuned_fmoe.csv": text_of({}, header=MOE), "untuned_fmoe.csv": "token,model_dim\n"}
    files["model_configs/x_tuned_fmoe.csv"] = text_of({"_tag": tag, "us": 11}, header=header)
    assert codes(wb.load(write(tmp_path, files))) == [code]


def test_the_models_folder_is_joined_by_itself_too():
    folder = wb.load(FOLDER / "configs/model_configs")
    assert folder.table("files").filter(family=BLOCKSCALE).height == 2


def test_a_folder_is_read_only_and_other_folders_are_not_ours(tmp_path):
    folder = wb.load(FOLDER / "configs", kind="aiter-tuned")
    assert folder.family is None and folder.repair() is folder
    with pytest.raises(EditError, match="read-only"):
        folder.remove_entry(0)
    with pytest.raises(SaveRefused):
        folder.save(tmp_path / "t.csv")
    for other in (SAMPLES / "rocfft", write(tmp_path, {SIBLING: "M,N,K\n", f"deeper/{MAIN}": text_of({})})):
        with pytest.raises(UnknownFormat, match="holds no table"):
            wb.load(other)


def test_a_folder_loads_from_git_and_two_are_compared_by_file(repo):
    repo.commit({f"configs/{name}": text for name, text in {MAIN: text_of({}), SIBLING: "M,N,K\n"}.items()})
    write(repo.folder / "configs", {MODEL: text_of({"us": 9}), SIBLING: "M,N,K\n1,2,3\n"})
    before, after = wb.load("HEAD:configs"), wb.load("configs")
    assert (codes(before), codes(after)) == ([], ["colliding-key"])
    assert "new error" in wb.diff(before, after).gate()[-1]
    assert wb.diff("HEAD:configs", "configs").table().select("file", "change").sort("file").rows() == [
        (MAIN, "unchanged"),
        (MODEL, "added"),
    ]


def test_the_samples_show_the_documented_codes():
    page = (ROOT / "docs/formats/aiter.md").read_text().partition("## Findings")[2]
    documented = {line.split("`")[1] for line in page.splitlines() if line.startswith("| `")}
    cases = (next((FAULTS / name).iterdir()) for name in ("aiter-unknown-kernel", "aiter-hipblaslt-rows"))
    found = {code for path in (FOLDER / "configs", *cases) for code in codes(wb.load(path))}
    assert found - {"impossible-time"} == documented - {"encoding"}
