import ast

import ipywidgets

from tests.support.paths import ROOT


def test_no_widget_takes_a_name_that_ipywidgets_uses():
    """Assigning `self._send` or `self.open` breaks a widget far from the cause."""
    extended = {"children", "_repr_mimebundle_", "close"}
    reserved = {name for name in dir(ipywidgets.Box()) if not name.startswith("__")} - extended
    screens = [
        path for path in (ROOT / "workbench").rglob("*.py") if {"app", "views"} & {*path.relative_to(ROOT).parts}
    ]
    assert len(screens) > 50
    clashes = [
        f"{path.name}: {name}"
        for path in screens
        for definition in ast.parse(path.read_text()).body
        if isinstance(definition, ast.ClassDef) and definition.bases
        for name in _assigned(definition)
        if name in reserved
    ]
    assert clashes == []


def _assigned(definition):
    yield from (node.name for node in definition.body if isinstance(node, ast.FunctionDef))
    for node in ast.walk(definition):
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store) and ast.unparse(node.value) == "self":
            yield node.attr
