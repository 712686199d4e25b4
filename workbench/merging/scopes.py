"""The guard that every merge passes: what was tuned for one GPU or build does not hold for another."""

from workbench.core.errors import WorkbenchError
from workbench.model.patching import P


def prepare_sides(ours: P, theirs: P) -> tuple[P, P, list[str]]:
    """Make two documents ready to be merged, with notes on what that took. Files for other scopes are refused."""
    own, other, notes = ours.prepare_merge(theirs)
    if not (own.holds_many_scopes and other.holds_many_scopes) and (own.lost_scopes(other) or other.lost_scopes(own)):
        raise WorkbenchError(
            f"{own.name} is for {', '.join(own.scopes)} and {other.name} for {', '.join(other.scopes)}, so the "
            "entries of one do not hold for the other. Keep a file for each."
        )
    return own, other, notes
