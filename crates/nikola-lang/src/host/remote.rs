//! Columns that lie in a device's memory.

use super::{Argument, Column};
use crate::table::ScalarType;
use crate::{Error, ErrorKind, Result};
use std::any::Any;
use std::fmt::{self, Debug};

/// Whose memory an address is in: the host's, from 1 up a GPU's, or from 2^32 up a simulated card's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Home(pub u64);

impl Home {
    pub const HOST: Self = Self(0);
    const FIRST_CARD: u64 = 1 << 32;

    pub fn of_card(number: u64) -> Self {
        Self(Self::FIRST_CARD + number)
    }

    /// Refuses memory that is neither the host's nor at `own`.
    pub fn check_reached_from(self, own: Self) -> Result<()> {
        if self == Self::HOST || self == own {
            return Ok(());
        }
        let message = format!("the buffer is on {self}, but is used on {own}: download it first");
        Err(Error::new(ErrorKind::Unavailable, message))
    }
}

impl fmt::Display for Home {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.0 {
            0 => f.write_str("the host"),
            gpu @ 1..Self::FIRST_CARD => write!(f, "GPU {}", gpu - 1),
            card => write!(f, "card {}", card - Self::FIRST_CARD),
        }
    }
}

/// One column in a device's memory.
pub trait Remote: Any + Debug + Send + Sync {
    fn home(&self) -> Home;
    fn address(&self) -> u64;
    fn download(&self) -> Result<Column>;
}

/// A device's memory.
pub trait Memory {
    fn home(&self) -> Home;
    fn zeros(&self, ty: ScalarType, len: usize) -> Result<Box<dyn Remote>>;

    /// # Safety
    /// `source` holds `len` of `ty`, on the host or in this memory.
    unsafe fn copy_of(
        &self,
        source: &Argument,
        ty: ScalarType,
        len: usize,
    ) -> Result<Box<dyn Remote>>;
}
