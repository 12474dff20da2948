//! What only FPGA programs offer.

use crate::{Compiled, Fpga, Input, Result};
use nikola_lang::at_caller;
use nikola_lang::host::{Arguments, Home};
use std::path::Path;

impl<Sig> Compiled<Fpga, Sig> {
    /// Writes the design into `folder`, which is made if need be: the top module as `name.v`, a file
    /// for each module that it uses, and `name.json`, which describes its ports, faults and latency.
    /// This needs no tool. Files of those names are replaced, and others are left.
    ///
    /// A kernel for a card has `layout.json`, the C header `name.h`, and each channel's image of the
    /// constants, in place of `name.json`.
    #[track_caller]
    pub fn write_design(&self, folder: impl AsRef<Path>, name: &str) -> Result<()> {
        at_caller(|| nikola_rtl::write_design(self.artifact(), folder.as_ref(), name))
    }

    fn write_with(&self, folder: &Path, name: &str, arguments: &Arguments) -> Result<()> {
        arguments.homes.iter().try_for_each(|home| home.check_reached_from(Home::HOST))?;
        // SAFETY: `Input` lays values out as `Sig` does, and its borrows keep every array alive.
        unsafe { nikola_rtl::write_testbench(self.artifact(), folder, name, arguments.as_slice()) }
    }
}

macro_rules! testbench {
    ($($A:ident $a:ident)*) => {
        #[allow(clippy::too_many_arguments, reason = "a program has up to 12")]
        impl<O, $($A),*> Compiled<Fpga, fn($($A),*) -> O> {
            /// Does what [`write_design`](Self::write_design) does, and adds `testbench/name_tb.v`,
            /// which runs these arguments through the design and checks its results against the
            /// interpreter's. If the program fails on them, that is the error, and nothing is written.
            ///
            /// The interpreter does not define the bits of [`Math::Fast`](crate::Math::Fast), so
            /// there the results are those of `call`, which needs Verilator.
            ///
            /// A kernel for a card has no testbench, and this is an error of the kind `Limit`.
            #[track_caller]
            pub fn write_testbench(&self, folder: impl AsRef<Path>, name: &str, $($a: impl Input<Fpga, $A>),*) -> Result<()> {
                at_caller(|| self.write_with(folder.as_ref(), name, &lend!($($a)*)))
            }
        }
    };
}
each_arity!(testbench);
