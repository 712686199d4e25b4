"""One JSON file of Triton configs: its rows, what else it says, and editing it."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from typing import Any, NamedTuple

from typing_extensions import Self

from workbench.core.findings import Finding, Severity
from workbench.core.source import Encoding, Source
from workbench.core.units import make_printable, shorten
from workbench.formats.triton import json_text
from workbench.formats.triton.json_text import JsonObject, Member
from workbench.formats.triton.parameters import find_flaws, write_value
from workbench.formats.triton.recognition import read_path
from workbench.formats.triton.rows import Keys, Range, Row, spell_ranges
from workbench.model.patch import Patch

WHOLE_FILE = "the whole file"


class NewRow(NamedTuple):
    """What a patch puts."""

    keys: Keys
    value: object


@dataclass(frozen=True, eq=False)
class ConfigFile(ABC):
    """A format's subclass says what the file's `path` means, and which of its rows the library reaches."""

    #: What to call the file, which in a folder is its path from there.
    name: str
    path: str
    encoding: Encoding
    root: JsonObject
    #: The space before and after the object.
    margins: tuple[str, str]
    #: Ids are never used twice, even after a row is removed.
    next_id: int

    @classmethod
    def read(cls, source: Source, name: str = "", first_id: int = 0) -> Self:
        ids, path = count(first_id), read_path(source)
        before, root, after = json_text.split_text(json_text.read_json(source)[0], ids)
        return cls(
            make_printable(name or path.rpartition("/")[2]), path, source.encoding, root, (before, after), next(ids)
        )

    @abstractmethod
    def is_row(self, keys: Keys, value: JsonObject | str) -> bool:
        """Tell whether a member is a row. Otherwise it is a group of rows if it is an object, and else a remark."""

    @abstractmethod
    def rank_row(self, row: Row) -> tuple[Any, ...]:
        """Give the key by which rows are sorted in a file that is in order."""

    @abstractmethod
    def spell_row(self, row: Row) -> str:
        """Write the problem of a row, within this file."""

    @abstractmethod
    def describe_row(self, row: Row) -> Mapping[str, object]:
        """Give the values of a row's problem columns."""

    @property
    @abstractmethod
    def scope(self) -> str:
        """What the library asks this file for, by its name. It is empty where the name does not say."""

    @property
    @abstractmethod
    def reached(self) -> frozenset[Row]:
        """The rows that are in force."""

    @property
    @abstractmethod
    def ranges(self) -> Sequence[Range]:
        """The sizes of M that each row answers. There are none where the file has no such look-up."""

    @abstractmethod
    def check_for_library(self) -> Iterator[Finding]:
        """Find what the library ignores or raises on."""

    def name_non_config(self, row: Row) -> str | None:
        """Name what runs for a row that is no object, where the library gives that a meaning."""
        return None

    @property
    def rows(self) -> list[Row]:
        return self._content[0]

    @property
    def remarks(self) -> dict[str, object]:
        """The values that are in no row, by their keys."""
        return self._content[1]

    @property
    def is_sorted(self) -> bool:
        ranks = list(map(self.rank_row, self.rows))
        return ranks == sorted(ranks)

    @cached_property
    def served(self) -> dict[Row, list[Range]]:
        """The ranges of each row that has any."""
        found: dict[Row, list[Range]] = {}
        for part in self.ranges:
            if part.row:
                found.setdefault(part.row, []).append(part)
        return found

    def spell_served(self, row: Row | None) -> str | None:
        return spell_ranges(self.served[row]) if row in self.served else None

    def find_first_size(self, row: Row) -> int | None:
        return self.served[row][0].first if row in self.served else None

    def to_bytes(self) -> bytes:
        return self.encoding.encode(self.root.write().join(self.margins))

    def check(self) -> Iterator[Finding]:
        yield from json_text.check_encoding(self.encoding)
        yield from self.check_for_library()
        for row in self.rows:
            if row.is_repeated:
                message = f"The key {row.bucket} comes again further down, and only the last one counts."
                yield self.report(row, "repeated-key", "warning", message, "Remove one of the two.")
            elif row in self.reached and not row.config and not self.name_non_config(row):
                message = f"{row.bucket} holds {shorten(write_value(row.value), 40)}, and no parameters for a kernel."
                yield self.report(row, "no-config", "error", message, "Give it a config, or remove it.")
            for name, expected in find_flaws(row.config) if row in self.reached else ():
                message = (
                    f"{row.bucket} has {name}={shorten(write_value(row.config[name]), 40)}, which is not {expected}."
                )
                yield self.report(row, "odd-parameter", "warning", message, "Check that the kernel compiles with it.")

    def report(self, row: Row, code: str, severity: Severity, message: str, remedy: str) -> Finding:
        return Finding(code, severity, message, f"line {row.line}", remedy, row.id, subject=row.bucket)

    def apply(self, patch: Patch) -> Self:
        """Give the file with a patch applied. A row is put as a `NewRow`."""
        root, ids = self.root.copy(), count(max(self.next_id, max(patch.put, default=-1) + 1))
        editor = json_text.Editor(root, ids)
        root.closing = root.closing if root.members else root.closing or "\n"
        members = dict(_list_members(root, ()))
        by_id = {member.id: member for member in _walk(root)}
        for row_id, (keys, value) in patch.put.items():
            if row_id in by_id:
                editor.set_value(by_id[row_id], value)
            else:
                editor.add(editor.find_object(root, keys[:-1]), keys[-1], value).id = row_id
        removed = set(patch.remove)
        for name, value in patch.header.items():
            if name not in members and value is not None:
                *group, key = name.split("/")
                editor.add(editor.find_object(root, group), key, value)
            elif value is None:
                removed |= {member.id for own, member in _list_members(root, ()) if own == name}
            else:
                editor.set_value(members[name], value)
        _arrange(root, removed, {row_id: place for place, row_id in enumerate(patch.order or ())})
        return replace(self, root=root, next_id=next(ids))

    @cached_property
    def _content(self) -> tuple[list[Row], dict[str, object]]:
        rows, remarks = list[Row](), dict[str, object]()

        def visit(group: JsonObject, keys: Keys, line: int, *, is_repeated: bool) -> None:
            last = {member.key: member for member in group.members}
            for lead, member in group.list_with_leads():
                own, text, line = (*keys, member.key), member.write_value(), line + lead.count("\n")
                is_hidden = is_repeated or last[member.key] is not member
                if self.is_row(own, member.value):
                    rows.append(Row(member.id, own, line, json.loads(text), is_hidden))
                elif isinstance(member.value, JsonObject):
                    visit(member.value, own, line + member.label.count("\n"), is_repeated=is_hidden)
                else:
                    remarks["/".join(own)] = json.loads(text)
                line += f"{member.label}{text}{member.tail}".count("\n")

        visit(self.root, (), 1 + self.margins[0].count("\n"), is_repeated=False)
        return rows, remarks


def _walk(group: JsonObject) -> Iterator[Member]:
    return (member for _, member in _list_members(group, ()))


def _list_members(group: JsonObject, keys: Keys) -> Iterator[tuple[str, Member]]:
    for member in group.members:
        yield "/".join((*keys, member.key)), member
        if isinstance(member.value, JsonObject):
            yield from _list_members(member.value, (*keys, member.key))


def _arrange(group: JsonObject, removed: set[int], ranks: Mapping[int, int]) -> int | None:
    """Remove members and sort the ranked ones, among the places that they have. Give the group's own rank."""
    group.members = [member for member in group.members if member.id not in removed]
    ranked = {}
    for place, member in enumerate(group.members):
        inner = _arrange(member.value, removed, ranks) if isinstance(member.value, JsonObject) else None
        if (rank := ranks.get(member.id, inner)) is not None:
            ranked[place] = rank, member
    for place, (_, member) in zip(list(ranked), sorted(ranked.values(), key=lambda item: item[0]), strict=True):
        group.members[place] = member
    return min((rank for rank, _ in ranked.values()), default=None)
