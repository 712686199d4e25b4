"""List the commits that changed what a file's problems run, or one of them."""

import argparse
from dataclasses import replace

from workbench.cli import output

EXAMPLE = "workbench history Logic/gfx942/hhs.yaml m=1024 n=512 k=1024"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE")
    parser.add_argument("problem", metavar="PROBLEM", nargs="*", help="its text, or some of its words")
    parser.add_argument("--rev", default="HEAD", help="the newest commit to look at")
    output.add_repository(parser, None)
    output.add_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    from workbench.actions.git.history import history
    from workbench.cli.reports import build_tables_report

    result = history(arguments.file, " ".join(arguments.problem) or None, arguments.rev, arguments.repository)
    report = build_tables_report(f"History of {arguments.file}", result)
    changes, times, *events = report.sections
    # People get the measurements that the changes have not shown.
    sections = (changes, replace(times, notable=times.table.filter(change="unchanged"), folded=True), *events)
    output.emit_report(arguments, replace(report, sections=sections, list_charts=result.list_charts), [arguments.file])
    return 0
