"""Summarise a file, and list its rows."""

import argparse

from workbench.cli import output

EXAMPLE = "workbench show tuned.json --table engines"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE")
    parser.add_argument("--table", help="a table other than the main one")
    output.add_arch(parser)
    output.add_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    from workbench.actions.loading import load
    from workbench.cli.reports import build_document_report

    document = load(arguments.file, arch=arguments.arch)
    output.emit_report(arguments, build_document_report(document, arguments.table), [arguments.file])
    return 0
