"""What every format's entries must hold to, since everything shared is written on them."""

import pickle
import subprocess
import sys

import polars as pl
import pytest

import workbench as wb
from tests.support.configs import CONV, config, entry
from tests.support.paths import ROOT, SAMPLES, corpus
from tests.support.samples import PAIRS
from workbench.actions.registry import FORMATS, find_class, load_source
from workbench.core.source import Source
from workbench.merging.documents import list_policies
from workbench.model.comparing import pair_entries
from workbench.model.entries import LEADING_COLUMNS

WITH_ENTRIES = [kind for kind in PAIRS if find_class(kind).entries_name]
EDITABLE = [kind for kind in WITH_ENTRIES if not find_class(kind).read_only]


def load_sides(kind):
    return [wb.load(SAMPLES / name, kind=kind) for name in PAIRS[kind]]


def assert_has_columns(document):
    entries = document.table("entries")
    assert tuple(entries.columns[:5]) == LEADING_COLUMNS
    assert {*document.problem_columns, *document.kernel_columns} <= set(entries.columns)
    assert not set(document.problem_columns) & set(document.kernel_columns)
    assert entries["id"].is_unique().all()
    assert not entries.select("id", "problem", "in_force").null_count().sum_horizontal().item()
    assert not [name for name in document.problem_columns if entries.schema[name] == pl.Null]
    if active := entries.filter("in_force").height:
        assert entries.filter("in_force").n_unique(document.problem_columns) == active
    if "candidates" in document.table_names:
        shared = sorted({*LEADING_COLUMNS, *document.problem_columns, *document.kernel_columns})
        sides = (table[shared].cast({pl.Categorical: pl.String}) for table in (entries, document.table("candidates")))
        assert next(sides).schema == next(sides).schema


def test_every_kind_has_samples():
    assert PAIRS.keys() == FORMATS.keys() - {"tensile-logic-tree"}


@pytest.mark.parametrize("kind", WITH_ENTRIES)
def test_problems_and_kernels_are_columns(kind):
    for document in load_sides(kind):
        assert document.table("entries").height
        assert_has_columns(document)


def test_real_files_have_the_columns_too():
    checked = 0
    for path in sorted(path for path in corpus().rglob("*") if path.is_file() and path.stat().st_size < 1 << 20):
        try:
            document = wb.load(path)
        except wb.WorkbenchError:
            continue
        if document.entries_name:
            assert_has_columns(document)
            checked += 1
    assert checked > 50


@pytest.mark.parametrize("kind", WITH_ENTRIES)
def test_the_entries_are_listed_once_under_the_formats_own_word(kind):
    document, _ = load_sides(kind)
    assert document.table("entries").equals(document.table(document.entries_name))
    assert len({"entries", document.entries_name} & set(document.table_names)) == 1


@pytest.mark.parametrize("kind", EDITABLE)
def test_taking_every_difference_gives_their_entries(kind):
    for ours, theirs in (load_sides(kind), load_sides(kind)[::-1]):
        ours, theirs, _ = ours.prepare_merge(theirs)
        rows = pair_entries(ours, theirs, across_scopes=False).filter(pl.col("change") != "unchanged")
        assert rows.height
        merged, _ = ours.take_entries(theirs, rows)
        again = load_source(Source(ours.origin.name, merged.to_bytes()))
        assert set(wb.diff(again, theirs).table()["change"]) == {"unchanged"}
        assert ours.take_entries(theirs, rows.clear())[0] is ours


@pytest.mark.parametrize("kind", EDITABLE)
def test_any_entry_can_be_removed(kind):
    document, _ = load_sides(kind)
    problem = document.table("entries").filter("in_force")["problem"][0]
    again = load_source(Source(document.origin.name, document.remove_entry(problem).to_bytes()))
    assert wb.diff(document, again).changes().select("problem", "change").rows() == [(problem, "removed")]


def test_an_entry_can_change_while_its_kernel_stays():
    was = config(entry(CONV, "A", 1.0))
    now = was.reorder_tensors(0, [1, 0])
    assert was.keyed_entries["fingerprint"][0] == now.keyed_entries["fingerprint"][0]
    assert was.entry_digests["digest"][0] != now.entry_digests["digest"][0]


@pytest.mark.parametrize("kind", EDITABLE)
def test_faster_is_offered_where_something_was_measured(kind):
    document, _ = load_sides(kind)
    assert ("faster" in list_policies(document)) == bool(document.measure)


def test_documents_work_after_unpickling_in_a_fresh_process():
    pairs = [load_sides(kind) for kind in PAIRS]
    expected = [f"{wb.diff(*pair).summary().sentence} {pair[1].check().tally()}" for pair in pairs]
    code = (
        "import pickle, sys\n"
        "from workbench.model.diff import DiffOptions\n"
        "for before, after in pickle.load(sys.stdin.buffer):\n"
        "    print(before.compare(after, DiffOptions()).summary().sentence, after.check().tally())\n"
        "    assert after.read_only or after.rebase().document.to_bytes() == after.to_bytes()\n"
    )
    done = subprocess.run([sys.executable, "-c", code], input=pickle.dumps(pairs), cwd=ROOT, capture_output=True)
    assert (done.stderr, done.stdout.decode().splitlines()) == (b"", expected)


def test_problems_that_read_as_one_number_stay_apart():
    assert_has_columns(wb.load(pl.DataFrame({"problem": ["v=1.1", "v=1.10"], "engine_name": "a", "time_ms": 1.0})))


def test_a_library_answers_its_own_problems_from_any_folder(samples, monkeypatch):
    monkeypatch.chdir(samples)
    library = wb.load("tensile/library")
    monkeypatch.chdir(samples.parent)
    for problem, solution in library.table("entries").unique("table").select("problem", "solution").rows():
        assert library.resolve(problem).index == solution


def test_the_rows_in_force_of_a_real_rocblas_library_are_those_that_run():
    library = wb.load(corpus("tensile/built/rocblas-partial"))
    rows = library.table("entries").filter(
        "in_force", pl.col("problem_type").str.starts_with("TT Half"), m=1, n=1, k=256
    )
    assert rows.height == 2
    assert [library.resolve(problem).index for problem in rows["problem"]] == rows["solution"].to_list()


def test_a_real_indexed_library_can_be_pickled():
    library = wb.load(corpus("tensile/built/single/indexed_v2.dat"))
    assert pickle.loads(pickle.dumps(library)).table("solutions").equals(library.table("solutions"))


def test_another_kind_is_refused():
    with pytest.raises(wb.WorkbenchError, match="this is a rocFFT solution map, not a hipDNN config"):
        wb.load(SAMPLES / PAIRS["rocfft"][0], kind="hipdnn")
    with pytest.raises(wb.WorkbenchError, match="no kind 'hipDNN'"):
        wb.load(SAMPLES / PAIRS["hipdnn"][0], kind="hipDNN")
