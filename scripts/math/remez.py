"""Weighted minimax polynomials whose coefficients are floats of a given precision."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, TypeAlias

import mpmath as mp  # type: ignore[import-untyped]

Real: TypeAlias = Any  # An `mp.mpf`, or a number that converts to one.
Curve: TypeAlias = Callable[[Real], Real]

mp.mp.prec = 256
GRID_POINTS = 300
MOST_EXCHANGES = 40


@dataclass(frozen=True)
class Sample:
    """A point where `weight * |polynomial(at) - value|` should be small."""

    at: Real
    value: Real
    weight: Real

    def error(self, coefficients: Sequence[Real]) -> Real:
        return self.weight * (mp.polyval(coefficients[::-1], self.at) - self.value)

    def without(self, constant: Real) -> "Sample":
        """What is left for the higher terms to fit, once the constant term is settled."""
        return Sample(self.at, (self.value - constant) / self.at, self.weight * abs(self.at))


def rounded(value: Real, bits: int, direction: str = "n") -> Real:
    """With `bits` significant bits: the (n)earest, or the next (d)own or (u)p in magnitude."""
    return mp.mpf(value, prec=bits, rounding=direction)


def levelled(reference: Sequence[Sample]) -> tuple[list[Real], Real]:
    """The polynomial whose errors on `reference` alternate and are of one size, and that size."""
    terms = len(reference) - 1
    rows = [
        [sample.at**power for power in range(terms)] + [(-1) ** i / sample.weight]
        for i, sample in enumerate(reference)
    ]
    *coefficients, level = mp.lu_solve(rows, [sample.value for sample in reference])
    return coefficients, abs(level)


def alternating_peaks(errors: Sequence[Real], count: int) -> list[int]:
    """The places of `count` large errors of alternating sign, the largest among them."""

    def size(place: int) -> Real:
        return abs(errors[place])

    def peaks_of(places: Sequence[int]) -> list[int]:
        return [max(run, key=size) for _, run in groupby(places, lambda i: errors[i] > 0)]

    peaks = peaks_of(range(len(errors)))
    while len(peaks) > count:
        # Dropping an inner peak merges its neighbours, and so loses two.
        candidates = peaks if len(peaks) > count + 1 else [peaks[0], peaks[-1]]
        peaks.remove(min(candidates, key=size))
        peaks = peaks_of(peaks)
    return peaks


def minimax(samples: Sequence[Sample], terms: int) -> list[Real]:
    """Remez's exchange algorithm, on a finite set of points."""
    places = [(2 * i + 1) * len(samples) // (2 * terms + 2) for i in range(terms + 1)]
    for _ in range(MOST_EXCHANGES):
        coefficients, level = levelled([samples[place] for place in places])
        errors = [sample.error(coefficients) for sample in samples]
        if max(map(abs, errors)) <= level * 1.001:
            return coefficients
        places = alternating_peaks(errors, terms + 1)
    raise ArithmeticError("the exchange algorithm did not converge")


def completed(constant: Real, samples: Sequence[Sample], terms: int, bits: int) -> list[Real]:
    """Rounds one coefficient at a time, and fits the rest again to make up for it."""
    coefficients = [constant]
    for remaining in range(terms - 1, 0, -1):
        samples = [sample.without(coefficients[-1]) for sample in samples]
        coefficients.append(rounded(minimax(samples, remaining)[0], bits))
    return coefficients


def fit(
    curve: Curve, weight: Curve, span: tuple[Real, Real], terms: int, bits: int
) -> tuple[list[Real], Real]:
    """Coefficients of `bits` bits, from the constant term up, and the largest weighted error."""
    low, high = map(mp.mpf, span)
    # Chebyshev's nodes crowd where the error swings fastest, and miss the ends and the middle,
    # where a curve may be 0/0.
    nodes = (mp.cospi(mp.mpf(2 * i + 1) / (2 * GRID_POINTS)) for i in range(GRID_POINTS))
    points = [(low + high - (high - low) * node) / 2 for node in nodes]
    samples = [Sample(at, curve(at), abs(weight(at))) for at in points]

    # The constant term's rounding costs the most, and the nearer float is not always the better.
    constant = minimax(samples, terms)[0]
    fits = [completed(rounded(constant, bits, way), samples, terms, bits) for way in "du"]
    error, best = min((max(abs(sample.error(each)) for sample in samples), each) for each in fits)
    return best, error
