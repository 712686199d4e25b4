"""The notebooks run, with their folded answers, and the figures in the course's sentences are those of its data."""

import re
import shutil

import nbformat
import plotly.graph_objects as go
import pytest
from nbclient import NotebookClient

import workbench as wb
from tests.support.lab import isolated_environment
from tests.support.paths import ROOT

NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))
#: Each sentence is made from the notebook's own variables once it has run, and must stand in its text.
CLAIMS = {
    "02_winners_and_noise": [
        "With four samples or fewer, `{' '.join({find_winner(n) for n in range(1, 5)})}` wins",
        "`{' '.join({find_winner(n) for n in range(5, 21)})}` only starts slowly",
        "an engine that is {race.group_by('engine').median().sort('time_ms')['time_ms'].pct_change()[1]:.0%} slower",
        "With one sample, {(measure_losses(1)['lost_share'] > 0.05).sum()} problems",
        "With three it is {(measure_losses(3)['lost_share'] > 0.05).sum()}, and",
        "with twenty it is {(measure_losses(20)['lost_share'] > 0.05).sum() or 'none'}",
        "Yet {((repeat.table()['ratio'] - 1).abs() > 0.05).sum()} of the {repeat.table().height} times",
        "and {repeat.table()['retuned'].sum()} winners changed",
        "It says *{repeat.table()['verdict'].unique().item()}*",
        "Now {busy.table().filter(verdict='slower').height} problems are slower",
        "under 10 µs takes {busy.table().filter(pl.col('before_ms') < 0.01)['ratio'].median() - 1:.0%} longer",
        "over 50 µs about {busy.table().filter(pl.col('before_ms') > 0.05)['ratio'].median() - 1:.0%}",
        "a median of about {timers.table()['delta_ms'].median() * 1000:.0f} µs",
    ],
    "03_edit_and_save": [
        "`{config.table()['engine'][5]}` won, and the runner-up, `{config.table()['runner_up'][5]}`",
        "is about {config.table()['margin_ratio'][5] - 1:.0%} slower",
        "rises by only {wb.diff(config, edited).overall.after_total_ms / config.table()['time_ms'].sum() - 1:.1%}",
        "{wb.diff(edited, swapped).changes().height or 'the meaning does not'}",
        "a CI job runs, {'fails' * (reordered.gate_outcome() == 'failed') or 0}",
    ],
    "04_why_a_kernel_is_slow": [
        "At M=16 the {'smallest' * (tiles.filter(M=16)['time_ms'].arg_min() == 0)} tile wins",
        "the largest takes {tiles.filter(M=16)['time_ms'][-1] / tiles.filter(M=16)['time_ms'].min():.1f} times",
        "smallest tile takes {tiles.filter(M=4096)['time_ms'][0] / tiles.filter(M=4096)['time_ms'].min():.1f} times",
        "to M={large.filter(waves=1)['M'].max()} there is one wave",
        "stays near {large.filter(waves=1)['time_ms'].median() * 1000:.0f} µs",
        "both take {(large.filter(waves=2)['time_ms'] * 1000).round().unique().item():.0f} µs",
        "From M={room.table().filter(bound='compute')['M'].min()} on",
        "between {room.table()['share_of_limit'].min():.0%} and {room.table()['share_of_limit'].max():.0%} of",
        "Only {few.table().filter(group='linear').height}.",
    ],
    "05_from_a_trace_to_what_to_tune": [
        "The {ranked['calls'].sum()} calls are only {ranked.height} different",
        "the other {1 - trace.table()['time_share'].sum():.0%} of",
        "runs at {ranked.sort('total_ms')['share_of_limit'][-1]:.0%} of the roof",
        "it is only number {ranked['total_ms'].arg_max() + 1} by",
        "no more than {ranked['gap_ms'].sum() / ranked['total_ms'].sum():.0%}",
        "One problem got {1 - wb.diff(trace, after).table()['ratio'].min():.0%} faster",
        "By {wb.diff(trace, after).summary().sentence.rpartition('−')[2][:4]}, which",
    ],
}


def list_steps(path):
    """List a notebook's code with that of its answers, and then a check of each claim."""
    cells = nbformat.read(path, 4).cells
    assert not any(cell.get("outputs") for cell in cells), "Clear the outputs before committing."
    yield "%reset -f"
    for cell in cells:
        is_code = cell.cell_type == "code"
        yield from [cell.source] if is_code else re.findall(r"```python\n(.*?)```", cell.source, re.DOTALL)
    text = " ".join(" ".join(cell.source for cell in cells if cell.cell_type == "markdown").split())
    for claim in CLAIMS.get(path.stem, ()):
        yield f'claim = f"{claim}"\nassert claim in {text!r}, claim'


@pytest.mark.slow
def test_the_notebooks_run_and_their_figures_are_true(samples):
    """They share a kernel, since starting one takes longer than a notebook does."""
    assert CLAIMS.keys() <= {path.stem for path in NOTEBOOKS}
    folder = shutil.copytree(ROOT / "notebooks", samples.parent / "notebooks")
    cells = [nbformat.v4.new_code_cell(step) for path in NOTEBOOKS for step in list_steps(path)]
    notebook = nbformat.v4.new_notebook(cells=cells)
    NotebookClient(notebook, timeout=180).execute(cwd=folder, env=isolated_environment(samples.parent))
    # An error in a widget's callback is shown in the widget, and does not fail its cell.
    assert not re.search("Traceback|failed unexpectedly|wb-callout wb-bad\\W+/", nbformat.writes(notebook))


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_the_tour_leads_to_each_notebook_and_answers_are_folded(path):
    text = "\n".join(cell.source for cell in nbformat.read(path, 4).cells)
    assert path == NOTEBOOKS[0] or f"({path.name})" in NOTEBOOKS[0].read_text()
    assert all((path.parent / link).exists() for link in re.findall(r"\]\((\w+\.ipynb)\)", text))
    assert text.count("## Exercise") == text.count("<details>")


def test_a_slider_redraws_a_figure_whose_traces_come_and_go():
    def draw(amount):
        return go.Figure([go.Bar(y=[n, amount], name=f"bar {n}") for n in range(amount)], {"title": {"text": amount}})

    slider, figure = wb.plot_with_slider(draw, "Bars", range(1, 4), start=2).children
    for amount in (3, 1, 2):
        slider.value = amount
        assert [bar.y for bar in figure.data] == [(n, amount) for n in range(amount)]
        assert figure.layout.title.text == str(amount)
    with pytest.raises(wb.WorkbenchError, match="among them"):
        wb.plot_with_slider(draw, "Bars", [1], start=2)
