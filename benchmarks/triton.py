"""Opening a Triton cache of 2,000 files, against a bare `json.load` of each."""

import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

import workbench as wb
from benchmarks.harness import Figure, best_times, print_figures

_MEASURED = Path(__file__).parents[1] / "sample_configs/triton/h200_run1"
_FILES = 2000


def grow_cache(folder: Path) -> None:
    """Write the measured files of `linear` again and again, each time under another key."""
    stored = [json.loads(path.read_text()) for path in sorted(_MEASURED.glob("*/linear.autotune.json"))]
    for number in range(_FILES):
        own = stored[number % len(stored)]
        (folder / f"{number:064x}").mkdir()
        text = json.dumps(own | {"key": [number + 1, *own["key"][1:]]})
        (folder / f"{number:064x}/linear.autotune.json").write_text(text)


def measure() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as name:
        grow_cache(folder := Path(name))
        paths = list(folder.glob("*/*.json"))

        def load_each() -> None:
            for path in paths:
                with path.open() as file:
                    json.load(file)

        ours, baseline = best_times(lambda: wb.load(folder).table(), load_each)
        yield Figure("a cache of 2,000 files, to its entries", ours, "json.load of each", baseline, at_most=1.5)


if __name__ == "__main__":
    print_figures(measure())
