"""The open files, and Open, Undo, Redo and Save."""

import ipywidgets

from workbench.core.units import shorten_name
from workbench.views.parts import markup
from workbench.views.parts.choice import Choice
from workbench.views.parts.layout import add_classes, button, set_visible
from workbench.views.state import State

#: The panels above which the open file is not named, since they are about others.
ABOUT_NO_FILE = ("Review", "Commits")


class TopBar(ipywidgets.Box):
    def __init__(self, state: State) -> None:
        super().__init__()
        add_classes(self, "wb-row wb-nowrap wb-top")
        self._state = state
        guard = state.guard
        review = guard(lambda: state.go_to("Save"))
        self._before = Choice("Before", guard(self._choose_before), look="menu")
        self._after = Choice("File", guard(self._choose_after), look="menu")
        self._kind = add_classes(markup.Html(), "wb-grow wb-kind")
        self._unsaved = button("", review, tooltip="List the edits, and show them as Python", classes="wb-link")
        self._undo = button("Undo", guard(state.undo), classes="wb-repeats")
        self._redo = button("Redo", guard(state.redo), classes="wb-repeats")
        self._save = button("Save…", review, tooltip="Preview the change, then save (Ctrl+S)")
        open_ = button("Open…", guard(lambda: state.go_to("Open")))
        self._back = button("← Review", guard(lambda: state.go_to("Review")), tooltip="Back to the files of the change")
        self._commits = button("Commits…", guard(lambda: state.go_to("Commits")), tooltip="Review a change in git")
        self._resume = button("", guard(lambda: state.go_to("")), classes="wb-link")
        self.children = [
            self._back,
            self._before,
            self._after,
            self._kind,
            self._unsaved,
            self._resume,
            self._commits,
            open_,
            self._undo,
            self._redo,
            self._save,
        ]

    def refresh(self) -> None:
        state = self._state
        away = state.showing in ABOUT_NO_FILE
        file, unsaved = None if away else state.current, sum(file.unsaved_count for file in state.files)
        set_visible(self._back, state.review and state.showing != "Review")
        # Beside two names there is no room for it, and Open leads to it.
        set_visible(
            self._commits, state.showing in ("Open", "Review") or (file and not state.peers and not state.review)
        )
        set_visible(self._resume, away and unsaved)
        self._resume.description = f"{unsaved:,} unsaved"
        set_visible(self._after, file)
        set_visible(self._before, file and state.peers)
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
        document, names = file.document, self._name_files()
        self._after.label = "After" if state.baseline else "File"
        self._after.offer(names, str(state.files.index(file)))
        comparable = {key: name for key, name in names.items() if state.files[int(key)].document.kind == document.kind}
        before = str(state.files.index(state.baseline)) if state.baseline else "none"
        self._before.offer({**comparable, "none": "(no comparison)"}, before)
        version = "" if document.version is None else f" v{document.version}"
        self._kind.show(markup.pill(f"{document.title}{version}{', read-only' if document.read_only else ''}"))
        self._unsaved.description = f"{file.unsaved_count:,} unsaved"
        self._undo.disabled, self._redo.disabled = not file.earlier, not file.undone
        self._undo.tooltip = f"Undo: {document.edits[-1].description}" if file.earlier and document.edits else "Undo"
        (self._save.add_class if file.unsaved_count else self._save.remove_class)("wb-primary")

    def _name_files(self) -> dict[str, str]:
        """Name the open files. A dot marks unsaved edits."""
        names = {}
        for position, file in enumerate(self._state.files):
            marks = f"{f' +{len(file.repeats)}' if file.repeats else ''}{' •' if file.unsaved_count else ''}"
            names[str(position)] = shorten_name(self._state.name_file(file), 28) + marks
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
