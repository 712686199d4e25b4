"""Review a commit, a range or the uncommitted changes. With --gate, exit 1 on a regression."""

import argparse

from workbench.cli import output

EXAMPLE = "workbench review main...retune --gate --format markdown -- Logic/gfx942"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    about = "a commit, A..B or A...B; without it, the uncommitted changes"
    parser.add_argument("revisions", metavar="REVISIONS", nargs="?", help=about)
    parser.add_argument("paths", metavar="-- PATH", nargs="*", help="only these files or folders")
    output.add_repository(parser, ".")
    output.add_gate(parser, "fail on a regression, lost problems or a new error")
    output.add_workload(parser, "--workload", "judge what the problems of this log get")
    output.add_arch(parser)
    output.add_threshold(parser)
    output.add_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    from workbench.actions.git.review import review
    from workbench.actions.workload_impact import measure_impact
    from workbench.diffs.reports import build_diff_report

    paths = [*arguments.paths, *arguments.after_dashes]
    workload = output.read_workload(arguments) if arguments.logs else None
    whole = review(arguments.revisions, arguments.repository, paths, threshold=arguments.threshold)
    result = measure_impact(whole, workload) if workload else whole
    inputs = [*(str(whole.after.root / file) for file in whole.table()["file"]), *(workload.files if workload else ())]
    output.emit_report(
        arguments, build_diff_report(result, gate=arguments.gate, allow_unjudged=arguments.allow_unjudged), inputs
    )
    return int(arguments.gate and bool(result.gate(allow_unjudged=arguments.allow_unjudged)))
