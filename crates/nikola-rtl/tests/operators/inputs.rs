//! Random operands that crowd round the edges of arithmetic.

use nikola_core::ir::ScalarType;

/// SplitMix64, which is quick even in a build that is not optimised.
pub struct Random(u64);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    fn word(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        z ^ z >> 31
    }

    fn below(&mut self, bound: u64) -> u64 {
        self.word() % bound
    }

    fn between(&mut self, least: i64, greatest: i64) -> i64 {
        least + self.below((greatest - least + 1) as u64) as i64
    }

    pub fn one_in(&mut self, n: u64) -> bool {
        self.below(n) == 0
    }

    /// Bits that often have long runs and lone ones, which make ties and carries.
    pub fn pattern(&mut self, bits: u32) -> u64 {
        let choice = self.word();
        let (i, j) = ((choice >> 8) as u16 as u32 % bits, (choice >> 24) as u16 as u32 % bits);
        let word = match choice % 12 {
            0 => 0,
            1 => !0 << (i / 8),
            2 => 1 << i,
            3 => 1 << i | 1 << j,
            4 => !0 << i ^ !0 << j,
            5 | 6 => self.word() << i,
            7 => self.word() << i ^ 1 << j,
            8 => !(self.word() << i),
            9 => (self.word() & ones(bits)) >> i,
            _ => self.word(),
        };
        word & ones(bits)
    }

    /// An integer of any length and either sign.
    pub fn integer(&mut self, bits: u32) -> u64 {
        let shift = if self.one_in(2) { self.below(bits.into()) } else { 0 };
        let magnitude = self.pattern(bits) >> shift;
        if self.one_in(3) { magnitude.wrapping_neg() & ones(bits) } else { magnitude }
    }
}

pub fn ones(bits: u32) -> u64 {
    !0 >> (64 - bits)
}

/// A float type. Its values are held as bits, and its exponents are biased.
#[derive(Clone, Copy)]
pub struct Format {
    pub ty: ScalarType,
    fraction: u32,
    bias: i64,
}

pub const F32: Format = Format { ty: ScalarType::F32, fraction: 23, bias: 127 };
pub const F64: Format = Format { ty: ScalarType::F64, fraction: 52, bias: 1023 };

impl Format {
    pub fn value(self, bits: u64) -> f64 {
        if self.fraction == 23 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits) }
    }

    pub fn nearest(self, value: f64) -> u64 {
        if self.fraction == 23 { (value as f32).to_bits().into() } else { value.to_bits() }
    }

    fn exponent(self, bits: u64) -> i64 {
        (bits >> self.fraction) as i64 & (2 * self.bias + 1)
    }

    /// A float within `spread` of an exponent. One that is too small is a subnormal of that size.
    fn near(self, random: &mut Random, exponent: i64, spread: i64) -> u64 {
        let exponent = exponent + random.between(-spread, spread);
        let fraction = random.pattern(self.fraction);
        let magnitude = match exponent {
            1.. => (exponent.min(2 * self.bias + 1) as u64) << self.fraction | fraction,
            -60..=0 => (1 << self.fraction | fraction) >> (1 - exponent),
            _ => fraction,
        };
        random.below(2) << (self.ty.bits() - 1) | magnitude
    }

    /// `value`, or a float a few places from it.
    fn beside(self, random: &mut Random, value: f64) -> u64 {
        let places = if random.one_in(2) { 0 } else { random.between(-2, 2) };
        self.nearest(value).wrapping_add_signed(places) & ones(self.ty.bits())
    }

    pub fn any(self, random: &mut Random) -> u64 {
        let fraction = i64::from(self.fraction);
        match random.below(16) {
            0 => {
                let edges = [0.0, -0.0, f64::INFINITY, f64::NEG_INFINITY];
                self.nearest(edges[random.below(4) as usize])
            }
            1..=3 => self.near(random, -fraction / 2, fraction / 2 + 2),
            4 | 5 => self.near(random, 1, 2),
            6 | 7 => self.near(random, 2 * self.bias, 1),
            8..=11 => self.near(random, self.bias, fraction + 3),
            _ => self.near(random, self.bias, self.bias),
        }
    }

    /// Operands that overlap, barely miss each other, or cancel.
    pub fn addends(self, random: &mut Random) -> [u64; 3] {
        let a = self.any(random);
        let b = match random.below(8) {
            0 | 1 => self.any(random),
            2 => self.beside(random, -self.value(a)),
            3 | 4 => self.near(random, self.exponent(a), 2),
            _ => self.near(random, self.exponent(a), i64::from(self.fraction) + 5),
        };
        [a, b, 0]
    }

    /// Operands whose product is itself an edge.
    pub fn factors(self, random: &mut Random) -> [u64; 3] {
        let (a, product) = (self.any(random), self.any(random));
        let b = match random.below(4) {
            0 => product,
            1 => self.beside(random, self.value(product) / self.value(a)),
            _ => self.near(random, self.scale(product) - self.scale(a) + self.bias, 2),
        };
        if random.one_in(2) { [a, b, 0] } else { [b, a, 0] }
    }

    /// Operands whose quotient is itself an edge.
    pub fn ratio(self, random: &mut Random) -> [u64; 3] {
        let (b, quotient) = (self.any(random), self.any(random));
        let product = self.value(quotient) * self.value(b);
        let a = match random.below(4) {
            0 => quotient,
            1 => self.beside(random, product),
            // Half of an odd subnormal is a tie.
            2 => self.beside(random, product / 2.0),
            _ => self.near(random, self.scale(quotient) + self.scale(b) - self.bias, 2),
        };
        [a, b, 0]
    }

    /// Factors, and an addend that cancels their product or lies anywhere along it.
    pub fn factors_and_addend(self, random: &mut Random) -> [u64; 3] {
        let [a, b, _] = self.factors(random);
        let scale = self.scale(a) + self.scale(b) - self.bias;
        let c = match random.below(8) {
            0 | 1 => self.any(random),
            2 | 3 => self.beside(random, -self.value(a) * self.value(b)),
            4 => self.near(random, scale, 2),
            _ => self.near(random, scale, 2 * i64::from(self.fraction) + 8),
        };
        [a, b, c]
    }

    /// Often a square, or nearly the square of a tie.
    pub fn radicand(self, random: &mut Random) -> [u64; 3] {
        let root = self.near(random, self.bias, self.bias / 2 + 12);
        let a = match random.below(4) {
            0 => self.any(random),
            1 => self.any(random) & ones(self.ty.bits() - 1),
            2 => self.beside(random, self.value(root) * self.value(root)),
            _ => self.beside(random, self.value(root) * self.value(root ^ 1)),
        };
        [a, 0, 0]
    }

    /// Mostly from an eighth to just beyond an integer of `bits`.
    pub fn near_integers(self, random: &mut Random, bits: u32) -> [u64; 3] {
        let bits = i64::from(bits);
        let a = match random.below(8) {
            0 => self.any(random),
            1 => self.near(random, self.bias + bits - 1, 1),
            _ => self.near(random, self.bias + bits / 2, bits / 2 + 3),
        };
        [a, 0, 0]
    }

    /// Mostly at the edges of the format `other`.
    pub fn near_edges_of(self, random: &mut Random, other: Self) -> [u64; 3] {
        let edge = other.any(random);
        let exponent = other.scale(edge) - other.bias + self.bias;
        [if random.one_in(4) { self.any(random) } else { self.near(random, exponent, 2) }, 0, 0]
    }

    /// The exponent of the leading one, which is below 1 for a subnormal.
    fn scale(self, bits: u64) -> i64 {
        match self.exponent(bits) {
            0 => {
                1 - i64::from((bits << (63 - self.fraction)).leading_zeros().min(self.fraction + 1))
            }
            exponent => exponent,
        }
    }
}
