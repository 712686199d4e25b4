"""The workbench as one widget."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import ipywidgets
from IPython.display import display

from workbench.actions.history import history_of, is_in_git, newest_commit, problem_at, series_in
from workbench.actions.impacts import impact
from workbench.actions.loading import Loadable, load, runs_of
from workbench.actions.merging import merge_documents, policies
from workbench.actions.plotting import charts
from workbench.actions.rebasing import merge_pending
from workbench.actions.registry import FORMATS, compare
from workbench.actions.series import series
from workbench.actions.workloads import Log, as_workload
from workbench.app import opening, static
from workbench.app.headline import Headline
from workbench.app.keeping import Keeper
from workbench.app.shell import Shell
from workbench.app.tabs import Tabs
from workbench.app.top_bar import TopBar
from workbench.core.diff import Diff
from workbench.core.document import Document
from workbench.core.errors import WorkbenchError
from workbench.core.named import Named
from workbench.stats.impact import Impact
from workbench.stats.series.result import Series
from workbench.views.open_file import OpenFile
from workbench.views.parts.layout import styled
from workbench.views.state import State, Topic
from workbench.views.verbs import Verbs

_VERBS = Verbs(
    load=load,
    series=lambda runs, labels, threshold: series(runs, labels, threshold=threshold),
    series_in=series_in,
    diff=compare,
    looks_up=lambda document: FORMATS[document.kind].notation is not None,
    impact=impact,
    merge=merge_documents,
    merge_pending=merge_pending,
    policies=policies,
    has_history=is_in_git,
    history=history_of,
    newest_commit=newest_commit,
    problem_at=problem_at,
    charts=charts,
)


class App(ipywidgets.Box):
    """`document` and `selection` can be read and set from a cell; the screen follows."""

    def __init__(self) -> None:
        super().__init__()
        # The last two keep MathJax from reading `$…$` in text from a file.
        styled(self, "wb-app wb-column tex2jax_ignore mathjax_ignore")
        self._state = state = State(_VERBS)
        self._top, self._headline, self._tabs = TopBar(state), Headline(state), Tabs(state)
        shortcuts = {
            "undo": state.undo,
            "redo": state.redo,
            "save": lambda: state.go_to("Save" if state.current and not state.document.read_only else state.showing),
            "close": lambda: state.go_to(""),
        }
        guarded = {name: state.guard(action) for name, action in shortcuts.items()}
        self._shell = Shell(guarded, self._follow_views, self._look_again)
        state.go_to, state.reveal, state.download = self._tabs.go_to, self._tabs.reveal, self._shell.download
        state.browse = self._tabs.browse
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

    def close(self) -> None:
        """Remove the widget. Its unsaved edits are offered to the next window on their file."""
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
        return f"<Workbench on {', '.join(self._state.title(file) for file in self._state.files) or 'no file'}>"

    def _repr_mimebundle_(self, **options: object) -> dict[str, object]:
        live: dict[str, object] = super()._repr_mimebundle_(**options)
        if not static.is_unattended():
            return live | {"text/html": static.static_view(self._state)}
        # Given both in one output, an export prefers the widget.
        display({"text/html": static.for_export(self._state)}, raw=True)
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
            self._tabs.selection_changed()
        else:
            # Each part is guarded alone, so that one that fails leaves the others current.
            tabs = {"files": [self._tabs.files_changed], "document": [self._tabs.document_changed]}
            tabs["saved"] = [self._tabs.saved]
            for update in (self._top.refresh, *tabs.get(topic, []), self._headline.refresh):
                self._state.guard(update, is_attempt=False)()
            self._shell.unsaved = any(file.work_at_stake for file in self._state.files)


def show(*sources: Loadable | Diff[Named] | Series, workload: Log | None = None) -> App:
    """The workbench on these paths or documents. With none, it opens on the file picker.

    The last is the one edited, and is compared with the first. A list stands for repeated runs of one
    side, and a diff for its two sides. A review, or two folders, opens on the list of their files, and
    a series on its History. With a `workload`, tables and plots show only what it calls.
    """
    app = App()
    state = app._state
    impacts = [source for source in sources if isinstance(source, Impact)]
    state.workload = as_workload(workload) if workload is not None else impacts[0].workload if impacts else None
    state.guard(_open, on_screen=False)(state, [s.whole if isinstance(s, Impact) else s for s in sources])
    if state.current is None and state.review is None:
        state.guard(state.go_to, is_attempt=False)("Open")
    return app


def _open(state: State, sources: Sequence[Loadable | Diff[Named] | Series]) -> None:
    groups: list[Sequence[Loadable]] = []
    labels: list[str] = []
    for source in sources:
        if isinstance(source, Series):
            if sources[1:]:
                raise WorkbenchError("A series is shown by itself. Leave out the others.")
            opening.show_series(state, source)
            return
        if isinstance(source, Diff):
            if not (isinstance(source.before, Document) and isinstance(source.after, Document)):
                if sources[1:]:
                    raise WorkbenchError("A review, or a diff of folders, is shown by itself. Leave out the others.")
                opening.show_review(state, source)
                return
            options = source.options
            state.threshold = options.threshold
            groups += [[source.before, *options.before_repeats], [source.after, *options.after_repeats]]
            labels += options.labels or ("", "")
        elif runs := runs_of(source):
            groups.append(runs)
            labels.append("")

    def arrange(documents: list[Document]) -> None:
        loaded = iter(documents)
        sides = [[next(loaded) for _ in group] for group in groups]
        files = [OpenFile(side[0], tuple(side[1:]), label) for side, label in zip(sides, labels, strict=True)]
        opening.replace_files(state, opening.in_natural_order(files))

    if groups and not opening.opens_by_itself(state, Path(), sources):
        opening.with_loaded(state, Path(), [run for group in groups for run in group], arrange)
