"""A GEMM as a program calls it: with the layout of its matrices, on which only some keys depend."""

from typing import NamedTuple

from workbench.problems.gemm import LEADING, Gemm, format_size


class Call(NamedTuple):
    """A call of a GEMM. `kind` is its problem type, and `leading` has those leading dimensions that are not packed.

    `signature` is PyTorch's own key, where it logged the call. `unclear` says why no file can answer it. Then `gemm` is
    only the part that was understood, and `text` stands for the whole.
    """

    gemm: Gemm
    kind: str
    leading: tuple[tuple[str, int], ...] = ()
    signature: str = ""
    unclear: str = ""
    text: str = ""
    #: The key that TunableOp would have for a call that was traced, and not logged.
    tunable_key: str = ""

    @property
    def strides(self) -> dict[str, int]:
        return _compute_packed_strides(self.gemm) | dict(self.leading)

    def __str__(self) -> str:
        padded = "".join(f" {name}={n}" for name, n in self.leading)
        return self.text or f"{format_size(self.gemm.size)} {self.kind}{padded}"


def make_call(gemm: Gemm, leading: dict[str, int], kind: str = "", signature: str = "") -> Call:
    packed = _compute_packed_strides(gemm)
    padded = tuple((name, leading[name]) for name in LEADING if leading.get(name, 0) not in (0, packed[name]))
    return Call(gemm, kind or gemm.problem_type, padded, signature)


def make_unclear_call(text: str, reason: str) -> Call:
    """Make a call of which not even the size is sure."""
    return make_call(Gemm(m=1, n=1, k=1), {})._replace(unclear=reason, text=text)


def _compute_packed_strides(gemm: Gemm) -> dict[str, int]:
    rows = (gemm.m if gemm.trans_a == "N" else gemm.k, gemm.k if gemm.trans_b == "N" else gemm.n, gemm.m, gemm.m)
    return dict(zip(LEADING, rows, strict=True))
