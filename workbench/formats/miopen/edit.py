"""The patches that edit a find-db."""

from collections.abc import Collection, Iterable

import polars as pl

from workbench.core.lines import Lines
from workbench.formats.miopen.content import Content
from workbench.formats.miopen.parse import OLD_FORM, PADDING, read_solver
from workbench.model.patch import Patch

#: The findings of lines that MIOpen passes over or fails on as a whole.
_UNUSED = ("skipped-line", "damaged-line", "merged-line", "repeated-key")


def list_unused_lines(content: Content, *which: pl.Expr) -> pl.Series:
    return content.flaws.filter(pl.col("code").is_in(_UNUSED), *which)["line"]


def plan_key_removal(content: Content, keys: pl.Series) -> Patch:
    """Plan to remove every line of these keys, or one that the first hid would come into force."""
    named = pl.col("problem").is_in(keys.implode())
    return Patch(remove=[*content.entries.select(pl.col("id").filter(named))["id"], *list_unused_lines(content, named)])


def plan_solver_removal(lines: Lines, content: Content, candidates: pl.DataFrame) -> Patch:
    """Plan to remove these candidates. An entry that loses its last one goes."""
    gone = candidates.group_by("line").agg("engine", pl.first("problem"))
    gone = gone.join(content.entries.select("candidates", line="id"), on="line")
    is_emptied = pl.col("engine").list.len() == pl.col("candidates")
    thinned = gone.filter(~is_emptied).select("line", "engine").rows()
    patch = Patch({line: _drop_solvers(lines[line], solvers) for line, solvers in thinned})
    return patch.then(plan_key_removal(content, gone.filter(is_emptied)["problem"]))


def plan_repair(lines: Lines, content: Content) -> Patch:
    """Plan to drop the lines and items that MIOpen cannot use, and to end each line with a bare line feed."""
    flaws = content.flaws
    put = {line: lines[line].strip(f"{PADDING}\n") + "\n" for line in flaws["line"]}
    if (last := lines.last_id) is not None and not lines.ends_with_newline:
        put.setdefault(last, f"{lines[last]}\n")
    for line in flaws.filter(pl.col("code").is_in(["skipped-item", "repeated-solver"]))["line"]:
        key, _, items = put[line][:-1].partition("=")
        put[line] = f"{key}={';'.join(_keep_usable(items.split(';')))}\n"
    return Patch(put).then(Patch(remove=list_unused_lines(content).to_list()))


def _keep_usable(items: Iterable[str]) -> Iterable[str]:
    first: dict[str, str] = {}
    for item in items:
        if ":" in item.partition(",")[0] and (item.count(",") > 2 or not item.startswith(OLD_FORM)):
            first.setdefault(read_solver(item), item)
    return first.values()


def _drop_solvers(line: str, solvers: Collection[str]) -> str:
    record = line.strip(f"{PADDING}\n")
    key, _, items = record.partition("=")
    kept = ";".join(item for item in items.split(";") if read_solver(item) not in solvers)
    return line.rstrip("\r\n").replace(record, f"{key}={kept}", 1)
