//! Where constant arrays go: those read in order to the weight image, other large ones to the logical
//! space, and the rest to a ROM. One that is read in two ways lies in both places.

use super::blocks::{Block, Owner};
use crate::card::{Card, LINE_BYTES};
use crate::lower::{Array, Lowerer};
use nikola_core::ir::{Data, SiteId, ValueId};
use std::sync::Arc;

/// A constant of fewer bytes is not worth the latency of streaming it.
const LEAST_STREAMED: usize = 1024;

pub struct Constant {
    pub data: Arc<Data>,
    pub shape: Vec<u64>,
    pub site: SiteId,
    pub place: Place,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place {
    Logical {
        address: u64,
    },
    /// In the weight image. A matrix that is `by_columns` lies there transposed.
    Streamed {
        first_line: u64,
        by_columns: bool,
    },
}

impl Constant {
    /// Its bytes, in the order that they lie in.
    pub fn image(&self) -> Vec<u8> {
        let (bytes, size) = (self.data.as_bytes(), self.data.ty().size());
        let (Place::Streamed { by_columns: true, .. }, &[rows, columns]) =
            (self.place, &self.shape[..])
        else {
            return bytes.into();
        };
        let places = (0..columns).flat_map(|k| (0..rows).map(move |row| row * columns + k));
        places.flat_map(|place| &bytes[place as usize * size..][..size]).copied().collect()
    }
}

pub struct Constants {
    pub card: Card,
    pub all: Vec<Constant>,
    pub weight_lines: u64,
    pub logical_bytes: u64,
}

impl Constants {
    pub fn new(card: Card) -> Self {
        Self { card, all: Vec::new(), weight_lines: 0, logical_bytes: 0 }
    }

    /// Where `wanted` lies, which is its own `place` unless it lies in one of that kind already.
    fn place(&mut self, wanted: Constant) -> Place {
        let order = |constant: &Constant| match constant.place {
            Place::Logical { .. } => None,
            Place::Streamed { by_columns, .. } => Some(by_columns.then(|| constant.shape.clone())),
        };
        let is_same = |known: &&Constant| {
            order(known) == order(&wanted)
                && (Arc::ptr_eq(&known.data, &wanted.data) || known.data == wanted.data)
        };
        if let Some(known) = self.all.iter().find(is_same) {
            return known.place;
        }
        let bytes = wanted.data.as_bytes().len() as u64;
        match wanted.place {
            Place::Logical { .. } => self.logical_bytes += bytes.next_multiple_of(LINE_BYTES),
            Place::Streamed { .. } => self.weight_lines += self.card.weight_lines(bytes),
        }
        self.all.push_mut(wanted).place
    }
}

impl Lowerer<'_> {
    /// Whether a load from `array` that is not in order goes to the card's memory.
    pub(in crate::lower) fn is_on_card(&self, array: ValueId) -> bool {
        let is_large = |array: &Array| {
            array.data.as_ref().is_none_or(|data| data.elements().len() > self.settings.max_length)
        };
        self.memory.is_some() && self.made(array).is_some_and(is_large)
    }

    /// The same for loads in order.
    pub(in crate::lower) fn streams_from_card(&self, array: ValueId) -> bool {
        let data = self.made(array).and_then(|array| array.data.as_ref());
        self.is_on_card(array)
            || self.memory.is_some()
                && data.is_some_and(|data| data.as_bytes().len() >= LEAST_STREAMED)
    }

    /// Gives a constant `array` a place of the kind of `next`. Gives that, and its bytes.
    fn place_constant(&mut self, array: ValueId, next: Place) -> Option<(Place, u64)> {
        let data = self.made(array)?.data.clone()?;
        let extents = self.extents(array).into_iter();
        let shape: Option<_> =
            extents.map(|extent| Some(self.graph.value_of(extent)? as u64)).collect();
        let shape = shape.unwrap_or_else(|| vec![data.elements().len() as u64]);
        let site = self.function.producer(array).map_or(SiteId(0), |op| op.site);
        let bytes = data.as_bytes().len() as u64;
        Some((self.memory().constants.place(Constant { data, shape, site, place: next }), bytes))
    }

    /// The first line of `array` in the weight image and its lines, if it is a constant.
    pub(super) fn weights_of(&mut self, array: ValueId, by_columns: bool) -> Option<[u64; 2]> {
        let first_line = self.memory().constants.weight_lines;
        match self.place_constant(array, Place::Streamed { first_line, by_columns })? {
            (Place::Streamed { first_line, .. }, bytes) => {
                Some([first_line, self.memory().constants.card.weight_lines(bytes)])
            }
            _ => unreachable!("it has a place of the kind that was asked for"),
        }
    }

    /// Where `array` lies in the logical space.
    pub(in crate::lower) fn block_of(&mut self, array: ValueId) -> Block {
        let address = self.memory().constants.logical_bytes;
        let Some((Place::Logical { address }, bytes)) =
            self.place_constant(array, Place::Logical { address })
        else {
            return self.made(array).and_then(|array| array.block).expect("an array has some form");
        };
        let [address, end] =
            [address, address + bytes].map(|byte| self.graph.constant(byte.into()));
        Block { address, end, owner: Owner::Constants, is_in_loop: false }
    }
}
