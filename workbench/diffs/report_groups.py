"""The changed rows and the files of a diff, as the groups of a short report."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import polars as pl

from workbench.core.display import Excerpt
from workbench.core.summary import Tone
from workbench.core.units import count, format_calls, format_change, format_duration, name_distinctly, shorten_name
from workbench.model.change_groups import LONG_PROBLEM, ChangeGroup, choose_size_columns
from workbench.report.model import Group

#: A diff of so few rows lists them all, and so does a group of so few.
_SMALL_DIFF, _SMALL_GROUP = 16, 4
_WORST_ROWS, _EXAMPLES = 8, 2


def describe_common_words(groups: Sequence[ChangeGroup]) -> Iterator[str]:
    if words := _find_common_words(groups):
        yield f"All rows: {' '.join(words)}"


def group_rows(groups: Sequence[ChangeGroup], *, names_files: bool) -> list[Group]:
    varying, said = choose_size_columns(groups), _find_common_words(groups)
    is_small = sum(group.rows.height for group in groups) <= _SMALL_DIFF
    paths = list({file for group in groups for file in group.rows["file"].unique() if file})
    names = dict(zip(paths, name_distinctly(paths), strict=True)) if names_files else {}
    built = []
    for group in groups:
        size, files = group.rows.height, f"in {group.describe_files()}" * names_files
        has_one_file, words = group.rows["file"].n_unique() == 1, _find_common_words([group])
        common = " ".join(word for word in words if word not in said)
        is_varied = group.shared is None and group.status not in ("added", "removed")
        wanted = _WORST_ROWS if group.tone == "bad" else _EXAMPLES
        built.append(
            Group(
                group.heading,
                size,
                partial(_take_rows, group, {*said, *words}, {} if has_one_file else names),
                f"{size:,} {group.status.partition(',')[0]}",
                group.tone,
                outline="; ".join(filter(None, [group.describe_sizes(varying), group.describe_times(), files])),
                common="; ".join(filter(None, [common, files * has_one_file])),
                least=int(size == 1 or is_varied),
                wanted=size if is_small or size <= _SMALL_GROUP else wanted,
            )
        )
    return built


def _find_common_words(groups: Sequence[ChangeGroup]) -> list[str]:
    problems = pl.concat([pl.Series(dtype=pl.String), *(group.rows["problem"] for group in groups)]).unique(
        maintain_order=True
    )
    if len(problems) < 2 or not (problems.str.len_chars() > LONG_PROBLEM).any():
        return []
    counts = dict(problems.str.split(" ").list.unique().explode().value_counts().rows())
    common = [word for word in problems[0].split(" ") if "=" in word and counts[word] == len(problems)]
    return common if common[1:] else []


def _take_rows(group: ChangeGroup, said: Collection[str], files: Mapping[str, str], limit: int) -> Excerpt:
    return Excerpt.from_cells(
        (
            " ".join(word for word in row["problem"].split(" ") if word not in said),
            format_calls(row["calls"]) if "calls" in row else "",
            _describe_time(row),
            "; ".join(filter(None, _list_remarks(group, row, files.get(row["file"])))),
        )
        for row in group.rows.head(limit).rows(named=True)
    )


def _describe_time(row: Mapping[str, Any]) -> str:
    old, new = format_duration(row["before_ms"]), format_duration(row["after_ms"])
    if row["ratio"] not in (None, 1):
        return f"{old} → {new} ({format_change(row['ratio'])})"
    if row["perf_ratio"] not in (None, 1):
        return f"perf {row['before_perf']:g} → {row['after_perf']:g} ({format_change(row['perf_ratio'])})"
    return new or (old and f"was {old}")


def _list_remarks(group: ChangeGroup, row: Mapping[str, Any], file: str | None) -> Iterator[str]:
    if group.shared is None or group.status == "added":
        yield row["what_changed"] or "the same kernel" * (row["change"] == "unchanged")
    if row["fallback_kernel"] and group.rows.height > 1:
        entry = " ".join(
            word for word in (row["fallback_entry"] or "").split(" ") if word not in row["problem"].split(" ")
        )
        when = "before" if row["change"] == "added" else "now"
        yield f"{when}: {shorten_name(row['fallback_kernel'], 60)}" + f" of {entry}" * bool(entry)
    if file:
        yield f"in {file}"


def group_files(files: pl.DataFrame) -> Iterator[Group]:
    """Group the notable files of a folder's diff by what became of them."""
    status = pl.when("unreadable").then(pl.lit("unreadable")).otherwise("change").alias("status")
    for rows in files.with_columns(status).partition_by("status"):
        name = f"{count(rows.height, 'file')} {rows['status'][0]}".replace("unchanged", "with the same kernels")

        def take_rows(limit: int, rows: pl.DataFrame = rows) -> Excerpt:
            return Excerpt.from_cells(
                [f"{file}: {words}"] for file, words in rows.head(limit)["file", "what_changed"].rows()
            )

        tone: Tone = "warn" if rows["status"][0] == "unreadable" else "plain"
        wanted = rows.height if rows.height <= _SMALL_GROUP else _EXAMPLES + 1
        yield Group(name, rows.height, take_rows, name, tone, least=1, wanted=wanted, is_minor=True)
