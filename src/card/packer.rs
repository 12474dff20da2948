//! For a host that drives a card itself.

use super::{Layout, Run};
use crate::compiled::{Signature, describe, fresh_results};
use crate::{Error, ErrorKind, Fpga, Input, Result, Returns, Ty};
use nikola_lang::at_caller;
use nikola_lang::host::{Arguments, Home, Results};
use nikola_rtl::layout::Packed;
use std::marker::PhantomData;
use std::{fmt, io};

/// Packs a kernel's arguments into registers and channels, and unpacks its results.
///
/// [`Layout::packer`] makes one. `Sig` is as for [`Compiled`](crate::Compiled).
pub struct Packer<Sig> {
    layout: Layout,
    signature: PhantomData<fn() -> Sig>,
}

/// What a host writes before it starts a job, on a card that holds the constants' images.
#[derive(Clone, Debug)]
pub struct Job {
    offsets: Vec<u64>,
    packed: Packed,
}

impl Layout {
    /// A packer for programs of the signature `Sig`, such as `fn(f32, Array<f32, 1>) -> f32`. It is
    /// an error if the kernel has other types.
    #[track_caller]
    pub fn packer<Sig: Signature>(&self) -> Result<Packer<Sig>> {
        let (built, declared) = (
            (self.0.parameter_types().collect::<Vec<_>>(), self.0.results.clone()),
            Sig::flat_types(),
        );
        at_caller(|| {
            if built == declared {
                return Ok(Packer { layout: self.clone(), signature: PhantomData });
            }
            let [built, declared] = [built, declared].map(|types| describe(&types.0, &types.1));
            Err(Error::new(ErrorKind::Program, format!("the kernel is {built}, not {declared}")))
        })
    }
}

impl Job {
    /// The offset and the value of each argument register.
    pub fn registers(&self) -> impl ExactSizeIterator<Item = (u64, u64)> {
        self.offsets.iter().copied().zip(self.packed.registers.iter().copied())
    }

    /// The runs that hold the array arguments, and the bytes of each.
    pub fn runs(&self) -> impl ExactSizeIterator<Item = (Run, &[u8])> {
        self.packed.pieces.iter().map(|(run, bytes)| (Run(*run), &bytes[..]))
    }
}

impl<Sig> Packer<Sig> {
    /// The offsets of the result registers, in the order in which `unpack` takes their values.
    pub fn result_registers(&self) -> Vec<u64> {
        self.layout.0.result_offsets()
    }

    fn pack_flat(&self, arguments: &Arguments) -> Result<Job> {
        arguments.homes.iter().try_for_each(|home| home.check_reached_from(Home::HOST))?;
        // SAFETY: `Input` lays values out as `Sig` does, and its borrows keep every array alive.
        let packed = unsafe { self.layout.0.pack(arguments.as_slice()) }?;
        Ok(Job { offsets: self.layout.0.argument_offsets(), packed })
    }

    fn unpack_flat<O: Ty>(
        &self,
        registers: &[u64],
        read: &mut dyn FnMut(Run, &mut [u8]) -> io::Result<()>,
    ) -> Result<Results> {
        let read = &mut |run, bytes: &mut [u8]| {
            read(Run(run), bytes).map_err(|why| {
                let message = format!("cannot read channel {}: {why}", Run(run).channel());
                Error::new(ErrorKind::Io, message)
            })
        };
        let mut results = fresh_results::<O>(Home::HOST);
        // SAFETY: the results are those of `Sig`, and bring no storage.
        unsafe { self.layout.0.unpack(registers, read, &mut results) }?;
        // The fields of one array must have one shape, which only the card's word vouches for.
        let mut ties = Vec::new();
        O::append_ties(&mut ties);
        let mut neighbours = results.outcomes().windows(2).zip(ties.iter().skip(1));
        if neighbours.any(|(pair, &is_tied)| is_tied && pair[0].shape != pair[1].shape) {
            let message = "the fields of an array result differ in shape";
            return Err(Error::new(ErrorKind::Malformed, message));
        }
        Ok(results)
    }
}

impl<Sig> Clone for Packer<Sig> {
    fn clone(&self) -> Self {
        Self { layout: self.layout.clone(), signature: PhantomData }
    }
}

impl<Sig> fmt::Debug for Packer<Sig> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Packer<{}>", std::any::type_name::<Sig>())
    }
}

macro_rules! packing {
    ($($A:ident $a:ident)*) => {
        #[allow(clippy::too_many_arguments, reason = "a program has up to 12")]
        impl<O: Returns<Fpga>, $($A),*> Packer<fn($($A),*) -> O> {
            /// Lays the arguments one after another, and leaves the rest of the card to the job.
            #[track_caller]
            pub fn pack(&self, $($a: impl Input<Fpga, $A>),*) -> Result<Job> {
                at_caller(|| self.pack_flat(&lend!($($a)*)))
            }

            /// The results of a job that is done, or its fault, as `call` gives them. `registers` are
            /// the values of the [result registers](Self::result_registers), and `read` fills its
            /// second argument with the bytes of a run.
            #[track_caller]
            pub fn unpack(
                &self,
                registers: &[u64],
                mut read: impl FnMut(Run, &mut [u8]) -> io::Result<()>,
            ) -> Result<O::Host> {
                at_caller(|| O::host(&mut self.unpack_flat::<O>(registers, &mut read)?))
            }
        }
    };
}
each_arity!(packing);
