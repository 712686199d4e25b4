"""Choose few kernels that keep every problem near its best."""

import argparse
from dataclasses import replace
from pathlib import Path

from workbench.cli import output
from workbench.core.units import DEFAULT_THRESHOLD

EXAMPLE = "workbench portfolio gfx942130.HIP.fdb.txt --within 0.1"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE")
    explanation = "how much slower than its best a problem may get, as 0.05 or 5%% (the default)"
    parser.add_argument(
        "--within", type=output.parse_fraction, default=DEFAULT_THRESHOLD, metavar="FRACTION", help=explanation
    )
    parser.add_argument("--list", metavar="FILE", help="write the kernels as their tuner takes them")
    output.add_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    from workbench.actions.exploring import portfolio
    from workbench.cli.reports import build_tables_report
    from workbench.model.output_files import write_outputs

    best = portfolio(arguments.file, arguments.within)
    inputs = [arguments.file, *filter(None, [arguments.list])]
    report = build_tables_report(f"Portfolio of {best.document.name}", best)
    output.emit_report(arguments, replace(report, list_charts=best.list_charts, answer_first=True), inputs)
    if arguments.list:
        outputs = {Path(arguments.list): best.to_text().encode()}
        write_outputs(outputs, [arguments.file], best.document.registry, overwrite=arguments.overwrite)
    return 0
