//! A simulated card as a home for resident arrays.

use super::contents::Contents;
use super::lock;
use super::space::Handle;
use crate::card::Card;
use crate::value::mend;
use nikola_core::ir::ScalarType;
use nikola_lang::Result;
use nikola_lang::host::{Argument, Column, Home, Memory, Remote};
use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard};

/// Clones are the same card.
#[derive(Clone)]
pub struct SimulatedCard {
    description: Card,
    home: Home,
    contents: Arc<Mutex<Contents>>,
}

/// One column of a buffer. Dropping it takes its card's lock.
struct Resident {
    card: SimulatedCard,
    array: Handle,
    ty: ScalarType,
    len: usize,
}

fn bytes_of(ty: ScalarType, len: usize) -> u64 {
    (len as u64).saturating_mul(ty.size() as u64)
}

impl SimulatedCard {
    pub fn new(description: Card) -> Self {
        static CARDS: AtomicU64 = AtomicU64::new(0);
        let contents = Arc::new(Mutex::new(Contents::new(description)));
        Self { description, home: Home::of_card(CARDS.fetch_add(1, Relaxed)), contents }
    }

    pub fn description(&self) -> &Card {
        &self.description
    }

    /// A card does one thing at a time.
    pub fn contents(&self) -> MutexGuard<'_, Contents> {
        lock(&self.contents)
    }

    /// The owner of an array that holds `len` of `ty`.
    pub fn adopt(&self, array: Handle, ty: ScalarType, len: usize) -> Box<dyn Remote> {
        Box::new(Resident { card: self.clone(), array, ty, len })
    }
}

/// No job is under way, so the constants may make room.
fn allocate(contents: &mut Contents, bytes: u64) -> Result<Handle> {
    contents.allocate(bytes).or_else(|_| {
        contents.unload()?;
        contents.allocate(bytes)
    })
}

impl Memory for SimulatedCard {
    fn home(&self) -> Home {
        self.home
    }

    fn zeros(&self, ty: ScalarType, len: usize) -> Result<Box<dyn Remote>> {
        static ZEROS: [u8; 1 << 16] = [0; _];
        let (mut contents, bytes) = (self.contents(), bytes_of(ty, len));
        let array = allocate(&mut contents, bytes)?;
        for offset in (0..bytes).step_by(ZEROS.len()) {
            contents.write(array, offset, &ZEROS[..ZEROS.len().min((bytes - offset) as usize)]);
        }
        Ok(self.adopt(array, ty, len))
    }

    unsafe fn copy_of(
        &self,
        source: &Argument,
        ty: ScalarType,
        len: usize,
    ) -> Result<Box<dyn Remote>> {
        let (mut contents, bytes) = (self.contents(), bytes_of(ty, len));
        let source = match source.home() {
            // SAFETY: the caller's promise.
            Home::HOST if len > 0 => unsafe {
                std::slice::from_raw_parts(source.data, bytes as usize)
            },
            Home::HOST => &[],
            _ => &contents.read(source.data.addr() as Handle, bytes)?[..],
        };
        let array = allocate(&mut contents, bytes)?;
        contents.write(array, 0, source);
        Ok(self.adopt(array, ty, len))
    }
}

impl Remote for Resident {
    fn home(&self) -> Home {
        self.card.home
    }

    fn address(&self) -> u64 {
        self.array
    }

    fn download(&self) -> Result<Column> {
        let column = Column::uninit(self.ty, self.len)?;
        let mut bytes = self.card.contents().read(self.array, column.bytes() as u64)?;
        mend(self.ty, &mut bytes);
        // SAFETY: the column is new, and has just this many bytes.
        unsafe { column.as_ptr().copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
        Ok(column)
    }
}

impl Drop for Resident {
    fn drop(&mut self) {
        self.card.contents().space.free(self.array);
    }
}

impl fmt::Debug for Resident {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "[{}; {}] on {}", self.ty, self.len, self.card.home)
    }
}
