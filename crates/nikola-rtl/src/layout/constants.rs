//! Where the constants lie, and the image of each channel that holds them.

use super::{Layout, deal, lines_of};
use crate::card::{Compaction, LINE_BYTES, Map};
use crate::kernel::{self, Place};
use nikola_core::ir::{ScalarType, Site, Sites};
use nikola_lang::{Error, ErrorKind, Result};

#[derive(Clone, Debug, PartialEq)]
pub struct Constant {
    pub ty: ScalarType,
    pub shape: Vec<u64>,
    pub site: Site,
    pub place: Place,
}

impl Constant {
    pub fn of(constant: &kernel::Constant, sites: &Sites) -> Self {
        let kernel::Constant { data, shape, site, place } = constant;
        Self { ty: data.ty(), shape: shape.clone(), site: sites.get(*site).clone(), place: *place }
    }

    pub fn bytes(&self) -> u64 {
        self.shape.iter().product::<u64>() * self.ty.size() as u64
    }

    /// Its elements lie tile by tile. Both the tiles, and the elements of one, are in row-major order.
    pub fn tile(&self) -> Vec<u64> {
        let long_axis = match self.place {
            Place::Streamed { by_columns: true, .. } if self.shape.len() == 2 => 0,
            _ => self.shape.len() - 1,
        };
        let extent = |(axis, &extent)| if axis == long_axis { extent } else { 1 };
        self.shape.iter().enumerate().map(extent).collect()
    }

    /// A line of words for its place, one for its shape, and one for its tile.
    fn stream_entry(&self, first_line: u64, map: &Map) -> Vec<u8> {
        let (bytes, size) = (self.bytes(), self.ty.size() as u64);
        let place =
            vec![first_line, map.card().weight_lines(bytes), bytes, size, self.shape.len() as u64];
        let line = |words: Vec<u64>| {
            words.into_iter().flat_map(u64::to_le_bytes).chain([0; 64]).take(LINE_BYTES as usize)
        };
        [place, self.shape.clone(), self.tile()].into_iter().flat_map(line).collect()
    }
}

/// Each one's address in the flat space, and then the end of that space.
fn flat_addresses(constants: &[Constant]) -> Vec<u64> {
    let mut addresses = vec![0];
    for (number, constant) in constants.iter().enumerate() {
        addresses.push(addresses[number] + lines_of(constant.bytes()));
    }
    addresses
}

/// Checks that they fit the card, and lie where compaction puts them.
pub fn compact(constants: &[Constant], map: &Map) -> Result<Compaction> {
    let (flat, card) = (flat_addresses(constants), map.card());
    let (mut streamed, mut kept_bytes) = (Vec::new(), 0);
    for (number, constant) in constants.iter().enumerate() {
        let is_in_place = match constant.place {
            Place::Logical { address } => {
                kept_bytes += lines_of(constant.bytes());
                address == kept_bytes - lines_of(constant.bytes())
            }
            Place::Streamed { first_line, .. } => {
                streamed.push((flat[number], constant.bytes()));
                first_line + card.weight_lines(constant.bytes()) <= map.weight_lines()
            }
        };
        if !is_in_place {
            let message = format!("constant {number} does not lie where the map has room for it");
            return Err(Error::new(ErrorKind::Internal, message));
        }
    }
    let compaction = Compaction::new(&streamed, flat[constants.len()])?;
    if map.weight_lines() > card.channel_lines() || compaction.space_bytes() > map.capacity() {
        let message = format!(
            "the constants do not fit the card: the weights take {} of each channel's {} lines, \
             which leaves {} bytes, and the rest need {}",
            map.weight_lines(),
            card.channel_lines(),
            map.capacity(),
            compaction.space_bytes()
        );
        return Err(Error::new(ErrorKind::Memory, message));
    }
    Ok(compaction)
}

impl Layout {
    /// Each constant, its flat address, and the logical address of it or of its stream entry.
    pub fn placed_constants(&self) -> impl Iterator<Item = (&Constant, u64, u64)> {
        let mut entries = (0..).map(|number| self.compaction.entry(number));
        self.constants.iter().zip(flat_addresses(&self.constants)).map(move |(constant, flat)| {
            match constant.place {
                Place::Logical { address } => (constant, flat, address),
                Place::Streamed { .. } => (constant, flat, entries.next().expect("they go on")),
            }
        })
    }

    /// The bytes of each channel's image, which starts at its byte 0.
    pub fn image_sizes(&self) -> Vec<u64> {
        let card = self.map.card();
        let mut sizes = vec![self.map.weight_lines() * card.beat_bytes() as u64; card.channels()];
        for run in self.map.runs(0, self.compaction.space_bytes()) {
            sizes[run.channel] += run.bytes;
        }
        sizes
    }

    /// `contents` are those of its constants.
    pub fn images(&self, contents: &[kernel::Constant]) -> Vec<Vec<u8>> {
        let (channels, beat) = (self.map.card().channels(), self.map.card().beat_bytes());
        let mut images: Vec<_> =
            self.image_sizes().into_iter().map(|size| vec![0; size as usize]).collect();
        let mut write = |channel: usize, byte: usize, bytes: &[u8]| {
            images[channel][byte..][..bytes.len()].copy_from_slice(bytes)
        };
        for ((constant, _, address), content) in self.placed_constants().zip(contents) {
            let mut logical = content.image();
            if let Place::Streamed { first_line, .. } = constant.place {
                for (number, bytes) in logical.chunks(beat).enumerate() {
                    write(
                        number % channels,
                        (first_line as usize + number / channels) * beat,
                        bytes,
                    );
                }
                logical = constant.stream_entry(first_line, &self.map);
            }
            for (run, bytes) in deal(&self.map, address, &logical) {
                write(run.channel, run.byte as usize, &bytes);
            }
        }
        images
    }
}
