//! What the helper has for the `nikola` crate: the language, with no way to compile or run it.

pub use nikola_lang::staged::public::*;
pub use nikola_lang::{Buffer, Error, ErrorKind, Input, Output, Result, Returns, Tensor};
pub use nikola_macros::Elem;

nikola_lang::declare_targets! {
    Cpu in cpu;
    Cuda in cuda;
    Fpga in fpga;
    Interp in interp;
    AnyTarget in any_target;
}

pub mod prelude {
    pub use crate::{Cpu, Cuda, Elem, Fpga, Interp};
    pub use nikola_lang::prelude::*;
}

pub mod __private {
    pub use nikola_lang::for_derive::*;
    pub use nikola_lang::trace::helper;
}
