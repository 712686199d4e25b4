"""From a click to its result on the screen, in a real JupyterLab, at 100,000 entries and at 130."""

import statistics
import tempfile
from collections import defaultdict
from pathlib import Path

from playwright.sync_api import Locator, sync_playwright

from benchmarks.grown import grow
from benchmarks.harness import Figure, print_figures
from tests.support import browsers
from tests.support.lab import Lab, lab_server

_ROUNDS = 7
# Timed inside the page, frame by frame: Playwright's own polling is too coarse.
TIMED = """async (element, [value, watched]) => {
    const read = () => document.querySelector(watched).textContent;
    const [before, start] = [read(), performance.now()];
    if (value === null) element.click();
    else {
        element.value = value;
        element.dispatchEvent(new Event("input"));
    }
    while (read() === before) {
        if (performance.now() - start > 60_000) throw new Error(`${watched} did not change.`);
        await new Promise(requestAnimationFrame);
    }
    return (performance.now() - start) / 1000;
}"""


def _times(lab: Lab, count: int) -> dict[str, float]:
    lab.show(grow(lab.folder / "config.json", count, wildcards=True)).rows("Entries").first.click()
    lab.sees("Entry 0")
    times = defaultdict(list)

    def timed(name: str, control: Locator, watched: str, value: str | None = None) -> None:
        times[name].append(control.evaluate(TIMED, [value, watched]))
        lab.page.wait_for_timeout(500)

    for turn in range(1, _ROUNDS + 1):
        timed("select a row", lab.rows("Entries").nth(turn), ".wb-card")
    lab.segment("Kernel")
    for _ in range(_ROUNDS):
        lab.field("engine").fill("ROCKE_ENGINE")
        timed("edit", lab.button("Use it"), ".wb-table-body")
        timed("undo", lab.button("Undo"), ".wb-table-body")
    for turn in range(_ROUNDS):
        timed("sort", lab.app.get_by_role("columnheader", name="min time").get_by_role("button"), ".wb-table-body")
        timed("filter", lab.field("Filter Entries"), ".wb-table-body", ("wgrad", "dgrad")[turn % 2])
    lab.assert_clean()
    lab.close()
    return {name: statistics.median(values) for name, values in times.items()}


def main() -> None:
    with tempfile.TemporaryDirectory() as home, sync_playwright() as playwright, lab_server(Path(home)) as server:
        browser = browsers.launch(playwright)
        small, large = (_times(Lab(browser, server), count) for count in (130, 100_000))
    print_figures(
        Figure(f"{name} at 100,000", large[name], "the same at 130", small[name], at_most=3) for name in small
    )


if __name__ == "__main__":
    main()
