"""Reviews and merges: `python -m benchmarks.review [--logic FILE]`. Without a file of about 4 MB, one is invented."""

import argparse
import sys
import tempfile
from collections.abc import Iterator, Sequence
from functools import partial, reduce
from itertools import product
from pathlib import Path

import yaml

import workbench as wb
from benchmarks.harness import Figure, best_time, best_times, print_figures
from benchmarks.tensile import invent_logic
from tests.actions.support import logic
from tests.support.repository import Repo
from tests.support.tables import NAME, tuned, written
from workbench.diffs.reports import build_diff_report
from workbench.formats.tensile.sizes import list_sizes
from workbench.report.markdown import write_markdown


def reviewed(repo: Repo) -> str:
    return write_markdown(build_diff_report(wb.review("HEAD", repo.folder), gate=True))


def large_commit(folder: Path, file: Path) -> Figure:
    """Six files, in each of which twenty sizes get another kernel."""
    repo, start = Repo(folder), wb.load(file, kind="tensile-logic")
    sizes, sides = list_sizes(start.table()), [{}, {}]
    for number in range(6):
        edited = start
        for size in sizes[number * 20 : number * 20 + 20]:
            edited = edited.set_solution(size, number)
        for side, document in zip(sides, (start, edited), strict=True):
            side[f"Logic/{number}.yaml"] = document.to_bytes() + b"# %d\n" % number
    for side in sides:
        repo.commit(side)
    blobs = [blob for side in sides for blob in side.values()]
    baseline = best_time(lambda: [bool(yaml.load(blob, yaml.CSafeLoader)) for blob in blobs], 1)
    return Figure(
        "a commit of six 4 MB logic files",
        best_time(lambda: reviewed(repo)),
        "PyYAML's C loader",
        baseline,
        at_least=12,
    )


def three_way(folder: Path, file: Path) -> Figure:
    """Each side retunes ten sizes, and adds ten with kernels of their own."""
    start = wb.load(file, kind="tensile-logic")
    sizes, paths = list_sizes(start.table()), [folder / f"{name}.yaml" for name in ("base", "ours", "theirs")]
    text, largest = start.to_bytes(), max(size[0] for size in sizes)
    paths[0].write_bytes(text)
    for number, path in enumerate(paths[1:], 1):
        path.write_bytes(text.replace(b"  DepthU: ", b"  DepthU: %d" % number, 10))
        retuned = wb.load(path, kind="tensile-logic")
        new = [(m + largest * number, *rest) for m, *rest in sizes[:10]]
        donor = reduce(lambda logic, item: logic.add_size(item[1], item[0]), enumerate(new), retuned)
        edited = wb.merge(start, donor, policy="ours").document
        for size in sizes[number * 20 : number * 20 + 10]:
            edited = edited.set_solution(size, number)
        path.write_bytes(edited.to_bytes())

    def merged() -> bytes:
        return wb.merge(*paths[1:], base=paths[0]).document.to_bytes()

    ours, baseline = best_times(merged, lambda: [wb.load(path) for path in paths])
    return Figure("load, merge and write a 4 MB logic file", ours, "loading its three sides", baseline, at_most=2)


def growing_tree(folder: Path) -> Figure:
    """The commit retunes five small files, and loses a size, for which siblings are read."""
    repos, small = [Repo(folder / name) for name in ("large", "small")], logic({8: 0})
    for repo, files in zip(repos, (5000, 500), strict=True):
        name = "Logic/gfx{}/Equality/gpu_Cijk_Alik_Bljk_T{}_Bias.yaml".format
        repo.commit(
            {name(n % 10, n): small for n in range(files)} | {name(0, n): logic({16: 0, 32: 1}) for n in range(5)}
        )
        repo.commit({name(0, n): logic({16: 2, 32: 1} if n else {16: 2}) for n in range(5)})
    ours, baseline = best_times(*(lambda repo=repo: reviewed(repo) for repo in repos))
    return Figure("a commit in a tree of 5,000 files", ours, "the same in a tree of 500", baseline, at_most=1.2)


def many_files(folder: Path) -> Iterator[Figure]:
    """Every file loses a row and gains one. The logic files are renamed too, and all tables are of one family."""
    for files in (300, 30):
        for number, (side, first) in product(range(files), (("old", 1), ("new", 2))):
            sizes = range(number * 60 + first, number * 60 + first + 50)
            written(folder / f"logic files{files}/{side}/{side}{number}.yaml", logic(dict.fromkeys(sizes, 0)))
            table = folder / f"AITER tables{files}/{side}/model_configs/m{number}_{NAME}"
            written(table, tuned(dict.fromkeys(sizes, ("a", 10))))

    def compare(top: Path) -> str:
        return write_markdown(build_diff_report(wb.diff(top / "old", top / "new"), gate=True))

    for kind in ("logic files", "AITER tables"):
        baseline = best_time(partial(compare, folder / f"{kind}30"))
        ours = best_time(partial(compare, folder / f"{kind}300"), 1)
        yield Figure(f"a diff of 300 {kind}", ours, "the same of 30", baseline, at_most=12)


def figures(scratch: Path, file: Path | None) -> Iterator[Figure]:
    yield growing_tree(scratch)
    yield from many_files(scratch)
    file = file or invent_logic(scratch / "logic.yaml")
    yield large_commit(scratch / "commit", file)
    yield three_way(scratch, file)


def main(argv: Sequence[str] = ()) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--logic", type=Path, metavar="FILE")
    with tempfile.TemporaryDirectory() as scratch:
        print_figures(figures(Path(scratch), parser.parse_args(argv).logic))


if __name__ == "__main__":
    main(sys.argv[1:])
