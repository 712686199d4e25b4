import re

import pytest

import workbench as wb
from tests.formats.aiter import support
from tests.formats.aiter.support import AFTER, BF16, GEMM, MOE, codes, opened, table, text_of, without
from tests.support.paths import SAMPLES
from workbench.core.errors import ReadError, SaveRefused, UnknownFormat
from workbench.core.source import Source
from workbench.formats.aiter.read import is_table

TEXT = text_of({"us": 12.5}, {"M": 32, "us": 1.234, "kernelName": "b"})
MEANING = ("problem", "winner", "backend", "time_ms", "in_force")


def test_the_samples_are_what_their_script_writes():
    assert {name: (support.FOLDER / name).read_text() for name in support.sample_files()} == support.sample_files()


def test_a_gemm_row():
    document = table({"us": 12.5, "splitK": 2, "errRatio": 0.01})
    assert (document.kind, document.family) == ("aiter-tuned", support.BLOCKSCALE)
    assert document.key == ("gfx", "cu_num", "M", "N", "K")
    row = document.table().row(0, named=True)
    assert [row[name] for name in MEANING] == ["gfx=gfx950 cu_num=256 M=16 N=2048 K=3072", "a", "ck", 0.0125, True]
    assert (row["M"], row["splitK"], row["error_share"], row["line"]) == (16, 2, 0.01, 2)
    assert row["tflops"] == pytest.approx(2 * 16 * 2048 * 3072 / 12.5e6)


def test_a_moe_row_has_two_kernels_or_one():
    stages = {"kernelName1": "_ZN5aiter9up", "kernelName2": "moe_ck2stages_down", "err2": "1.5%"}
    rows = table(stages, {"token": 32, "kernelName1": "flydsl_all", "kernelName2": "Null"}, header=MOE).table()
    assert rows.select("gfx", "winner", "backend", "error_share").rows() == [
        ("gfx950", "_ZN5aiter9up + moe_ck2stages_down", "asm+ck", 0.015),
        ("gfx950", "flydsl_all", "flydsl", 0),
    ]


def test_a_kernel_with_no_name_goes_by_its_index():
    document = table({"libtype": "hipblaslt", "solidx": 77, "kernelName": "nan"}, header=BF16)
    assert document.table()["winner"].to_list() == ["hipblaslt 77"]


def test_a_family_keeps_its_own_spelling_of_the_key():
    text = "gfx,b,m,n,k,libtype,kernelId,splitK,us,kernelName\ngfx950,2,16,64,64,opus,1,1,5,a\n"
    document = opened(text, "batched_gemm_a8w8_blockscale_mxscale_tuned")
    assert document.table().select(document.key).to_dicts() == [{"gfx": "gfx950", "b": 2, "m": 16, "n": 64, "k": 64}]
    assert codes(document) == [] and document.resolve("b=2 m=9 n=64 k=64").padded_m == 16


def test_an_unknown_family_opens_and_says_which_key_it_assumed():
    document = opened("cu_num,heads,id,block,us\n256,32,7,64,7.5\n", "rope")
    assert (document.family, document.key) == (None, ("gfx", "cu_num", "heads", "id_"))
    assert codes(document) == ["assumed-key"] and "heads" in document.summary().notes[0]
    assert document.resolve("heads=32").found and not document.resolve("heads=33").found


READ_BY_AITER = {
    "CRLF": TEXT.replace("\n", "\r\n").encode(),
    "CR": TEXT.replace("\n", "\r").encode(),
    "BOM": TEXT.encode("utf-8-sig"),
    "no final newline": TEXT.rstrip().encode(),
    "blank lines": f"\n{TEXT}".replace("\n", "\n\n").encode(),
    "quotes": re.sub(r"[^,\n]+", r'"\g<0>"', TEXT).encode(),
    "whole numbers as floats": TEXT.replace(",256,", ",256.0,").encode(),
    "a space after a number": TEXT.replace("12.5", "12.5 ").encode(),
    "columns reversed": "".join(",".join(line.split(",")[::-1]) + "\n" for line in TEXT.splitlines()).encode(),
}
MISREAD_BY_AITER = {
    "semicolons and decimal commas": ("spelling", TEXT.replace(",", ";").replace(".", ",").encode()),
    "tabs": ("spelling", TEXT.replace(",", "\t").encode()),
    "spaces": ("spelling", TEXT.replace(",", ", ").encode()),
    "headings as words": ("spelling", TEXT.replace("kernelName", "Kernel Name").replace("M,", "m,").encode()),
    "trailing commas": ("spelling", TEXT.replace("0\n", "0,\n").encode()),
    "UTF-16": ("encoding", TEXT.encode("utf-16")),
    "title": ("stray-line", f"Tuned in May,,\n{TEXT}".encode()),
    "two files in one": ("stray-line", TEXT.replace("0\n", f"0\n{GEMM}\n", 1).encode()),
    "comment": ("stray-line", f"{TEXT}# a, b\n".encode()),
    "empty cells": ("stray-line", f"{TEXT},,,,\n".encode()),
}


@pytest.mark.parametrize("form", READ_BY_AITER)
def test_what_aiter_reads_is_kept_as_it_is(form, tmp_path):
    document = opened(READ_BY_AITER[form])
    assert document.table().select(MEANING).equals(opened(TEXT).table().select(MEANING))
    assert document.errors == [] and document.repair() is document
    assert document.save(tmp_path / "t.csv").read_bytes() == READ_BY_AITER[form]


@pytest.mark.parametrize("form", MISREAD_BY_AITER)
def test_what_aiter_would_misread_opens_and_is_saved_only_repaired(form, tmp_path):
    code, data = MISREAD_BY_AITER[form]
    document = opened(data)
    assert document.table().select(MEANING).equals(opened(TEXT).table().select(MEANING))
    assert {(finding.code, finding.fix) for finding in document.errors} == {(code, "repair")}
    assert document.to_bytes() == data
    with pytest.raises(SaveRefused, match="Repair it first"):
        document.remove_entry(1).save(tmp_path / "t.csv")
    assert document.repair().save(tmp_path / "t.csv").read_text() == TEXT


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TEXT[:-9], "line 3: the file is truncated"),
        (TEXT.replace("12.5", "fast"), "line 2: us is 'fast'"),
        (TEXT.replace("2048", '"2,048"'), "line 2: N is '2,048'"),
        (TEXT.replace("12.5", "12,5"), "line 2: this row has 14 cells under 13"),
        (TEXT.replace(",a,", ',"a,'), "line 2: a quoted cell"),
        (TEXT.replace(",", ";").replace("12.5", "12,5"), "line 3: us is '1.234', where the point may mark"),
        (TEXT.replace("bw", "us"), "two columns mean us"),
        (text_of({}, header=without(GEMM, "K")), "no column K"),
    ],
)
def test_what_cannot_be_read_is_named(text, message):
    with pytest.raises(ReadError, match=message):
        opened(text)


@pytest.mark.parametrize(("text", "name"), [("M,N,K\n1,2,3\n", "shapes"), ("H,V\n1,2\n", "gdn_untuned")])
def test_a_list_of_shapes_is_no_table(text, name):
    with pytest.raises(UnknownFormat, match="list of shapes to tune"):
        opened(text, name)


def test_no_other_formats_file_is_taken():
    others = [path for path in SAMPLES.rglob("*") if path.is_file() and support.FOLDER not in path.parents]
    assert [path for path in others if is_table(Source.from_stored(path.name, path.read_bytes()))] == []
    assert not is_table(Source("bench", b"[0]:transA,transB,m,n,k,splitK,us\n    N,N,1,2,3,0,4.5\n"))
    assert wb.load(AFTER).kind == "aiter-tuned"
