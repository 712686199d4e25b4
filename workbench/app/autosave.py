"""Keeps a draft of each file with unsaved edits, and offers those that earlier windows left."""

import secrets
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import partial
from pathlib import Path

from workbench.actions import drafts
from workbench.actions.registry import load_source
from workbench.app import opening
from workbench.core.edits import Edit
from workbench.core.errors import WorkbenchError
from workbench.core.units import count, make_printable, shorten
from workbench.documents.document import Document
from workbench.merging.pending_merge import PendingMerge
from workbench.views.notice import Action, Notice
from workbench.views.open_file import OpenFile
from workbench.views.state import State, Topic

# The draft of a larger file is written and removed in the background, so that a click stays quick.
_AT_ONCE_BYTES = 1 << 20


class Keeper:
    def __init__(self, state: State) -> None:
        self._state, self.window = state, secrets.token_hex(drafts.WINDOW_DIGITS // 2)
        #: The place of each draft of this window, and the document that it holds or is about to.
        self._kept: dict[Path, Document] = {}
        self._asked: list[OpenFile] = []
        self._writer = ThreadPoolExecutor(1)
        self._queued: dict[Path, Future[None]] = {}
        self._fault, self._has_told = "", False
        self._lock, self._is_open = drafts.build_window_lock(self.window), True
        #: The file whose drafts were not offered, because another window still has them.
        self._in_use: OpenFile | None = None
        state.subscribe(self._follow)

    def set_open(self, *, is_open: bool) -> None:
        """A window that no page shows any more leaves its drafts to the next one, and takes them back if it returns."""
        wait(self._queued.values())
        was_open, self._is_open = self._is_open, is_open
        if not is_open:
            self._release()
        elif not was_open:
            self._kept = {place: document for place, document in self._kept.items() if place.exists()}
            self._keep()

    def offer_again(self) -> None:
        if self._in_use is self._state.current and self._in_use and not self._in_use.unsaved_count:
            self._offer(self._in_use, is_repeat=True)

    def restore_window(self, window: str) -> bool:
        """Bring back the current file's draft from a window whose kernel has died, and tell whether there was one."""
        if place := drafts.find_draft_of_window(window):
            self._state.ask(self._state.file, None)
            self._restore(self._state.file, place)
        return place is not None

    def follow_rename(self, old: Path, new: Path) -> None:
        """Let the drafts that earlier windows left follow their file. This window's own is written anew."""
        left = [
            place for place, _ in drafts.list_drafts(old) if place not in self._queued and not drafts.is_in_use(place)
        ]
        for place in left:
            with suppress(OSError):
                place.replace(drafts.find_draft_path(new, place.stem.partition("-")[2]))
        if left and self._state.file.question:
            self._offer(self._state.file)

    def discard(self) -> None:
        """Drop this window's drafts, since the user has chosen not to keep those edits."""
        self._state.files = []
        self._keep()
        self.set_open(is_open=False)

    def _release(self) -> None:
        if self._lock.is_locked:
            with suppress(OSError):
                Path(self._lock.lock_file).unlink()
            self._lock.release()

    def _follow(self, topic: Topic) -> None:
        if topic in ("files", "document", "saved"):
            self._keep()
        if topic == "files" and (file := self._state.current) and file not in self._asked:
            self._asked = [*(other for other in self._asked if other in self._state.files), file]
            self._offer(file)

    def _keep(self) -> None:
        files = enumerate(self._state.files)
        unsaved = {
            drafts.find_draft_path(path, f"{self.window}{number}"): file
            for number, file in files
            if file.unsaved_count and (path := file.document.path)
        }
        if unsaved and self._is_open and not self._lock.is_locked:
            # Where the folder cannot be written, the draft's own failure says so.
            with suppress(OSError):
                next(iter(unsaved)).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                self._lock.acquire(timeout=5)
        for place, file in unsaved.items():
            if self._kept.get(place) is not file.document and (path := file.document.path):
                self._kept[place], document = file.document, file.document
                edits = [make_printable(edit.description) for edit in file.list_unsaved()[0]]
                self._queue(place, document, partial(drafts.write, place, path, document.origin.data, document, edits))
        for place in self._kept.keys() - unsaved.keys():
            self._queue(place, self._kept.pop(place), partial(place.unlink, missing_ok=True))
        if not unsaved:
            self._release()
        if self._fault and not self._has_told:
            self._has_told = True
            self._state.tell(Notice(f"No draft of your edits can be kept, so save often. {self._fault}", "warn"))

    def _queue(self, place: Path, document: Document, work: partial[None]) -> None:
        def try_write() -> None:
            try:
                work()
            except (OSError, WorkbenchError) as error:
                self._fault = str(error)

        if earlier := self._queued.get(place):
            earlier.cancel()
        self._queued[place] = self._writer.submit(try_write)
        if len(document.origin.data) < _AT_ONCE_BYTES:
            self._queued[place].result()

    def _offer(self, file: OpenFile, *, is_repeat: bool = False) -> None:
        path = file.document.path or (file.pending and file.pending.target.path)
        others = (
            [(place, time) for place, time in drafts.list_drafts(path) if place not in self._queued] if path else []
        )
        left = [(place, time) for place, time in others if not drafts.is_in_use(place)]
        self._in_use = file if others and not left else None
        if self._in_use and not is_repeat:
            self._state.tell(
                Notice("Another window is editing this file. Once it is closed, its work is offered here.")
            )
        if left:
            place, time = left[0]
            more = (
                f" There {'is' if len(left) == 2 else 'are'} {count(len(left) - 1, 'older draft')} too."
                if left[1:]
                else ""
            )
            when = f"{datetime.fromtimestamp(time):%Y-%m-%d %H:%M}"
            text = f"{self._state.name_file(file)} has unsaved edits from {when}.{more}"
            actions = (
                Action("Restore them", partial(self._restore, file, place)),
                Action("Discard them", partial(self._discard, file, place)),
            )
            self._state.ask(file, Notice(text, "warn", actions))

    def _discard(self, file: OpenFile, place: Path) -> None:
        if not drafts.is_in_use(place):
            with suppress(OSError):
                place.unlink()
        self._offer(file)

    def _restore(self, file: OpenFile, place: Path) -> None:
        """Restore a draft. The old one goes only once this window has a draft of its own."""
        state, now = self._state, file.document
        if file is not state.current:
            raise WorkbenchError("Another file is open now. Open that one again to be asked.")
        draft = drafts.read(place, now)
        words = shorten("; ".join(draft.about.edits), 200)
        edit = Edit(f"Restore a draft: {words}", "")
        target = file.waiting.target if file.waiting else now.origin
        stored = target.data if file.waiting else now.to_bytes()
        if stored == draft.loaded.data:
            state.step_to(replace(draft.edited, origin=target, edits=(*now.edits, edit)))
        else:
            state.step_to(replace(draft.edited, edits=(edit,)))
            opening.merge_in(
                state,
                file,
                PendingMerge(load_source(draft.loaded), now, now.origin, "your draft", "the file as it is now"),
            )
        wait(self._queued.values())
        if not (self._fault or drafts.is_in_use(place)):
            place.unlink(missing_ok=True)
