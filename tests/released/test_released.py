"""What was released keeps working: its interface, and the files that people stored with it.

`stored/COMMIT/` holds files as that commit wrote them, and in `tables.json` every table that it read from them.
"""

import json
import re
from pathlib import Path

import pytest

import workbench as wb
from tests.released.surface import facts
from tests.support.paths import ROOT

HERE = Path(__file__).parent
STORED = [
    (tables.parent / name, expected)
    for tables in sorted(HERE.glob("stored/*/tables.json"))
    for name, expected in json.loads(tables.read_text()).items()
]
every_file = pytest.mark.parametrize(("path", "expected"), STORED, ids=[path.name for path, _ in STORED])


@pytest.mark.parametrize("release", sorted(HERE.glob("???????.txt")), ids=lambda path: path.stem)
def test_nothing_released_is_gone(release):
    assert sorted(set(release.read_text().splitlines()) - facts()) == []


def test_every_released_finding_code_is_still_raised_and_documented():
    source = "".join(path.read_text() for path in (ROOT / "workbench").rglob("*.py"))
    docs = "".join(path.read_text() for path in (ROOT / "docs").rglob("*.md"))
    codes = (HERE / "finding_codes.txt").read_text().split()
    assert [code for code in codes if f'"{code}"' not in source or not re.search(f"`{code}`", docs)] == []


@every_file
def test_a_stored_file_opens_whole(path, expected):
    document = wb.load(path)
    assert document.kind == expected["kind"]
    for name, columns in expected["tables"].items():
        assert document.table(name).select(list(columns)).to_dict(as_series=False) == columns, name
    assert [finding.code for finding in document.check() if finding.severity == "error"] == expected["errors"]


@every_file
def test_a_stored_file_saves_to_the_same_bytes(path, expected, tmp_path):
    document = wb.load(path)
    assert document.read_only == expected["read_only"]
    written = document.to_bytes() if document.read_only else document.save(tmp_path / path.name).read_bytes()
    assert written == path.read_bytes()
