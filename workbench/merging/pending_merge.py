"""A merge that waits for the user."""

from dataclasses import dataclass
from typing import Generic, TypeVar

from workbench.core.origin import Origin
from workbench.model.patching import Patchable

P_co = TypeVar("P_co", bound=Patchable, covariant=True)


@dataclass(frozen=True)
class PendingMerge(Generic[P_co]):
    """The open document is ours. The result gets the origin `target`, so that it can be saved there."""

    base: P_co | None
    theirs: P_co
    target: Origin
    ours_name: str
    theirs_name: str
    for_git: bool = False
