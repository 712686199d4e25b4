import shutil

import pytest
from playwright.sync_api import expect

import workbench as wb
from tests.formats.tensile.support import sample_shards, tunableop_text, write_library
from tests.support.paths import SAMPLES

pytestmark = pytest.mark.browser
FOLDER = SAMPLES / "tensile"


def test_a_library_is_read_only_as_far_as_a_question_needs(lab):
    for arch in ("gfx90a", "gfx942"):
        write_library(lab.folder / "library" / arch, sample_shards(), arch)
    lab.show("library").click("gfx90a")
    lab.sees("0 of 4 shards in memory")

    lab.tab("Look up")
    lab.field("Problem").fill("m=4000 n=2000 k=1000 TN Half")
    lab.click("Look up")
    lab.sees("Solution 100, tile 16x16: the grid point m=4096 n=2048")
    lab.sees("your GEMM")

    lab.tab("Shards")
    expect(lab.rows("Shards").filter(has_text="loaded")).to_contain_text(["TN Half"])
    lab.tab("Solutions")
    lab.rows("Solutions").nth(9).click()
    lab.sees("K is split 8 ways")
    lab.segment("Its sizes")
    expect(lab.app.locator(".wb-card:visible")).to_contain_text("4096")


def test_a_gemm_is_found_on_the_grid_and_its_size_repointed_in_one_line(lab):
    path = shutil.copy(FOLDER / "logic_before.yaml", lab.folder / "logic.yaml")
    lab.show(path).tab("Look up")
    lab.field("Problem").fill("4000x2000x1000")
    lab.click("Look up")
    lab.sees("Solution 0: the grid point m=4096 n=2048 batch=1 k=1024")
    lab.sees("its row")

    lab.tab("Grid")
    expect(lab.points()).to_have_count(64)
    lab.click("Change the kernel…")
    lab.use_kernel(solution="8")
    lab.save()

    before, after = (file.read_text().splitlines() for file in (FOLDER / "logic_before.yaml", path))
    assert [(a, b) for a, b in zip(before, after, strict=True) if a != b] == [("    - [0, 0.0]", "    - [8, 0.0]")]
    assert wb.diff(FOLDER / "logic_before.yaml", path).changes()["problem"].to_list() == [
        "m=4096 n=2048 batch=1 k=1024"
    ]


def test_a_librarys_grid_follows_a_look_up_and_a_change(lab):
    lab.show(FOLDER / "library_retuned", FOLDER / "library").tab("Look up")
    lab.field("Problem").fill("rocblas-bench -f gemm --transposeB T -m 500 -n 500 -k 4000")
    lab.click("Look up")
    lab.sees("Understood as m=500 n=500 batch=1 k=4000 NT Float.")
    lab.tab("Grid")
    expect(lab.field("Shard")).to_have_text("NT Float")
    expect(lab.field("At")).to_have_text("K = 4096, batch 1")

    lab.tab("Look up")
    lab.click("Show solution 132")
    lab.sees("Solution 132, used by")

    lab.tab("Compare")
    lab.rows("Changes").filter(has_text="was tile").click()
    lab.sees("This was removed")
    lab.tab("Grid")
    expect(lab.field("Shard")).to_have_text("TN Half activation bias")


def test_two_logic_files_mark_their_changes_and_refuse_another_problem_type(lab):
    lab.show(FOLDER / "logic_before.yaml", FOLDER / "logic_after.yaml").sees("TN Half on gfx90a")
    lab.tab("Grid")
    expect(lab.field("At")).to_have_text("K = 1024, batch 1 (2 changes)")
    expect(lab.points()).to_have_count(64 + 2)

    lab.tab("Look up")
    lab.field("Problem").fill("8192x8192x1024")
    lab.click("Look up")
    lab.click("Show solution 0")
    lab.sees("Solution 0, used by 2 sizes")

    lab.choose("Table", "Sizes")
    lab.click("Add a size…")
    lab.field("New size").fill("m=64 n=64 k=64 NN bf16")
    lab.click("Add size")
    lab.sees("This file is for TN Half on gfx90a, not for NN BFloat16.")


def test_an_override_file_is_repaired_and_loses_its_stale_row(lab):
    rows = [(1024, 512, 1024, "Gemm_Hipblaslt_7400", 0.03), (64, 64, 64, "<img src=x onerror=alert(1)>", 0.01)]
    path = lab.folder / "results.csv"
    path.write_bytes(tunableop_text(rows).replace("\n", "\r\n").encode())
    lab.show(path).click("Repair")

    lab.choose("More", "Check against")
    lab.field("Library").fill(str(FOLDER / "library"))
    lab.click("Check indices")
    lab.rows("Rows against the library").filter(has_text="stale").click()
    lab.sees("Index 7400 is in a gap of the mapping")

    lab.tab("Entries")
    lab.click("Remove")
    expect(lab.rows("Entries")).to_contain_text(["<img src=x"])
    expect(lab.app.locator("img")).to_have_count(0)
    lab.save()
    assert path.read_bytes() == tunableop_text(rows[1:]).encode()
