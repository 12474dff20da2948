//! A whole random program, with the inputs to try it on.

use crate::common::data::Data;
use crate::inputs::{Param, random_inputs};
use crate::maker::{Made, Maker, Setting, Want};
use crate::productions;
use fastrand::Rng;
use nikola_core::ir::Function;
use nikola_core::reify::reify;
use nikola_lang::library::{Traced, Value};
use nikola_lang::table::{ScalarType, Type};
use nikola_lang::trace::{Trace, record};
use std::collections::BTreeSet;
use std::panic::Location;
use std::rc::Rc;

pub struct Program {
    pub trace: Trace,
    pub function: Function,
    pub inputs: Vec<Vec<Data>>,
    /// The key and the production of each step that made it, parents first.
    pub steps: Vec<(u64, &'static str)>,
}

/// How large a program and its inputs are.
#[derive(Clone, Copy)]
pub struct Scale {
    /// The most elements in an input.
    room: usize,
    /// The most times that one operation runs.
    allowance: usize,
    fuel: usize,
    runs: usize,
    /// Whether the seed names an array operation, whose result is the only one.
    takes_turns: bool,
}

impl Scale {
    /// Quick to interpret.
    pub const TINY: Self = Self { room: 9, allowance: 200, fuel: 30, runs: 3, takes_turns: false };
    /// Around each width of vector, with room for deep nests.
    pub const VECTORS: Self =
        Self { room: 130, allowance: 3000, fuel: 30, runs: 6, takes_turns: false };
    /// Long programs, which get other schedules, and are cut into several functions.
    pub const LONG: Self =
        Self { room: 70, allowance: 300, fuel: 150, runs: 4, takes_turns: false };
    /// Around each strip and group of vectors.
    pub const GROUPS: Self =
        Self { room: 4100, allowance: 17_000, fuel: 16, runs: 4, takes_turns: false };
    /// Enough for several threads.
    pub const TASKS: Self =
        Self { room: 132_000, allowance: 264_000, fuel: 8, runs: 2, takes_turns: false };
    /// Each array operation in turn, and quick to interpret.
    pub const EACH_TINY: Self = Self { fuel: 8, runs: 4, takes_turns: true, ..Self::TINY };
    /// Each array operation in turn, on many sizes. Short programs are quick to compile.
    pub const EACH_SMALL: Self =
        Self { room: 600, allowance: 3000, fuel: 6, runs: 16, takes_turns: true };
    /// Each array operation in turn, around the blocks of bins and the limits of sorting.
    pub const EACH_LARGE: Self = Self { fuel: 4, runs: 3, takes_turns: true, ..Self::TASKS };
}

fn random_params(rng: &mut Rng, palette: &[ScalarType], room: usize) -> Vec<Param> {
    let high_rank = [2, 2, 2, 3][rng.usize(..4)];
    // The count, rank and room of each family.
    let families = [(3, 0, 1), (3, 1, room), (1, 1, room.min(18)), (2, high_rank, room)];
    let mut params = Vec::new();
    for (family, (count, rank, room)) in (0..).zip(families) {
        for _ in 0..count {
            let ty = Type::new(palette[rng.usize(..palette.len())], rank);
            params.push(Param { ty, room, family });
        }
    }
    params
}

fn take_turn(maker: &mut Maker, seed: u64, room: usize) -> Traced<Value> {
    let all: Vec<_> = productions::of_whole_arrays().collect();
    let (production, scalar) = (all[seed as usize % all.len()], maker.any_type());
    let mut types = std::iter::repeat_with(|| Type::new(scalar, maker.any_rank()));
    let ty = types.find(|&ty| (production.fits)(ty)).unwrap();
    Ok(maker.make_by(Want { ty, room }, Some(production))?.value)
}

impl Program {
    /// The program of `seed`, less the steps that are `pruned`.
    pub fn new(seed: u64, scale: Scale, pruned: &BTreeSet<u64>) -> Self {
        let mut rng = Rng::with_seed(seed);
        let palette: Vec<_> =
            (0..rng.usize(1..5)).map(|_| rng.choice(ScalarType::ALL).unwrap()).collect();
        let params = random_params(&mut rng, &palette, scale.room);
        let inputs = (0..scale.runs).map(|_| random_inputs(&mut rng, &params)).collect();
        let (is_reckless, fuel) = (rng.u8(..5) < 2, rng.usize(scale.fuel / 4..=scale.fuel));
        let setting =
            Setting { palette, is_reckless, pruned: pruned.clone(), steps: <_>::default() };
        let setting = Rc::new(setting);
        let mut maker = Maker::new(rng, setting.clone(), fuel, scale.allowance);

        let types: Vec<_> = params.iter().map(|param| param.ty).collect();
        let trace = record(Location::caller().into(), &types, |values| {
            for (&value, &Param { room, family, .. }) in values.iter().zip(&params) {
                maker.learn(Made { value, room, family });
            }
            if scale.takes_turns {
                return Ok(vec![take_turn(&mut maker, seed, scale.room)?]);
            }
            let count = maker.rng.usize(1..5);
            let result = |_| {
                let rank = if maker.chance(30) { 0 } else { maker.any_rank() };
                let want = Want { ty: Type::new(maker.any_type(), rank), room: scale.room };
                Ok(maker.make(want)?.value)
            };
            (0..count).map(result).collect()
        });
        let trace = trace.unwrap();
        Self { function: reify(&trace), trace, inputs, steps: setting.steps.take() }
    }
}
