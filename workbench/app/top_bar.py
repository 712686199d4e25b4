"""The open files, and Open, Undo, Redo and Save."""

from functools import partial

import ipywidgets

from workbench.app import opening
from workbench.core.units import shorten_distinctly
from workbench.views.parts import markup
from workbench.views.parts.choice import Choice
from workbench.views.parts.layout import add_classes, button, row, set_visible
from workbench.views.state import State

#: The panels above which the open file is not named, since they are about others.
ABOUT_NO_FILE = ("Review", "Commits")


class TopBar(ipywidgets.Box):
    def __init__(self, state: State) -> None:
        super().__init__()
        add_classes(self, "wb-row wb-top")
        self._state = state
        guard = state.guard
        review = guard(lambda: state.go_to("Save"))
        self._before = Choice("Before", guard(self._choose_before), look="bare-menu")
        self._arrow, self._name = markup.Html("→"), markup.Html()
        self._after = Choice("File", guard(self._choose_after), look="bare-menu")
        self._kind = add_classes(markup.Html(), "wb-grow wb-kind")
        self._unsaved = button("", review, tooltip="List the edits, and show them as Python", classes="wb-link")
        self._undo = button("Undo", guard(state.undo), classes="wb-repeats wb-icon wb-undo")
        self._redo = button("Redo", guard(state.redo), classes="wb-repeats wb-icon wb-redo")
        self._save = button("Save…", review, tooltip="Preview the change, then save")
        self._open = button("Open…", guard(lambda: state.go_to("Open")))
        self._back = button("← Review", guard(lambda: state.go_to("Review")), tooltip="Back to the files of the change")
        self._up = button(
            "← Folder", guard(partial(opening.return_to_folder, state)), tooltip="Back to all of its files"
        )
        self._commits = button("Commits…", guard(lambda: state.go_to("Commits")), tooltip="Review a change in git")
        self._resume = button("", guard(lambda: state.go_to("")), classes="wb-link")
        # The page handles this click by itself.
        full_window = button("Full window", lambda: None, classes="wb-icon wb-full-window")
        names = (self._back, self._up, self._before, self._arrow, self._after, self._name, self._kind)
        actions = (self._unsaved, self._resume, self._commits, self._open, self._undo, self._redo, self._save)
        self.children = [*names, row(*actions, full_window, classes="wb-nowrap wb-actions")]

    def refresh(self) -> None:
        state = self._state
        away = state.showing in ABOUT_NO_FILE
        file, unsaved = None if away else state.current, sum(file.unsaved_count for file in state.files)
        set_visible(self._back, state.review and state.showing != "Review")
        set_visible(self._up, state.folder and not away)
        set_visible(self._commits, state.showing in ("Open", "Review"))
        set_visible(self._open, not state.is_file_tab)
        set_visible(self._resume, away and unsaved)
        self._resume.description = f"{unsaved:,} unsaved"
        # A file's own tab edits only that file.
        has_choice = file and state.files[1:] and not state.is_file_tab
        set_visible(self._after, has_choice)
        set_visible(self._name, file and not has_choice)
        for control in (self._before, self._arrow):
            set_visible(control, file and state.peers)
        for control in (self._undo, self._redo, self._save):
            set_visible(control, file and not file.document.read_only)
        set_visible(self._unsaved, file and file.unsaved_count)
        if file is None:
            self._kind.show(
                markup.heading(
                    state.review.title if state.review and state.showing == "Review" else "Autotune Workbench"
                )
            )
            return
        whole = {str(position): name for position, name in enumerate(state.name_files())}
        document, names = file.document, self._abridge_names(list(whole.values()))
        self._after.label = "After" if state.baseline else "File"
        own, hints = str(state.files.index(file)), {key: name for key, name in whole.items() if name not in names[key]}
        self._after.offer(names, own, hints)
        self._name.show(markup.heading(names[own]))
        others = [*state.peers, *([] if state.is_file_tab else [file])]
        comparable = {key: name for key, name in names.items() if state.files[int(key)] in others}
        before = str(state.files.index(state.baseline)) if state.baseline else "none"
        self._before.offer({**comparable, "none": "(no comparison)"}, before, hints)
        version = "" if document.version is None else f" v{document.version}"
        self._kind.show(markup.pill(f"{document.title}{version}{', read-only' if document.read_only else ''}"))
        self._unsaved.description = f"{file.unsaved_count:,} unsaved"
        self._undo.disabled, self._redo.disabled = not file.earlier, not file.undone
        self._undo.tooltip = f"Undo: {document.edits[-1].description}" if file.earlier and document.edits else "Undo"
        (self._save.add_class if file.unsaved_count else self._save.remove_class)("wb-primary")

    def _abridge_names(self, whole: list[str]) -> dict[str, str]:
        """Shorten the names of the open files. A dot marks unsaved edits."""
        names, files = {}, self._state.files
        room = 40 if self._state.review or self._state.folder else 50
        short = shorten_distinctly(whole, room // 2 if files[1:] else room + 6)
        for position, file in enumerate(files):
            marks = f"{f' +{len(file.repeats)}' if file.repeats else ''}{' •' if file.unsaved_count else ''}"
            names[str(position)] = short[position] + marks
        return names

    def _choose_after(self, key: str) -> None:
        state = self._state
        chosen = state.files[int(key)]
        state.arrange(state.files, chosen, state.current if chosen is state.baseline else state.baseline)

    def _choose_before(self, key: str) -> None:
        state = self._state
        chosen = None if key == "none" else state.files[int(key)]
        swapped = state.baseline if chosen is state.current else None
        state.arrange(state.files, swapped or state.file, chosen)
