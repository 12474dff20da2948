//! Reduces an angle of any size by whole quarter turns.

use super::coefficients::{HALF_PI, TWO_OVER_PI};
use super::format::{two_to, unless};
use super::wide::Wide;
use crate::trace::{Traced, Value};
use std::f64::consts::FRAC_2_PI;

/// `quarters pi/2 + rest`, give or take whole turns.
pub struct Angle {
    /// An unsigned integer, of which only the two low bits count.
    pub quarters: Value,
    /// At most a little over `pi/4` in size. It is NaN if the angle is not finite.
    pub rest: Wide,
}

impl Angle {
    /// `x` must not be negative.
    pub fn new(x: Value) -> Traced<Self> {
        let is_huge = x.gt(two_to(x.by_type(17, 40)));
        let [quarters, high, low] =
            unless(is_huge, Self::moderate(x).values(), || Self::huge(x).values())?;
        Ok(Self { quarters, rest: Wide { high, low } })
    }

    fn values(self) -> [Value; 3] {
        [self.quarters, self.rest.high, self.rest.low]
    }

    /// Cody and Waite's method: subtracts the multiple of `pi/2` a part at a time.
    fn moderate(x: Value) -> Self {
        let rounded = x.mul_add(FRAC_2_PI, x.rounder());
        let count = rounded - x.rounder();
        let [first, second, third] = HALF_PI.parts(x);
        let exact = count.mul_add(-first, x);
        // Not fused, so that `exact - high` has no rounding error even when the two nearly cancel.
        let high = exact - count * second;
        let low = count.mul_add(-third, count.mul_add(-second, exact - high));
        Self { quarters: rounded.bits(), rest: Wide { high, low } }
    }

    /// Payne and Hanek's method: multiplies by `2/pi` in integers, leaving out the early digits,
    /// which give only whole turns, and the late ones, which give next to nothing.
    fn huge(x: Value) -> Self {
        let (width, fraction_bits) = (word_width(x), x.fraction_bits());
        let mantissa = (x.bits() & ((1 << fraction_bits) - 1)) | (1 << fraction_bits);
        let biased_exponent = x.bits() >> fraction_bits;
        // The point of the product falls two bits below the top of its first word.
        let point = width - 2;
        let window = digits(x, biased_exponent + (point - x.bias() - fraction_bits));
        let [first, second, third, _] = multiply(mantissa, window, width);

        let half = 1 << (point - 1);
        let rounded = first + half;
        let float = |word: Value, place: i128| {
            word.bitcast(x.scalar().signed()).cast(x.scalar()) * two_to(-point - place * width)
        };
        let leading = Wide::sum(float((rounded & (2 * half - 1)) - half, 0), float(second, 1));
        let fraction = Wide::sum(leading.high, float(third, 2)).plus(leading.low);

        let [high, low] = HALF_PI.parts(x);
        let rest = fraction.times(high).plus(fraction.high * low);
        let nan_if_infinite = x * 0.0;
        Self { quarters: rounded >> point, rest: Wide::sum(rest.high + nan_if_infinite, rest.low) }
    }
}

/// Enough for the fraction of the float that comes closest to a multiple of `pi/2`.
const WORDS: usize = 4;

/// The bits in a word of [`TWO_OVER_PI`]: an even number that a float holds exactly.
fn word_width(like: Value) -> i128 {
    like.by_type(24, 52)
}

/// The words of `2/pi`, from `offset` bits into its table. A shifter made of selects stands in for
/// a load, which not every target can do quickly.
fn digits(like: Value, mut offset: Value) -> [Value; WORDS] {
    let width = word_width(like);
    let table = TWO_OVER_PI.values(like);
    let mut words: Vec<_> = table.iter().map(|word| word.cast(offset.scalar())).collect();
    for level in (0..=(words.len() - WORDS - 1).ilog2()).rev() {
        let step = 1usize << level;
        let skips = offset.ge(step as i128 * width);
        offset = skips.select(offset - step as i128 * width, offset);
        let shifted = |index: usize| match words.get(index + step) {
            Some(&later) => skips.select(later, words[index]),
            None => words[index],
        };
        words = (0..step + WORDS).map(shifted).collect();
    }
    let spare = offset.like(width) - offset;
    std::array::from_fn(|i| ((words[i] << offset) | (words[i + 1] >> spare)) & ((1 << width) - 1))
}

/// The low words of `factor` times `words`, most significant first. It goes by half words, whose
/// products fit in an integer.
fn multiply(factor: Value, mut words: [Value; WORDS], width: i128) -> [Value; WORDS] {
    let half = width / 2;
    let halves = |word: Value| [word & ((1 << half) - 1), word >> half];
    let [factor_low, factor_high] = halves(factor);
    let mut carry = factor.like(0);
    for word in words.iter_mut().rev() {
        let [low, high] = halves(*word).map(|digit| {
            let [kept, carried] = halves(digit * factor_low + carry);
            carry = digit * factor_high + carried;
            kept
        });
        *word = low | (high << half);
    }
    words
}
