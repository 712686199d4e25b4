"""The workbench as one widget."""

# This keeps the aliases of types short in `help`.
from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

import ipywidgets
from IPython.display import display

from workbench.actions.git.history import build_history, find_newest_commit, get_series, is_in_git, spell_problem
from workbench.actions.loading import Loadable, load
from workbench.actions.series import series
from workbench.actions.workload_impact import measure_impact
from workbench.actions.workloads import Log, to_workload
from workbench.analysis.headroom import Headroom
from workbench.analysis.portfolio import Portfolio
from workbench.app import opening, static
from workbench.app.autosave import Keeper
from workbench.app.headline import Headline
from workbench.app.shell import Shell
from workbench.app.tabs import Tabs
from workbench.app.top_bar import TopBar
from workbench.app.view_cell import write_view_cell
from workbench.core.errors import WorkbenchError
from workbench.diffs.series import Series
from workbench.documents.document import Document
from workbench.model.diff import Diff
from workbench.model.named import Named
from workbench.views.explore.headroom import write_roofline_settings
from workbench.views.notice import Notice
from workbench.views.open_file import OpenFile
from workbench.views.parts.layout import add_classes
from workbench.views.state import State, Topic
from workbench.views.verbs import Verbs
from workbench.workloads.impact import Impact

_VERBS = Verbs(
    load=load,
    series=lambda runs, labels, threshold: series(runs, labels, threshold=threshold),
    series_in=get_series,
    impact=measure_impact,
    has_history=is_in_git,
    history=build_history,
    newest_commit=find_newest_commit,
    problem_at=spell_problem,
)


class App(ipywidgets.Box):
    """The widget. `document` and `selection` can be read and set from a cell, and the screen follows."""

    def __init__(self) -> None:
        super().__init__()
        # The last two keep MathJax from reading `$…$` in text from a file.
        add_classes(self, "wb-app wb-column tex2jax_ignore mathjax_ignore")
        self._state = state = State(_VERBS)
        self._top, self._headline, self._tabs = TopBar(state), Headline(state), Tabs(state)
        shortcuts = {
            "undo": state.undo,
            "redo": state.redo,
            "save": lambda: state.go_to("Save" if state.current and not state.document.read_only else state.showing),
            "close": lambda: state.go_to(""),
            "copy": lambda: state.copy(
                write_view_cell(state, self._tabs.read_settings()),
                "view.py",
                "Paste it into a cell to get this view again.",
            ),
        }
        guarded = {name: state.guard(action) for name, action in shortcuts.items()}
        self._shell: Shell = Shell(
            guarded, self._follow_views, self._look_again, lambda text: state.tell(Notice(text, "good"))
        )
        state.go_to, state.reveal, state.download = self._tabs.go_to, self._tabs.reveal, self._shell.download
        state.copy = self._shell.copy
        state.browse, state.open_file_of = self._tabs.browse, partial(opening.open_file_of, state)
        state.subscribe(self._follow)
        self._keeper = Keeper(state)
        self.children = [self._shell, self._top, self._headline, self._tabs]
        self._top.refresh()

    @property
    def document(self) -> Document | None:
        """The document being edited. Assigning an edit of it is a step that Undo takes back."""
        return self._state.current.document if self._state.current else None

    @document.setter
    def document(self, document: Document) -> None:
        if self.document is not None and document.origin.saved is self.document.origin.saved:
            self._state.edit(document)
        else:
            opening.replace_files(self._state, [OpenFile(document)])

    @property
    def selection(self) -> list[int]:
        """The selected rows, as values of the `id` column of `document.table()`."""
        return list(self._state.selection)

    @selection.setter
    def selection(self, ids: Iterable[int]) -> None:
        state, wanted = self._state, list(ids)
        if any(isinstance(one, bool) or not hasattr(one, "__index__") for one in wanted):
            raise WorkbenchError("A selection is a list of values from the id column of app.document.table().")
        tables = [state.document.table(), *([state.diff.table()] if state.baseline else [])] if wanted else []
        if unknown := set(map(int, wanted)).difference(*(table["id"] for table in tables)):
            raise WorkbenchError(f"No row has the id {min(unknown)}. Take ids from app.document.table().")
        state.select(map(int, wanted))

    def go_to(self, tab: str, settings: Mapping[str, Any] | None = None) -> None:
        """Show a tab, and set its menus and filters. A plot's Export menu copies this call for the present view.

        Args:
            tab: The tab's title.
            settings: Values by the label of their control. A table has "Filter", "Sort" and "Select" before its name.

        Examples:
            >>> app = wb.show("sample_configs/miopen/gfx90a68_after.fdb.txt")
            >>> app.go_to("Explore", {"X": "c", "Y": "share_of_limit", "Filter Rows": "dir=fwd"})
            >>> app.close()
        """
        self._tabs.restore(tab, settings or {})

    def close(self) -> None:
        """Remove the widget. Its unsaved edits are offered to the next window on their file.

        Examples:
            >>> wb.show("sample_configs/hipdnn/wildcards.json").close()
        """
        if hasattr(self, "_keeper"):
            self._keeper.set_open(is_open=False)
        super().close()

    def _follow_views(self, is_shown: bool) -> None:
        self._keeper.set_open(is_open=is_shown)
        if is_shown:
            self._look_again()

    def _look_again(self) -> None:
        """Catch up with what other programs and windows did to the files."""
        self._state.guard(self._tabs.catch_up, is_attempt=False)()
        self._keeper.offer_again()
        opening.tell_if_outdated(self._state)

    def __repr__(self) -> str:
        return f"<Workbench on {', '.join(self._state.name_file(file) for file in self._state.files) or 'no file'}>"

    def _repr_mimebundle_(self, **options: object) -> dict[str, object]:
        live: dict[str, object] = super()._repr_mimebundle_(**options)
        if not static.is_unattended():
            return live | {"text/html": static.render_static_view(self._state)}
        # Given both in one output, an export prefers the widget.
        display({"text/html": static.render_for_export(self._state)}, raw=True)
        return live

    def _follow(self, topic: Topic) -> None:
        if topic == "activity":
            self._shell.activity = list(self._state.activity or ())
        elif topic == "notice":
            self._headline.show_notice()
        elif topic == "place":
            self._top.refresh()
            self._headline.follow_place()
        elif topic == "selection":
            self._tabs.on_selection_change()
        else:
            self._shell.unsaved = any(file.work_at_stake for file in self._state.files)
            # Each part is guarded alone, so that one that fails leaves the others current.
            # After a save, names and line numbers may have changed.
            tabs = self._tabs.on_files_change if topic == "files" else self._tabs.on_document_change
            for update in (self._top.refresh, tabs, self._headline.refresh):
                self._state.guard(update, is_attempt=False)()


def show(*sources: Loadable | Diff[Named] | Series | Headroom | Portfolio, workload: Log | None = None) -> App:
    """Open the workbench. With no source, it opens on the file picker.

    Args:
        *sources: Paths or documents. The last is the one that is edited, and is compared with the first. A list stands
            for repeated runs of one side, and a diff for its two sides. A review or two folders open on the list of
            their files, a series on its history, and a headroom or a portfolio on its view in Explore.
        workload: A log or a list of problems. Tables and plots then show only what it calls.

    Examples:
        >>> app = wb.show("sample_configs/tensile/logic_before.yaml", "sample_configs/tensile/logic_after.yaml")
        >>> app.document.name
        'logic_after.yaml'
        >>> app.close()
    """
    files = [source.document if isinstance(source, Headroom | Portfolio) else source for source in sources]
    answer = sources[-1] if sources else None
    if isinstance(answer, Headroom) and answer.coverage and workload is None:
        workload = answer.coverage.workload
    app = App()
    state = app._state
    impacts = [source for source in sources if isinstance(source, Impact)]
    state.workload = to_workload(workload) if workload is not None else impacts[0].workload if impacts else None
    state.guard(opening.open_sources, on_screen=False)(state, [s.whole if isinstance(s, Impact) else s for s in files])
    if state.current is None and state.review is None:
        state.guard(state.go_to, is_attempt=False)("Open")
    elif isinstance(answer, Headroom):
        state.guard(app.go_to)("Explore", write_roofline_settings(answer))
    elif isinstance(answer, Portfolio):
        state.guard(app.go_to)("Explore", {"View": "Portfolio", "Within": f"{answer.within:g}"})
    return app
