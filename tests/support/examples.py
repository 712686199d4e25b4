"""One of each kind of object that the user docs describe, made from the samples."""

import shutil
from functools import cache
from tempfile import TemporaryDirectory

import workbench as wb
from tests.formats.tensile.support import logic_text
from tests.support.configs import parsed
from tests.support.paths import ROOT, SAMPLES
from tests.support.repository import Repo
from tests.support.samples import PAIRS

_FOR_DEVELOPERS = ("architecture.md", "development.md")
USER_PAGES = [ROOT / "README.md", *sorted(p for p in (ROOT / "docs").rglob("*.md") if p.name not in _FOR_DEVELOPERS)]
LOG = SAMPLES / "workloads/training.log"


def load(name):
    return wb.load(SAMPLES / name)


def build_results(kind, question=None):
    before, after = map(load, PAIRS[kind])
    diff = wb.diff(before, after)
    results = [before, after, diff, diff.overall, after.summary(), after.check()]
    if after.can_look_up:
        answer = after.resolve(question or after.table("entries")["problem"][0])
        results += [answer, after.coverage(LOG), wb.diff(before, after, workload=LOG)]
    return results


def build_logic_tree():
    with TemporaryDirectory() as folder:
        shutil.copy(SAMPLES / PAIRS["tensile-logic"][0], folder)
        return read_tables(wb.load(folder))


def build_history():
    with TemporaryDirectory() as folder:
        repo = Repo(folder)
        for night in sorted((SAMPLES / "nightly").glob("*.csv"))[:4]:
            repo.commit({"tuned.csv": night})
        return read_tables(wb.history("tuned.csv", repo=folder))


def read_tables(result):
    """Build the tables while their files are there."""
    for name in result.table_names:
        result.table(name)
    return result


@cache
def build_format_subjects():
    db, library, plans = load(PAIRS["miopen-find-db"][1]), load("tensile/library"), load(PAIRS["rocfft"][1])
    key, root = db.table()["problem"][0], plans.table().row(0, named=True)
    return {
        "hipdnn": [*build_results("hipdnn"), load("hipdnn/wildcards.json").set_engine(0, "A"), wb.hipdnn],
        "timings": [*build_results("timings"), load("hipdnn/autotune.log")],
        "rocfft": [*build_results("rocfft"), plans.plan(root["arch"], root["problem"])],
        "rocsparse": [*build_results("rocsparse"), load("rocsparse/after.json").config],
        "tensile": [
            *build_results("tensile-library", "m=1024 n=512 k=1024 TN"),
            *build_results("tensile-logic"),
            library.solution(105),
            library.accepts(109, m=64, n=64, k=100, trans_a="T"),
            build_logic_tree(),
            parsed(logic_text([((1, 8, 1, 8, 1, 1, 1, 8), 0)], rule="Range")),
        ],
        "overrides": [*build_results("gemm-overrides"), load("tensile/tuning.txt").verify(library)],
        "aiter": [*build_results("aiter-tuned"), load("aiter/configs")],
        "triton": [
            *build_results("triton-cache"),
            *build_results("triton-table"),
            *build_results("aiter-triton", "M=90"),
            load("triton/h200_run1").name_keys("linear", "M", "N", "K"),
            load("triton/vllm_after").coverage(SAMPLES / "triton/vllm_server.log"),
        ],
        "trace": [
            *build_results("torch-trace"),
            load("traces/resnet.pt.trace.json.gz"),
            wb.load(ROOT / "tests/vectors/traces/operators.pt.trace.json.gz"),
            wb.workload(SAMPLES / PAIRS["torch-trace"][0]),
            db.coverage(SAMPLES / "traces/resnet.pt.trace.json.gz"),
        ],
        "miopen": [
            *build_results("miopen-find-db"),
            wb.diff(db, load("miopen/gfx90a68.ufdb.txt")),
            db.what_if(0),
            db.resolve(key.replace("16", "17")),
        ],
    }


@cache
def build_shared_subjects():
    fleet = sorted((SAMPLES / "fleet").glob("*.csv"))
    merge = wb.merge(*fleet, policy="faster")
    return [
        wb,
        wb.limits,
        merge,
        merge.conflicts[0],
        wb.workload(LOG),
        wb.headroom(SAMPLES / PAIRS["miopen-find-db"][1], workload=LOG),
        wb.portfolio(SAMPLES / PAIRS["miopen-find-db"][1]),
        wb.series(SAMPLES / "nightly"),
        wb.scan(fleet),
        wb.uses("MT", SAMPLES / "tensile"),
        wb.diff(SAMPLES / "aiter", SAMPLES / "miopen"),
        wb.show(),
        build_history(),
        load("hipdnn/mistakes.json").check()[0],
    ]


def build_subjects(page):
    """A format's page is about that format alone, and any other page about all."""
    formats = build_format_subjects()
    return [*formats.get(page, [subject for own in formats.values() for subject in own]), *build_shared_subjects()]
