"""A library's shards and its tree. Neither reads a shard until asked."""

import polars as pl

from workbench.core.units import count, format_byte_size
from workbench.diffs.entry_diff import EntryDiff
from workbench.formats.tensile.library.document import Library
from workbench.formats.tensile.library.tables import find_shard_by_id, list_shard_states
from workbench.views.base import View
from workbench.views.parts import markup
from workbench.views.parts.layout import button, column, row, set_visible, split
from workbench.views.parts.table import DataTable
from workbench.views.state import State
from workbench.views.workload_filter import add_calls_column

_INDENT = "    "
_NODES = {
    "Hardware": "Tries its rows in order, by GPU.",
    "ProblemMap": "Branches on whether A and B are transposed.",
    "Problem": "Tries its rows in order. The first whose predicate holds, and that gives a solution, wins.",
    "Placeholder": "The tree goes on in a shard, which is read when a GEMM first gets here.",
    "Equality": "Answers only the sizes that it lists.",
    "GridBased": "Rounds M, N and batch up to a listed size, and takes the nearest K.",
    "Range": "Answers with the first range that holds the size.",
    "FreeSize": "A pool of solutions, reached only by index.",
    "Single": "One solution.",
    **dict.fromkeys(("Euclidean", "Manhattan", "Ratio"), "Answers with the nearest listed size."),
    **dict.fromkeys(("Prediction", "DecisionTree", "MLPClassification"), "Chooses at run time, with a model."),
}


def find_chosen_shard(state: State) -> str | None:
    """Name the shard that is selected or holds the selected size, or else the largest."""
    shards = state.document.table().filter("present").sort("size_bytes", descending=True, maintain_order=True)
    holders = (_find_holding_shard(state, row_id) for row_id in state.selection[:1])
    names = [*shards.filter(pl.col("id").is_in(state.selection))["shard"], *holders]
    names += [*state.filter_by_workload("shards", shards)["shard"], *shards["shard"]]
    return next((name for name in names if name is not None and name in shards["shard"]), None)


def _find_holding_shard(state: State, size_id: int) -> str | None:
    if size_id >= 0 or not state.baseline:
        return find_shard_by_id(state.get_document(Library).store, size_id)
    # A size that a diff shows as removed is in the earlier build, whose shards may have other names.
    before, gone = state.get_diff(EntryDiff).before, state.diff.table().filter(id=size_id)["before_id"]
    names = [find_shard_by_id(before.store, before_id) for before_id in gone]
    types = before.table().filter(pl.col("shard").is_in(names))["problem_type"]
    return next(iter(state.document.table().filter(pl.col("problem_type").is_in(types.implode()))["shard"]), None)


class ShardsView(View):
    """The table of shards. Other tabs load shards, so this one draws itself again whenever it is shown."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        to_grid = state.guard(lambda: state.go_to("Grid"))
        self.table = DataTable("Shards", state.guard(state.select), on_activate=lambda _: to_grid())
        self._text = markup.Html()
        self._open = button("Show its grid", to_grid, classes="wb-primary")
        self._predicates = markup.Html()
        self.children = [split(column(self.table), column(self._text, self._open, self._predicates, classes="wb-card"))]

    def refresh(self) -> None:
        library = self.state.get_document(Library)
        called = self.state.table()
        shards = called.join(
            library.table().select("id", list_shard_states(library.store)), on="id", maintain_order="left"
        ).drop("present")
        self.table.look = self.state.look()
        selection = self.state.selection
        if selection and selection[0] not in shards["id"]:
            selection = tuple(
                shards.filter(pl.col("shard").eq_missing(_find_holding_shard(self.state, selection[0])))["id"]
            )
        self.table.show(shards, add_calls_column(["problem_type", "size_bytes", "state"], shards), selection=selection)
        rows = self.table.selected_rows
        set_visible(self._open, rows.height == 1 and rows["state"][0] != "missing")
        self._predicates.show()
        if rows.height != 1:
            loaded = f"{len(library.loaded_shards):,} of {count(library.table().height, 'shard')} in memory"
            self._text.show(markup.empty_state(loaded, "Select a shard to see which GEMMs it serves."))
            return
        shard = rows.row(0, named=True)
        facts = {
            "state": shard["state"],
            "size": format_byte_size(shard["size_bytes"]),
            "first index": shard["first_index"],
        }
        fault = library.store.faults.get(shard["shard"])
        self._text.show(
            markup.heading(shard["problem_type"]),
            markup.tag("div", "wb-kernel-name", shard["shard"]),
            markup.facts(facts.items()),
            markup.callout("bad", fault) if fault else "",
        )
        if shard["predicates"]:
            self._predicates.show(markup.heading("Predicates on the way to it"), markup.hint(shard["predicates"]))

    def select(self) -> None:
        self.refresh()


class TreeView(View):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        load = state.guard(self._load)
        self.table = DataTable("Tree", state.guard(lambda _: self._show_node()), on_activate=lambda _: load())
        self._text = markup.Html()
        self._expand = button("Load this shard", load, classes="wb-primary")
        self.children = [split(column(self.table), column(self._text, row(self._expand), classes="wb-card"))]

    def refresh(self) -> None:
        tree = self.state.document.table("tree")
        indents = pl.Series([_INDENT * depth for depth in tree["depth"]], dtype=pl.String)
        self.table.show(tree.with_columns(node=indents + pl.col("node")), ["node", "when", "entries"])
        self._show_node()

    def select(self) -> None:
        self.refresh()

    def _show_node(self) -> None:
        rows = self.table.selected_rows
        set_visible(self._expand, False)
        if rows.height != 1:
            advice = "The library walks this tree from the top. Select a Placeholder to open the shard below it."
            self._text.show(markup.empty_state("No node selected", advice))
            return
        node = rows.row(0, named=True)
        kind = node["node"].strip()
        facts = markup.facts((name, node[name]) for name in ("entries", "shard", "predicate"))
        self._text.show(markup.heading(kind), markup.hint(_NODES.get(kind, "")), facts)
        set_visible(
            self._expand, kind == "Placeholder" and node["shard"] not in self.state.get_document(Library).loaded_shards
        )

    def _load(self) -> None:
        for shard in self.table.selected_rows["shard"].drop_nulls().head(1):
            self.state.get_document(Library).sizes(shard=shard)
        self.refresh()
