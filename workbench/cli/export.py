"""Write a table as CSV, Parquet or JSON. Several files are stacked, run by run."""

import argparse
import sys

from workbench.cli import output
from workbench.core.errors import WorkbenchError

EXAMPLE = "workbench export nightly/*.json -o history.parquet"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", metavar="FILE", nargs="+")
    parser.add_argument("--table", help="a table other than the main one, for one file")
    output.add_arch(parser)
    output.add_arguments(parser, ("csv", "parquet", "json"))


def run(arguments: argparse.Namespace) -> int:
    format_ = output.choose_format(arguments)
    if format_ == "parquet" and not arguments.output and sys.stdout.isatty():
        raise WorkbenchError("Parquet is binary. Name a file with -o.")
    output.emit(arguments, _export_bytes(arguments, format_), arguments.files)
    return 0


def _export_bytes(arguments: argparse.Namespace, format_: str) -> bytes:
    from workbench.actions.loading import load
    from workbench.actions.scanning import scan
    from workbench.cli.reports import pick_default_table
    from workbench.report import data

    if arguments.files[1:]:
        if arguments.table:
            raise WorkbenchError("Several files are stacked by their main tables. Leave out --table.")
        table = scan(arguments.files)
    else:
        document = load(arguments.files[0], arch=arguments.arch)
        if format_ == "json" and not arguments.table and isinstance(document, data.HasJson):
            return document.to_json().encode()
        table = document.table(arguments.table or pick_default_table(document))
    if format_ == "parquet":
        return data.write_table_parquet(table)
    return (data.write_table_csv if format_ == "csv" else data.write_table_json)(table).encode()
