"""What each table of the math library approximates, and with how many terms."""

from collections.abc import Callable
from dataclasses import dataclass

import mpmath as mp  # type: ignore[import-untyped]
from remez import Curve, Real, fit, rounded

SINGLE, DOUBLE = 24, 53


@dataclass(frozen=True)
class Row:
    """The numbers of a table for one float type."""

    numbers: list[Real]
    note: str = ""


# From the precision in bits to the row. The docstring becomes that of the Rust constant.
Table = Callable[[int], Row]
TABLES: list[Table] = []


def table(definition: Table) -> Table:
    TABLES.append(definition)
    return definition


def polynomial(
    bits: int, terms: tuple[int, int], span: tuple[Real, Real], curve: Curve, weight: Curve
) -> Row:
    """`weight` turns an error in `curve` into a relative error of the function's result."""
    count = terms[bits == DOUBLE]
    if count == 0:
        return Row([])
    coefficients, error = fit(curve, weight, span, count, bits)
    return Row(coefficients, f"Error {float(error * 2**bits):.3f} * 2^-{bits}.")


def parts(value: Real, bits: int, count: int) -> Row:
    """Floats that add up to `value`, each the nearest to what the earlier ones leave."""
    numbers: list[Real] = []
    for _ in range(count):
        numbers.append(rounded(value - sum(numbers), bits))
    return Row(numbers)


def around_zero(radius: Real) -> tuple[Real, Real]:
    """A little more than the radius, since an argument is reduced by a rounded quotient."""
    return -radius * 1.0001, radius * 1.0001


@table
def ln_2(bits: int) -> Row:
    """ln 2, as a sum."""
    return parts(mp.ln2, bits, 2)


@table
def exp(bits: int) -> Row:
    """e^r = 1 + r + r^2 P(r), for |r| <= ln(2) / 2."""
    return polynomial(
        bits,
        (5, 10),
        around_zero(mp.ln2 / 2),
        lambda r: (mp.expm1(r) - r) / r**2,
        lambda r: r**2 / mp.exp(r),
    )


@table
def ln_series(bits: int) -> Row:
    """ln(1 + f) = f + f^2 P(f), for |f| <= 1/3."""
    return polynomial(
        bits,
        (9, 0),
        around_zero(mp.mpf(1) / 3),
        lambda f: (mp.log1p(f) - f) / f**2,
        lambda f: f**2 / mp.log1p(f),
    )


@table
def ln_quotient(bits: int) -> Row:
    """ln((1 + s) / (1 - s)) = 2s + s^3 P(s^2), for |s| <= 3 - sqrt(8)."""
    return polynomial(
        bits,
        (0, 7),
        (0, (3 - mp.sqrt(8)) ** 2 * 1.0001),
        lambda z: 2 * (mp.atanh(mp.sqrt(z)) / mp.sqrt(z) - 1) / z,
        lambda z: z / 2,
    )


@table
def erf_small(bits: int) -> Row:
    """erf(x) = x + x P(x^2), for |x| <= 1."""
    return polynomial(
        bits,
        (6, 12),
        (0, 1),
        lambda z: mp.erf(mp.sqrt(z)) / mp.sqrt(z) - 1,
        lambda z: mp.sqrt(z) / mp.erf(mp.sqrt(z)),
    )


@table
def erf_large(bits: int) -> Row:
    """erf(1 + t) = 1 - P(t)^4, for t from 0 to 3 (f32) or 5 (f64)."""
    allowed = mp.ldexp(1, -bits - 2)

    def root(t: Real, excess: Real = 0) -> Real:
        return mp.root(mp.erfc(1 + t) + excess, 4)

    # A secant and not the derivative, since far out the error allowed exceeds erfc itself.
    def weight(t: Real) -> Real:
        return allowed / (root(t, allowed) - root(t))

    return polynomial(bits, (8, 20), (0, 3 if bits == SINGLE else 5), root, weight)
