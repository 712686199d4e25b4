"""Which of the files that went are the same as one that came, in time that follows their number."""

import posixpath
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import product

import polars as pl

from workbench.actions.folders.file_changes import FileProblems
from workbench.actions.registry import find_class

_Files = Mapping[str, FileProblems]
#: The share of their problems, and of the letters of their names, by which two files are alike.
_ALIKE, _ALIKE_NAMES = 0.5, 0.8
# Many files list the same sizes, so a rename takes a second sign: what they are for, the name, or the folder.
_SIGNS: list[tuple[Callable[[str, FileProblems], Hashable], float]] = [
    (lambda _, held: held.group or (held.kind, held.scopes), 0),
    (lambda file, _: posixpath.basename(file), 0),
    (lambda file, _: posixpath.dirname(file), _ALIKE_NAMES),
]
#: Up to so many files, each is held against every other. Among more, each is held against its likeliest few.
_FEW, _LIKELIEST = 8, 2


def find_renames(gone: _Files, come: _Files) -> Iterator[tuple[str, str]]:
    """Give the old and the new path of each file that is both among those gone and among those come."""
    gone, come = dict(gone), dict(come)
    for sign, least in _SIGNS:
        sides: dict[Hashable, tuple[dict[str, FileProblems], ...]] = {}
        for side, files in enumerate((gone, come)):
            for file, held in files.items():
                sides.setdefault(sign(file, held), ({}, {}))[side][file] = held
        for olds, news in sides.values():
            for old, new in _pair_files(olds, news, least):
                del gone[old], come[new]
                yield old, new


def _pair_files(
    olds: dict[str, FileProblems], news: dict[str, FileProblems], least: float
) -> Iterator[tuple[str, str]]:
    """Pair the best matches first. Each round leaves fewer files, among which other pairs are the likeliest."""
    tried = set[tuple[str, str]]()
    while candidates := set(_list_candidates(olds, news)) - tried:
        tried |= candidates
        scored = ((_score(old, olds[old], new, news[new], least), old, new) for old, new in candidates)
        for _, old, new in sorted((-score, old, new) for score, old, new in scored if score):
            if old in olds and new in news:
                del olds[old], news[new]
                yield old, new


def _score(old: str, was: FileProblems, new: str, now: FileProblems, least: float) -> float:
    if not find_class(was.kind).still_reads(old, new) or (shared := was.measure_overlap(now)) < _ALIKE:
        return 0
    name, folder = (
        SequenceMatcher(None, part(old), part(new)).ratio() for part in (posixpath.basename, posixpath.dirname)
    )
    return shared + name + folder if name >= least else 0


def _list_candidates(olds: _Files, news: _Files) -> Iterable[tuple[str, str]]:
    if min(len(olds), len(news)) <= _FEW:
        return product(olds, news)
    by_name = _join(
        *(
            pl.DataFrame({"file": list(side), "key": [posixpath.basename(file) for file in side]})
            for side in (olds, news)
        )
    )
    return *by_name, *_join(_list_problems(olds), _list_problems(news)), *_pair_by_rank(sorted(olds), sorted(news))


def _list_problems(files: _Files) -> pl.DataFrame:
    return pl.concat(
        held.problems.alias("key").to_frame().with_columns(file=pl.lit(file)) for file, held in files.items()
    )


def _join(old: pl.DataFrame, new: pl.DataFrame) -> Iterator[tuple[str, str]]:
    """Pair each file with those that share the most keys with it. A key that many files have tells nothing."""
    old, new = (side.unique().filter(pl.len().over("key") <= _FEW) for side in (old, new))
    counts = old.join(new, "key").group_by("file", "file_right").len()
    best = counts.sort("len", "file_right", descending=[True, False]).group_by("file").head(_LIKELIEST)
    return best.select("file", "file_right").iter_rows()


def _pair_by_rank(olds: Sequence[str], news: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Where all files have the same problems, a rename of many most often keeps their order."""
    for rank, old in enumerate(olds):
        middle = rank * len(news) // len(olds)
        yield from ((old, new) for new in news[max(middle - _LIKELIEST, 0) : middle + _LIKELIEST + 1])
