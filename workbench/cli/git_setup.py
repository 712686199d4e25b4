"""Make git merge and diff this repository's tuning files by meaning."""

import argparse

from workbench.cli import output

EXAMPLE = "workbench git-setup 'Logic/**/*.yaml'"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("patterns", metavar="PATTERN", nargs="*", help="as in .gitattributes; default: the files found")
    parser.add_argument("--undo", action="store_true", help="take it all out again, or only these patterns")
    output.add_repository(parser, ".")
    output.add_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    from workbench.actions.git.driver_setup import set_up
    from workbench.cli.reports import build_lines_report

    changes = set_up(arguments.repository, arguments.patterns, undo=arguments.undo)
    done = "git treats tuning files as text again." if arguments.undo else "git now merges and diffs these by meaning."
    output.emit_report(
        arguments, build_lines_report("git-setup", done if changes else "Nothing to change.", changes), []
    )
    return 0
