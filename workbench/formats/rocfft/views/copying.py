"""Copy chosen roots from another open map."""

from dataclasses import replace
from typing import cast

import polars as pl

from workbench.core.summary import Tone
from workbench.core.units import count
from workbench.formats.rocfft.document import SolutionMap, prepare_source
from workbench.formats.rocfft.edit import warn_of_other_gpus
from workbench.formats.rocfft.graph import identify_by_effect
from workbench.formats.rocfft.model import Key
from workbench.formats.rocfft.views import tree
from workbench.views.base import View
from workbench.views.notice import Notice
from workbench.views.parts import markup
from workbench.views.parts.choice import Choice
from workbench.views.parts.layout import button, column, split
from workbench.views.parts.table import DataTable
from workbench.views.state import State


class CopyView(View):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._from = Choice("Copy from", state.guard(lambda _: self.refresh()), look="menu")
        self.table = DataTable("Their roots", state.guard(lambda _: self._show_selected()))
        self._text, self._warning = markup.Html(), markup.Html()
        self._copy = button(
            "", state.guard(self._apply), tooltip="A root that is here already is replaced", classes="wb-primary"
        )
        self.children = [
            split(column(self._from, self.table), column(self._warning, self._copy, self._text, classes="wb-card"))
        ]

    def refresh(self) -> None:
        self._from.offer({str(position): self.state.name_file(file) for position, file in enumerate(self.state.peers)})
        chosen = cast(SolutionMap, self.state.peers[int(self._from.value)].document)
        self._offered = prepare_source(self.state.get_document(SolutionMap), chosen)
        tones: dict[str, Tone] = {"absent": "good", "differs": "warn"}
        self.table.look, columns = replace(self.state.look(), tones={"here": tones}), ["problem", "here"]
        self.table.show(
            _compare_roots(self.state.get_document(SolutionMap), self._offered), columns, empty="That map has no roots."
        )
        self._show_selected()

    def _show_selected(self) -> None:
        rows = self.table.selected_rows
        self._copy.description = f"Copy {count(rows.height, 'root')}" if rows.height else "Copy"
        self._copy.disabled = rows.filter(pl.col("here") != "same").is_empty()
        keys = self._offered.table().select("arch", "problem").rows()
        warning = warn_of_other_gpus(self.state.get_document(SolutionMap).graph, keys)
        self._warning.show(markup.callout("warn", warning) if warning else "")
        if rows.height == 1:
            top = Key(*rows.select("arch", "problem").row(0)).top
            self._text.show(tree.render_problem_heading(top.token), tree.render_node_tree(self._offered, top))
        else:
            advice = (
                f"Their plans are copied into {self.state.name_file(self.state.file)}. Shift or Ctrl selects several."
            )
            self._text.show(markup.empty_state(f"{count(rows.height, 'root')} selected", advice))

    def _apply(self) -> None:
        keys = self.table.selected_rows.select("arch", "problem").rows()
        warning = warn_of_other_gpus(self.state.get_document(SolutionMap).graph, keys)
        self.state.edit(self.state.get_document(SolutionMap).merge_roots(self._offered, keys))
        text = f"Copied {count(len(keys), 'root')}. {warning} Save to keep the change, or Undo."
        self.state.tell(Notice(text, "warn" if warning else "good"))


def _compare_roots(ours: SolutionMap, theirs: SolutionMap) -> pl.DataFrame:
    """List the roots of `theirs`, with `here`: whether ours is absent, differs or is the same."""
    mine, other = (side.graph.compute_signatures(identify_by_effect) for side in (ours, theirs))
    here = [
        "absent" if not ours.graph.is_root(root) else "same" if mine[root] == other[root] else "differs"
        for root in theirs.graph.roots
    ]
    return theirs.table().with_columns(here=pl.Series(here, dtype=pl.String))
