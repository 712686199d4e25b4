"""The law of a merge with a base: what one side changed is in the result, or git stops at a conflict.

A file is made from facts, such as the kernel of row 2 or a comment. Each value is a number that stands nowhere else,
so the merged text shows which facts it holds without any help from the readers under test.
"""

import json
import random
import re

import pytest

import workbench as wb
from tests.formats.tensile.support import KERNELS, logic_solution, logic_text, tunableop_text
from tests.support.configs import entry
from tests.support.paths import ROOT, SAMPLES
from workbench.actions.git.driver import merge_for_git
from workbench.actions.registry import load_source
from workbench.cli import main
from workbench.core.source import Source

SEEDS = 24
OF_A_ROW = ("kernel", "time", "note", "hidden")
OF_THE_FILE = ("header", "first comment", "last comment")


def rows_of(facts):
    """Each row's number, kernel, time, note and hidden twin."""
    numbers = sorted(key[1] for key in facts if key[0] == "kernel")
    return [(n, *(facts.get((name, n)) for name in OF_A_ROW)) for n in numbers]


def commented(text, facts):
    first, last = (f"# {facts[name, 0]}\n" if (name, 0) in facts else "" for name in OF_THE_FILE[1:])
    return first + text + last


def hipdnn(facts):
    def rule(n, kernel, time, note=None):
        made = entry(f"matmul a={n}x8/8x1 b=8x8/8x1", f"E{kernel}", time / 1000)
        made["autotune_metadata"]["min_time_ms"] = time
        return made | ({"owner": note} if note else {})

    rules = [rule(*row[:4]) for row in rows_of(facts)] + [rule(row[0], row[4], 1) for row in rows_of(facts) if row[4]]
    others = {name: facts[name, 0] for name in OF_THE_FILE if (name, 0) in facts}
    return json.dumps({"engine_overrides": rules, "version": 2, **others}, indent=2) + "\n"


def aiter(facts):
    """The note is in a column that a file has only while a row uses it. The first row of a key wins in this family."""
    noted = any(key[0] == "note" for key in facts)
    key = "256,{},64,64,8,2,ActivationType.Silu,torch.bfloat16,torch.bfloat16,torch.bfloat16,QuantType.No,1,0"
    header = "cu_num,token,model_dim,inter_dim,expert,topk,act_type,dtype,q_dtype_a,q_dtype_w,q_type,use_g1u1,"
    lines = [f"{header}doweight_stage1,block_m,kernelName1,kernelName2,us{',owner' * noted}"]
    for n, kernel, time, note, hidden in rows_of(facts):
        lines.append(f"{key.format(2**n)},32,k{kernel},two,{time}" + f",{note or ''}" * noted)
        lines += [f"{key.format(2**n)},32,k{hidden},two,1" + "," * noted] if hidden else []
    return "\n".join(lines) + "\n"


def aiter_gemm(facts):
    noted = any(key[0] == "note" for key in facts)
    rows = (
        f"256,{n},64,64,0,0,{time},k{kernel}" + f",{note or ''}" * noted for n, kernel, time, note, _ in rows_of(facts)
    )
    return "\n".join(["cu_num,M,N,K,kernelId,splitK,us,kernelName" + ",owner" * noted, *rows]) + "\n"


def miopen(facts):
    key, item = "{}-56-56-3x3-128-28-28-16-1x1-2x2-1x1-0-NCHW-FP16-F", "Solver{}:{},{},miopenConvolutionFwdAlgoDirect"
    lines = [f"{key.format(n)}={item.format(kernel, time, note or 0)}\n" for n, kernel, time, note, _ in rows_of(facts)]
    lines += [f"{key.format(row[0])}={item.format(row[4], 1, 0)}\n" for row in rows_of(facts) if row[4]]
    return commented(f"{key.format(99)}={item.format(0, 1, 0)}\n" + "".join(lines), facts)


def tunableop(facts):
    line = "GemmTunableOp_Half_TN,tn_{0}_8_8_ld_8_8_{0},Gemm_Hipblaslt_{1},{2}{3}\n"
    lines = [line.format(n, kernel, time, f",{note}x" if note else "") for n, kernel, time, note, _ in rows_of(facts)]
    lines += [line.format(row[0], row[4], 1, "") for row in rows_of(facts) if row[4]]
    head = re.sub("(?<=HIPBLASLT_VERSION,).*", str(facts.get(("header", 0), 1)), tunableop_text([]))
    return commented(head + "".join(lines), facts)


def hipblaslt(facts):
    header = "    transA,transB,batch_count,m,n,k,a_type,b_type,c_type,compute_type,us,solution_index,CUs\n"
    row = header + "    T,N,1,{},8,8,f16_r,f16_r,f16_r,f32_r,{},{},{}\n"
    lines = [row.format(n, time, kernel, note or 1) for n, kernel, time, note, _ in rows_of(facts)]
    lines += [row.format(n, 1, hidden, 1) for n, *_, hidden in rows_of(facts) if hidden]
    return f"Git Version: {facts.get(('header', 0), 1)}\n{row.format(99, 1, 1, 1)}" + "".join(lines)


def logic(facts):
    rows = rows_of(facts)
    solutions = [
        logic_solution(place, KERNELS[0], Stagger=kernel) | {"SolutionNameMin": f"Cijk_{note or 'plain'}"}
        for place, (_, kernel, _, note, _) in enumerate([*rows, (99, 1, 1, None, None)])
    ]
    table = [((16 * row[0], 64, 1, 64), place, float(row[2])) for place, row in enumerate([*rows, (99, 1, 1)])]
    return commented(
        logic_text(table, solutions).replace("Device 0000", f"Device {facts.get(('header', 0), 1)}"), facts
    )


def rocfft(facts):
    """A row is a copy of the sample's plan of length 64, under a batch of its own."""
    sample = wb.load(SAMPLES / "rocfft/gfx90a_before.dat")
    kernel = next(k for entry in json.loads(sample.to_bytes())["Data"] for k in entry["Solutions"] if "kernel_key" in k)
    data = []
    for n, number, _, note, _ in rows_of(facts):
        own = json.loads(json.dumps(kernel))
        own["kernel_key"]["kernelConfig"]["tpb"] = number
        leaf = {"sol_node_type": "SOL_LEAF_NODE", "using_scheme": "CS_KERNEL_STOCKHAM"}
        leaf["solution_childnodes"] = [{"child_token": f"kernel_{n}", "child_option": 0}]
        data.append({"Problem": {"arch": "gfx90a", "token": f"kernel_{n}"}, "Solutions": [own]})
        token = f"1000_dp_ip_complex_fwd_batch_{n}_istride_1_ostride_1_idist_1000_odist_1000_ioffset_0_ooffset_0"
        data.append(
            {**({"owner": note} if note else {}), "Problem": {"arch": "gfx90a", "token": token}, "Solutions": [leaf]}
        )
    others = {name[0] * 2: facts[name, 0] for name in OF_THE_FILE if (name, 0) in facts}
    entries = ",\n".join(json.dumps(item, separators=(",", ":")) for item in data)
    return json.dumps(others | {"Version": 3}, separators=(",", ":"))[:-1] + f',\n"Data":[ \n{entries} ]\n}}'


FORMATS = {
    "config.json": hipdnn,
    "tuned_fmoe.csv": aiter,
    "a8w8_blockscale_tuned_gemm.csv": aiter_gemm,
    "gfx90a68.HIP.fdb.txt": miopen,
    "results0.csv": tunableop,
    "tuning.txt": hipblaslt,
    "logic.yaml": logic,
    "map.dat": rocfft,
}


def numbers_in(text):
    return set(re.findall(r"(?<![\d.])[1-9]\d{2}777(?!\d)", text))


def history(seed):
    """The facts of a base and of two branches. Two times always differ by more than the threshold."""
    chance = random.Random(seed)
    values = iter(sorted({int(100 * 1.06**n) * 1000 + 777 for n in range(39)}, key=lambda _: chance.random()))

    def edit(facts):
        name, n = chance.choice([*OF_A_ROW, "row", *OF_A_ROW, "row", *OF_THE_FILE]), chance.randint(1, 5)
        if name in OF_THE_FILE:
            key = (name, 0)
        elif ("kernel", n) not in facts:
            return facts | {("kernel", n): next(values), ("time", n): next(values)}
        elif name == "row":
            return {key: value for key, value in facts.items() if key[1] != n}
        else:
            key = (name, n)
        if key in facts and name not in ("kernel", "time") and chance.random() < 0.4:
            return {other: value for other, value in facts.items() if other != key}
        return facts | {key: next(values)}

    def edited(facts, times):
        return edited(edit(facts), times - 1) if times else facts

    base = edited({(name, n): next(values) for n in (1, 2, 3) for name in ("kernel", "time")}, 4)
    return base, edited(base, chance.randint(1, 3)), edited(base, chance.randint(1, 3))


def assert_nothing_lost(name, sides, merged):
    base, ours, theirs = (numbers_in(FORMATS[name](facts)) for facts in sides)
    assert numbers_in(merged) == (ours & theirs) | (ours - base) | (theirs - base)
    # Every number is also where it belongs: the merge means what a file of the merged facts means.
    keys = {key for facts in sides for key in facts}
    facts = {key: (sides[2] if sides[1].get(key) == sides[0].get(key) else sides[1]).get(key) for key in keys}
    expected = FORMATS[name]({key: value for key, value in facts.items() if value})
    table = wb.diff(*(load_source(Source(name, text.encode())) for text in (merged, expected))).table()
    assert set(table["change"]) <= {"unchanged"}
    assert all(set(table[column]) <= {1.0, None} for column in ("ratio", "perf_ratio") if column in table)


@pytest.mark.parametrize("name", FORMATS)
def test_a_clean_merge_has_all_that_either_side_changed(name):
    clean = 0
    for seed in range(SEEDS):
        sides = history(seed)
        result = merge_for_git(name, *(FORMATS[name](facts).encode() for facts in sides))
        assert not result.notes or result.is_clean, (seed, result.notes)
        if result.is_clean:
            assert_nothing_lost(name, sides, result.stored.decode())
        else:
            assert result.conflicts and b"<<<<<<<" in result.stored, seed
        clean += result.is_clean
    assert SEEDS / 3 < clean < SEEDS


@pytest.mark.slow
def test_the_law_holds_through_git(repo, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    cases = {f"{seed}/{name}": history(seed + len(name)) for name in FORMATS for seed in (100, 200)}

    def commit(side):
        repo.commit({path: FORMATS[path.partition("/")[2]](sides[side]) for path, sides in cases.items()})

    commit(0)
    assert main(["git-setup", "*"]) == 0
    repo.git("switch", "-qc", "other")
    commit(2)
    repo.git("switch", "-q", "main")
    commit(1)
    repo.git("merge", "--no-edit", "other", check=False)
    stopped = set(repo.git("diff", "--name-only", "--diff-filter=U").split())
    assert 0 < len(stopped) < len(cases)
    for path in cases.keys() - stopped:
        assert_nothing_lost(path.partition("/")[2], cases[path], (repo / path).read_text())
    assert all("<<<<<<<" in (repo / path).read_text() for path in stopped)
