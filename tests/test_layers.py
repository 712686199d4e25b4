"""What import-linter's contracts cannot say."""

import graphlib
import re
import subprocess
import sys
import textwrap

import grimp
import pytest
from mypy import api as mypy

from tests.support.paths import ROOT, SAMPLES
from tests.support.samples import PAIRS

OWN_SCREENS = re.compile(r"^workbench\.formats\.\w+\.(plots|views)")


def test_no_module_imports_itself_by_any_way():
    graph = grimp.build_graph("workbench", cache_dir=None)
    imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
    # A document imports its own charts and views when they are first asked for, and those import the document.
    for name in filter(re.compile(r"workbench\.formats\.").match, imports):
        if not OWN_SCREENS.search(name):
            imports[name] = {other for other in imports[name] if not OWN_SCREENS.search(other)}
    order = graphlib.TopologicalSorter(imports)
    assert set(order.static_order()) == graph.modules


def test_loading_imports_no_screen():
    code = f"""
        import sys, workbench as wb
        for name, _ in {list(PAIRS.values())}:
            wb.load(name).table()
        print(*{{"plotly", "ipywidgets", "anywidget"}} & sys.modules.keys())
    """
    command = [sys.executable, "-c", f"import sys; sys.path.insert(0, {str(ROOT)!r})\n{textwrap.dedent(code)}"]
    assert subprocess.run(command, cwd=SAMPLES, capture_output=True, text=True, check=True).stdout == "\n"


@pytest.mark.parametrize("kind", ["hipdnn", "aiter-tuned"])
def test_a_commit_hook_imports_no_library_that_it_does_not_need(kind):
    command = [sys.executable, "-X", "importtime", "-m", "workbench", "check", SAMPLES / PAIRS[kind][0]]
    imported = re.findall(r"\| +(\w+)$", subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stderr, re.M)
    assert "polars" in imported and not {"numpy", "pydantic", "jinja2"} & set(imported)


@pytest.mark.slow
def test_an_editor_knows_a_documents_methods(tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    (tmp_path / "user.py").write_text(
        "import workbench as wb\n"
        "config: wb.Config = wb.load('a.json', kind='hipdnn').set_engine(0, 'A')\n"
        "wb.merge(config, 'b.json').document.set_engine(0, 'A')\n"
        "wb.diff(config, config).after.set_engine(0, 'A')\n"
        "wb.load('a.yaml', kind='tensile-logic').set_engine(0, 'A')\n"
    )
    complaints = [line for line in mypy.run([str(tmp_path / "user.py")])[0].splitlines() if "user.py" in line]
    assert [line.partition("user.py:")[2] for line in complaints] == [
        '5: error: "Logic" has no attribute "set_engine"  [attr-defined]'
    ]
