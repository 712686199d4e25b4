"""`--format` and `-o`, for every command that reports."""

import argparse
import os
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.core.compression import strip_suffix

if TYPE_CHECKING:
    from workbench.report.model import Report
    from workbench.workloads.workload import Workload

REPORT_FORMATS = ("text", "json", "markdown", "html", "csv")
_LEAST_WIDTH = 40
_BY_SUFFIX = {".json": "json", ".md": "markdown", ".html": "html", ".csv": "csv", ".parquet": "parquet"}


def add_arguments(parser: argparse.ArgumentParser, formats: Sequence[str] = REPORT_FORMATS) -> None:
    parser.add_argument("--format", choices=formats, help=f"default: by the suffix of -o, or else {formats[0]}")
    parser.add_argument("-o", "--output", metavar="FILE", help="write to this file")
    parser.add_argument("--overwrite", action="store_true", help="let the output replace a tuning file")
    if "text" in formats:
        add_all(parser)
    parser.set_defaults(formats=formats)


def add_all(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--all", action="store_true", help="list every row, as JSON and CSV do")


def add_gate(parser: argparse.ArgumentParser, about: str) -> None:
    parser.add_argument("--gate", action="store_true", help=f"{about}; exit 1 also if it cannot be judged")
    parser.add_argument("--allow-unjudged", action="store_true", help="with --gate, pass what lacks the evidence")


def add_arch(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--arch", help="the GPU, as gfx942 or MI300X, where a folder of libraries or a workload's files have several"
    )


def add_workload(parser: argparse.ArgumentParser, flag: str, about: str) -> None:
    parser.add_argument(
        flag, dest="logs", metavar="LOG", action="append", help=f"{about}; a glob, or given several times"
    )
    parser.add_argument(
        "--cu-count", type=int, metavar="N", help="the GPU's compute units, where its name is not enough"
    )


def read_workload(arguments: argparse.Namespace) -> "Workload":
    from workbench.actions.workloads import workload

    return workload(*log_paths(arguments), arch=arguments.arch, cu_count=arguments.cu_count)


def log_paths(arguments: argparse.Namespace) -> list[Path]:
    return [Path("/dev/stdin" if log == "-" else log) for log in arguments.logs or ()]


def add_repository(parser: argparse.ArgumentParser, default: str | None) -> None:
    parser.add_argument("-C", dest="repository", metavar="REPO", default=default, help="the git repository")


def add_threshold(parser: argparse.ArgumentParser) -> None:
    about = "the smallest change of time that matters, as 0.05 or 5%% (the default)"
    parser.add_argument("--threshold", type=parse_fraction, default=0.05, help=about)


def parse_fraction(text: str) -> float:
    return float(text[:-1]) / 100 if text.endswith("%") else float(text)


def choose_format(arguments: argparse.Namespace) -> str:
    by_suffix = _BY_SUFFIX.get(strip_suffix(Path(arguments.output or "")).suffix.lower())
    return str(arguments.format or (by_suffix if by_suffix in arguments.formats else arguments.formats[0]))


def emit_report(arguments: argparse.Namespace, report: "Report", inputs: Sequence[str]) -> None:
    emit(arguments, render(report, arguments).encode(), inputs)


def render(report: "Report", arguments: argparse.Namespace) -> str:
    from workbench.report import data, markdown, text

    format_ = choose_format(arguments)
    if format_ == "csv":
        return data.write_table_csv(report.sections[0].table)
    if format_ == "html":
        from workbench.plots.theme import Palette
        from workbench.report import html

        return html.write_page(report, report.list_charts(Palette()), sys.maxsize if arguments.all else html.MOST_ROWS)
    if format_ == "text":
        is_shown = arguments.output in (None, "-")
        is_terminal = is_shown and sys.stdout.isatty()
        width = shutil.get_terminal_size((0, 0)).columns if is_shown else 0
        colour = is_terminal and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        return text.write_text(
            report, width=width and max(width, _LEAST_WIDTH), colour=colour, everything=arguments.all
        )
    return data.report_json(report) if format_ == "json" else markdown.write_markdown(report, everything=arguments.all)


def emit(arguments: argparse.Namespace, data: bytes, inputs: Sequence[str] = ()) -> None:
    if arguments.output in (None, "-"):
        sys.stdout.flush()
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
    else:
        from workbench.actions.registry import REGISTRY
        from workbench.model.output_files import write_outputs

        write_outputs({Path(arguments.output): data}, inputs, REGISTRY, overwrite=arguments.overwrite)
