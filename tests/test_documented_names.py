"""Each name, argument and column in the user docs exists as they spell it. Those are the public interface."""

import ast
import inspect
import re
from functools import cache

import polars as pl
import pytest

from tests.support.examples import USER_PAGES, build_subjects
from tests.support.paths import ROOT

NAME = r"[A-Za-z_]\w*"
CALL = re.compile(rf"(?:[\w.]*\.)?({NAME})(\(.*\))")
#: How a row or a sentence says which table it describes.
TABLE = re.compile(r'^\| `(\w+)`(?: \(main\))?(?:, `\w+`)? \||table\("(\w+)"\)|[Tt]able\s`(\w+)`|^\| `(table)\(\)`')
#: What the docs quote from Python, from the libraries and from our benchmarks, and the values in their examples.
OTHERS = {
    *("autotune", "dumps", "file_path", "bnorm", "gemmt", "gemm_grouped_batched", "anywidget", "jupyterlab_widgets"),
    *("ignore_order", "scaling", "workloads", "false", "forward", "wgrad", "half", "unchanged", "gone", "gap", "new"),
    *("faster", "help"),
}


def read_prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.DOTALL | re.MULTILINE)


def list_spans(text):
    return re.findall(r"`([^`]+)`", text)


def list_members(subjects):
    """Give everything that the subjects have under each name."""
    members = {}
    for subject in subjects:
        for name in dir(subject):
            is_module = inspect.ismodule(subject)
            member = getattr(subject, name) if is_module else inspect.getattr_static(subject, name, None)
            members.setdefault(name, []).append(member)
    return members


def list_tables(subjects):
    """Give the columns of each table. "table" stands for every main table."""
    tables = {}
    for subject in subjects:
        for position, name in enumerate(getattr(subject, "table_names", ())):
            for key in (name, "table") if position == 0 else (name,):
                tables.setdefault(key, set()).update(subject.table(name).columns)
        if isinstance(subject, pl.DataFrame):
            tables.setdefault("", set()).update(subject.columns)
    return tables


@cache
def list_literals():
    """Give the words in the source's strings, less its docstrings: the values and keys that it reads and writes."""
    words = set()
    for path in (ROOT / "workbench").rglob("*.py"):
        nodes = list(ast.walk(ast.parse(path.read_text())))
        docstrings = {id(node.value) for node in nodes if isinstance(node, ast.Expr)}
        texts = (n.value for n in nodes if isinstance(n, ast.Constant) and id(n) not in docstrings)
        words.update(re.findall(r"\w+", " ".join(text for text in texts if isinstance(text, str))))
    return words


def fits(function, arguments, *, is_definition):
    """Tell whether a function takes these keywords. In a definition, the other arguments must have its names too."""
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    by_name = {parameter.name: parameter for parameter in parameters}
    takes_any = any(parameter.kind == parameter.VAR_KEYWORD for parameter in parameters)
    call = ast.parse("f" + re.sub(r"=(?=[,)])", "=...", arguments)).body[0].value if "*" not in arguments else None
    if call is None:
        return set(re.findall(rf"(?<![\w\"=])({NAME})(?=[=,)])", arguments)) <= by_name.keys()
    for keyword in call.keywords:
        if keyword.arg not in by_name and not takes_any:
            return False
    named = [getattr(argument, "id", None) for argument in call.args if is_definition]
    return all(name in (None, parameter.name) for name, parameter in zip(named, parameters, strict=False))


def find_unknown(page, subjects):
    members, tables = list_members(subjects), list_tables(subjects)
    functions = [member for found in members.values() for member in found if inspect.isfunction(member)]
    arguments = {name for function in functions for name in inspect.signature(function).parameters}
    live = {*members, *tables, *arguments, *(column for columns in tables.values() for column in columns)}
    for passage in re.split(
        r"\n(?=[|#-])|\n\n|(?<=[.])\s+(?=[A-Z])(?![^\n]*\|$)", read_prose(page), flags=re.MULTILINE
    ):
        about = TABLE.search(passage)
        columns = tables.get(next(filter(None, about.groups()))) if about else None
        for span in list_spans(passage):
            if (call := CALL.fullmatch(span)) and call[1] not in OTHERS:
                found = [member for member in members.get(call[1], ()) if callable(member)]
                is_definition = passage.startswith("|") and f"`{span}`" in passage.split(" | ")[0]
                if not any(fits(function, call[2], is_definition=is_definition) for function in found):
                    yield span
            elif re.fullmatch(rf"(wb|doc|diff|work|merged|app)?(\.{NAME})+", span):
                yield from (name for name in span.split(".")[-1:] if name not in live and name not in list_literals())
            elif re.fullmatch(r"[a-z][a-z_]*", span) and span not in OTHERS:
                if columns is not None and span not in columns | tables.keys() | {"series"}:
                    yield f"{about[0]} {span}"
                elif span not in live and span not in list_literals():
                    yield span


@pytest.mark.parametrize("page", USER_PAGES, ids=lambda page: page.stem)
def test_every_documented_name_exists(page):
    assert list(dict.fromkeys(find_unknown(page, build_subjects(page.stem)))) == []
