"""What people stored with a release still opens whole.

`stored/COMMIT/` holds files as that commit wrote them, and in `tables.json` every table that it read from them.
In the stored git configuration, `PYTHON` stands for the path of the interpreter.
"""

import hashlib
import json
import os
import re
import shutil
import sys
from pathlib import Path

import pytest

import workbench as wb
from tests.support.paths import ROOT

HERE = Path(__file__).parent
SECOND, TABLE = HERE / "stored/10e179d", "a8w8_blockscale_tuned_gemm.csv"
STORED = [
    (tables.parent / name, expected)
    for tables in sorted(HERE.glob("stored/*/tables.json"))
    for name, expected in json.loads(tables.read_text()).items()
]
every_file = pytest.mark.parametrize(("path", "expected"), STORED, ids=[path.name for path, _ in STORED])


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


def test_a_stored_draft_is_offered_and_restored(tmp_path):
    path = Path(shutil.copy(SECOND / TABLE, tmp_path))
    drafts = Path(os.environ["XDG_STATE_HOME"], "autotune-workbench/drafts")
    drafts.mkdir(parents=True)
    digest = hashlib.sha256(os.fsencode(path.resolve())).hexdigest()[:24]
    shutil.copy(SECOND / "draft.zip", drafts / f"{digest}-{'0' * 17}.zip")
    app = wb.show(path)
    restore, _ = app._state.notice.actions
    restore.run()
    assert app.document.to_bytes() == wb.load(path).remove_entry(0).to_bytes()


def test_the_stored_git_configuration_merges_and_diffs(repo, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    with (repo / ".git/config").open("a") as config:
        config.write((SECOND / "git_config").read_text().replace("PYTHON", sys.executable))
    repo.write({".git/info/attributes": SECOND / "git_attributes"})
    table = wb.load(SECOND / TABLE)
    repo.commit({TABLE: table})
    repo.git("checkout", "-qb", "other")
    repo.commit({TABLE: table.remove_entry(1)})
    repo.git("checkout", "-q", "main")
    repo.commit({TABLE: table.remove_entry(2)})
    # The two lines are neighbours, so git's own merge would stop at them.
    repo.git("merge", "--no-edit", "other")
    assert (repo / TABLE).read_bytes() == table.remove_entry([1, 2]).to_bytes()
    assert f"\n-{table.table()['problem'][1]}: ck " in repo.git("diff", "HEAD^")
