"""A map's entries, each with its own text, so that an edit rewrites only those it touches."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from typing_extensions import Self

from workbench.core.source import Encoding
from workbench.formats.rocfft import runtime, write
from workbench.formats.rocfft.model import CURRENT_VERSION, Key, Node, ProblemKey, Record
from workbench.model.patch import Patch


@dataclass(frozen=True, eq=False)
class Entry:
    """An entry and its text. `lead` is the text between the previous entry and this one.

    `serials` number the nodes for good: unlike options, they stay when an earlier node is removed.
    """

    record: Record
    serials: tuple[int, ...]
    lead: str
    text: str

    @classmethod
    def create_empty(cls, key: Key, newline: str) -> Self:
        record = Record(Problem=ProblemKey(arch=key.arch, token=key.token), Solutions=())
        return cls(record, (), f",{newline}", "")

    @cached_property
    def key(self) -> Key:
        return Key(self.record.Problem.arch, self.record.Problem.token)

    @property
    def nodes(self) -> tuple[Node, ...]:
        return self.record.Solutions

    def replace_nodes(self, nodes: Mapping[int, Node], newline: str) -> Self:
        """Give this entry with other nodes, which are given by serial."""
        record = self.record.model_copy(update={"Solutions": tuple(nodes.values())})
        return replace(self, record=record, serials=tuple(nodes)).rewrite(newline)

    def rewrite(self, newline: str) -> Self:
        """Write the entry in the writer's layout. Unknown keys stay, unless their words would lead rocFFT astray."""
        for keep_unknown in (True, False):
            text = write.write_entry(self.record, keep_unknown=keep_unknown)
            # Read back, so that a key which the text once lacked no longer counts as missing.
            record = Record.model_validate(json.loads(text))
            entry = replace(self, record=record, text=text.replace("\n", newline))
            if not runtime.find_entry_misreading(text, record):
                return entry
        return replace(entry, record=self.record)

    @cached_property
    def misreading(self) -> runtime.Misreading | None:
        return runtime.find_entry_misreading(self.lead + self.text, self.record)

    @cached_property
    def is_strict_json(self) -> bool:
        """Whether a JSON parser finds the same values, of the same types."""
        written = write.write_entry(self.record, keep_unknown=True)
        try:
            return self.text == written or _normalise(self.text) == _normalise(written)
        except ValueError:
            return False


def _normalise(text: str) -> str:
    return json.dumps(json.loads(text), sort_keys=True)


@dataclass(frozen=True, eq=False)
class Content:
    """What a map holds. `entries` are in file order, repeated keys included, and `unknown` has the unknown top keys."""

    version: int
    entries: tuple[Entry, ...]
    head: str
    tail: str
    newline: str = "\n"
    encoding: Encoding = field(default_factory=Encoding)
    unknown: Mapping[str, Any] = field(default_factory=dict)

    @cached_property
    def by_key(self) -> dict[Key, Entry]:
        """The entries that count. Of two with one key, rocFFT keeps the first."""
        entries: dict[Key, Entry] = {}
        for entry in self.entries:
            entries.setdefault(entry.key, entry)
        return entries

    def to_text(self) -> str:
        pieces = [piece for entry in self.entries for piece in (entry.lead, entry.text)]
        return "".join([self.head, *pieces, self.tail])

    def replace_entries(self, entries: Iterable[Entry]) -> Self:
        """Put in these entries. One that has become the first loses the comma before it."""
        kept = list(entries)
        if kept and not (self.entries and kept[0].lead == self.entries[0].lead):
            kept[0] = replace(kept[0], lead=re.sub(r"^(\s*)[,;]", r"\1", kept[0].lead))
        return replace(self, entries=tuple(kept))

    def apply(self, patch: Patch) -> Self:
        """Apply a patch of entries by their keys. A key goes with any repeat that would otherwise come to light."""
        if not patch:
            return self
        removed = set(patch.remove)
        kept = (patch.put.get(e.key, e) if e is self.by_key[e.key] else e for e in self.entries if e.key not in removed)
        return self.replace_entries([*kept, *(entry for key, entry in patch.put.items() if key not in self.by_key)])

    def rewrite_frame(self, entries: Iterable[Entry]) -> Self:
        """Give the content in the current version, with the writer's text around and between these entries."""
        head = write.write_head(self.unknown)
        unknown = {} if runtime.find_head_misreading(head, "", is_empty=False) else self.unknown
        return replace(
            self,
            version=CURRENT_VERSION,
            entries=tuple(replace(e, lead=("," if n else " ") + self.newline) for n, e in enumerate(entries)),
            head=write.write_head(unknown).replace("\n", self.newline),
            tail=write.TAIL.replace("\n", self.newline),
            unknown=unknown,
        )

    @property
    def frame_misreading(self) -> runtime.Misreading | None:
        """A fault before the first entry or after the last."""
        fault = runtime.find_head_misreading(self.head, self.tail, is_empty=not self.entries)
        if fault or not self.entries or (last := self.entries[-1]).misreading:
            return fault
        return runtime.find_entry_misreading(last.lead + last.text, last.record, self.tail)

    @property
    def is_json(self) -> bool:
        try:
            json.loads(self.to_text())
        except ValueError:
            return False
        return True
