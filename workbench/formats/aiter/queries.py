"""Which of a workload's problems are for AITER, and for which of its families."""

from collections.abc import Sequence

from workbench.core.gpus import Gpu
from workbench.formats.aiter import columns
from workbench.formats.aiter.families import expand_name
from workbench.formats.aiter.joined import JoinedFamily
from workbench.formats.aiter.log_syntax import AITER, Shape, build_query, get_shape
from workbench.formats.aiter.resolve import find_implied
from workbench.model.query import LISTED, Query

_TORCH_TYPES = {"BFloat16": "bfloat16", "Half": "float16", "Float": "float32", "Int8": "int8"}
_TORCH_TYPES |= {"Float8": "float8_e4m3fn", "Float8_fnuz": "float8_e4m3fnuz"}


def accept_shapes(joins: Sequence[JoinedFamily], queries: Sequence[Query]) -> list[Query | None]:
    """Turn queries into shapes.

    In a log that has AITER's own lines, the GEMMs of a BLAS are those that did not go through AITER.
    """
    has_own = any(query.library == AITER for query in queries)
    shapes = (_convert_gemm(joins, query) if query.library == LISTED or not has_own else query for query in queries)
    return [_complete(joins, query) if query and isinstance(query.subject, Shape) else None for query in shapes]


def list_served_gpus(joins: Sequence[JoinedFamily], queries: Sequence[Query]) -> list[Gpu]:
    """List the GPUs of the tables that are asked without a GPU."""
    shapes = (shape for shape in map(get_shape, queries) if "cu_num" not in shape.key)
    asked = dict.fromkeys(joined for shape in shapes for joined in find_joins(joins, shape))
    rows = (joined.rows.filter("in_force").select("^(gfx|cu_num)$").unique(maintain_order=True) for joined in asked)
    return sorted({Gpu(row.get("gfx"), row.get("cu_num")) for part in rows for row in part.rows(named=True)}, key=str)


def find_joins(joins: Sequence[JoinedFamily], shape: Shape) -> list[JoinedFamily]:
    """Find the families that a shape can be for.

    A shape that names no family is for any whose key has its columns. A MoE's may leave sizes out.
    """
    names = [joined.family.name for joined in joins]
    wanted = shape.among or (shape.family if shape.family in names else expand_name(shape.family, names),)
    named = (joined for joined in joins if not wanted[0] or joined.family.name in (*wanted, ""))
    sizes = shape.key.keys() & columns.NEEDED
    alike = (joined for joined in named if sizes == set(joined.key).intersection(columns.NEEDED))
    return [joined for joined in alike if shape.key.keys() <= {*joined.key, *columns.GPU}]


def _complete(joins: Sequence[JoinedFamily], query: Query) -> Query | None:
    """With what the one table that it can be for adds for the tuner. None if it is for no table here."""
    fitting = find_joins(joins, shape := get_shape(query))
    if len(fitting) != 1:
        return query if fitting else None
    (joined,) = fitting
    family = joined.family.name or shape.family
    return query._replace(subject=shape._replace(family=family, implied=find_implied(joined, shape.key)))


def _convert_gemm(joins: Sequence[JoinedFamily], query: Query) -> Query | None:
    """Turn a GEMM into a shape.

    A listed size is taken as it is. A logged GEMM must be a linear layer's, of a family's types.
    """
    # GEMMs need pydantic, which a commit hook that only checks a table should not wait for.
    from workbench.problems.logged_gemm import Call

    if not isinstance(query.subject, Call):
        return query
    gemm = query.subject.gemm
    is_logged = query.library != LISTED
    sizes = {"M": gemm.n, "N": gemm.m} if is_logged else {"M": gemm.m, "N": gemm.n}
    key = {name: str(n) for name, n in (sizes | {"K": gemm.k} | ({"B": gemm.batch} if gemm.batch > 1 else {})).items()}
    if not is_logged:
        return build_query(key)
    dtype, out = (_TORCH_TYPES.get(name or gemm.dtype, "") for name in (gemm.dtype, gemm.dtype_out))
    typed = {"dtype": dtype, "outdtype": out, "q_dtype_w": dtype, "bias": str(bool(gemm.bias))}
    typed |= {"scaleAB": str(bool(gemm.scale_ab)), "bpreshuffle": "False"}
    for joined in find_joins(joins, Shape("", key)) if dtype and out and gemm.trans_a + gemm.trans_b == "TN" else ():
        if ("a8w8" in joined.family.name) == ("8" in dtype) and "a4w4" not in joined.family.name:
            own = {name: value for name, value in typed.items() if name in joined.key}
            return build_query(key | own | {"family": joined.family.name})
    return None
