"""The kernel's side of a file's own tab in JupyterLab, which saves, reloads and renames through this."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import traitlets
from IPython.display import display

from workbench.app import opening
from workbench.app.saving import Saver
from workbench.app.widget import App
from workbench.core.tree import OnDisk
from workbench.views.notice import Notice
from workbench.views.parts.base import Part, read_script_beside
from workbench.views.parts.layout import hide
from workbench.views.state import Topic


class FileTab(Part):
    """The widget on one file, and the link over which JupyterLab asks it for one of the verbs below."""

    _esm = read_script_beside(__file__)
    status = traitlets.Dict().tag(sync=True)

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.app = App()
        self._state, self._keeper = self.app._state, self.app._keeper
        self._state.ask_host_to_save_as = lambda: self.send({"type": "save-as"})
        self._saver = Saver(self._state, self._pass_on, lambda _: self.send({"type": "save-as"}))
        self._state.subscribe(self._follow)
        self._state.guard(opening.open_sources, on_screen=False)(self._state, [path])
        self.app.children = [*self.app.children, hide(self)]
        self._follow("files")

    def restore(self, window: str) -> None:
        """Bring back the edits that the tab had when its last kernel stopped."""
        if self._keeper.restore_window(window):
            self._state.tell(
                self._state.notice or Notice("The kernel stopped, and was started again. Your edits are back.", "good")
            )
        else:
            self._state.tell(Notice("The kernel stopped, and had kept no draft of your last changes.", "bad"))

    def discard(self) -> None:
        self._keeper.discard()

    def save(self) -> bool:
        file = self._state.file
        path = file.document.path
        assert path
        if not (file.unsaved_count or file.waiting) and path.exists():
            return True
        return self._saver.apply_merge() and self._saver.write(file.document, path, recreates=True)

    def save_as(self, path: str, *, replaces: bool) -> bool:
        target = Path(path).expanduser()
        agreed = OnDisk(target).read_stamp() if replaces else None
        return self._saver.apply_merge() and self._saver.write(self._state.document, target, agreed)

    def reload(self) -> bool:
        assert self._state.document.path
        opening.reload(self._state, self._state.file, self._state.document.path)
        return True

    def follow_rename(self, path: str) -> bool:
        file, new = self._state.file, Path(path).expanduser()
        if (old := file.document.path) and old != new:
            for origin in {file.document.origin, *([file.pending.target] if file.pending else [])}:
                origin.follow_rename(new)
            self._keeper.follow_rename(old, new)
            self._state.publish("saved")
        return True

    def _on_ask(self, ticket: str, verb: str, **fields: Any) -> None:
        verbs: dict[str, Callable[..., bool]] = {
            "save": self.save,
            "save_as": self.save_as,
            "reload": self.reload,
            "rename": self.follow_rename,
        }
        outcomes: list[bool] = []
        self._state.guard(lambda: outcomes.append(verbs[verb](**fields)))()
        refusal = self._state.notice.text if self._state.notice else "It could not be done."
        self.send({"type": "reply", "ticket": ticket, "error": "" if any(outcomes) else refusal})

    def _pass_on(self, remark: str) -> None:
        if remark:
            self._state.tell(Notice(f"Saved. {remark}", "good"))

    def _follow(self, topic: Topic) -> None:
        file = self._state.current
        if topic in ("files", "document", "saved"):
            is_unsaved = bool(file and file.work_at_stake)
            self.status = {"hasFile": file is not None, "isUnsaved": is_unsaved, "window": self._keeper.window}


#: A tab has a kernel to itself, which outlives a reload of the page.
_tab: FileTab | None = None


def show_tab(path: str, dead_window: str = "") -> None:
    """Display this kernel's tab as it was left, or open it. `dead_window` names the drafts of the kernel before."""
    global _tab
    if _tab is None or not _tab.status["hasFile"]:
        _tab = FileTab(Path(path).expanduser())
        if dead_window and _tab.status["hasFile"]:
            _tab._state.guard(_tab.restore, on_screen=False)(dead_window)
    else:
        _tab.follow_rename(path)
    display(_tab.app)


def discard_tab() -> None:
    """Drop the tab's draft, since it was closed without saving."""
    if _tab:
        _tab.discard()
