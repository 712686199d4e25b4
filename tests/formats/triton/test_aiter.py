"""AITER's Triton tables."""

import pytest

import workbench as wb
from tests.formats.triton.support import list_codes, row, table_text, write
from tests.support.paths import corpus

FLAT, NESTED = "gemm/gfx950-GEMM-A16W16", "gfx950/triton/gemm/gemm_a16w16"
ASK = "arch=gfx950 family=GEMM-A16W16 N=256 K=512"
BUCKETS = {"M_LEQ_16": 16, "M_LEQ_64": 32, "any": 64}


def test_the_folder_then_the_file_then_the_bucket(tmp_path):
    write(tmp_path, f"{FLAT}.json", {"M_LEQ_256": 16, "M_GEQ_4096": 256, "any": 128})
    write(tmp_path, f"{FLAT}-N=256-K=512.json", BUCKETS)

    def answer(question):
        found = wb.load(tmp_path).resolve(question)
        return found.file, found.bucket, found.is_tuned

    assert answer(f"{ASK} M=17") == (f"{FLAT}-N=256-K=512.json", "M_LEQ_64", True)
    assert answer(f"{ASK} M=100 B=2") == (f"{FLAT}-N=256-K=512.json", "any", False)
    assert answer("arch=MI355X family=gemm-a16w16 m=4096 n=1 k=1") == (f"{FLAT}.json", "M_GEQ_4096", False)
    assert answer(f"{ASK} M=1".replace("gfx950", "gfx942")) == (None, None, False)
    write(tmp_path, f"{NESTED}/GEMM-A16W16-N=256-K=512.json", BUCKETS)
    assert [one.message for one in wb.load(tmp_path).check()] == [
        "AITER never reads this file: its folder lacks the default file DEFAULT.json."
    ]
    write(tmp_path, f"{NESTED}/DEFAULT.json", {"any": 16})
    assert answer(f"{ASK} M=17")[0] == f"{NESTED}/GEMM-A16W16-N=256-K=512.json"
    assert list_codes(wb.load(tmp_path)) == ["unread-file"] * 2 and list_codes(wb.load(tmp_path / f"{FLAT}.json")) == [
        "unread-file"
    ]


@pytest.mark.parametrize(
    ("name", "rows", "unreached"),
    [
        (
            f"{FLAT}.json",
            {"M_LEQ_2": 16, "M_LEQ_48": 16, "m_leq_64": 16, "_note": "x", "any": 16},
            ["M_LEQ_2", "M_LEQ_48", "m_leq_64"],
        ),
        (f"{FLAT}.json", {"M_LEQ_512": 16, "M_GEQ_256": 16, "M_GEQ_512": 16, "any": 16}, ["M_GEQ_256", "any"]),
        (f"{FLAT}-gated.json", BUCKETS, ["M_LEQ_16"]),
        (
            "gfx950/triton/gemm/gemm_afp4wfp4_preshuffled/DEFAULT.json",
            {"M_LEQ_1": 16, "M_LEQ_31": 16, "any": 16},
            ["M_LEQ_1"],
        ),
        (
            "gemm/gluon/gfx950-GEMM-A8W8_BLOCKSCALE.json",
            {"M_LEQ_8": 16, "M_LEQ_48": row(64, BLOCK_SIZE_N=128), "any": 16},
            ["M_LEQ_8"],
        ),
        ("copy.json", {"M_LEQ_48": 16, "any": 16}, []),
    ],
)
def test_a_bucket_that_is_never_reached(tmp_path, name, rows, unreached):
    table = wb.load(write(tmp_path, name, rows))
    assert table.table().filter(in_force=False)["bucket"].to_list() == unreached
    assert [one.subject for one in table.check() if one.code == "unreached-bucket"] == unreached


def test_a_gap_is_an_error_and_fails_the_gate(tmp_path):
    table = wb.load(write(tmp_path, f"{FLAT}.json", BUCKETS))
    fewer = table.remove_entry("any")
    assert "M = 65 and up" in fewer.errors[0].message and "KeyError" in fewer.resolve("M=65").reason
    assert wb.diff(table, fewer).gate_outcome() == "failed" and not fewer.resolve("65").found


def test_a_retune_may_redraw_the_buckets_and_move_into_the_nested_layout(repo):
    repo.commit({f"{FLAT}.json": table_text(BUCKETS)})
    repo.commit(
        {f"{FLAT}.json": None, f"{NESTED}/DEFAULT.json": table_text({"M_LEQ_32": 8, "M_LEQ_64": 32, "any": 64})}
    )
    review = wb.review("HEAD")
    assert review.table()["change"].to_list() == ["renamed"] and "M = 1–32" in review.table()["what_changed"][0]
    assert review.describe_gate() == ["Gate passed. Speed was not judged: no time is recorded."]
    assert wb.history(f"{NESTED}/DEFAULT.json", "M_LEQ_16").table()["change"].to_list() == ["removed", "added"]
    repo.commit({f"{NESTED}/DEFAULT.json": None, f"{FLAT.replace('950', '942')}.json": table_text(BUCKETS)})
    assert wb.review("HEAD").gate_outcome() == "failed"


def test_a_list_of_gemms_is_a_workload(tmp_path):
    write(tmp_path, f"{FLAT}.json", BUCKETS)
    write(tmp_path, f"{FLAT}-N=256-K=512.json", BUCKETS)
    coverage = wb.load(tmp_path).coverage([f"{ASK} M=8", "M=8 N=1 K=1", "family=GEMM-A8W8 M=1"])
    assert coverage.table()["outcome"].to_list() == ["exact", "default", "miss"]


def test_other_families_diff_and_merge_by_their_keys(tmp_path):
    def version(side, forward, backward, **more):
        return write(
            tmp_path,
            f"{side}/gfx942-MHA-DEFAULT.json",
            {"fwd": {"default": row(forward), **more}, "bwd": {"main": {"BLK": backward, "num_warps": 4}}},
        )

    base, ours, theirs = version("a", 16, 1), version("b", 32, 1), version("c", 16, 2, pe=row(64))
    assert wb.diff(base, ours).changes().select("problem", "what_changed").rows() == [
        ("fwd/default", "BLOCK_SIZE_M 16 → 32")
    ]
    assert wb.merge(ours, theirs, base=base).document.to_bytes() == version("d", 32, 2, pe=row(64)).read_bytes()
    with pytest.raises(wb.WorkbenchError, match="no look-up"):
        wb.load(base).resolve("M=1")
    with pytest.raises(wb.WorkbenchError, match="another kernel"):
        wb.load(base).set_kernel("fwd/default", like="bwd/main")


def test_every_real_file_opens_under_any_name_and_keeps_its_bytes(tmp_path):
    paths = sorted(corpus("triton").rglob("*.json"))
    for path in paths:
        document, copy = wb.load(path), wb.load(write(tmp_path, "copy", path.read_bytes()))
        assert document.kind == copy.kind == ("aiter-triton" if "aiter" in path.parts else "triton-table")
        assert document.to_bytes() == path.read_bytes() and not document.errors and document.table().height
    assert len(paths) > 40
