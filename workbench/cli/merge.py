"""Merge files into OURS, and write the result to -o. Exit 1 if a conflict is left."""

import argparse
from dataclasses import replace
from pathlib import Path

from workbench.cli import output
from workbench.core.errors import WorkbenchError, WouldOverwrite

EXAMPLE = "workbench merge ours.json theirs.json --policy faster -o merged.json"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("ours", metavar="OURS")
    parser.add_argument("theirs", metavar="THEIRS", nargs="+")
    parser.add_argument("--base", metavar="BASE", help="the version that both sides started from")
    parser.add_argument(
        "--policy", default="refuse", help="on a conflict: refuse (the default), ours, theirs, faster or majority"
    )
    parser.add_argument("-o", "--output", metavar="FILE", help="the merged file; without it, only report")
    parser.add_argument("--overwrite", action="store_true", help="let -o replace a file other than OURS")
    parser.add_argument("--format", choices=output.REPORT_FORMATS, default="text", help="of the report")
    output.add_all(parser)
    output.add_threshold(parser)


def run(arguments: argparse.Namespace) -> int:
    from workbench.actions.merging import merge
    from workbench.cli.reports import build_tables_report

    result = merge(
        arguments.ours, *arguments.theirs, base=arguments.base, policy=arguments.policy, threshold=arguments.threshold
    )
    if result.unsettled:
        title = "Nothing written: settle the conflicts with --policy"
    elif arguments.output:
        try:
            title = f"Merged into {result.document.save(Path(arguments.output), overwrite=arguments.overwrite)}"
        except WouldOverwrite:
            raise WorkbenchError(
                f"{arguments.output} already exists. Choose another name, or add --overwrite."
            ) from None
    else:
        title = "Nothing written: name the merged file with -o"
    report = build_tables_report(title, result)
    conflicts, sides, files = report.sections
    # With two files they would repeat the conflicts.
    files, sides = (replace(s, notable=s.table if arguments.theirs[1:] else s.table.clear()) for s in (files, sides))
    sections = (conflicts, files, replace(sides, folded=True))
    # The report goes to the terminal, since -o names the merged file.
    shown = argparse.Namespace(output=None, format=arguments.format, formats=output.REPORT_FORMATS, all=arguments.all)
    output.emit_report(shown, replace(report, sections=sections), ())
    return int(bool(result.unsettled))
