"""Damages the samples at random, and reports every error that is not a `WorkbenchError`. Not run in CI.

python -m tests.fuzz CPU_SECONDS [SEED] [PATTERN IN A SAMPLE'S PATH]
"""

import contextlib
import random
import re
import sys
import tempfile
import time
import traceback

import workbench as wb
from tests.support.paths import SAMPLES, VECTORS
from workbench.actions.registry import load_source
from workbench.cli.reports import build_check_report, build_document_report
from workbench.core.source import Source
from workbench.core.tree import OnDisk
from workbench.diffs.reports import build_diff_report
from workbench.report import text

NOISE = (
    b'null true [] {} "" -1 0 1.5 1e999 1e308 NaN 99999999999999999999 "a" "\\ud800" '
    b', ; : " [ { ] } /* // \xff \0 \n * &a'
).split(b" ")
SMALL_TRACES = ("tunable", "operators")
TOKEN = re.compile(rb'"[^"\n]*"|[\w.+-]+|\[[^\[\]]*\]|\{[^{}]*\}')


def damaged(data, rng):
    for _ in range(rng.randint(1, 3)):
        tokens = list(TOKEN.finditer(data))
        start = rng.randrange(len(data) + 1)
        end = start + rng.choice([0, 1, 1, 30, len(data)])
        if tokens and rng.random() < 0.75:
            start, end = rng.choice(tokens).span()
        patch = rng.choice(tokens)[0] if tokens and rng.random() < 0.3 else rng.choice([b"", *NOISE])
        data = data[:start] + patch + data[end:]
    return data


def exercise(document, original):
    steps = [
        lambda: [document.table(name) for name in document.table_names],
        lambda: text.write_text(build_check_report({document: document.check()})),
        lambda: (document.save_refusal(), text.write_text(build_document_report(document))),
        lambda: text.write_text(build_diff_report(wb.diff(original, document), gate=True)),
        lambda: wb.series([original, document, original]).summary(),
        lambda: document.repair().upgrade().to_bytes(),
        lambda: wb.merge(original, document, policy="theirs").document.to_bytes(),
        lambda: document.resolve(original.table()["problem"][0]).reason,
    ]
    if document.kind == "hipdnn":
        steps += [
            lambda: document.set_engine(0, "A").reorder_tensors(0, [1, 0]).set_wildcard(0, 0, 1).check(),
            lambda: document.set_problem(0, "matmul a=1 b=2").delete_entry(1).add_entry("matmul a=1 b=1", "A").check(),
        ]
    if hasattr(document, "set_kernel") and "triton" in document.kind:
        steps += [
            lambda: document.set_kernel(document.table()["id"], like=document.table()["id"].last()).to_bytes(),
            lambda: wb.merge(document, original, base=document.remove_entry(document.table()["id"].head(1))).document,
            lambda: [
                wb.plot(one, name) for one in (document, wb.diff(original, document)) for name in one.chart_names[:1]
            ],
        ]
    if document.kind == "torch-trace":
        steps += [
            lambda: wb.headroom(document).build_tuner_files("", document.table()["id"]),
            lambda: wb.load(SAMPLES / "tensile/logic_before.yaml").coverage(document).summary(),
            lambda: [wb.plot(document, name) for name in document.chart_names[:2]],
        ]
    for step in steps if "problem" in original.table().columns else steps[:-1]:
        with contextlib.suppress(wb.WorkbenchError):
            step()


def exercise_log(source, documents):
    work = wb.workload(source)
    work.summary()
    for document in documents:
        with contextlib.suppress(wb.WorkbenchError):
            coverage = document.coverage(work)
            coverage.summary()
            coverage.build_tuner_files("", rounded=True)
            wb.diff(document, document, workload=work).gate()


def main(seconds="60", seed="0", part=""):
    rng, seeds, seen, tried = random.Random(int(seed)), [], set(), 0
    for path in sorted(SAMPLES.rglob("*")):
        with contextlib.suppress(wb.WorkbenchError):
            if path.is_file() and path.parent.name not in ("measured", "nightly", "fleet", "traces"):
                seeds.append((path, wb.load(path)))
    seeds += [(path, wb.load(path)) for path in (VECTORS / f"traces/{name}.pt.trace.json.gz" for name in SMALL_TRACES)]
    documents = list({document.kind: document for _, document in seeds}.values())
    seeds += [(path, None) for path in sorted([*SAMPLES.glob("workloads/*.log"), *SAMPLES.glob("triton/*.log")])]
    seeds = [seed for seed in seeds if re.search(part, str(seed[0]))]
    deadline = time.process_time() + float(seconds)
    while time.process_time() < deadline:
        path, original = rng.choice(seeds)
        data, tried = damaged(original.to_bytes() if path.suffix == ".gz" else path.read_bytes(), rng), tried + 1
        try:
            with contextlib.suppress(wb.WorkbenchError):
                source = Source(path.name, data, OnDisk(path))
                exercise(load_source(source), original) if original else exercise_log(source, documents)
        except Exception as error:
            place = [frame for frame in traceback.extract_tb(error.__traceback__) if "workbench" in frame.filename][-1:]
            if (key := str(place)) not in seen:
                seen.add(key)
                with tempfile.NamedTemporaryFile(prefix="fuzz-", suffix=f"-{path.name}", delete=False) as kept:
                    kept.write(data)
                print(f"{kept.name}: {error!r:.200} at {key}", flush=True)
    print(f"{tried:,} inputs, {len(seen)} distinct failures")
    return bool(seen)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
