"""Find since when a problem is slower, in many runs. With --gate, exit 1 if the last run is."""

import argparse

from workbench.cli import output

EXAMPLE = "workbench series 'nightly/night*.json' --gate -o series.html"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("runs", metavar="RUN", nargs="+", help="files in order, a quoted glob, or a folder")
    output.add_gate(parser, "judge the last run against the steady runs before it")
    parser.add_argument("--labels", nargs="+", metavar="LABEL", help="what to call each run")
    output.add_threshold(parser)
    output.add_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    from workbench.actions.series import series
    from workbench.core.file_patterns import order_runs
    from workbench.diffs.reports import build_series_report

    # A shell sorts the files of a pattern as text. Labels go with the order as typed.
    runs = [arguments.runs[place] for place in order_runs(arguments.runs)] if not arguments.labels else arguments.runs
    result = series(runs if runs[1:] else runs[0], arguments.labels, threshold=arguments.threshold)
    output.emit_report(
        arguments,
        build_series_report(result, gate=arguments.gate, allow_unjudged=arguments.allow_unjudged),
        [*runs, *map(str, result.about.sources)],
    )
    return int(arguments.gate and bool(result.gate(allow_unjudged=arguments.allow_unjudged)))
