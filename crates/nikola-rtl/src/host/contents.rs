//! What a simulated card holds: the constants of the program that ran last, and arrays.

use super::CardPlan;
use super::space::{Handle, Space, size_of};
use crate::card::{Card, Map, Place, Run};
use crate::layout::{collect, deal, no_room};
use crate::simulate::Channels;
use nikola_lang::{Error, ErrorKind, Result};
use std::ops::Range;
use std::sync::{Arc, Weak};

pub struct Contents {
    pub channels: Channels,
    pub space: Space,
    /// All that the host has read and written, ever.
    pub host_bytes: u64,
    map: Map,
    program: Weak<CardPlan>,
}

impl Contents {
    pub fn new(card: Card) -> Self {
        let map = Map::new(card, 0);
        let (channels, space) = (Channels::new(&card), Space::new(0..map.capacity()));
        Self { channels, space, host_bytes: 0, map, program: Weak::new() }
    }

    pub fn read_run(&mut self, Run { channel, byte, .. }: Run, bytes: &mut [u8]) -> Result<()> {
        self.host_bytes += bytes.len() as u64;
        self.channels.read(Place { channel, byte }, bytes);
        Ok(())
    }

    fn write_run(&mut self, place: Place, bytes: &[u8]) {
        self.host_bytes += bytes.len() as u64;
        self.channels.write(place, bytes);
    }

    /// The first `bytes` of an array.
    pub fn read(&mut self, array: Handle, bytes: u64) -> Result<Vec<u8>> {
        let (map, address) = (self.map, self.space.address(array));
        collect(&map, address, bytes, &mut |run, bytes| self.read_run(run, bytes))
    }

    pub fn write(&mut self, array: Handle, offset: u64, bytes: &[u8]) {
        let address = self.space.address(array) + offset;
        for (Run { channel, byte, .. }, bytes) in deal(&self.map, address, bytes) {
            self.write_run(Place { channel, byte }, &bytes);
        }
    }

    /// It may move the other arrays.
    pub fn allocate(&mut self, bytes: u64) -> Result<Handle> {
        if let Some(array) = self.space.allocate(bytes) {
            return Ok(array);
        }
        let (taken, capacity) = (self.space.room.start + self.space.taken(), self.space.room.end);
        if bytes <= capacity - taken {
            self.close_gaps()?;
        }
        self.space.allocate(bytes).ok_or_else(|| no_room(bytes, taken, capacity))
    }

    /// Leaves all the free space in one piece.
    pub fn close_gaps(&mut self) -> Result<()> {
        self.rearrange(self.map, self.space.room.clone())
    }

    /// Moves the arrays to the start of `room`, which holds them, as `map` places it.
    fn rearrange(&mut self, map: Map, room: Range<u64>) -> Result<()> {
        let arrays: Vec<_> = self.space.arrays().collect();
        let read =
            |(array, range): (Handle, Range<u64>)| Ok((array, self.read(array, size_of(&range))?));
        let arrays = arrays.into_iter().map(read).collect::<Result<Vec<_>>>()?;
        (self.map, self.space.room) = (map, room);
        self.space.close_gaps();
        arrays.iter().for_each(|(array, bytes)| self.write(*array, 0, bytes));
        Ok(())
    }

    /// Gives the room that the constants take to arrays. They are written again when next needed.
    pub fn unload(&mut self) -> Result<()> {
        let map = Map::new(*self.map.card(), 0);
        self.program = Weak::new();
        self.make_way(map, 0..map.capacity())
    }

    fn make_way(&mut self, map: Map, room: Range<u64>) -> Result<()> {
        let is_clear = |(_, array): (_, Range<u64>)| array.is_empty() || array.start >= room.start;
        if map != self.map || !self.space.arrays().all(is_clear) {
            return self.rearrange(map, room);
        }
        self.space.room = room;
        Ok(())
    }

    /// Writes a program's constants, unless they are there.
    pub fn load(&mut self, plan: &Arc<CardPlan>) -> Result<()> {
        if self.program.as_ptr() == Arc::as_ptr(plan) {
            return Ok(());
        }
        let (room, taken) = (plan.layout.room(), self.space.taken());
        if taken > size_of(&room) {
            let message = format!(
                "the card's buffers take {taken} bytes, but this program's constants leave only {}",
                size_of(&room)
            );
            return Err(Error::new(ErrorKind::Memory, message));
        }
        self.make_way(plan.layout.map, room)?;
        for (channel, image) in plan.images().iter().enumerate() {
            self.write_run(Place { channel, byte: 0 }, image);
        }
        self.program = Arc::downgrade(plan);
        Ok(())
    }
}
