//! The passes, each from IR to IR, and the order that they run in.
//!
//! No pass may lose a failure that a result depends on, or make one where the program had none.

mod contract;
mod cut;
mod dead_code;
mod delay;
mod expand;
mod flatten;
mod fuse;
mod hoist;
mod merge;
mod narrow;
mod pack;
mod quiet;
mod record;
mod simplify;
mod split;

use crate::backend::{Math, Options};
use crate::ir::{Function, verify};
pub use cut::MAX_ROWS;
use nikola_lang::{Error, ErrorKind, Result};
pub use record::record;
use simplify::{Rules, simplify};

#[derive(Clone, Copy)]
pub struct Pass {
    pub name: &'static str,
    /// Gives `None` when it finds nothing to do.
    run: fn(&Function) -> Option<Function>,
}

macro_rules! passes {
    ($($constant:ident $name:literal $run:expr;)*) => {
        $(pub const $constant: Pass = Pass { name: $name, run: $run };)*
        pub const ALL: &[Pass] = &[$($constant),*];
    };
}

passes! {
    FOLD "fold" |function| Some(simplify(function, Rules { fold: true, ..Rules::NONE }));
    CSE "cse" |function| Some(simplify(function, Rules { share: true, ..Rules::NONE }));
    PEEPHOLE "peephole" |function| Some(simplify(function, Rules { peephole: true, ..Rules::NONE }));
    SIMPLIFY "simplify" |function| Some(simplify(function, Rules::ALL));
    DEAD_CODE "dce" dead_code::remove_dead_code;
    FUSE "fuse" fuse::fuse;
    PAIR "pair" fuse::fuse_stencil_pairs;
    STAGE "stage" fuse::fuse_stages;
    PASSES "passes" fuse::fuse_passes;
    RECOMPUTE "recompute" fuse::fuse_inner_maps;
    MERGE "merge" merge::merge;
    HOIST "hoist" hoist::hoist;
    DELAY "delay" delay::delay_updates;
    CONTRACT "contract" contract::contract;
    EXPAND "expand" expand::expand;
    FLATTEN "flatten" flatten::flatten_products;
    JOIN "join" flatten::flatten_all;
    SPLIT "split" split::split_nests;
    CUT "cut" cut::cut_loops;
    PACK "pack" |function| pack::pack(function, |_| true);
    PACK_NESTS "pack_nests" |function| pack::pack(function, |product| product.middle.is_some());
    NARROW "narrow" narrow::narrow;
    QUIET "quiet" quiet::remove_prints;
}

impl Pass {
    pub fn named(name: &str) -> Option<Self> {
        ALL.iter().copied().find(|pass| pass.name == name)
    }

    /// Runs it in place, verifies what it made, and says whether it made anything.
    pub fn apply(self, function: &mut Function) -> Result<bool> {
        let Some(rewritten) = (self.run)(function) else {
            record::note(self.name, function);
            return Ok(false);
        };
        verify(&rewritten).map_err(|why| {
            Error::new(
                ErrorKind::Internal,
                format!("a bug in nikola: after `{}`, {why}", self.name),
            )
        })?;
        *function = rewritten;
        record::note(self.name, function);
        Ok(true)
    }
}

/// Runs each of `passes`, and tidies up after those that did something.
fn run_and_tidy(function: &mut Function, passes: &[Pass]) -> Result<()> {
    for pass in passes {
        if pass.apply(function)? {
            tidy(function)?;
        }
    }
    Ok(())
}

/// The same of one that leaves work in loops which need not be there.
fn run_and_hoist(function: &mut Function, pass: Pass) -> Result<()> {
    if pass.apply(function)? {
        tidy(function)?;
        run_and_tidy(function, &[HOIST])?;
    }
    Ok(())
}

fn tidy(function: &mut Function) -> Result<()> {
    [SIMPLIFY, DEAD_CODE].iter().try_for_each(|pass| pass.apply(function).map(drop))
}

/// Improves a function for any target. Math functions keep their names.
pub fn optimise(function: Function, options: &Options) -> Result<Function> {
    improve(function, options, &[FUSE, HOIST, MERGE, DELAY])
}

/// The same for hardware, where stages pass streams to each other.
pub fn optimise_for_streams(function: Function, options: &Options) -> Result<Function> {
    improve(function, options, &[STAGE, HOIST, JOIN])
}

/// The same for hardware with memory, which has none for an array inside an element.
pub fn optimise_for_card(function: Function, options: &Options) -> Result<Function> {
    improve(function, options, &[PASSES, RECOMPUTE, HOIST, JOIN])
}

fn improve(mut function: Function, options: &Options, passes: &[Pass]) -> Result<Function> {
    if !options.unoptimised {
        tidy(&mut function)?;
        run_and_tidy(&mut function, passes)?;
        // This comes before `EXPAND`: the math functions rely on each rounding as it is written.
        if options.math == Math::Fast {
            run_and_tidy(&mut function, &[CONTRACT])?;
        }
    }
    Ok(function)
}

/// Replaces the math functions by their definitions, which leaves only what back ends implement.
pub fn expand(mut function: Function, options: &Options) -> Result<Function> {
    if EXPAND.apply(&mut function)? && !options.unoptimised {
        tidy(&mut function)?;
        run_and_tidy(&mut function, &[HOIST])?;
    }
    Ok(function)
}

/// Arranges the memory of a function for a machine with caches.
pub fn arrange(mut function: Function, options: &Options) -> Result<Function> {
    if !options.unoptimised {
        run_and_tidy(&mut function, &[FLATTEN])?;
        [CUT, PACK].into_iter().try_for_each(|pass| run_and_hoist(&mut function, pass))?;
        run_and_tidy(&mut function, &[NARROW])?;
    }
    Ok(function)
}

/// Arranges the sweeps of a function for a machine with many threads, which share inner loops.
pub fn arrange_for_teams(mut function: Function, options: &Options) -> Result<Function> {
    if !options.unoptimised {
        run_and_tidy(&mut function, &[JOIN, PAIR])?;
        run_and_hoist(&mut function, PACK_NESTS)?;
    }
    SPLIT.apply(&mut function)?;
    Ok(function)
}
