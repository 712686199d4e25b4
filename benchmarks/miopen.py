"""The find-db's speed figures: `python -m benchmarks.miopen [FILE] [--no-browser]`.

Without a file the input is invented, in the shape of the largest shipped one: 194,000 lines and 60 MB.
"""

import argparse
import re
import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from playwright.sync_api import Locator, sync_playwright

import workbench as wb
from benchmarks.browser import TIMED
from benchmarks.harness import Figure, best_times, peak_memory_bytes, print_figures
from tests.formats.miopen.support import invented
from tests.support import browsers
from tests.support.lab import Lab, lab_server

_LINES, _SMALL_LINES, _ROUNDS = 194_000, 1_700, 7
_AXIS = "change an axis"


def both_tables(path: Path) -> object:
    db = wb.load(path)
    return db.table(), db.table("candidates")


def plain_loop(path: Path) -> object:
    """What a script does: the winner and the key's fields for each line, and a row for each item."""
    entries, candidates = [], []
    for line in path.read_text().splitlines():
        key, _, items = line.partition("=")
        rows = []
        for item in items.split(";"):
            solver, _, values = item.partition(":")
            if solver.startswith("miopenConvolution"):
                solver, _, values = values.partition(",")
            taken, workspace, algorithm = values.split(",")[:3]
            rows.append({"key": key, "solver": solver, "ms": float(taken), "bytes": int(workspace), "by": algorithm})
        rows.sort(key=lambda row: row["ms"])
        candidates += rows
        entries.append(rows[0] | {n: int(word) if word.isdigit() else word for n, word in enumerate(key.split("-"))})
    return pd.DataFrame(entries), pd.DataFrame(candidates)


def load_figures(path: Path) -> Iterator[Figure]:
    ours, baseline = best_times(lambda: both_tables(path), lambda: plain_loop(path), rounds=3)
    yield Figure("load to both tables", ours, "a loop that fills dicts for pandas", baseline, at_least=8)
    peak = peak_memory_bytes(f"import workbench as wb; db = wb.load({str(path)!r}); db.table(); db.table('candidates')")
    yield Figure("peak memory, imports included", peak, "the file", path.stat().st_size, at_most=8, unit="bytes")


def analysis_figures(path: Path) -> Iterator[Figure]:
    """Each answer is timed on a file that is just loaded, so that nothing is left over from an earlier one."""
    for name, ask in (("headroom", wb.headroom), ("portfolio", wb.portfolio)):
        loading, asking = [], []
        for _ in range(3):
            start = time.perf_counter()
            db = wb.load(path)
            db.table()
            loaded = time.perf_counter()
            ask(db).table()
            loading.append(loaded - start)
            asking.append(time.perf_counter() - loaded)
        yield Figure(name, min(asking), "loading it", min(loading), at_most=2)


def click_times(lab: Lab, path: Path) -> dict[str, float]:
    lab.show(path).rows("Entries").first.click()
    lab.sees("Remove 1 entry")
    times = defaultdict(list)

    def timed(name: str, control: Locator, watched: str, value: str | None = None) -> None:
        times[name].append(control.evaluate(TIMED, [value, watched]))
        lab.page.wait_for_timeout(500)

    for turn in range(1, _ROUNDS + 1):
        timed("select an entry", lab.rows("Entries").nth(turn), ".wb-card")
        timed("remove it", lab.button("Remove 1 entry"), ".wb-table-body")
        timed("undo", lab.button("Undo"), ".wb-table-body")
    for turn in range(_ROUNDS):
        timed("sort", lab.app.get_by_role("columnheader", name="time").get_by_role("button"), ".wb-table-body")
        timed("filter", lab.field("Filter Entries"), ".wb-table-body", ("direction=B", "direction=W")[turn % 2])
    lab.tab("Explore")
    lab.sees("TFLOPS against operations")
    for turn in range(_ROUNDS):
        # The axis's own title is watched, since the heading above the plot changes before it is drawn.
        wanted = lab.options("X").filter(has_text=re.compile(("^bytes", "^operations per byte")[turn % 2])).first
        timed(_AXIS, wanted, ".wb-plot .xtitle")
    lab.tab("What if")
    lab.sees("No entry would change")
    for turn in range(_ROUNDS):
        timed("ban a solver", lab.options("Ban").nth(1 + turn % 2), "[aria-label^='Entries that would'] .wb-table-body")
    lab.assert_clean()
    lab.close()
    return {name: statistics.median(values) for name, values in times.items()}


def click_figures(path: Path) -> Iterator[Figure]:
    lines, small_path = path.read_text().splitlines(keepends=True), path.with_name("gfx90a68.small.fdb.txt")
    small_path.write_text("".join(lines[:: max(1, len(lines) // _SMALL_LINES)]))
    with sync_playwright() as playwright, lab_server(path.parent) as server:
        browser = browsers.launch(playwright)
        small, large = (click_times(Lab(browser, server), file) for file in (small_path, path))
    for name in small:
        yield Figure(
            name,
            large[name],
            f"the same on {_SMALL_LINES:,} of its lines",
            small[name],
            at_most=3 if name == _AXIS else 2,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", help="a real find-db; it is unpacked before anything is timed")
    parser.add_argument("--no-browser", action="store_true")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "gfx90a68.HIP.fdb.txt"
        path.write_bytes(wb.load(arguments.file).to_bytes() if arguments.file else invented(_LINES).encode())
        print(f"{path.stat().st_size / 1e6:,.0f} MB, {wb.load(path).table('candidates').height:,} candidates")
        print_figures(load_figures(path))
        print_figures(analysis_figures(path))
        print_figures(() if arguments.no_browser else click_figures(path))


if __name__ == "__main__":
    main()
