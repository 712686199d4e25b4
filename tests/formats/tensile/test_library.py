import shutil
import zlib

import msgspec
import polars as pl
import pytest
import yaml

import workbench as wb
from tests.formats.tensile.support import (
    KERNELS,
    branches,
    master,
    pack,
    predicate,
    problem_type,
    sample_shards,
    shard,
    solution,
    table,
    write_library,
    write_samples,
)
from tests.support.paths import SAMPLES
from workbench.core.errors import ArchNeeded, LimitExceeded, ReadError
from workbench.core.source import Source
from workbench.formats.tensile.library import store

LIBRARY = SAMPLES / "tensile/library"
MASTER = "TensileLibrary_lazy_gfx90a.dat"
FIRST, SECOND, *_ = sample_shards()


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(LIBRARY, tmp_path / "library")


@pytest.fixture
def reads(monkeypatch):
    names, read = [], Source.read
    monkeypatch.setattr(Source, "read", lambda path: names.append(path.name.rpartition(".")[0]) or read(path))
    return names


def codes(library):
    return [finding.code for finding in library.check()]


def test_the_samples_are_what_their_generator_writes(tmp_path):
    write_samples(tmp_path)
    for file in (path for path in tmp_path.rglob("*.*") if path.suffix != ".zlib"):
        assert file.read_bytes() == (LIBRARY.parent / file.relative_to(tmp_path)).read_bytes()


def test_opening_and_displaying_read_no_shard_and_a_solution_reads_one(reads):
    library = wb.load(LIBRARY)
    assert "4 shards for gfx90a" in library._repr_html_()
    assert reads == ["TensileLibrary_lazy_gfx90a", "TensileLiteLibrary_lazy_gfx90a_Mapping"]
    assert [library.solution(index).tile for index in (117, 118)] == ["128x128", "256x128"]
    assert reads[2:] == [SECOND] == list(library.loaded_shards)


def test_the_cache_is_bounded_and_whole_tables_leave_it_alone(monkeypatch):
    monkeypatch.setattr(store, "CACHE_SHARDS", 2)
    library = wb.load(LIBRARY)
    for index in (100, 120, 130, 100, 110):
        library.solution(index)
    assert library.table("solutions")["index"].to_list() == list(range(100, 140))
    assert set(library.loaded_shards) == {FIRST, SECOND}


def test_the_tree_grows_with_the_loaded_shards():
    library = wb.load(LIBRARY)
    assert "GridBased" not in library.table("tree")["node"]
    library.solution(100)
    assert library.table("tree").filter(node="GridBased").select("entries", "shard").rows() == [(127, FIRST)]


def test_one_shards_sizes_are_those_of_the_whole_table():
    library = wb.load(LIBRARY)
    assert library.sizes(index=118).equals(library.table("sizes").filter(solution=118))
    assert library.table("sizes")["id"].is_unique().all()


@pytest.mark.parametrize(("index", "message"), [(99, "starts at 100"), (140, "gap of the mapping"), ("x", "whole")])
def test_an_index_that_no_shard_holds(index, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        wb.load(LIBRARY).solution(index)


def test_without_a_mapping_the_shards_are_searched(folder):
    next(folder.glob("*Mapping*")).unlink()
    library = wb.load(folder)
    assert library.solution(131).tile == "32x32"
    with pytest.raises(wb.WorkbenchError, match="No shard holds index 5"):
        library.solution(5)


def test_a_folder_of_several_gpus_asks_which(tmp_path):
    for arch in ("gfx90a", "gfx942"):
        write_library(tmp_path / "library" / arch, sample_shards(), arch, ".dat.zlib")
    with pytest.raises(ArchNeeded) as asked:
        wb.load(tmp_path)
    assert asked.value.archs == ("gfx90a", "gfx942")
    assert wb.load(tmp_path, arch="gfx942:xnack-").archs == ("gfx942",)
    with pytest.raises(ReadError, match="no library for gfx1100"):
        wb.load(tmp_path, arch="gfx1100")


def test_a_yaml_library_equals_the_packed_one(tmp_path):
    for file in LIBRARY.iterdir():
        text = yaml.dump(msgspec.msgpack.decode(file.read_bytes()), Dumper=yaml.CSafeDumper)
        (tmp_path / f"{file.stem}.yaml").write_text(text)
    assert wb.load(tmp_path).table("sizes").equals(wb.load(LIBRARY).table("sizes"))


def test_a_library_is_read_only(folder):
    with pytest.raises(wb.WorkbenchError, match="read-only"):
        wb.load(folder).save()


@pytest.mark.parametrize(
    ("damage", "code", "message"),
    [
        (lambda file: file.unlink(), "missing-shard", "missing"),
        (lambda file: file.write_bytes(file.read_bytes()[:-40]), "unreadable-shard", "truncated"),
        (lambda file: file.write_bytes(b""), "unreadable-shard", "empty"),
        (lambda file: pack(file, {"solutions": [{"index": "x"}], "library": {}}), "unreadable-shard", "not a sound"),
    ],
)
def test_one_bad_shard_does_not_hide_the_others(folder, damage, code, message):
    damage(folder / f"{FIRST}.dat")
    library = wb.load(folder)
    with pytest.raises(ReadError, match=message):
        library.solution(100)
    assert library.resolve("64x64x64 TN").index is None
    assert library.table("tree")["node"].to_list().count("Placeholder") == 4
    assert library.table("solutions").height == 30
    assert codes(library) == [code]
    assert library.summary().warnings


def test_check_finds_dangling_rows_repeats_and_a_wrong_mapping(folder):
    assert codes(wb.load(folder)) == ["tiny-tile"]
    rows = [([8, 8, 1, 8], 110, 1.0), ([8, 8, 1, 8], 7, 2.0)]
    pack(folder / f"{SECOND}.dat", shard([solution(110), solution(500)], table("Equality", rows)))
    library = wb.load(folder)
    assert codes(library) == ["dangling-index", "mapping-mismatch", "repeated-size", "tiny-tile"]
    assert "crashes" in library.select(m=8, n=8, k=8).reason


def test_a_diff_takes_the_row_in_force_of_a_repeated_size(tmp_path):
    solutions, key = [solution(1, KERNELS[1]), solution(2, KERNELS[2])], [8, 8, 1, 8]
    repeated = shard(solutions, *(table(rule, [(key, 1, 9.0), (key, 2)]) for rule in ("Equality", "GridBased")))
    plain = shard(solutions, table("Equality", [(key, 1)]), table("GridBased", [(key, 2)]))
    diff = wb.diff(pack(tmp_path / "a", repeated), pack(tmp_path / "b", plain))
    assert diff.table()["change"].to_list() == ["unchanged", "unchanged"]


def test_a_compressed_shard_hides_the_plain_one(folder):
    pack(folder / f"{FIRST}.dat.zlib", shard([solution(100, KERNELS[8])]))
    library = wb.load(folder)
    assert library.solution(100).tile == "256x128"
    assert codes(library) == ["stale-dat"]


@pytest.mark.parametrize("name", ["../outside", "/absolute", "a\\b", 7])
def test_a_shard_name_outside_the_folder_is_refused(tmp_path, name):
    with pytest.raises(ReadError, match="outside the folder"):
        wb.load(pack(tmp_path / MASTER, master([("NN", [], name)])))


def test_a_mapping_cannot_lead_outside_the_folder(folder):
    pack(next(folder.glob("*Mapping*")), {0: f"../library/{FIRST}"})
    with pytest.raises(ReadError, match="outside the folder"):
        wb.load(folder).solution(100)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ((LIBRARY / MASTER).read_bytes()[:300], "truncated"),
        (zlib.compress((LIBRARY / MASTER).read_bytes())[:-30], "truncated"),
        (b"\x82\xa9solutions\xdd\xff\xff\xff\xff", "truncated"),
        (b"\x82\xa9solutions\x90\xa7library" + b"\x91" * 100_000, "nesting"),
        (next(LIBRARY.glob("*Mapping*")).read_bytes(), "Open its folder"),
    ],
    ids=["cut", "cut zlib", "claimed length", "deep", "mapping"],
)
def test_a_bad_master_is_refused_by_name(tmp_path, data, message):
    (tmp_path / "file").write_bytes(data)
    with pytest.raises(ReadError, match=message):
        wb.load(tmp_path / "file")


def test_a_stream_that_expands_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(wb.limits, "max_decompressed_bytes", 1 << 20)
    with pytest.raises(LimitExceeded, match="decompressed"):
        wb.load(pack(tmp_path / "large.dat.zlib", {"solutions": [], "library": bytes(2 << 20)}))


def test_a_diff_goes_by_parameters_and_never_by_index():
    diff = wb.diff(LIBRARY, SAMPLES / "tensile/library_retuned")
    changed, added = diff.changes().rows(named=True)
    assert changed["problem"] == "TN Half activation bias GridBased m=4096 n=2048 batch=1 k=1024"
    assert diff.parameters(changed["id"]).drop("id").rows() == [
        ("macroTile", "[16, 16, 1]", "[256, 128, 1]"),
        ("depthU", "64", "32"),
    ]
    assert (added["change"], added["m"], added["n"]) == ("added", 512, 4096)
    assert diff.table().filter(pl.col("change") == "unchanged")["renumbered"].all()
    assert diff.table("solutions").is_empty()


@pytest.mark.parametrize(
    ("rewrite", "what_changed"),
    [
        (lambda item: item.update(name=item["name"].replace("Invented", "In_Vented")), ""),
        (lambda item: item["sizeMapping"].update(addedLater=1), ""),
        (lambda item: item.update(name=item["name"].replace("PLR1", "PLR2")), "PLR 1 → 2"),
    ],
)
def test_what_counts_as_another_kernel(tmp_path, rewrite, what_changed):
    def build(name, item):
        library = branches((predicate("And", problem_type()), table("Equality", [([8, 8, 1, 8], 1)])))
        return pack(tmp_path / name, {"solutions": [item], "library": library})

    rewrite(other := solution(1))
    diff = wb.diff(build("a", solution(1)), build("b", other))
    assert diff.table()["what_changed"].to_list() == [what_changed]
    assert diff.table("solutions").height == (2 if what_changed else 0)


def test_a_tiny_tile_is_reported_for_its_shard():
    (finding,) = wb.load(LIBRARY).check()
    assert (finding.code, finding.where) == ("tiny-tile", FIRST)
    assert "m=4096 n=2048 batch=1 k=1024" in finding.message


@pytest.mark.parametrize(
    "change",
    [
        lambda folder: write_library(folder, sample_shards(retuned=True)),
        lambda folder: pack(folder / f"{SECOND}.dat.zlib", shard([solution(110)])),
        lambda folder: (folder / f"{SECOND}.dat").write_bytes(b""),
        lambda folder: (folder / f"{SECOND}.dat").unlink(),
    ],
    ids=["rebuilt", "hidden by another", "emptied", "deleted"],
)
def test_a_library_that_changed_on_disk_must_be_loaded_again(tmp_path, change):
    library = wb.load(write_library(tmp_path, sample_shards()))
    change(tmp_path)
    for use in (
        lambda: wb.diff(library, tmp_path),
        lambda: library.select(m=8, n=8, k=8),
        lambda: library.solution(110),
        lambda: library.table("sizes"),
        library.check,
    ):
        with pytest.raises(wb.WorkbenchError, match=r"changed on disk .* Load it again"):
            use()
    assert wb.load(tmp_path).solution(105).index == 105


def test_a_build_for_another_gpu_fails_the_gate(tmp_path):
    diff = wb.diff(LIBRARY, write_library(tmp_path, sample_shards(), "gfx942"))
    assert diff.summary().sentence.startswith("No longer serves gfx90a.")
    assert "no longer serves gfx90a" in diff.gate()[0]


def test_a_size_that_its_new_solution_rejects_fails_the_gate(tmp_path):
    rows = table("Equality", [([8, 8, 1, 8], 1), ([8, 8, 1, 7], 1)])
    strict = solution(1, KERNELS[4], predicate("BoundSizeMultiple", 8))
    old, new = (pack(tmp_path / name, shard([item], rows)) for name, item in (("a", solution(1)), ("b", strict)))
    assert wb.diff(old, new).changes()["k"].to_list() == [7]
    assert "needs k a multiple of 8" in wb.diff(old, new).gate()[0]
    assert wb.diff(new, old).gate() == []


def test_details_of_a_staggering_that_is_off_are_no_change(tmp_path):
    def build(stagger, shift):
        item = solution(1)
        item["sizeMapping"] |= {"staggerU": stagger, "staggerStrideShift": shift}
        return pack(tmp_path / f"{stagger}_{shift}", shard([item], table("Equality", [([8, 8, 1, 8], 1)])))

    diff = wb.diff(build(0, 0), build(0, 2))
    assert (diff.changes().height, diff.table("solutions").height) == (0, 0)
    assert diff.table("derived_changes")["parameter"].to_list() == ["staggerStrideShift"]
    assert wb.diff(build(32, 0), build(32, 2)).changes().height == 1
