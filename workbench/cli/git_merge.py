"""For git: merge one file in place. Exit 1 if a conflict is left."""

import argparse
import shlex
import sys

from workbench.core.units import count, printable

EXAMPLE = "workbench git-merge %O %A %B %P"
_LISTED = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    for name in ("base", "ours", "theirs", "name"):
        parser.add_argument(name, metavar=name.upper())


def run(arguments: argparse.Namespace) -> int:
    from workbench.actions.git_driver import drive
    from workbench.core import atomic
    from workbench.core.tree import OnDisk

    places = [OnDisk.at(path) for path in (arguments.base, arguments.ours, arguments.theirs)]
    result = drive(arguments.name, *(place.read() for place in places))
    atomic.write_file(places[1].path, result.stored)
    lines = [f"{arguments.name}: {note}" for note in result.notes]
    if conflicts := result.conflicts:
        lines.append(f"{arguments.name}: {count(len(conflicts), 'problem')} in conflict:")
        lines += [f"  {c.problem}: ours {c.ours}; theirs {c.theirs}" for c in conflicts[:_LISTED]]
        lines += [f"  and {len(conflicts) - _LISTED:,} more"] if conflicts[_LISTED:] else []
        path = f"./{arguments.name}" if arguments.name.startswith("-") else arguments.name
        lines.append(f"To settle them, from the repository's top: workbench app {shlex.quote(path)}")
    sys.stderr.writelines(f"{printable(line)}\n" for line in lines)
    return int(not result.is_clean)
