"""What a diff of two logic files says beyond its sizes: their solutions, their headers and their recorded perf."""

from collections import Counter
from collections.abc import Iterable, Iterator

import polars as pl

from workbench.core.errors import WorkbenchError
from workbench.core.findings import Finding, note, reject, warn
from workbench.core.units import count, format_change
from workbench.formats.tensile.logic.equal_solutions import EqualSolutions, find_successors
from workbench.formats.tensile.logic.model import POOLS, Header
from workbench.formats.tensile.logic.perf import find_unit_factor, is_unit_known
from workbench.formats.tensile.logic.read import Contents
from workbench.formats.tensile.logic.scope import list_scope_changes
from workbench.formats.tensile.logic.tables import SolutionColumns, count_solution_uses
from workbench.formats.tensile.parameters import (
    count_differences,
    describe_solutions,
    find_differences,
    list_type_changes,
)
from workbench.formats.tensile.sizes import list_size_columns
from workbench.model.comparing import OTHER_SCOPE, DiffDetails, SideTable
from workbench.model.gate import UNJUDGED, WORSE
from workbench.model.kernel_changes import Difference, describe_differences, tabulate_differences

#: The one size that a table holds before anything is tuned.
IS_PLACEHOLDER = (pl.col("m") == 1) & (pl.col("n") == 1) & (pl.col("k") == 1)
# These differ between layouts and releases, and do not change what is chosen.
_BOOKKEEPING = ("MinimumRequiredVersion", "IndexOrder")


def refuse_ranges_beside_sizes(old: Header, new: Header, names: tuple[str, str]) -> None:
    if old.size_length != new.size_length:
        raise WorkbenchError(
            f"{names[0]} is {old.rule} logic and {names[1]} is {new.rule} logic. "
            "Ranges can be compared only with ranges."
        )


def find_twins(old: Contents, new: Contents) -> list[tuple[int, int]]:
    """Pair the numbers of the solutions that both files have."""
    earlier = map(EqualSolutions(old.solutions).find, new.solutions)
    return sorted((was, now) for now, was in enumerate(earlier) if was is not None)


def list_one_sided_solutions(
    old: tuple[Contents, SolutionColumns], new: tuple[Contents, SolutionColumns]
) -> pl.DataFrame:
    parts = []
    for own, other, word in ((new, old, "added"), (old, new, "removed")):
        twins = pl.Series(list(map(EqualSolutions(other[0].solutions).find, own[0].solutions)), dtype=pl.Int64)
        rows = count_solution_uses(*own).filter(twins.is_null())
        parts.append(rows.select(pl.lit(word).alias("change"), "index", "tile", "depth_u", "split", "sizes", "name"))
    return pl.concat(parts).with_columns(id=pl.int_range(pl.len()))


def list_pool_changes(old: Contents, new: Contents, solutions: pl.DataFrame) -> pl.DataFrame:
    """Give the rows of a diff of two pools. A solution that went and one like it that came are one that changed."""
    gone, come = (solutions.filter(change=name)["index"].to_list() for name in ("removed", "added"))
    earlier = find_successors({n: old.solutions[n] for n in gone}, {n: new.solutions[n] for n in come})
    edits = {
        now: describe_solutions(find_differences(old.solutions[was].parameters, new.solutions[now].parameters))
        for now, was in earlier.items()
    }
    index, is_added = pl.col("index"), pl.col("change") == "added"
    edit = pl.when(is_added).then(index.replace_strict(edits, default=None, return_dtype=pl.String))
    return solutions.filter(is_added | ~index.is_in(list(earlier.values()))).select(
        "id",
        change=pl.when(edit.is_null()).then("change").otherwise(pl.lit("changed")),
        problem="name",
        what_changed=edit.fill_null(pl.format("solution {}, tile {}", "index", pl.col("tile").fill_null("unknown"))),
        retuned=False,
        fails_gate=False,
    )


def explain_logic(
    old: Contents, new: Contents, table: pl.DataFrame, routes: Iterable[tuple[int, int]], details: DiffDetails
) -> DiffDetails:
    """Add what is particular to logic to the `details` of any two files of sizes."""
    retyped = count_differences(_list_type_changes(old, new, routes))
    tables = {"solutions": details.tables["solutions"], "type_changes": SideTable(retyped), **details.tables}
    tables["header"] = SideTable(tabulate_differences(find_differences(old.header.settings, new.header.settings)))
    uncounted = {
        ("size", "only renumbered"): int(table["renumbered"].sum()),
        ("parameter", "changed in scalar type alone"): retyped["parameter"].n_unique(),
        ("parameter", "changed with no effect on the kernel"): tables["derived_changes"].rows["parameter"].n_unique(),
    }
    findings = [*_describe_perf(table), *details.findings, *_judge_perf(table), *_warn_of_headers(old, new)]
    if told := "; ".join(f"{count(amount, noun)} {words}" for (noun, words), amount in uncounted.items() if amount):
        findings.append(note("uncounted", f"Not counted as changes: {told}."))
    # A table that takes the nearest size still answers the placeholder that stood in it before it was tuned.
    is_nearest = new.header.rule not in ("Equality", "Range", *POOLS) and new.rows
    placeholders = table.filter(IS_PLACEHOLDER, change="removed").height if is_nearest else 0
    details = details._replace(findings=findings, tables=tables, further_lost=-placeholders)
    return _word_headline(old.header, new.header, table, details)


def _word_headline(old: Header, new: Header, table: pl.DataFrame, details: DiffDetails) -> DiffDetails:
    is_pool, fallen = old.rule in POOLS and new.rule in POOLS, table.filter("fails_gate", as_recorded="slower").height
    perf = ("before_perf", "after_perf", "perf_ratio") if table.filter("retuned")["perf_ratio"].count() else ()
    brief = ("problem",) if is_pool else (*list_size_columns(table), "before_tile", "after_tile", *perf)
    details = details._replace(brief_columns=("change", *brief, "what_changed"))
    if list_scope_changes(old, new):
        return details
    if is_pool:
        sides = Counter(table["change"])
        changed = f"{sides['changed']:,} changed, " if sides["changed"] else ""
        amounts = f"{changed}{count(sides['added'], 'solution')} added, {sides['removed']:,} removed"
        details = details._replace(headline=f"A pool with no sizes: {amounts}.")
    sentences = (details.addendum, f"As recorded, {fallen:,} slower." if fallen else "", f"Both are for {new.label}.")
    return details._replace(addendum=" ".join(filter(None, sentences)))


def _describe_perf(table: pl.DataFrame) -> Iterator[Finding]:
    ratios = table.filter("retuned")["perf_ratio"].drop_nulls().sort()
    if unit := find_unit_factor(table):
        yield note("perf", f"Recorded perf is about {unit:.3g} times what it was, so its unit seems to have changed.")
    elif len(ratios):
        amount, span = (
            count(len(ratios), "retuned size"),
            " to ".join(dict.fromkeys(map(format_change, (ratios[0], ratios[-1])))),
        )
        yield note("perf", f"Recorded perf of {amount}: {span}. Higher is better; it is not proven.")


def _judge_perf(table: pl.DataFrame) -> Iterator[Finding]:
    if (fallen := table.filter("fails_gate", as_recorded="slower").sort("perf_ratio")).height:
        problem, old, new = fallen.select("problem", "before_perf", "after_perf").row(0)
        amount = count(fallen.height, "size")
        yield reject(WORSE, f"{amount} with a large fall in recorded perf; worst {old:g} → {new:g}: {problem}.")
    if not is_unit_known(table):
        retuned = count(table.filter("retuned")["perf_ratio"].count(), "retuned size")
        yield reject(UNJUDGED, f"The perf of {retuned} is in another unit, and no other size shows the factor.")


def _list_type_changes(before: Contents, after: Contents, routes: Iterable[tuple[int, int]]) -> Iterator[Difference]:
    yield from list_type_changes(before.header.settings, after.header.settings)
    olds, news = (dict(enumerate(side.solutions)) for side in (before, after))
    for old, new in ((olds.get(route[0]), news.get(route[1])) for route in routes):
        if old and new and old.packed != new.packed:
            yield from list_type_changes(old.parameters, new.parameters)


def _warn_of_headers(before: Contents, after: Contents) -> Iterator[Finding]:
    old, new = before.header.settings, after.header.settings
    decisive = {found.parameter for found in list_scope_changes(before.header, after.header)}
    decisive |= (old.keys() & new.keys()) - set(_BOOKKEEPING)
    devices = old.get("DeviceNames"), new.get("DeviceNames")
    if isinstance(devices[0], list) and isinstance(devices[1], list) and all(d in devices[1] for d in devices[0]):
        decisive.discard("DeviceNames")
    if unlike := [found for found in find_differences(old, new) if found.parameter in decisive]:
        message = f"The headers differ, so the two may not serve the same GEMMs: {describe_differences(unlike)}."
        yield warn(OTHER_SCOPE, message)
    for side, contents in (("before", before), ("after", after)):
        if contents.malformed:
            yield warn("malformed-row", f"{count(len(contents.malformed), 'malformed row')} {side}, counted as absent.")
