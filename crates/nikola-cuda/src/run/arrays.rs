//! The arrays of a call: its arguments, its counted temporaries, and its results.

use super::call::{Call, Stop};
use crate::gpu::Block;
use nikola_core::ir::ScalarType;
use nikola_lang::Result;
use nikola_lang::host::{Argument, Home};

pub struct Held {
    address: u64,
    bytes: usize,
    /// Without this, the memory is the caller's storage for a result.
    block: Option<Block>,
    holders: usize,
    /// Whether its NaNs all have the one encoding.
    is_canonical: bool,
}

impl Call<'_> {
    fn held(&mut self, owner: i64) -> Option<&mut Held> {
        self.held[(owner as usize).checked_sub(1)?].as_mut()
    }

    fn own(&mut self, owner: i64) -> &mut Held {
        self.held(owner).expect("the plan holds this array")
    }

    fn argument(&self, number: i64) -> Argument {
        match (number as usize).checked_sub(self.arguments.len()) {
            None => self.arguments[number as usize],
            Some(constant) => {
                let (data, block) = (
                    &self.program.interface.constants[constant],
                    &self.program.constants[constant],
                );
                Argument {
                    bits: self.program.gpu.home().0,
                    data: block.address as *const u8,
                    ..Argument::of_data(data)
                }
            }
        }
    }

    fn argument_data(&mut self, argument: &Argument, ty: ScalarType, rank: usize) -> Result<u64> {
        if argument.home() != Home::HOST {
            return Ok(argument.data as u64);
        }
        let len = argument.shape[..rank].iter().product::<i64>() as usize;
        // SAFETY: the call was promised that its arguments are readable.
        self.uploads.push(unsafe { self.program.gpu.fetch(argument, ty, len) }?);
        Ok(self.uploads[self.uploads.len() - 1].address)
    }

    fn allocate(
        &mut self,
        check: i64,
        count: usize,
        size: usize,
        result: Option<usize>,
    ) -> Result<i64> {
        let outcome = result
            .map(|result| &self.results.outcomes()[result])
            .filter(|outcome| outcome.home != Home::HOST);
        let (address, block) =
            match outcome.and_then(|outcome| outcome.offer).filter(|&(_, room)| count <= room) {
                Some((address, _)) => (address as u64, None),
                None => {
                    let interface = &self.program.interface;
                    let site = interface.sites.get(interface.checks[check as usize].1);
                    let block = self
                        .program
                        .gpu
                        .allocate(ScalarType::int(size, false), count)
                        .map_err(|error| error.at(site.clone()))?;
                    (block.address, Some(block))
                }
            };
        let owner = self.spare_owners.pop().unwrap_or_else(|| {
            self.held.push(None);
            self.held.len() as i64
        });
        self.held[owner as usize - 1] =
            Some(Held { address, bytes: count * size, block, holders: 1, is_canonical: true });
        Ok(owner)
    }

    fn release(&mut self, owner: i64) {
        if let Some(held) = self.held(owner) {
            held.holders -= 1;
            if held.holders == 0 {
                self.held[owner as usize - 1] = None;
                self.spare_owners.push(owner);
            }
        }
    }

    fn give_array(
        &mut self,
        result: usize,
        owner: i64,
        address: u64,
        shape: &[i64],
    ) -> Result<(), Stop> {
        let (gpu, interface) = (&self.program.gpu, &self.program.interface);
        let ty = interface.results[result].ty.scalar;
        let placed = |error| interface.place_error(result, error);
        let len = self.results.set_shape(result, shape).map_err(placed)?;
        let bytes = len * ty.size();
        let is_whole =
            |held: &mut Held| held.holders == 1 && held.block.is_some() && held.bytes <= 2 * bytes;
        let (can_move, outcome) =
            (self.held(owner).is_some_and(is_whole), &self.results.outcomes()[result]);
        match (outcome.home, outcome.offer) {
            (Home::HOST, _) => {
                self.catch_up()?;
                let place = self.results.place(result, ty, shape).map_err(placed)?;
                // SAFETY: both have this shape.
                unsafe { gpu.download(place, address, bytes) }?;
            }
            // A buffer that the result would fill takes its memory in place of a copy.
            (_, Some((place, room))) if !(can_move && room == len) => {
                // SAFETY: the storage has room for this shape.
                unsafe { gpu.copy(place as u64, address, bytes) }?
            }
            _ => {
                let whole = self.held(owner).filter(|_| can_move);
                let source = Argument {
                    bits: gpu.home().0,
                    data: address as *const u8,
                    shape: Default::default(),
                };
                // SAFETY: the source is the array.
                let copy = || unsafe { gpu.fetch(&source, ty, len) }.map_err(placed);
                let mut block = whole.and_then(|held| held.block.take()).map_or_else(copy, Ok)?;
                (block.ty, block.len) = (ty, len);
                self.results.set_remote(result, Box::new(block));
            }
        }
        self.release(owner);
        Ok(())
    }

    pub(super) fn array_helper(
        &mut self,
        name: &str,
        ty: ScalarType,
        arguments: &[i64],
    ) -> Result<i64, Stop> {
        let gpu = &self.program.gpu;
        match (name, arguments) {
            ("argument_data", &[number, rank]) => {
                return Ok(self.argument_data(&self.argument(number), ty, rank as usize)? as i64);
            }
            ("argument_extent", &[number, axis]) => {
                return Ok(self.argument(number).shape[axis as usize]);
            }
            ("allocate", &[check, count, size, ref result @ ..]) => {
                return Ok(self.allocate(
                    check,
                    count as usize,
                    size as usize,
                    result.first().map(|&result| result as usize),
                )?);
            }
            ("data", &[owner]) => return Ok(self.own(owner).address as i64),
            ("is_shared", &[owner]) => {
                return Ok(self.held(owner).is_none_or(|held| held.holders > 1).into());
            }
            ("is_canonical", &[owner]) => {
                return Ok(self.held(owner).is_some_and(|held| held.is_canonical).into());
            }
            ("peek", &[address, index]) => {
                let mut word = 0i64;
                self.catch_up()?;
                // SAFETY: the plan has checked the index.
                unsafe { gpu.download((&raw mut word).cast(), (address + 8 * index) as u64, 8) }?;
                return Ok(word);
            }
            ("retain", &[owner]) => self.held(owner).into_iter().for_each(|held| held.holders += 1),
            ("release", &[owner]) => self.release(owner),
            ("taint", &[owner]) => self.own(owner).is_canonical = false,
            ("zero", &[owner]) => {
                // SAFETY: the array is the plan's own.

                unsafe { gpu.clear(self.own(owner).address, self.own(owner).bytes) }?
            }
            ("copy", &[owner, source, address]) => {
                self.own(owner).is_canonical =
                    self.held(source).is_some_and(|held| held.is_canonical);
                // SAFETY: the array is new, and as long as its source.
                unsafe {
                    gpu.copy(self.own(owner).address, address as u64, self.own(owner).bytes)
                }?;
            }
            ("give_array", &[result, owner, address, ref shape @ ..]) => {
                self.give_array(result as usize, owner, address as u64, shape)?
            }
            _ => unreachable!("a host plan has no helper `{name}` of {arguments:?}"),
        }
        Ok(0)
    }
}
