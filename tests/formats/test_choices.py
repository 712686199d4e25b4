"""What every format's choices must hold to, since everything shared is written on them."""

import polars as pl
import pytest

import workbench as wb
from tests.support.configs import CONV, config, entry
from tests.support.paths import SAMPLES
from tests.support.samples import PAIRS
from workbench.actions.loading import load_source
from workbench.actions.merging import policies
from workbench.actions.registry import FORMATS
from workbench.core.choices import MergeableChoices, paired
from workbench.core.document import as_one_edit
from workbench.core.edits import Edit
from workbench.core.source import Source

CHOOSING = [kind for kind, format_ in FORMATS.items() if format_.choices]
MERGING = [kind for kind in CHOOSING if issubclass(FORMATS[kind].choices, MergeableChoices)]


def sides(kind):
    return [FORMATS[kind].choices(wb.load(SAMPLES / name, kind=kind)) for name in PAIRS[kind]]


def test_every_kind_has_samples():
    assert PAIRS.keys() == FORMATS.keys() - {"tensile-logic-tree"}


@pytest.mark.parametrize("kind", CHOOSING)
def test_the_frame_has_the_shared_columns(kind):
    choices, _ = sides(kind)
    frame = choices.frame()
    always = frame.select("id", "position", "in_force", "scope", "problem", "choice", "entry")
    assert frame.height and not always.null_count().sum_horizontal().item()
    assert {"label", "time_ms", "score", "scatter", *choices.key} <= set(frame.columns)
    assert frame["id"].is_unique().all()
    assert frame.filter("in_force").select("scope", "problem").is_unique().all()


@pytest.mark.parametrize("kind", MERGING)
def test_taking_every_difference_gives_their_choices(kind):
    for ours, theirs in (sides(kind), sides(kind)[::-1]):
        ours, theirs, _ = ours.ready(theirs)
        rows = paired(ours, theirs, across_scopes=False).filter(pl.col("change") != "unchanged")
        assert rows.height
        merged, _ = ours.take(theirs, rows)
        edited = as_one_edit(ours.document, merged, Edit("Take", ""))
        again = load_source(Source("merged", edited.to_bytes()))
        assert set(wb.diff(again, theirs.document).table()["change"]) == {"unchanged"}
        assert ours.take(theirs, rows.clear())[0] is ours.document


def test_an_entry_can_change_while_its_choice_stays():
    start = config(entry(CONV, "A", 1.0))
    was, now = (FORMATS["hipdnn"].choices(side).frame() for side in (start, start.reorder_tensors(0, [1, 0])))
    assert was["choice"][0] == now["choice"][0] and was["entry"][0] != now["entry"][0]


@pytest.mark.parametrize("kind", MERGING)
def test_faster_is_offered_where_something_was_measured(kind):
    choices, _ = sides(kind)
    assert ("faster" in policies(choices.document)) == bool(choices.measure)


def test_another_kind_is_refused():
    with pytest.raises(wb.WorkbenchError, match="this is a rocFFT solution map, not a hipDNN config"):
        wb.load(SAMPLES / PAIRS["rocfft"][0], kind="hipdnn")
    with pytest.raises(wb.WorkbenchError, match="no kind 'hipDNN'"):
        wb.load(SAMPLES / PAIRS["hipdnn"][0], kind="hipDNN")
