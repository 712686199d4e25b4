"""Logic from which no working library is built, and files that tie."""

import pytest

import workbench as wb
from tests.formats.tensile.support import (
    KERNELS,
    logic_solution,
    logic_text,
    predicate,
    problem_type,
    shard,
    solution,
    table,
    write_library,
)
from tests.support.configs import parsed
from tests.support.paths import corpus

A, B = (8, 8, 1, 8), (16, 16, 1, 16)
BROKEN = {"WorkGroupMappingXCC": 4, "WorkGroupMappingXCCGroup": -1}


def logic(rows, *extras, kernels=(0, 1, 2), cus=38, rule="Equality"):
    solutions = [logic_solution(n, KERNELS[kernels[n]], **extra) for n, extra in enumerate(extras)]
    text = logic_text(rows, solutions, rule)
    return text.replace("- gfx90a", f"- {{Architecture: gfx942, CUCount: {cus}}}") if cus else text


def errors(text):
    return [(finding.code, finding.where) for finding in parsed(text).errors]


@pytest.mark.parametrize(
    ("parameters", "named"),
    [
        ({"GlobalSplitU": True}, ["GlobalSplitU"]),
        ({"DepthU": 64.0}, ["DepthU"]),
        ({"WorkGroupMapping": "8"}, ["WorkGroupMapping"]),
        ({"GlobalSplitUCoalesced": 0}, ["GlobalSplitUCoalesced"]),
        ({"PrefetchGlobalRead": True, "CUOccupancy": -1}, ["PrefetchGlobalRead"]),
        ({"PrefetchGlobalRead": True}, []),
        ({"DirectToLds": 0}, []),
    ],
)
def test_a_packed_parameter_of_the_wrong_type_is_an_error_with_none_to_compare(parameters, named):
    assert errors(logic([(A, 0)], parameters)) == [("inconsistent-type", name) for name in named]
    assert bool(wb.diff(parsed(logic([(A, 0)], {})), parsed(logic([(A, 0)], parameters))).gate()) == bool(named)


def test_rocblas_does_not_pack_its_prefetching():
    odd = {"PrefetchGlobalRead": True}
    assert errors(logic([(A, 0), (B, 1)], {}, odd)) == [("inconsistent-type", "PrefetchGlobalRead")]
    assert errors(logic([(A, 0), (B, 1)], {"LdcEqualsLdd": False}, odd)) == []


@pytest.mark.parametrize(
    ("xcc", "group", "cus", "is_error", "runs"),
    [
        (4, -1, 38, True, False),
        (3, -1, None, True, False),
        (0, -1, 38, True, False),
        (8, 12, None, True, False),
        (4, 8, 38, True, True),
        (2, -1, 38, False, True),
        (-1, -1, 38, False, True),
        (8, 0, None, False, True),
    ],
)
def test_the_xcc_mapping_must_fit(xcc, group, cus, is_error, runs):
    text = logic([(A, 0)], {"WorkGroupMappingXCC": xcc, "WorkGroupMappingXCCGroup": group}, cus=cus)
    answer = parsed(text).resolve("8x8x8")
    assert (("xcc-mapping", "solution 0") in errors(text), answer.found) == (is_error, runs)
    assert runs or "row m=8 n=8 batch=1 k=8 is passed over: WorkgroupMappingXCCCheck" in answer.reason


def test_a_folder_may_give_the_cu_count(tmp_path):
    (tmp_path / "gfx942_38cu").mkdir()
    (file := tmp_path / "gfx942_38cu/a.yaml").write_text(logic([(A, 0)], BROKEN, cus=None))
    assert [finding.code for finding in wb.load(file).errors] == ["xcc-mapping"]


def test_only_a_new_use_of_a_broken_solution_fails_the_gate():
    before = parsed(logic([(A, 0), (B, 1)], BROKEN, {}))
    renumbered = parsed(logic([(A, 1), (B, 0)], {}, BROKEN, kernels=(1, 0)))
    assert wb.diff(before, renumbered).gate() == wb.diff(before, before.set_solution(A, 1)).gate() == []
    for worse in (before.set_solution(B, 0), before.add_size((4, 4, 1, 4), 0)):
        assert "1 new error" in " ".join(wb.diff(before, worse).gate())


@pytest.mark.parametrize(("hardware", "accepted"), [(predicate("CUCount", 38), False), (predicate("TruePred"), True)])
def test_a_built_library_heeds_the_xcc_check(hardware, accepted, tmp_path):
    kernel = solution(1, KERNELS[0], predicate("WorkgroupMappingXCCCheck", [4, -1])) | {"hardwarePredicate": hardware}
    content = shard([kernel], table("Equality", [(list(A), 1)]))
    library = wb.load(write_library(tmp_path, {"one": ("TN", problem_type(), content)}))
    assert library.accepts(1, m=8, n=8, k=8, trans_a="T", cu_count=38).accepted is accepted


def test_a_kind_of_table_that_nothing_loads_is_an_error():
    assert errors(logic([(A, 0)], {}, rule="Equalty")) == [("unknown-table", "LibraryType")]


def test_shipped_logic_has_no_error():
    files = sorted(corpus("tensile/logic").glob("*.yaml"))
    assert files and [file.name for file in files if wb.load(file).errors] == []


def tree(folder, first, second):
    (folder / "a.yaml").write_text(first)
    (folder / "b.yaml").write_text(second)
    return wb.load(folder)


@pytest.mark.parametrize(
    ("first", "second", "outcome", "file"),
    [
        (logic_text([(A, 0)], rule="Equality"), logic_text([(A, 1)], rule="Equality"), "unclear", None),
        (logic_text([(A, 0)], rule="Equality"), logic_text([(A, 0)], rule="Equality"), "exact", "a.yaml"),
        (logic_text([(A, 0, 1.0)], rule="Equality"), logic_text([(A, 1, 2.0)], rule="Equality"), "exact", "b.yaml"),
        (logic_text([(B, 0)]), logic_text([(A, 1)]), "grid", "b.yaml"),
        (logic_text([(A, 0, 1.0)]), logic_text([(A, 1, 2.0)]), "unclear", None),
        (logic_text([(B, 0)], UseScaleAlphaVec=1), logic_text([(A, 1)], UseScaleCD=True), "unclear", None),
    ],
)
def test_files_that_tie_are_named(first, second, outcome, file, tmp_path):
    files = tree(tmp_path, first, second)
    answer, coverage = files.resolve("8x8x8 TN"), files.coverage(["8x8x8 TN"])
    assert "a.yaml" in answer.reason and "b.yaml" in answer.reason and answer.found == bool(file)
    assert coverage.table().select("outcome", "file").row(0) == (outcome, file)
    said = " ".join((*coverage.summary().notes, *coverage.summary().warnings))
    assert ("More than one file" if file else "b.yaml tie") in said


def test_a_file_without_the_size_is_no_rival(tmp_path):
    files = tree(tmp_path, logic_text([(B, 0)], rule="Equality"), logic_text([(A, 1)], rule="Equality"))
    assert (files.resolve("8x8x8 TN").solution, files.resolve("8x8x8 TN").tied) == (1, ())
