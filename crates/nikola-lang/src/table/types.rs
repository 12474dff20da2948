//! The types of values, as data.

use std::fmt;

/// The type of one number or truth value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ScalarType {
    Bool,
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    F32,
    F64,
}
crate::packed!(
    enum ScalarType {
        Bool,
        I8,
        I16,
        I32,
        I64,
        U8,
        U16,
        U32,
        U64,
        F32,
        F64,
    }
);

use ScalarType::*;

impl ScalarType {
    pub const ALL: [Self; 11] = [Bool, I8, I16, I32, I64, U8, U16, U32, U64, F32, F64];

    pub fn name(self) -> &'static str {
        ["bool", "i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64", "f32", "f64"][self as usize]
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|ty| ty.name() == name)
    }

    /// Bytes in memory, which is also the alignment that back ends assume at most.
    #[inline]
    pub const fn size(self) -> usize {
        match self {
            Bool | I8 | U8 => 1,
            I16 | U16 => 2,
            I32 | U32 | F32 => 4,
            I64 | U64 | F64 => 8,
        }
    }

    #[inline]
    pub const fn bits(self) -> u32 {
        8 * self.size() as u32
    }

    #[inline]
    pub fn is_float(self) -> bool {
        matches!(self, F32 | F64)
    }

    #[inline]
    pub fn is_int(self) -> bool {
        !matches!(self, Bool | F32 | F64)
    }

    /// Whether this is a signed integer.
    #[inline]
    pub fn is_signed(self) -> bool {
        matches!(self, I8 | I16 | I32 | I64)
    }

    /// The integer type of `size` bytes.
    pub fn int(size: usize, signed: bool) -> Self {
        let by_size = if signed { [I8, I16, I32, I64] } else { [U8, U16, U32, U64] };
        by_size[size.ilog2() as usize]
    }

    /// The signed integer of the same size.
    pub fn signed(self) -> Self {
        Self::int(self.size(), true)
    }

    /// The unsigned integer of the same size.
    pub fn unsigned(self) -> Self {
        Self::int(self.size(), false)
    }

    /// The least and the greatest value of an integer type.
    pub fn range(self) -> (i128, i128) {
        let span = 1i128 << self.bits();
        if self.is_signed() { (-span / 2, span / 2 - 1) } else { (0, span - 1) }
    }
}

impl fmt::Display for ScalarType {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// A scalar (rank 0), or a row-major array of one scalar type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type {
    pub scalar: ScalarType,
    rank: u8,
}
crate::packed!(struct Type { scalar, rank });

impl Type {
    pub const BOOL: Self = Self::new(Bool, 0);
    /// The type of indices and extents.
    pub const INDEX: Self = Self::new(I64, 0);

    pub const fn new(scalar: ScalarType, rank: usize) -> Self {
        assert!(rank <= super::MAX_RANK, "nikola arrays have rank 1 to 6");
        Self { scalar, rank: rank as u8 }
    }

    #[inline]
    pub fn rank(self) -> usize {
        self.rank.into()
    }

    #[inline]
    pub fn is_array(self) -> bool {
        self.rank > 0
    }
}

impl From<ScalarType> for Type {
    fn from(scalar: ScalarType) -> Self {
        Self::new(scalar, 0)
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}", self.scalar, "[]".repeat(self.rank()))
    }
}
