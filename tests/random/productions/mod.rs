//! The grammar of random programs. To cover a new operation, write a function that makes a wanted
//! value with it, and give that a row in its file's table.
//!
//! A production must keep within the `room` that is wanted, and make each body with
//! `Maker::region`, telling it how often the body may run. It leaves out a guard only if the maker
//! `dares`, so that most runs succeed.

/// A table of productions, each as its weight, its function, and the types that it can make.
macro_rules! productions {
    ($($weight:literal $make:ident if $fits:ident;)*) => {
        pub const TABLE: &[super::Production] = &[$(super::Production {
            name: stringify!($make),
            weight: $weight,
            fits: super::fits::$fits,
            make: $make,
        }),*];
    };
}

mod arrays;
mod changes;
mod control;
mod loads;
mod nests;
mod parts;
mod reductions;
mod scalars;
mod views;

use crate::maker::{Made, Maker, Want};
use nikola_lang::library::Traced;
use nikola_lang::table::Type;

pub use arrays::plain_array;

pub struct Production {
    pub name: &'static str,
    pub weight: u32,
    pub fits: fn(Type) -> bool,
    pub make: fn(&mut Maker, Want) -> Traced<Made>,
}

pub fn all() -> impl Iterator<Item = &'static Production> {
    [scalars::TABLE, loads::TABLE, control::TABLE, arrays::TABLE, reductions::TABLE]
        .into_iter()
        .flatten()
        .chain(of_whole_arrays())
}

/// Those that have code of their own in a back end, or that nest such code.
pub fn of_whole_arrays() -> impl Iterator<Item = &'static Production> {
    [changes::TABLE, nests::TABLE, views::TABLE].into_iter().flatten()
}

/// The seeds of a costly campaign that takes those in turn. Its long form reaches them all.
pub fn some_turns() -> u64 {
    of_whole_arrays().count().div_ceil(4) as u64
}

mod fits {
    use nikola_lang::table::Type;

    pub fn any(_: Type) -> bool {
        true
    }

    pub fn array(ty: Type) -> bool {
        ty.is_array()
    }

    pub fn vector(ty: Type) -> bool {
        ty.rank() == 1
    }

    /// Of rank 2 or more.
    pub fn matrix(ty: Type) -> bool {
        ty.rank() > 1
    }

    /// An array that can be made from one of a higher rank.
    pub fn low_rank(ty: Type) -> bool {
        (1..=2).contains(&ty.rank())
    }

    pub fn scalar(ty: Type) -> bool {
        !ty.is_array()
    }

    pub fn truth(ty: Type) -> bool {
        ty == Type::BOOL
    }

    pub fn number(ty: Type) -> bool {
        scalar(ty) && !truth(ty)
    }

    pub fn int(ty: Type) -> bool {
        scalar(ty) && ty.scalar.is_int()
    }

    pub fn float(ty: Type) -> bool {
        scalar(ty) && ty.scalar.is_float()
    }
}
