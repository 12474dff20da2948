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
    return Row(coefficients, f"Error 2^{float(mp.log(error, 2)):.1f}.")


def parts(value: Real, bits: int, count: int) -> Row:
    """Floats that add up to `value`, each the nearest to what the earlier ones leave."""
    numbers: list[Real] = []
    for _ in range(count):
        numbers.append(rounded(value - sum(numbers), bits))
    return Row(numbers)


def positive_parts(value: Real, bits: int, spare: int = 0) -> Row:
    """Two positive floats that add up to `value`. The first ends in `spare` zero bits."""
    high = rounded(value, bits - spare, "d")
    return Row([high, rounded(value - high, bits)])


def around_zero(radius: Real) -> tuple[Real, Real]:
    """A little more than the radius, since an argument is reduced by a rounded quotient."""
    return -radius * 1.0001, radius * 1.0001


def of_root(curve: Curve) -> Curve:
    """An even function of x, as a function of x^2."""
    return lambda square: curve(mp.sqrt(square))


def odd(bits: int, terms: tuple[int, int], radius: Real, function: Curve) -> Row:
    """P, such that `function` is x + x^3 P(x^2)."""
    curve = of_root(lambda x: (function(x) - x) / x**3)
    return polynomial(bits, terms, (0, radius**2), curve, of_root(lambda x: x**3 / function(x)))


def reduced_angle(bits: int) -> Real:
    """The most that is left of an angle, when its quarter turns are counted with a rounded 2/pi."""
    return mp.pi / 4 + (0.006 if bits == SINGLE else 0.0002)


@table
def ln_2(bits: int) -> Row:
    """ln 2, as a sum."""
    return parts(mp.ln2, bits, 2)


@table
def ln_2_short(bits: int) -> Row:
    """ln 2, as a sum whose first part times any exponent is exact."""
    return positive_parts(mp.ln2, bits, 8 if bits == SINGLE else 11)


@table
def log2_e(bits: int) -> Row:
    """log2(e), as a sum."""
    return parts(1 / mp.ln2, bits, 2)


@table
def log10_e(bits: int) -> Row:
    """log10(e), as a sum."""
    return parts(1 / mp.ln10, bits, 2)


@table
def log10_2(bits: int) -> Row:
    """log10(2), as a sum of positive parts, so that it can multiply an infinity."""
    return positive_parts(mp.log10(2), bits)


@table
def two_thirds(bits: int) -> Row:
    """2/3, as a sum."""
    return parts(mp.mpf(2) / 3, bits, 2)


@table
def half_pi(bits: int) -> Row:
    """pi/2, as a sum."""
    return parts(mp.pi / 2, bits, 3)


@table
def half_pi_coarse(bits: int) -> Row:
    """pi/2, as 3/2 and the rest."""
    return Row([1.5, rounded(mp.pi / 2 - 1.5, bits)])


@table
def two_over_pi(bits: int) -> Row:
    """The digits of 2/pi in base 2^24 (f32) or 2^52 (f64), from the one before the point."""
    width, count = (24, 10) if bits == SINGLE else (52, 24)
    with mp.workprec(width * count + 64):
        return Row([int(mp.ldexp(2 / mp.pi, width * i)) % 2**width for i in range(count)])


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
def exp_m1(bits: int) -> Row:
    """e^r - 1 = r + r^2 P(r), for |r| <= ln(2) / 2."""
    return polynomial(
        bits,
        (5, 10),
        around_zero(mp.ln2 / 2),
        lambda r: (mp.expm1(r) - r) / r**2,
        lambda r: r**2 / mp.expm1(r),
    )


@table
def exp2(bits: int) -> Row:
    """2^r = 1 + r P(r), for |r| <= 1/2."""
    return polynomial(bits, (6, 11), (-0.5, 0.5), lambda r: (2**r - 1) / r, lambda r: r / 2**r)


@table
def tanh(bits: int) -> Row:
    """tanh(x) = x + x^3 P(x^2), for |x| <= 5/8."""
    return odd(bits, (5, 11), 0.625, mp.tanh)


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
    curve = of_root(lambda s: 2 * (mp.atanh(s) - s) / s**3)
    return polynomial(bits, (0, 7), (0, (3 - mp.sqrt(8)) ** 2), curve, lambda z: z / 2)


@table
def ln_precise(bits: int) -> Row:
    """ln((1 + s) / (1 - s)) = 2s + 2/3 s^3 + s^5 P(s^2), likewise. The error is that of a power."""
    largest_logarithm = 104 if bits == SINGLE else 745
    return polynomial(
        bits,
        (3, 7),
        (0, (3 - mp.sqrt(8)) ** 2),
        of_root(lambda s: 2 * (mp.atanh(s) - s - s**3 / 3) / s**5),
        lambda z: largest_logarithm * z**2 / 2,
    )


@table
def cbrt(bits: int) -> Row:
    """A first guess at the cube root of m, for m from 1 to 2."""
    return polynomial(bits, (5, 5), (1, 2), mp.cbrt, lambda m: 1 / mp.cbrt(m))


@table
def cbrt_2(bits: int) -> Row:
    """P(k) = 2^(k/3), for k = -1, 0 and 1."""
    above, below = mp.cbrt(2), mp.cbrt(0.5)
    return Row([rounded(c, bits) for c in (1, (above - below) / 2, (above + below) / 2 - 1)])


@table
def sin(bits: int) -> Row:
    """sin(r) = r + r^3 P(r^2), for |r| up to a little over pi/4."""
    return odd(bits, (3, 6), reduced_angle(bits), mp.sin)


@table
def cos(bits: int) -> Row:
    """cos(r) = 1 + r^2 P(r^2), for |r| up to a little over pi/4."""
    return polynomial(
        bits,
        (4, 7),
        (0, reduced_angle(bits) ** 2),
        of_root(lambda r: (mp.cos(r) - 1) / r**2),
        of_root(lambda r: r**2 / mp.cos(r)),
    )


@table
def tan(bits: int) -> Row:
    """tan(r) = r + r^3 P(r^2), for |r| up to a little over pi/4."""
    return odd(bits, (6, 14), reduced_angle(bits), mp.tan)


@table
def asin(bits: int) -> Row:
    """asin(x) = x + x^3 P(x^2), for |x| <= 1/2."""
    return odd(bits, (5, 12), 0.5, mp.asin)


@table
def atan(bits: int) -> Row:
    """atan(x) = x + x^3 P(x^2), for |x| <= 1."""
    return odd(bits, (9, 20), 1, mp.atan)


@table
def erf_small(bits: int) -> Row:
    """erf(x) = x + x P(x^2), for |x| <= 1."""
    curve = of_root(lambda x: mp.erf(x) / x - 1)
    return polynomial(bits, (6, 12), (0, 1), curve, of_root(lambda x: x / mp.erf(x)))


@table
def erf_large(bits: int) -> Row:
    """erf(1 + t) = 1 - P(t)^4, for t from 0 to 3 (f32) or 5 (f64)."""
    end = 3 if bits == SINGLE else 5
    allowed = mp.ldexp(1, -bits - 2)

    def root(t: Real, excess: Real = 0) -> Real:
        return mp.root(mp.erfc(1 + t) + excess, 4)

    # A secant and not the derivative, since far out the error allowed exceeds erfc itself.
    # The far end counts for more, since the result there must round to 1.
    def weight(t: Real) -> Real:
        return allowed / (root(t, allowed) - root(t)) * (1 + 2 * (t / end) ** 8)

    return polynomial(bits, (8, 20), (0, end), root, weight)
