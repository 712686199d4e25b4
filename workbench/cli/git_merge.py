"""For git: merge one file in place. Exit 1 if a conflict is left."""

import argparse
import re
import shlex
import sys
from contextlib import suppress

from workbench.core.units import count, make_printable

EXAMPLE = "workbench git-merge %O %A %B %P"
_LISTED = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    for name in ("base", "ours", "theirs", "name"):
        parser.add_argument(name, metavar=name.upper())


def _find_favoured_side() -> str:
    """git does not pass `-X ours` or `-X theirs` on to a driver, so it is read from the command that runs us."""
    import psutil

    with suppress(psutil.Error):
        for parent in psutil.Process().parents():
            if parent.name().startswith("git"):
                return read_favoured_side(parent.cmdline())
    return "refuse"


def read_favoured_side(command: list[str]) -> str:
    """Give the last side that a git command names as a strategy option, or else "refuse"."""
    sides = re.findall(r"\0(?:-X\0?|--strategy-option[=\0])(ours|theirs)(?![^\0])", "\0".join(command))
    return sides[-1] if sides else "refuse"


def run(arguments: argparse.Namespace) -> int:
    from workbench.actions.git.driver import merge_for_git
    from workbench.core import atomic
    from workbench.core.tree import OnDisk

    places = [OnDisk.from_typed(path) for path in (arguments.base, arguments.ours, arguments.theirs)]
    base, ours, theirs = (place.read() for place in places)
    result = merge_for_git(arguments.name, base, ours, theirs)
    if not result.is_clean and (side := _find_favoured_side()) != "refuse":
        result = merge_for_git(arguments.name, base, ours, theirs, side)
    atomic.write_file(places[1].path, result.stored)
    lines = [f"{arguments.name}: {note}" for note in result.notes]
    if conflicts := result.conflicts:
        lines.append(f"{arguments.name}: {count(len(conflicts), 'problem')} in conflict:")
        for c in conflicts[:_LISTED]:
            lines.append(f"  {c.problem}: ours {c.ours}; theirs {c.theirs}{c.difference and f' ({c.difference})'}")
        lines += [f"  and {len(conflicts) - _LISTED:,} more"] if conflicts[_LISTED:] else []
        path = f"./{arguments.name}" if arguments.name.startswith("-") else arguments.name
        lines.append(f"To settle them, from the repository's top: workbench app {shlex.quote(path)}")
    sys.stderr.writelines(f"{make_printable(line)}\n" for line in lines)
    return int(not result.is_clean)
