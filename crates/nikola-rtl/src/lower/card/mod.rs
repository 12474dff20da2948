//! Lowering for a card. Each array lies in its memory, and each outermost sweep is a *pass* that reads
//! and writes there. Passes run one after another, each as a step of its own. Addresses and sizes are
//! steady nodes, so a branch round a pass only empties it, and only a loop needs the steps to jump.

mod blocks;
mod constants;
mod liveness;
mod loops;
mod reads;
mod registers;
mod rows;
mod runs;
mod scatters;
mod steps;
mod turns;
mod work;
mod writes;

pub use blocks::Block;
pub use constants::{Constant, Place};
pub use steps::{Client, PortKind, Sequence, Step};
pub use work::{Axis, Source, Task, Work};

use super::{Binding, Lowerer, Settings};
use crate::card::Card;
use crate::card::shell::{self, Clock};
use crate::graph::{NodeId, Range};
use crate::netlist::Logic;
use crate::rates::ReadKey;
use constants::Constants;
use liveness::Liveness;
use nikola_core::ir::{Function, Map, OpId, Set, ValueId};
use nikola_lang::Result;

const ADDRESS_BITS: u32 = 46;
const ADDRESSES: Range = Range(0, (1 << ADDRESS_BITS) - 1);
/// The log2 of a line's bytes.
const LINE_LEVEL: i32 = 6;

pub struct Memory {
    liveness: Liveness,
    /// The room that the job is given, and the end of what it has taken outside any loop.
    room: [NodeId; 2],
    top: NodeId,
    /// What a new block in a loop must keep clear of.
    held: Vec<Block>,
    /// The open loops of passes, each with its count if it has one.
    loops: Vec<Option<NodeId>>,
    rows: Map<ValueId, rows::Row>,
    pub constants: Constants,
    /// The node of each argument register, and the wire that feeds it.
    pub arguments: Vec<(NodeId, Logic)>,
    /// The result registers that follow the fault's.
    pub results: Vec<Logic>,
    pub is_overwritten: Vec<bool>,
    /// The last is the open one.
    pub steps: Vec<Step>,
    /// For a node that only a job can tell, one that a forecast may take in its place, and whether
    /// that is a guess.
    pub stand_ins: Map<NodeId, (NodeId, bool)>,
}

/// Lowers a function whose math is expanded. Each of `packed` is a group of flat results.
pub fn lower<'f>(
    function: &'f Function,
    (settings, card): (Settings, Card),
    none_buffered: &'f Set<ReadKey>,
    packed: &[(OpId, std::ops::Range<usize>)],
) -> Result<(Lowerer<'f>, Clock)> {
    let mut lowerer = Lowerer::new(function, settings, none_buffered);
    let (clock, zero) = (shell::clock(&mut lowerer.graph.netlist), lowerer.graph.constant(0));
    lowerer.memory = Some(Memory {
        liveness: Liveness::of(function),
        room: [zero; 2],
        top: zero,
        held: Vec::new(),
        loops: Vec::new(),
        rows: Map::default(),
        constants: Constants::new(card),
        arguments: Vec::new(),
        results: Vec::new(),
        is_overwritten: vec![false; function.body().params.len()],
        steps: Vec::new(),
        stand_ins: Map::default(),
    });
    lowerer.begin_step();
    lowerer.argument_registers();
    lowerer.ops(&function.body().ops)?;
    lowerer.result_registers(packed)?;
    Ok((lowerer, clock))
}

impl Lowerer<'_> {
    fn memory(&mut self) -> &mut Memory {
        self.memory.as_mut().expect("this is a kernel")
    }

    pub fn take_memory(&mut self) -> Memory {
        self.memory.take().expect("this is a kernel")
    }

    /// The array that `value` is, if it has been made.
    fn made(&self, value: ValueId) -> Option<&super::Array> {
        match self.bindings[value.index()] {
            Some(Binding::Array(array)) => Some(&self.arrays[array.index()]),
            _ => None,
        }
    }

    pub(super) fn before_making_arrays(&mut self, id: OpId) {
        if self.context.stage.is_some() {
            return self.check_rows(id);
        }
        let needed = self.memory().liveness.during(id);
        let blocks = needed.into_iter().filter_map(|array| self.made(array)?.block);
        self.memory().held = blocks.filter(|block| block.is_in_loop).collect();
    }
}
