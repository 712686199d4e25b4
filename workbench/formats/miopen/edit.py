"""Each edit as the new text of the lines that it changes, by id. A removed line is ""."""

from collections.abc import Collection, Iterable

import polars as pl

from workbench.formats.miopen.content import Content
from workbench.formats.miopen.parse import OLD_FORM, PADDING, solver_of

Patch = dict[int, str]
_WHOLE_LINES = ("skipped-line", "damaged-line", "merged-line", "repeated-key")


def without_keys(content: Content, keys: pl.Series) -> Patch:
    """Every line of these keys, or one that the first hid would come into force."""
    named = pl.col("problem").is_in(keys.implode())
    in_force = content.entries.select(pl.col("id").filter(named))["id"]
    return dict.fromkeys([*in_force, *unused_lines(content, named)], "")


def without_solvers(content: Content, pairs: pl.DataFrame) -> Patch:
    """`pairs` are candidates. An entry that loses its last one goes."""
    gone = pairs.group_by("line").agg("engine", pl.first("problem"))
    gone = gone.join(content.entries.select("candidates", line="id"), on="line")
    emptied = pl.col("engine").list.len() == pl.col("candidates")
    thinned = gone.filter(~emptied).select("line", "engine").rows()
    patch = {line: _thinned(content.lines[line], solvers) for line, solvers in thinned}
    return patch | without_keys(content, gone.filter(emptied)["problem"])


def taken(ours: Content, theirs: Content, pairs: pl.DataFrame) -> Patch:
    """Their lines in place of ours, and at the end those that we lack."""
    lone = pairs.filter(pl.col("before_id").is_null() | pl.col("after_id").is_null())
    patch = without_keys(ours, lone["problem"])
    for own, their in pairs.select("before_id", "after_id").drop_nulls().rows():
        patch[own] = _around(ours.lines[own], theirs.lines[their].strip(f"{PADDING}\n"))
    added = lone["after_id"].drop_nulls()
    if len(added) and (last := ours.lines.last) is not None:
        text = patch.get(last, ours.lines[last])
        patch |= {last: f"{text}\n"} if text and not text.endswith("\n") else {}
    for line, their in enumerate(added, ours.lines.next_id):
        patch[line] = theirs.lines[their].strip(f"{PADDING}\n") + "\n"
    return patch


def mended(content: Content) -> Patch:
    """Without the lines and items that MIOpen cannot use, and with a bare line feed after each line."""
    lines, flaws = content.lines, content.flaws
    patch = {line: lines[line].strip(f"{PADDING}\n") + "\n" for line in flaws["line"]}
    if (last := lines.last) is not None and not lines[last].endswith("\n"):
        patch.setdefault(last, f"{lines[last]}\n")
    for line in flaws.filter(pl.col("code").is_in(["skipped-item", "repeated-solver"]))["line"]:
        key, _, items = patch[line][:-1].partition("=")
        patch[line] = f"{key}={';'.join(_usable(items.split(';')))}\n"
    return patch | dict.fromkeys(unused_lines(content), "")


def unused_lines(content: Content, *which: pl.Expr) -> pl.Series:
    return content.flaws.filter(pl.col("code").is_in(_WHOLE_LINES), *which)["line"]


def _usable(items: Iterable[str]) -> Iterable[str]:
    first: dict[str, str] = {}
    for item in items:
        if ":" in item.partition(",")[0] and (item.count(",") > 2 or not item.startswith(OLD_FORM)):
            first.setdefault(solver_of(item), item)
    return first.values()


def _thinned(line: str, solvers: Collection[str]) -> str:
    key, _, items = line.strip(f"{PADDING}\n").partition("=")
    return _around(line, f"{key}={';'.join(item for item in items.split(';') if solver_of(item) not in solvers)}")


def _around(line: str, record: str) -> str:
    """Another record, with this line's padding and line end."""
    return line.replace(line.strip(f"{PADDING}\n"), record, 1)
