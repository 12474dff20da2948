//! Verilog expressions, each with its exact width.

use std::ops::{BitAnd, BitOr, Not};

nikola_lang::table_id!(WireId);

#[derive(Clone, Debug, PartialEq)]
pub enum Logic {
    Bits {
        wire: WireId,
        low: u32,
        width: u32,
    },
    /// Zeros fill what is past its 128 bits.
    Number {
        value: u128,
        width: u32,
    },
    /// The lowest first.
    Join(Vec<Logic>),
    /// Copies of one bit.
    Repeat(u32, Box<Logic>),
    Not(Box<Logic>),
    /// As wide as its left side.
    Infix(&'static str, Box<[Logic; 2]>),
    Compare(&'static str, Box<[Logic; 2]>),
    Choose(Box<[Logic; 3]>),
    Signed(Box<Logic>),
    Word {
        memory: WireId,
        address: Box<Logic>,
        width: u32,
    },
}

impl Logic {
    pub const TRUE: Self = Self::Number { value: 1, width: 1 };
    pub const FALSE: Self = Self::Number { value: 0, width: 1 };

    /// The low bits of `value`.
    pub fn number(value: i128, width: u32) -> Self {
        Self::Number { value: value as u128 & u128::MAX >> 128u32.saturating_sub(width), width }
    }

    pub fn join(parts: impl IntoIterator<Item = Self>) -> Self {
        let mut parts: Vec<_> = parts.into_iter().filter(|part| part.width() > 0).collect();
        if parts.len() == 1 { parts.remove(0) } else { Self::Join(parts) }
    }

    pub fn all(conditions: impl IntoIterator<Item = Self>) -> Self {
        conditions.into_iter().fold(Self::TRUE, BitAnd::bitand)
    }

    pub fn infix(self, symbol: &'static str, right: Self) -> Self {
        Self::Infix(symbol, Box::new([self, right]))
    }

    pub fn choose(self, yes: Self, no: Self) -> Self {
        Self::Choose(Box::new([self, yes, no]))
    }

    pub fn width(&self) -> u32 {
        match self {
            Self::Bits { width, .. } | Self::Number { width, .. } | Self::Word { width, .. } => {
                *width
            }
            Self::Repeat(width, _) => *width,
            Self::Join(parts) => parts.iter().map(Self::width).sum(),
            Self::Not(inner) | Self::Signed(inner) => inner.width(),
            Self::Infix(_, pair) => pair[0].width(),
            Self::Compare(..) => 1,
            Self::Choose(parts) => parts[1].width(),
        }
    }

    /// Some of its bits. It must be mere wiring.
    pub fn slice(&self, from: u32, width: u32) -> Self {
        match self {
            _ if from == 0 && width == self.width() => self.clone(),
            &Self::Bits { wire, low, .. } => Self::Bits { wire, low: low + from, width },
            Self::Number { value, .. } => {
                Self::number(value.checked_shr(from).unwrap_or(0) as i128, width)
            }
            Self::Repeat(_, bit) => Self::Repeat(width, bit.clone()),
            Self::Join(parts) => {
                let mut end = 0;
                Self::join(parts.iter().filter_map(|part| {
                    let start = end;
                    end += part.width();
                    let (low, high) = (from.max(start), (from + width).min(end));
                    (low < high).then(|| part.slice(low - start, high - low))
                }))
            }
            _ => unreachable!("only a wire has parts"),
        }
    }

    /// Its low bits, or itself with zeros or its sign above.
    pub fn resize(&self, width: u32, is_signed: bool) -> Self {
        let own = self.width();
        match width.saturating_sub(own) {
            0 => self.slice(0, width),
            _ if let Self::Number { value, .. } = *self
                && !(is_signed && self.slice(own - 1, 1) == Self::TRUE) =>
            {
                Self::Number { value, width }
            }
            more if is_signed => {
                Self::join([self.clone(), Self::Repeat(more, self.slice(own - 1, 1).into())])
            }
            more => Self::join([self.clone(), Self::number(0, more)]),
        }
    }

    /// Visits each run of a wire's bits that it names, and each memory with no bits.
    pub fn visit(&self, visit: &mut impl FnMut(WireId, u32, u32)) {
        let parts = match self {
            &Self::Bits { wire, low, width } => return visit(wire, low, width),
            Self::Number { .. } => return,
            Self::Word { memory, address, .. } => {
                visit(*memory, 0, 0);
                std::slice::from_ref(&**address)
            }
            Self::Repeat(_, inner) | Self::Not(inner) | Self::Signed(inner) => {
                std::slice::from_ref(&**inner)
            }
            Self::Join(parts) => parts,
            Self::Infix(_, pair) | Self::Compare(_, pair) => &pair[..],
            Self::Choose(parts) => &parts[..],
        };
        parts.iter().for_each(|part| part.visit(visit));
    }
}

/// Of single bits.
impl BitAnd for Logic {
    type Output = Self;

    fn bitand(self, right: Self) -> Self {
        match (self, right) {
            (Self::TRUE, other) | (other, Self::TRUE) => other,
            (left, right) => left.infix("&&", right),
        }
    }
}

impl BitOr for Logic {
    type Output = Self;

    fn bitor(self, right: Self) -> Self {
        match (self, right) {
            (Self::FALSE, other) | (other, Self::FALSE) => other,
            (left, right) => left.infix("||", right),
        }
    }
}

impl Not for Logic {
    type Output = Self;

    fn not(self) -> Self {
        Self::Not(Box::new(self))
    }
}
