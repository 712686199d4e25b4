"""Text from a file stays text."""

import csv
import io
import json
import re
from argparse import Namespace
from html.parser import HTMLParser

import pytest

import workbench as wb
from tests.support import hostile
from tests.support.configs import parsed
from workbench.actions.plotting import list_charts
from workbench.cli import output
from workbench.cli.reports import build_check_report, build_document_report
from workbench.diffs.reports import build_diff_report
from workbench.plots.theme import Palette

CONFIG = parsed(hostile.config_text(), hostile.FILE_NAME)
DIFF = wb.diff(parsed(hostile.config_text(2)).set_engine([0, 1], "A"), CONFIG)
REPORTS = [
    build_document_report(CONFIG),
    build_diff_report(DIFF, gate=True),
    build_check_report({CONFIG: CONFIG.check()}),
]
CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]")
every_report = pytest.mark.parametrize("report", REPORTS, ids=["show", "diff", "check"])


def render(report, format_):
    return output.render(report, Namespace(format=format_, formats=output.REPORT_FORMATS, output=None, all=False))


def tags(html):
    found = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.extend([tag, *dict(attributes)])
    parser.feed(html)
    return found


@every_report
@pytest.mark.parametrize("format_", ["text", "markdown", "json", "csv"])
def test_nothing_acts_on_a_terminal(report, format_):
    assert not CONTROLS.search(render(report, format_))


@every_report
def test_html(report):
    found = tags(render(report, "html"))
    assert not {"img", "a", "onclick", "onerror"} & set(found)
    assert found.count("script") == bool(report.list_charts(Palette()))


def test_the_display_in_a_cell():
    for html in (CONFIG._repr_html_(), DIFF._repr_html_()):
        assert "&lt;img" in html
        assert not {"img", "a"} & set(tags(html))


def test_markdown():
    text = render(REPORTS[0], "markdown")
    assert "<" not in text
    assert r"a\|b \`c\` \[d\](e) \*\*f\*\* @&#8203;g \$h\$" in text
    assert len({len(re.findall(r"(?<!\\)\|", line)) for line in text.splitlines() if line.startswith("|")}) == 1


def test_csv_defuses_formulas_and_keeps_numbers():
    rows = list(csv.DictReader(io.StringIO(render(REPORTS[0], "csv"))))
    assert rows[1]["engine_name"] == "'=1+1"
    assert [int(row["engine_id"]) for row in rows] == CONFIG.table()["engine_id"].to_list()


def test_json_keeps_the_text_exactly():
    assert [row["engine_name"] for row in json.loads(render(REPORTS[0], "json"))["entries"]][:4] == hostile.NAMES


@pytest.mark.parametrize("subject", [CONFIG, DIFF], ids=["document", "diff"])
def test_plot_labels(subject):
    for chart in list_charts(subject, Palette()):
        for variant in chart.variants:
            # customdata holds keys for selection, and is never drawn.
            drawn = str(chart.draw(variant).update_traces(customdata=None).to_dict())
            assert not re.search(r"<img|<a |%\{x", drawn)
