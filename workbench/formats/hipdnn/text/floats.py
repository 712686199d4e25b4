"""Floats spelled as hipDNN's JSON library spells them.

It uses Grisu2, whose digits read back exactly but are not always the shortest, so `repr` differs for
about one time in fifty.
"""

import math
import struct
from fractions import Fraction
from functools import cache, lru_cache


def to_float32(value: float) -> float:
    try:
        return float(struct.unpack("f", struct.pack("f", value))[0])
    except OverflowError:
        return math.copysign(math.inf, value)


@lru_cache(maxsize=1 << 16)
def _write_positive(value: float) -> str:
    significand, exponent = _run_grisu2(value)
    digits = str(significand)
    point = len(digits) + exponent
    if len(digits) <= point <= 15:
        return f"{digits}{'0' * exponent}.0"
    if 0 < point <= 15:
        return f"{digits[:point]}.{digits[point:]}"
    if -4 < point <= 0:
        return f"0.{'0' * -point}{digits}"
    return f"{digits[0]}{'.' if digits[1:] else ''}{digits[1:]}e{point - 1:+03d}"


def write_float(value: float) -> str:
    if not math.isfinite(value):
        return "null"
    sign = "-" if math.copysign(1, value) < 0 else ""
    return sign + (_write_positive(abs(value)) if value else "0.0")


@cache
def _compute_power_of_ten(decimal: int) -> tuple[int, int]:
    """Give 10**decimal as a rounded 64-bit significand and a binary exponent."""
    exact = Fraction(10) ** decimal
    binary = exact.numerator.bit_length() - exact.denominator.bit_length() - 64
    while exact / Fraction(2) ** binary >= 1 << 64:
        binary += 1
    return round(exact / Fraction(2) ** binary), binary


def _run_grisu2(value: float) -> tuple[int, int]:
    """Give the digits of a number, and the power of ten to multiply them by."""
    exponent = max(math.frexp(value)[1] - 53, -1074)
    significand = int(math.ldexp(value, -exponent))
    # The gap to the next float down is half as wide at a power of two.
    below = 1 if significand == 1 << 52 and exponent > -1074 else 2
    bounds = (4 * significand - below, 4 * significand, 4 * significand + 2)
    shift = 64 - bounds[2].bit_length()
    exponent -= 2 + shift

    decimal = -((61 + exponent) * 78913 >> 18)
    decimal += (4 - decimal) % 8
    power, binary = _compute_power_of_ten(decimal)
    low, middle, high = (((bound << shift) * power + (1 << 63)) >> 64 for bound in bounds)
    low, high = low + 1, high - 1
    unit = 1 << -(exponent + binary + 64)

    place = len(str(high // unit)) - 1
    unit *= 10**place
    while high % unit > high - low:
        place -= 1
        if place >= 0:
            unit //= 10
        else:
            low, middle, high = low * 10, middle * 10, high * 10
    digits, rest = divmod(high, unit)
    while 2 * rest + unit < 2 * (high - middle) and rest + unit <= high - low:
        digits, rest = digits - 1, rest + unit
    return digits, place - decimal
