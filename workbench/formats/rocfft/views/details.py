"""The cards beside the tables of roots, nodes, kernels and changes."""

from collections.abc import Callable
from functools import reduce
from itertools import islice

import polars as pl

from workbench.core.edits import Edit
from workbench.core.errors import LimitExceeded
from workbench.core.units import count
from workbench.diffs.entry_diff import EntryDiff
from workbench.formats.rocfft.check import describe_wrong_ebtype
from workbench.formats.rocfft.document import SolutionMap
from workbench.formats.rocfft.graph import MAX_SHOWN_STEPS
from workbench.formats.rocfft.model import Ref
from workbench.formats.rocfft.plan import Step, build_plan
from workbench.formats.rocfft.views import tree
from workbench.formats.rocfft.views.editor import KernelEditor, render_roots
from workbench.views.base import Detail
from workbench.views.parts import markup
from workbench.views.parts.choice import Choice
from workbench.views.parts.layout import button, row, set_visible
from workbench.views.parts.look import TONES
from workbench.views.state import State


class _MapDetail(Detail):
    """A detail pane that offers to prune while there is something to prune."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.rows = pl.DataFrame()
        tooltip = "Delete the nodes that no root reaches"
        self.prune = button(
            "", state.guard(lambda: state.edit(state.get_document(SolutionMap).prune())), tooltip=tooltip
        )

    def show(self, rows: pl.DataFrame) -> None:
        self.rows = rows
        unreachable = len(self.state.get_document(SolutionMap).graph.unreachable)
        self.prune.description = f"Prune {count(unreachable, 'unreachable node')}"
        set_visible(self.prune, unreachable)
        if rows.height != 1:
            super().show(rows)

    @property
    def address(self) -> Ref:
        return Ref(*self.rows.select("arch", "token", "option").row(0))


class RootDetail(_MapDetail):
    """A root's plan, and the editor for one of its kernels."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._kernel = Choice("Edit kernel", state.guard(lambda _: self.show(self.rows)), look="menu")
        self._editor = KernelEditor(state)
        self._remove = button("", state.guard(self._remove_roots), tooltip="rocFFT then plans it by its defaults")
        self.children = [self.text, self._kernel, self._editor, row(self._remove, self.prune)]

    def show(self, rows: pl.DataFrame) -> None:
        super().show(rows)
        self._remove.description = "Remove root" if rows.height == 1 else f"Remove {rows.height:,} roots"
        set_visible(self._remove, rows.height)
        kernels = self._show_plan(*rows.select("arch", "problem").row(0)) if rows.height == 1 else {}
        set_visible(self._kernel, kernels)
        set_visible(self._editor, kernels)

    def _show_plan(self, arch: str, token: str) -> dict[str, Step]:
        document = self.state.get_document(SolutionMap)
        try:
            steps = [step for _, step in islice(document.plan(arch, token).walk(), MAX_SHOWN_STEPS) if step.kernel]
        except LimitExceeded:
            steps = []
        # Kernels go by position, so that the choice stays when an edit gives one a new option.
        kernels = {str(position): step for position, step in enumerate(steps, 1)}
        self._kernel.offer({key: f"{key}. {step.title} {step.size}" for key, step in kernels.items()})
        chosen = kernels[self._kernel.value].kernel_address if kernels else None
        fault = describe_wrong_ebtype(document.graph, Ref(arch, token, 0))
        warning = markup.callout("warn", fault) if fault else ""
        self.text.show(
            tree.render_problem_heading(token), warning, tree.render_node_tree(document, Ref(arch, token, 0), chosen)
        )
        if chosen:
            self._editor.show(chosen, token)
        return kernels

    def _remove_roots(self) -> None:
        start, keys = self.state.get_document(SolutionMap), self.rows.select("arch", "problem").rows()
        edited = reduce(lambda document, key: document.remove_root(*key), keys, start)
        if len(keys) > 1:
            calls = "".join(edit.python.removeprefix("doc") for edit in edited.edits[len(start.edits) :])
            edited = start.record_edit(edited, Edit(f"Remove {len(keys):,} roots", f"doc{calls}"))
        self.state.edit(edited)


class KernelDetail(_MapDetail):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._editor = KernelEditor(state)
        self.children = [self.text, self._editor, self.prune]

    def show(self, rows: pl.DataFrame) -> None:
        super().show(rows)
        set_visible(self._editor, rows.height == 1)
        if rows.height == 1:
            ref, values = self.address, rows.row(0, named=True)
            described = ("scheme", "sbrc_trans", "direction", "static_dim", "placement", "iAryType", "oAryType")
            self.text.show(
                markup.heading(f"{ref.token}, option {ref.option}"),
                tree.render_plan_tree(build_plan(self.state.get_document(SolutionMap).graph, ref)),
                markup.facts((name, values[name]) for name in described),
            )
            self._editor.show(ref)


class NodeDetail(_MapDetail):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._removals = row(
            self._build_removal_button(
                "Remove with all that uses it", "Its roots go too", lambda doc: doc.remove_tree(*self.address)
            ),
            self._build_removal_button(
                "Remove only this node", "Its parents lose a step", lambda doc: doc.remove_node(*self.address)
            ),
        )
        self.children = [self.text, self._removals, self.prune]

    def _build_removal_button(self, label: str, tooltip: str, edit: Callable[[SolutionMap], SolutionMap]) -> object:
        return button(
            label,
            self.state.guard(lambda: self.state.edit(edit(self.state.get_document(SolutionMap)))),
            tooltip=tooltip,
        )

    def show(self, rows: pl.DataFrame) -> None:
        super().show(rows)
        set_visible(self._removals, rows.height == 1)
        if rows.height == 1:
            ref, values = self.address, rows.row(0, named=True)
            is_dummy = values["type"] == "SOL_DUMMY"
            self.text.show(
                markup.heading(f"{ref.token}, option {ref.option}"),
                markup.hint("It keeps option 0 free: this problem is tuned only as a step of others.")
                if is_dummy
                else tree.render_node_tree(self.state.get_document(SolutionMap), ref),
                markup.facts(
                    [*((n, values[n]) for n in ("type", "scheme")), ("children", ", ".join(values["children"][:20]))]
                ),
                "" if is_dummy else render_roots("Used by", values["roots"]),
            )


class ChangeDetail(Detail):
    """The two plans of a root."""

    def show(self, rows: pl.DataFrame) -> None:
        if rows.height != 1:
            super().show(rows)
            return
        diff, values = self.state.get_diff(EntryDiff), rows.row(0, named=True)
        change = markup.pill(values["change"], TONES["change"].get(values["change"], "plain"))
        try:
            trees = tree.render_paired_trees(diff.plans(values["arch"], values["problem"]), diff.labels)
        except LimitExceeded as error:
            trees = markup.callout("bad", error)
        self.text.show(
            tree.render_problem_heading(values["problem"]),
            markup.tag("div", "", change, " ", values["what_changed"]),
            trees,
        )
