"""Compare two files or folders by meaning. With --gate, exit 1 on a regression."""

import argparse

from workbench.cli import output

EXAMPLE = "workbench diff main:tuned.json tuned.json --gate --format markdown"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("before", metavar="A")
    parser.add_argument("after", metavar="B")
    output.add_gate(parser, "fail on a regression, lost entries or an ignored file")
    parser.add_argument("--labels", nargs=2, metavar=("A", "B"), help="what to call the runs, such as their GPUs")
    for side, name in (("before", "A"), ("after", "B")):
        about = f"a further run of {name}; may be given several times"
        parser.add_argument(f"--{side}-repeat", action="append", default=[], metavar="FILE", help=about)
    output.add_workload(parser, "--workload", "judge what the problems of this log get")
    output.add_threshold(parser)
    output.add_arch(parser)
    output.add_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    from workbench.actions.comparison import diff_sides
    from workbench.actions.workload_impact import measure_impact
    from workbench.diffs.reports import build_diff_report
    from workbench.model.diff import DiffOptions

    paths = ([arguments.before, *arguments.before_repeat], [arguments.after, *arguments.after_repeat])
    before, after = (side if side[1:] else side[0] for side in paths)
    options = DiffOptions(arguments.threshold, tuple(arguments.labels or ()) or None)
    result = diff_sides(before, after, options, arguments.arch)
    inputs = [*paths[0], *paths[1]]
    if arguments.logs:
        workload = output.read_workload(arguments)
        result, inputs = measure_impact(result, workload), [*inputs, *workload.files]
    output.emit_report(
        arguments, build_diff_report(result, gate=arguments.gate, allow_unjudged=arguments.allow_unjudged), inputs
    )
    return int(arguments.gate and bool(result.gate(allow_unjudged=arguments.allow_unjudged)))
