"""What stands in for the widget where none can run: in a notebook shown on GitHub, or exported by nbconvert."""

import os

import polars as pl
from IPython.core.getipython import get_ipython

from workbench.core.display import render_cell
from workbench.core.errors import WorkbenchError
from workbench.model.result import Result
from workbench.views.state import State

# An export would also draw the widget's frame, which stays empty without a kernel.
_IN_PLACE_OF_THE_WIDGET = "<style>.jp-OutputArea:has(.wbr) .wb-app { display: none; }</style>"


def render_static_view(state: State) -> str:
    """Render the answer of the first screen, and its first rows."""
    try:
        return _pick_subject(state)._repr_html_() or ""
    except WorkbenchError as error:
        return render_cell(state.notice.text if state.notice else str(error), pl.DataFrame())


def render_for_export(state: State) -> str:
    return _IN_PLACE_OF_THE_WIDGET + render_static_view(state)


def is_unattended() -> bool:
    """Tell whether a program runs the notebook, as nbconvert does. Voila does too, but it keeps the kernel."""
    request = getattr(get_ipython(), "parent_header", None) or {}
    is_voila = os.getenv("SERVER_SOFTWARE", "").startswith("voila")
    return request.get("content", {}).get("allow_stdin") is False and not is_voila


def _pick_subject(state: State) -> Result:
    if state.review and not state.current:
        return state.review
    if state.showing == "History":
        return state.series
    if state.baseline:
        return state.impact if state.coverage else state.diff
    return state.coverage or state.document
