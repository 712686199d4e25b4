"""The sizes that AITER tries for an M or a number of tokens."""

from workbench.formats.aiter.families import Family

_LOW_TIER, _HIGH_TIER = 32768, 131072


def _round_up_to_power_of_two(size: int) -> int:
    return 1 << max(size - 1, 0).bit_length()


def round_tokens(tokens: int) -> int:
    return _round_up_to_power_of_two(tokens) if tokens < _LOW_TIER else _LOW_TIER if tokens < _HIGH_TIER else _HIGH_TIER


def list_attempts(family: Family, size: int, n: int) -> dict[str, int]:
    """Give the sizes that AITER tries, by name and in its order. `n` is a GEMM's N."""
    if family.tries == "padded":
        step = 16 if size <= 256 else 32 if size <= 1024 else 64 if size <= 4096 else 128
        coarse = 8192 if size > 8192 and n > 4096 else _round_up_to_power_of_two(size)
        return {"exact": size, "fine": -(-size // step) * step, "coarse": coarse}
    if family.tries == "rounded":
        lower = {"lower tier": _LOW_TIER} if size >= _HIGH_TIER and family.is_lenient else {}
        return {"exact" if round_tokens(size) == size else "rounded": round_tokens(size), **lower}
    return {"exact": size}
