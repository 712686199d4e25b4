"""For git: print a file as a line per problem."""

import argparse

from workbench.cli import output

EXAMPLE = "workbench git-text tuned.json"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE")
    parser.set_defaults(output=None)


def run(arguments: argparse.Namespace) -> int:
    from workbench.actions.git.driver import write_stable_text
    from workbench.core.tree import OnDisk

    output.emit(arguments, write_stable_text(arguments.file, OnDisk.from_typed(arguments.file).read()))
    return 0
