"""Triton's autotune cache: reading it, comparing two, and pinning a winner."""

import gzip
import json
import re
import shutil
import types

import polars as pl
import pytest

import workbench as wb
from tests.formats.triton.support import FAILED, cache_text, list_codes, name_kernel, unpack_run, write
from tests.support.paths import ROOT, SAMPLES
from workbench.actions import drafts
from workbench.cli import main
from workbench.core import packed_files
from workbench.core.errors import ReadError, SaveConflict, SaveRefused, WouldOverwrite
from workbench.core.tree import OnDisk

NAME = "add.autotune.json"


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("triton")
    return [unpack_run(number, folder) for number in (1, 2)]


@pytest.fixture
def cache(tmp_path):
    write(tmp_path, f"cache/A/{NAME}", cache_text([1], {16: 2.0, 32: 1.0, 64: FAILED}))
    write(tmp_path, f"cache/B/{NAME}", cache_text([2], {16: 1.0, 32: 3.0}))
    return tmp_path / "cache"


def test_the_winners_are_those_that_triton_logged(runs):
    log = gzip.decompress((ROOT / "tests/vectors/triton/h200_run1.log.gz").read_bytes()).decode()
    chosen = re.findall(
        r"function linear,\nwith key as \((\d+), (\d+), (\d+),.*\n.*\nbest config selected: (.*?), max", log
    )
    entries = wb.load(runs[0]).table().filter(function="linear")
    assert len(chosen) == entries.height == 64
    for *key, config in chosen:
        entry = entries.filter(**{f"key_{n}": int(size) for n, size in enumerate(key)}).row(0, named=True)
        assert all(entry[name] == int(value) for name, value in re.findall(r"(\w+): (\d+)", config))


def test_failed_candidates_are_counted_and_shown(runs):
    cache = wb.load(runs[0])
    candidates = cache.table("candidates")
    assert (candidates.height, candidates["error"].count(), cache.table()["failed"].sum()) == (3090, 384, 384)
    assert list_codes(cache) == ["candidate-failed"] * 6
    figure, first = wb.plot(cache, "Intervals"), candidates.row(0, named=True)
    assert "6 candidates failed" in figure.layout.title.text
    assert figure.data[0].x[0] + figure.data[0].error_x.array[0] == pytest.approx(first["p80_ms"] * 1000)


@pytest.mark.parametrize("order", [1, -1])
def test_between_repeats_every_swap_is_a_near_tie_and_nothing_moves(runs, order):
    diff = wb.diff(*runs[::order])
    swaps = diff.table().filter("retuned", function="linear")
    assert swaps.height == 12 and swaps["near_tie"].all() and "near ties" in diff.summary().sentence
    assert not {"slower", "faster"} & set(diff.table()["verdict"]) and diff.gate() == []


def test_a_real_slowdown_is_found_and_a_clear_swap_is_no_tie(cache, tmp_path):
    later = shutil.copytree(cache, tmp_path / "later")
    write(later, f"A/{NAME}", cache_text([1], {16: 1.5, 32: 4.0}))
    diff = wb.diff(cache, later)
    assert diff.changes().select("verdict", "near_tie").rows() == [("slower", False)]
    assert diff.gate_outcome() == "failed"
    write(later, f"A/{NAME}", cache_text([1], {16: FAILED, 32: FAILED}))
    assert "No candidate runs now" in wb.diff(cache, later).gate()[0] and "no-winner" in list_codes(wb.load(later))


def test_a_portfolio_is_python_that_builds_its_configs(runs, monkeypatch, tmp_path):
    best = wb.portfolio(runs[0])
    triton = types.SimpleNamespace(Config=lambda kwargs, **options: kwargs | options)
    monkeypatch.setitem(__import__("sys").modules, "triton", triton)
    assert main(["portfolio", str(runs[0]), "--list", str(tmp_path / "configs.py")]) == 0
    exec((tmp_path / "configs.py").read_text(), built := {})
    names = [" ".join(f"{name}={value}" for name, value in config.items()) for config in built["LINEAR_CONFIGS"]]
    assert names == best.table().filter(group="linear")["kernel"].to_list() and len(names) == 8
    assert "linear keeps 8 of 48" in best.summary().notes[0]


def test_named_keys_give_a_roofline(runs, capsys):
    cache = wb.load(runs[0]).name_keys("linear", "M", "N", "K")
    first = wb.headroom(cache, arch="H200").table().filter(M=4096, N=4096, K=4096).row(0, named=True)
    assert first["flops"] == 2 * 4096**3 and first["bound"] == "compute" and "Roofline" in cache.chart_names
    assert wb.diff(runs[0], cache).changes().is_empty() and not cache.edits
    assert main(["headroom", str(runs[0]), "--arch", "H200", "--keys", "linear=M,N,K"]) == 0
    assert "of the GPU's limit" in capsys.readouterr().out
    for wrong in (["other", "M"], ["linear", *"ABCD"], ["linear", "kernel"], ["linear", "M", "M"]):
        with pytest.raises(wb.WorkbenchError):
            cache.name_keys(*wrong)


def test_compiled_kernels_are_never_read(cache, monkeypatch):
    sibling = (ROOT / "tests/vectors/triton/compiled_sibling.linear.json").read_bytes()
    alone = write(cache, f"{'Q' * 52}/linear.json", sibling)
    with pytest.raises(wb.WorkbenchError, match="no format"):
        wb.load(alone)
    read, original = [], OnDisk.read
    monkeypatch.setattr(OnDisk, "read", lambda place: read.append(place.name) or original(place))
    assert main(["check", str(cache)]) == 0 and wb.uses("BLOCK=32", cache.parent).table().height == 1
    assert wb.diff(cache, cache).table().height == 2 and set(read) == {NAME}


@pytest.mark.parametrize(
    ("times", "block"),
    [
        ({16: [1, 0.9, 1.2], 32: [1, 0.9, 1.1]}, 32),
        ({16: [1, 0.9, 1.1], 32: [1, 0.9, 1.1]}, 16),
        ({16: FAILED, 32: FAILED}, 16),
        ({16: 3, 32: 2}, 32),
        ({16: [3.0], 32: [2.0]}, 32),
    ],
)
def test_the_least_list_wins_and_then_the_first(tmp_path, times, block):
    assert wb.load(write(tmp_path, NAME, cache_text([1], times))).table()["BLOCK"].to_list() == [block]


@pytest.mark.parametrize(
    "save",
    [
        lambda text: json.dumps(json.loads(text), indent=2).replace("\n", "\r\n").encode(),
        lambda text: text.replace("[1, ", '["1", ', 1).encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
    ],
)
def test_a_file_as_people_save_it_reads_and_edits_alike(tmp_path, save):
    text = cache_text([1], {16: 2.0, 32: 1.0, 64: FAILED})
    clean, other = wb.load(write(tmp_path, f"a/{NAME}", text)), wb.load(write(tmp_path, f"b/{NAME}", save(text)))
    assert clean.table().drop("file").equals(other.table().drop("file"))
    assert bool(other.save_refusal()) == ("wrong-encoding" in list_codes(other))
    other.set_kernel(0, BLOCK=16).repair().save()
    assert [config["kwargs"]["BLOCK"] for config, _ in json.loads(other.path.read_text())["configs_timings"]] == [
        16,
        64,
    ]


def test_pinning_writes_only_that_file_and_only_cuts_that_pair(cache):
    document, other = wb.load(cache), (cache / f"B/{NAME}").stat()
    pinned = document.remove_candidate("add(1) float16", name_kernel(32))
    assert pinned.table()["BLOCK"].to_list() == [16, 16] and document.table()["BLOCK"].to_list() == [32, 16]
    assert set(pinned.table("candidates")["id"]) < set(document.table("candidates")["id"])
    assert pinned.to_bytes() == document.set_kernel(0, BLOCK=16).to_bytes() == document.set_kernel(0, like=1).to_bytes()
    pinned.save()
    assert (cache / f"A/{NAME}").read_text() == cache_text([1], {16: 2.0, 64: FAILED})
    assert (cache / f"B/{NAME}").stat().st_mtime_ns == other.st_mtime_ns
    document.save()
    assert wb.load(cache).to_bytes() == document.to_bytes()


def test_an_edit_that_triton_could_not_use_is_refused(cache):
    document = wb.load(cache)
    with pytest.raises(wb.WorkbenchError, match="no candidate that runs"):
        document.remove_candidate("add(1) float16", [name_kernel(16), name_kernel(32)])
    with pytest.raises(wb.WorkbenchError, match="has no candidate"):
        document.remove_candidate("add(2) float16", name_kernel(64))
    with pytest.raises(wb.WorkbenchError, match="No candidate with these"):
        document.set_kernel(0, BLOCK=64)
    with pytest.raises(wb.WorkbenchError, match="leave nothing"):
        wb.load(cache / f"A/{NAME}").remove_entry(0)


def test_a_save_loses_nothing_that_another_program_wrote(cache, tmp_path):
    pinned = wb.load(cache).set_kernel(0, BLOCK=16).remove_entry(1)
    write(cache, f"C/{NAME}", cache_text([3], {16: 1.0, 32: 2.0}))
    retuned = write(cache, f"B/{NAME}", cache_text([2], {16: 5.0, 32: 3.0}))
    with pytest.raises(SaveConflict, match="changed on disk"):
        pinned.save()
    assert wb.load(cache).table()["BLOCK"].to_list() == [32, 32, 16]
    pinned.rebase(policy="theirs").document.save()
    assert wb.load(cache).table()["BLOCK"].to_list() == [16, 32, 16] and retuned.exists()

    copy = wb.load(cache).remove_entry(2).save(tmp_path / "copy")
    assert wb.load(copy).table().height == 2
    with pytest.raises(WouldOverwrite):
        wb.load(cache).set_kernel(1, BLOCK=16).save(copy)
    with pytest.raises(SaveRefused, match="is a file"):
        wb.load(cache).save(retuned)


def test_a_folders_edits_outlive_the_kernel_as_a_draft(cache, tmp_path):
    document = wb.load(cache)
    drafts.write(tmp_path / "draft.zip", cache, document.origin.data, document.set_kernel(0, BLOCK=16), [])
    drafts.read(tmp_path / "draft.zip", document).edited.save()
    assert wb.load(cache).table()["BLOCK"].to_list() == [16, 16]
    with pytest.raises(ReadError, match="damaged"):
        packed_files.unpack(packed_files.pack({f"../{NAME}": b"{}"}))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (cache_text([1], {16: 1.0})[:-30], "truncated"),
        ("", "empty"),
        ('{"key": []}', "no list"),
        ("[]", "no JSON object"),
    ],
)
def test_a_damaged_file_is_named_and_does_not_hide_the_others(cache, text, cause):
    path = write(cache, f"C/{NAME}", text)
    with pytest.raises(ReadError, match=cause):
        wb.load(path)
    document = wb.load(cache)
    assert document.table().height == 2 and cause in document.errors[0].message
    document.set_kernel(0, BLOCK=16).save()
    assert path.read_text() == text


@pytest.mark.parametrize(
    "text",
    [cache_text([1], {}), cache_text([1], {16: 1.0}).replace("maxnreg", "other"), cache_text([1], {16: [None] * 3})],
)
def test_what_triton_raises_on_is_an_error_and_is_not_saved(tmp_path, text):
    document = wb.load(write(tmp_path, NAME, text))
    assert list_codes(document)[0] == "unusable-timings" and document.save_refusal()


def test_versions_of_one_key_are_kept_apart_and_pair_by_their_folders(cache, tmp_path):
    later = shutil.copytree(cache, tmp_path / "later")
    write(later, f"Z/{NAME}", cache_text([1], {16: 9.0, 32: 8.0}))
    entries = wb.load(later).table()
    assert entries["problem"].to_list() == ["add(1) float16 #A", "add(1) float16 #Z", "add(2) float16"]
    assert wb.diff(cache, later).changes().select("problem", "change").rows() == [("add(1) float16 #Z", "added")]
    assert wb.diff(cache / f"A/{NAME}", shutil.copy(cache / f"A/{NAME}", tmp_path / "copy.json")).changes().is_empty()


def test_a_review_takes_a_cache_as_one_file_whatever_its_hashes(repo):
    repo.commit({"cache": SAMPLES / "triton/h200_run1"})
    repo.commit({"cache": SAMPLES / "triton/h200_run2"})
    for folder in sorted((repo / "cache").iterdir()):
        folder.rename(folder.with_name(folder.name[::-1]))
    review = wb.review("HEAD")
    assert review.table()["file"].to_list() == ["cache/*/*.autotune.json"] and review.gate() == []
    assert wb.review().table().select("change", "removed").rows() == [("unchanged", 0)]
    repo.commit({})
    shutil.rmtree(next((repo / "cache").iterdir()))
    assert "1 problem lost" in wb.review().gate()[0]


def test_two_caches_merge_by_their_keys(cache, tmp_path):
    write(tmp_path, f"other/X/{NAME}", cache_text([1], {16: 0.5, 32: 1.0}))
    write(tmp_path, f"other/Y/{NAME}", cache_text([3], {16: 2.0, 32: 1.0}))
    merged = wb.merge(cache, tmp_path / "other", policy="faster").document.table()
    assert merged.select("key_0", "BLOCK", pl.col("file").str.head(1)).rows() == [
        (1, 16, "A"),
        (2, 16, "B"),
        (3, 32, "Y"),
    ]
    with pytest.raises(wb.WorkbenchError, match="only its own key"):
        wb.merge(cache / f"A/{NAME}", cache / f"B/{NAME}")
