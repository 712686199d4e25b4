"""The `workbench` command. A command's module imports the heavy layers only when it runs, so help is instant."""

import argparse
import gc
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from workbench.cli import (
    app,
    check,
    diff,
    export,
    git_merge,
    git_setup,
    git_text,
    headroom,
    history,
    lab,
    merge,
    portfolio,
    resolve,
    review,
    series,
    show,
    uses,
)
from workbench.core.errors import WorkbenchError
from workbench.core.units import make_printable

_COMMANDS = (
    *(lab, app, show, check, resolve, diff, review, history, series, uses, headroom, portfolio, merge, export),
    *(git_setup, git_merge, git_text),
)
_EPILOG = """\
example:
  workbench review main...retune --gate
  workbench diff HEAD:tuned.json tuned.json --gate

A FILE is a path, or REV:path in git. The exit status is 0 when clean; 1 for an error finding,
an unsettled conflict or a failed gate; 2 for bad input."""


class _PrintVersion(argparse.Action):
    """Reading a package's metadata is slow, so it waits until the version is asked for."""

    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> NoReturn:
        from importlib.metadata import version

        print(f"workbench {version('autotune-workbench')}")
        parser.exit()


def _build_parser() -> argparse.ArgumentParser:
    plain = argparse.RawDescriptionHelpFormatter
    about = "Load, diff, plot, edit and safely save the tuning files of AMD's GPU libraries."
    parser = argparse.ArgumentParser(prog="workbench", description=about, epilog=_EPILOG, formatter_class=plain)
    parser.add_argument("--version", action=_PrintVersion, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for module in _COMMANDS:
        name, epilog = module.__name__.rpartition(".")[2].replace("_", "-"), f"example:\n  {module.EXAMPLE}"
        command = commands.add_parser(
            name, help=module.__doc__, description=module.__doc__, epilog=epilog, formatter_class=plain
        )
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return parser


def _parse(words: list[str]) -> argparse.Namespace:
    # As in git, what follows `--` is paths, even with no revision before it. argparse would forget where it stood.
    cut = words.index("--") if words[:1] == ["review"] and "--" in words else len(words)
    arguments = _build_parser().parse_args(words[:cut])
    arguments.after_dashes = words[cut + 1 :]
    return arguments


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parse(list(sys.argv[1:] if argv is None else argv))
    try:
        return int(arguments.run(arguments))
    except WorkbenchError as error:
        print(f"workbench: {make_printable(str(error))}", file=sys.stderr)
        return 2
    except ModuleNotFoundError as error:
        print(f"workbench: this needs {error.name}. Install the workbench with its dependencies.", file=sys.stderr)
        return 2
    except MemoryError:
        print("workbench: the input needs more memory than there is. Try a larger machine.", file=sys.stderr)
        return 2
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough.
        _drop_output()
        return 141
    except OSError as error:
        print(f"workbench: {make_printable(str(error))}. The output may be incomplete.", file=sys.stderr)
        _drop_output()
        return 2
    except KeyboardInterrupt:
        return 130


def _drop_output() -> None:
    """Discard the pending output, since Python would complain again when it flushes at exit."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def run() -> NoReturn:
    """Run the process. Imports make many objects and no garbage, so collecting it would only delay a commit hook."""
    gc.set_threshold(200_000)
    status = main()
    gc.freeze()
    sys.exit(status)
