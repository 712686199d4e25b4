"""A change to a document, as plain data."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Patch:
    """The rows to put, the rows to remove and the header fields to set. Every edit and every merge applies one.

    A row is what the file stores for an entry, such as the text of its line, and is known by its id.
    """

    #: A row whose id is new goes at the end.
    put: Mapping[Any, Any] = field(default_factory=dict)
    remove: Collection[Any] = ()
    #: A field whose value is None is removed.
    header: Mapping[str, object] = field(default_factory=dict)
    #: Where order is meaning, the ids of all rows in their new order.
    order: Sequence[int] | None = None
    #: Where rows point into a pool of kernels, as Tensile's do, the pool as it is to be.
    pool: Sequence[Any] | None = None
    #: What the user should know about this change.
    notes: Sequence[str] = ()

    def __bool__(self) -> bool:
        return bool(self.put or self.remove or self.header) or self.order is not None or self.pool is not None

    def then(self, later: "Patch") -> "Patch":
        """Make the one patch that does this and then `later`."""
        removed = set(later.remove)
        return Patch(
            {row: stored for row, stored in self.put.items() if row not in removed} | dict(later.put),
            [row for row in dict.fromkeys([*self.remove, *later.remove]) if row not in later.put],
            {**self.header, **later.header},
            self.order if later.order is None else later.order,
            self.pool if later.pool is None else later.pool,
            [*self.notes, *later.notes],
        )
