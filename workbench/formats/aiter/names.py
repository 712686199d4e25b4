"""Short names, for tables, menus and axes."""

import re
from collections.abc import Collection

import polars as pl

from workbench.formats.aiter import columns
from workbench.formats.aiter.joined import JoinedFamily
from workbench.formats.aiter.rows import shorten_value, spell_key

_SHORTER = {
    r"\bM=(\d+) N=(\d+) K=": r"\1×\2×",
    r"\bmodel_dim=(\d+) inter_dim=(\d+) expert=": r"\1×\2 E=",
    r"\bgfx=(\S+) cu_num=": r"\1/",
    r"\bq_type=No\b": "unquantised",
    r"\bdoweight_stage1=1": "doweight",
    r"\bbfloat16": "bf16",
    r"\b(?:gfx|family|act_type|dtype|q_type)=|=True\b": "",
    r"\bq_dtype_([aw])=": r"\1=",
    r"float([48])_": r"fp\1_",
}
_KERNEL_PREFIX = re.compile(r"^(?:a[48]w[48]_|blockscale_|bpreshuffle_|rowwise_|batched_|1x128x128_|_ZN5aiter\d+)+")


def find_common_words(problems: pl.Series) -> list[str]:
    """Find the words that tell no problem from another.

    Sizes are never such, nor are flags, which are off if left out.
    """
    words = problems[0].split(" ") if len(problems) else ()
    words = [word for word in words if word.partition("=")[0] not in (*columns.SIZES, *columns.OFF_BY_DEFAULT)]
    padded = " " + problems + " "
    common = [word for word in words if padded.str.contains(f" {word} ", literal=True).all()]
    gpu = [word for word in words if word.partition("=")[0] in columns.GPU]
    return common if set(gpu) <= set(common) else [word for word in common if word not in gpu]


def shorten_problem(problem: str, common: Collection[str] = ()) -> str:
    """Write a problem like `90×2048×3072 gfx950/256`, without the words in `common`."""
    kept = (word for word in problem.split(" ") if word not in common)
    text = " ".join(sorted(kept, key=lambda word: word.partition("=")[0] in (*columns.GPU, "family")))
    for pattern, shorter in _SHORTER.items():
        text = re.sub(pattern, shorter, text)
    return text or problem


def shorten_family(name: str) -> str:
    return re.sub(r"_tuned_gemm$|_?tuned_?", " ", name).strip()


def shorten_kernel(name: str) -> str:
    return _KERNEL_PREFIX.sub("", name) or name


def shorten_type(value: object) -> str:
    return re.sub(r"^float([48])_", r"fp\1_", shorten_value(value)).replace("bfloat16", "bf16")


def name_layers(joined: JoinedFamily, *, with_family: bool) -> pl.Series:
    """Name each row's layer, which is its key without M or the number of tokens."""
    keys = joined.rows.select(layer=spell_key([name for name in joined.key if name != joined.batch_size])).to_series()
    distinct = keys.unique(maintain_order=True)
    common, family = find_common_words(distinct), f"{shorten_family(joined.family.name)}: " if with_family else ""
    names = pl.Series([family + shorten_problem(key, common) for key in distinct], dtype=pl.String)
    return keys.replace(distinct, names.zip_with(names.is_unique(), family + distinct))
