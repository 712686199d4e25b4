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


@dataclass(frozen=True, eq=False)
class Entry:
    """`lead` is the text between the previous entry and this one.

    `serials` number the nodes for good: unlike options, they stay when an earlier node is removed.
    """

    record: Record
    serials: tuple[int, ...]
    lead: str
    text: str

    @classmethod
    def new(cls, key: Key, newline: str) -> Self:
        record = Record(Problem=ProblemKey(arch=key.arch, token=key.token), Solutions=())
        return cls(record, (), f",{newline}", "")

    @cached_property
    def key(self) -> Key:
        return Key(self.record.Problem.arch, self.record.Problem.token)

    @property
    def nodes(self) -> tuple[Node, ...]:
        return self.record.Solutions

    def holding(self, nodes: Mapping[int, Node], newline: str) -> Self:
        """This entry with other nodes, given by serial."""
        record = self.record.model_copy(update={"Solutions": tuple(nodes.values())})
        return replace(self, record=record, serials=tuple(nodes)).rewritten(newline)

    def rewritten(self, newline: str) -> Self:
        """In the writer's layout. Unknown keys stay, unless their words would lead rocFFT astray."""
        for keep_unknown in (True, False):
            text = write.entry_text(self.record, keep_unknown=keep_unknown)
            # Read back, so that a key which the text once lacked no longer counts as missing.
            record = Record.model_validate(json.loads(text))
            entry = replace(self, record=record, text=text.replace("\n", newline))
            if not runtime.entry_misreading(text, record):
                return entry
        return replace(entry, record=self.record)

    @cached_property
    def misreading(self) -> runtime.Misreading | None:
        return runtime.entry_misreading(self.lead + self.text, self.record)

    @cached_property
    def is_strict_json(self) -> bool:
        """Whether a JSON parser finds the same values, of the same types."""
        written = write.entry_text(self.record, keep_unknown=True)
        try:
            return self.text == written or _normal(self.text) == _normal(written)
        except ValueError:
            return False


def _normal(text: str) -> str:
    return json.dumps(json.loads(text), sort_keys=True)


@dataclass(frozen=True, eq=False)
class Content:
    """`entries` are in file order, repeated keys included. `unknown` holds the unknown top-level keys."""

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

    def text(self) -> str:
        pieces = [piece for entry in self.entries for piece in (entry.lead, entry.text)]
        return "".join([self.head, *pieces, self.tail])

    def holding(self, entries: Iterable[Entry]) -> Self:
        """With these entries. One that has become the first loses the comma before it."""
        kept = list(entries)
        if kept and not (self.entries and kept[0].lead == self.entries[0].lead):
            kept[0] = replace(kept[0], lead=re.sub(r"^(\s*)[,;]", r"\1", kept[0].lead))
        return replace(self, entries=tuple(kept))

    def reframed(self, entries: Iterable[Entry]) -> Self:
        """As the current version, with the writer's text around and between these entries."""
        head = write.head_text(self.unknown)
        unknown = {} if runtime.head_misreading(head, "", is_empty=False) else self.unknown
        return replace(
            self,
            version=CURRENT_VERSION,
            entries=tuple(replace(e, lead=("," if n else " ") + self.newline) for n, e in enumerate(entries)),
            head=write.head_text(unknown).replace("\n", self.newline),
            tail=write.TAIL.replace("\n", self.newline),
            unknown=unknown,
        )

    @property
    def frame_misreading(self) -> runtime.Misreading | None:
        """A fault before the first entry or after the last."""
        fault = runtime.head_misreading(self.head, self.tail, is_empty=not self.entries)
        if fault or not self.entries or (last := self.entries[-1]).misreading:
            return fault
        return runtime.entry_misreading(last.lead + last.text, last.record, self.tail)

    @property
    def is_json(self) -> bool:
        try:
            json.loads(self.text())
        except ValueError:
            return False
        return True
