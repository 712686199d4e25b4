"""The merge of any format whose choices can be merged."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import overload

import polars as pl

from workbench.actions.loading import Openable, load
from workbench.actions.registry import FORMATS, common_format
from workbench.core.choices import MergeableChoices, paired
from workbench.core.diff import DEFAULT_THRESHOLD
from workbench.core.document import D, Document, as_one_edit
from workbench.core.edits import Edit, arguments
from workbench.core.errors import WorkbenchError
from workbench.core.merge import UNMEASURED, Conflict, Merge, MergeOptions, Side
from workbench.core.parallel import collector_paused
from workbench.core.units import count
from workbench.stats.pairs import faster

_Choices = MergeableChoices[Document]
_Decisions = Mapping[str, Side] | None


@overload
def merge(
    ours: D, theirs: Openable, *more: Openable, policy: str = ..., choices: _Decisions = ..., threshold: float = ...
) -> Merge[D]: ...
@overload
def merge(
    ours: Openable,
    theirs: Openable,
    *more: Openable,
    policy: str = ...,
    choices: _Decisions = ...,
    threshold: float = ...,
) -> Merge[Document]: ...
def merge(
    ours: Openable,
    theirs: Openable,
    *more: Openable,
    policy: str = "refuse",
    choices: _Decisions = None,
    threshold: float = DEFAULT_THRESHOLD,
) -> Merge[Document]:
    """Bring the entries of the others into `ours`, one file after another.

    Where both have a problem and disagree, `choices` decides by problem, and otherwise `policy`: "ours",
    "theirs", "faster" (where there are timings) or "refuse", which leaves the conflict unsettled.
    """
    documents = [load(source) for source in (ours, theirs, *more)]
    return merge_documents(documents, MergeOptions(policy, dict(choices or {}), threshold))


def policies(document: Document) -> tuple[str, ...]:
    """None for a kind that cannot be merged."""
    choices = FORMATS[document.kind].choices
    if choices is None or not issubclass(choices, MergeableChoices) or document.read_only:
        return ()
    return ("refuse", *(["faster"] if choices.measure else []), "ours", "theirs")


@collector_paused()
def merge_documents(documents: Sequence[Document], options: MergeOptions) -> Merge[Document]:
    start, *others = documents
    choices = common_format(list(documents), "merged").choices
    if choices is None or not issubclass(choices, MergeableChoices) or start.read_only:
        raise WorkbenchError(f"{start.name} is a {start.title}, which cannot be merged.")
    if options.policy not in (known := policies(start)):
        raise WorkbenchError(
            f"A {start.title} has no merge policy {options.policy!r}. Choose from: {', '.join(known)}."
        )

    draft, conflicts, notes, unused = start, list[Conflict](), list[str](), set(options.choices)
    for other in others:
        ours, theirs, preparations = choices(draft).ready(choices(other))
        rows = paired(ours, theirs, across_scopes=False)
        settled = _settle(rows, ours, theirs, options, unused)
        taken = [row_id for row_id, conflict in settled.items() if conflict.chosen == "theirs"]
        draft, remarks = ours.take(theirs, rows.filter((pl.col("change") == "added") | pl.col("id").is_in(taken)))
        conflicts += settled.values()
        notes += [*preparations, *remarks]
    if unused:
        raise WorkbenchError(f"There is no conflict on {min(unused)!r}. Use a problem from .conflicts.")
    if unmeasured := sum(conflict.reason == UNMEASURED for conflict in conflicts):
        notes.append(f"For {count(unmeasured, 'conflict')} a side has no measurement, so ours stays. Check those.")
    if choices.measure == "score" and options.policy == "faster" and conflicts:
        notes.append("Perf has no recorded unit. 'faster' is sound only if both files were tuned the same way.")
    merged = as_one_edit(start, draft, _edit(others, options))
    return Merge(replace(merged, origin=start.origin.fork()), conflicts, tuple(notes))


def _settle(
    rows: pl.DataFrame, ours: _Choices, theirs: _Choices, options: MergeOptions, unused: set[str]
) -> dict[int, Conflict]:
    """The conflicts, by the id of their pair. The explicit choices that they use leave `unused`."""
    if options.policy == "faster":
        rows = rows.hstack(faster(rows, ours, theirs, options.threshold))
    else:
        chosen, reason = (None, "not settled") if options.policy == "refuse" else (options.policy, "by policy")
        rows = rows.with_columns(chosen=pl.lit(chosen, pl.String), reason=pl.lit(reason))
    rows = rows.filter(change="changed")
    scoped = "scope" in ours.key
    # A problem is named with its scope only where that is needed, but `choices` takes either spelling.
    in_full = pl.format("{} {}", "scope", "problem") if scoped else pl.col("problem")
    needs_scope = scoped and ours.in_force["scope"].n_unique() > 1
    listed = rows.select("id", "problem", in_full.alias("in_full"), "chosen", "reason").rows()
    conflicts = {}
    for (row_id, problem, full, side, reason), texts in zip(listed, ours.contrast(theirs, rows), strict=True):
        for name in filter(options.choices.__contains__, (problem, full)):
            side, reason = options.choices[name], "chosen explicitly"
            unused.discard(name)
        conflicts[row_id] = Conflict(full if needs_scope else problem, *texts, side, reason)
    return conflicts


def _edit(others: list[Document], options: MergeOptions) -> Edit:
    keywords: dict[str, object] = {"policy": options.policy}
    if options.choices:
        keywords["choices"] = options.choices
    if options.threshold != DEFAULT_THRESHOLD:
        keywords["threshold"] = options.threshold
    names = ", ".join(other.name for other in others)
    return Edit(f"Merge {names}", f"wb.merge(doc, {arguments(*others, **keywords)}).document")
