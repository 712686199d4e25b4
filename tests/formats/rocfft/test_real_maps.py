"""The maps that rocFFT has shipped."""

import hashlib
import json
from collections import Counter
from functools import cache

import pytest

import workbench as wb
from tests.support.paths import corpus

FOLDER = corpus("rocfft")
FACTS = json.loads((FOLDER / "facts.json").read_text())
each_map = pytest.mark.parametrize("name", FACTS["files"])


@cache
def load(name):
    return wb.load(FOLDER / name)


def counts(document):
    nodes = document.table("nodes")
    return {
        "problems": nodes.n_unique(["arch", "token"]),
        "root_problems": document.table().height,
        "nodes": nodes.height,
        "kernels": document.table("kernels").height,
    }


@each_map
def test_tables_match_the_facts(name):
    document, facts = load(name), FACTS["files"][name]
    nodes = document.table("nodes")
    assert document.version == facts["version"]
    assert counts(document).items() <= facts.items()
    assert Counter(nodes["type"]) == +Counter(facts["nodes_by_type"])
    assert document.table("kernels")["used"].sum() == facts["reachable_kernel_nodes"]
    assert len(document.kernels(used_only=True)) == facts["used_kernels"]
    assert nodes.filter(nodes["type"] != "SOL_DUMMY", used=False).height == facts["unreachable_nodes"]


@each_map
def test_bytes_match_the_facts(name):
    document, facts = load(name), FACTS["files"][name]
    assert document.to_bytes() == (FOLDER / name).read_bytes()
    assert document.repair() is document
    if facts["canonical_v3_sha256"]:
        assert hashlib.sha256(document.to_bytes(canonical=True)).hexdigest() == facts["canonical_v3_sha256"]
    if "after_conversion" in facts:
        assert counts(document.upgrade()) == facts["after_conversion"]
    assert document.upgrade().save_refusal() is None


@each_map
def test_finds_the_known_defects_and_no_others(name):
    document, facts = load(name), FACTS["files"][name]
    findings = document.check()
    codes = Counter(finding.code for finding in findings)
    assert [f.where.split()[1] for f in findings if f.code == "ebtype-mismatch"] == facts["ebtype_mismatch_roots"]
    assert codes["half-lds"] == facts["invalid_half_lds_kernels"]
    assert codes["old-version"] == (facts["version"] < 3)
    earliest = set() if facts["rocfft_can_read"] else {"odd-token", "shared-root"}
    assert codes.keys() <= {"ebtype-mismatch", "half-lds", "old-version", "unreachable-nodes"} | earliest


@pytest.mark.parametrize("facts", FACTS["root_diffs"], ids=lambda facts: facts["after"])
def test_diffs_match_the_facts(facts):
    table = wb.diff(load(facts["before"]), load(facts["after"])).table()
    for change in ("added", "removed", "changed"):
        assert sorted(table.filter(change=change)["problem"]) == facts[change]
    assert table.filter(change="unchanged").height == facts["unchanged"]


def test_an_upgrade_is_told_as_removed_callbacks():
    old = load("gfx90a_v2_2023-07-26.dat")
    assert set(wb.diff(old, old.upgrade()).changes()["what_changed"]) == {"callback leaf removed"}


def test_every_root_resolves_to_itself_and_survives_pruning():
    document = load("gfx90a_v3_2024-04-24.dat")
    assert all(document.resolve(token).token == token for token in document.table()["problem"])
    assert wb.diff(document, document.prune()).changes().is_empty()
    assert "unreachable-nodes" not in {finding.code for finding in document.prune().check()}


def test_a_root_that_is_also_a_step_can_be_removed_alone():
    document = load("gfx908_v0_2023-03-12.dat")
    for arch, token in document.table().select("arch", "problem").rows():
        changes = wb.diff(document, document.remove_root(arch, token)).changes()
        assert changes.select("problem", "change").rows() == [(token, "removed")]
