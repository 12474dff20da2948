//! Kernels for an FPGA card with memory: what [`Device::with_card`] gives, and what a host needs.

mod counts;
mod layout;
mod packer;
mod prediction;

pub use counts::Counts;
pub use layout::{Layout, Record, Run};
pub use packer::{Job, Packer};
pub use prediction::{Prediction, Transfer};

use crate::{Card, Compiled, Device, Error, ErrorKind, Fpga, Input, Result};
use nikola_lang::at_caller;
use nikola_lang::host::Arguments;
use nikola_rtl::host::{CardBackend, CardPlan};
use nikola_rtl::{Bench, RtlBackend};
use std::any::Any;
use std::sync::Arc;

impl Device<Fpga> {
    /// Makes each program a whole kernel, whose arrays lie in the memory of such a card. The device
    /// gets a simulated card of its own, which its clones, programs and buffers share. `compile`
    /// refuses a card with a setting out of its range.
    #[must_use]
    pub fn with_card(mut self, card: Card) -> Self {
        let old: &dyn Any = &*self.backend;
        let bench: Option<&Bench> = (old.downcast_ref::<RtlBackend>().map(|old| &old.bench))
            .or_else(|| old.downcast_ref::<CardBackend>().map(|old| &old.bench));
        self.backend = Arc::new(CardBackend::new(card, bench.cloned().unwrap_or_default()));
        self
    }

    /// Stores each array result as [records](Record): all the fields of an element together, with no
    /// gaps, and a `bool` in one bit. `compile` refuses this without a card.
    #[must_use]
    pub fn with_packed_results(mut self) -> Self {
        self.options.packs_results = true;
        self
    }
}

impl<Sig> Compiled<Fpga, Sig> {
    /// Where everything lies on the card, and the kernel's registers. It is an error without a card.
    #[track_caller]
    pub fn layout(&self) -> Result<Layout> {
        at_caller(|| Ok(Layout(self.card_plan()?.layout.clone())))
    }

    /// What was counted in the last job that this kernel, or a clone of it, ran in simulation, even
    /// one that failed. There is none without a card.
    pub fn last_job(&self) -> Option<Counts> {
        CardPlan::of(self.artifact())?.last_job().map(Counts)
    }

    fn card_plan(&self) -> Result<&CardPlan> {
        let message = "this design has streams and no memory: compile it on a device `with_card`";
        CardPlan::of(self.artifact()).ok_or_else(|| Error::new(ErrorKind::Unavailable, message))
    }
}

macro_rules! predict {
    ($($A:ident $a:ident)*) => {
        #[allow(clippy::too_many_arguments, reason = "a program has up to 12")]
        impl<O, $($A),*> Compiled<Fpga, fn($($A),*) -> O> {
            /// What a job with these arguments would take, on a card that holds nothing else. It
            /// looks only at scalars and shapes, and needs no tool. It is an error without a card.
            #[track_caller]
            pub fn predict(&self, $($a: impl Input<Fpga, $A>),*) -> Result<Prediction> {
                at_caller(|| self.card_plan()?.predict(lend!($($a)*).as_slice()).map(Prediction::new))
            }
        }
    };
}
each_arity!(predict);
