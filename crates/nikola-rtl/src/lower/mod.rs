//! Lowering: from the array IR to the dataflow graph.
//!
//! Each outermost sweep or loop is a *stage*. It starts once the scalars and tables that it needs
//! are there, *walks* its indices a beat at a time, and sends each beat down a chain of segments to
//! its sinks. An array is a stream from the stage that makes it to those that read it in order, and
//! a table for any other. An innermost sweep has the lanes; all round it go an element at a time.
//!
//! Both arms of a branch run, each with the lanes that are `active` in it. Only checks heed that.

mod access;
mod branches;
pub mod card;
mod checks;
mod floats;
mod folds;
mod integers;
mod job;
mod loops;
mod ports;
mod reads;
mod scalars;
mod sinks;
mod stages;
mod streams;
mod tables;
mod walk;
mod windows;

pub use job::{Job, first_report};
pub use stages::Stage;
pub use streams::{Reader, Stream, StreamId};

use crate::design::Fault;
use crate::graph::{Graph, NodeId};
use crate::netlist::Logic;
use crate::rates::{Rates, ReadKey};
use card::{Block, Memory};
use checks::Traps;
use nikola_core::ir::{
    Check, Data, Function, Map, Op, OpId, OpKind, RegionId, Set, SiteId, ValueId,
};
use nikola_lang::{Error, ErrorKind, Result};
use stages::Context;
use std::sync::Arc;
use tables::Table;

/// The most nodes in a design, which is far more than any chip holds.
const MAX_NODES: usize = 1 << 20;
/// Connecting stages takes time in the square of their number.
const MAX_STAGES: usize = 1024;

#[derive(Clone, Copy)]
pub struct Settings {
    pub lanes: usize,
    pub max_width: usize,
    /// The most elements in a table, and whether the user said so.
    pub max_length: usize,
    pub is_length_stated: bool,
}

/// A node for each lane, or one for them all.
type Lanes = Vec<NodeId>;

nikola_lang::table_id!(ArrayId);

#[derive(Clone)]
enum Binding {
    Scalar(Lanes),
    Array(ArrayId),
}

/// It has at least one of its forms. The others are made from that when they are needed.
#[derive(Clone, Default)]
struct Array {
    extents: Vec<NodeId>,
    stream: Option<StreamId>,
    table: Option<Table>,
    data: Option<Arc<Data>>,
    block: Option<Block>,
    /// Whether its length is known only once its stream has ended.
    is_open_ended: bool,
    /// Whether the branch that makes it is taken. If not, its stream is empty and its extents are junk.
    exists: NodeId,
}

pub struct Lowerer<'f> {
    function: &'f Function,
    pub settings: Settings,
    /// The reads that must come from a table, though they are in order.
    buffered: &'f Set<ReadKey>,
    uses: Vec<u32>,
    pub graph: Graph,
    /// What a kernel has, and a core has not.
    memory: Option<Memory>,
    bindings: Vec<Option<Binding>>,
    arrays: Vec<Array>,
    pub streams: Vec<Stream>,
    pub stages: Vec<Stage>,
    /// The wire of each event, and the stage that it ends.
    pub events: Vec<(Logic, usize)>,
    pub rates: Rates,
    context: Context,
    /// For steady nodes that a check has shown equal to an earlier one, that one.
    equals: Map<NodeId, NodeId>,
    pub checks: Vec<(Check, SiteId)>,
    pub faults: Vec<Fault>,
    traps: Traps,
    pub notes: Vec<String>,
}

/// Lowers a function whose math is expanded. Its streams are not connected yet.
pub fn lower<'f>(
    function: &'f Function,
    settings: Settings,
    buffered: &'f Set<ReadKey>,
) -> Result<(Lowerer<'f>, Job)> {
    let mut lowerer = Lowerer::new(function, settings, buffered);
    let mut job = Job::new(&mut lowerer.graph);
    lowerer.parameters(&mut job);
    lowerer.ops(&function.body().ops)?;
    lowerer.results(&mut job)?;
    Ok((lowerer, job))
}

pub fn refusal(function: &Function, site: SiteId, what: &str, why: &str) -> Error {
    Error::new(ErrorKind::Limit, format!("`Fpga` cannot stream {what}: {why}"))
        .at(function.sites.get(site).clone())
}

/// The node of one lane.
fn lane(lanes: &[NodeId], number: usize) -> NodeId {
    lanes[number % lanes.len()]
}

impl<'f> Lowerer<'f> {
    fn new(function: &'f Function, settings: Settings, buffered: &'f Set<ReadKey>) -> Self {
        let mut graph = Graph::new();
        Self {
            function,
            settings,
            buffered,
            uses: function.use_counts(),
            context: Context::new(None, graph.constant(1)),
            graph,
            memory: None,
            bindings: vec![None; function.value_count()],
            arrays: Vec::new(),
            streams: Vec::new(),
            stages: Vec::new(),
            events: Vec::new(),
            rates: Rates::default(),
            equals: Map::default(),
            checks: Vec::new(),
            faults: Vec::new(),
            traps: Traps::default(),
            notes: Vec::new(),
        }
    }

    fn refuse<T>(&self, op: &Op, what: &str, why: &str) -> Result<T> {
        Err(refusal(self.function, op.site, what, why))
    }

    /// How many elements the current code has in a beat.
    fn width(&self) -> usize {
        self.context.active.len()
    }

    fn scalar(&mut self, value: ValueId) -> Lanes {
        match (self.function.as_constant(value), &self.bindings[value.index()]) {
            (Some(constant), _) => vec![self.literal(constant)],
            (_, Some(Binding::Scalar(lanes))) => lanes.clone(),
            _ => unreachable!("the verifier found a scalar here"),
        }
    }

    /// Scalars that are the same in all lanes.
    fn singles(&mut self, values: &[ValueId]) -> Vec<NodeId> {
        values.iter().map(|&value| self.scalar(value)[0]).collect()
    }

    fn array(&self, value: ValueId) -> ArrayId {
        match self.bindings[value.index()] {
            Some(Binding::Array(array)) => array,
            _ => unreachable!("the verifier found an array here"),
        }
    }

    fn extents(&self, array: ValueId) -> Vec<NodeId> {
        self.arrays[self.array(array).index()].extents.clone()
    }

    fn bind(&mut self, value: ValueId, lanes: Lanes) {
        self.bindings[value.index()] = Some(Binding::Scalar(lanes));
    }

    fn bind_singles(&mut self, values: impl IntoIterator<Item = ValueId>, nodes: &[NodeId]) {
        values.into_iter().zip(nodes).for_each(|(value, &node)| self.bind(value, vec![node]));
    }

    fn bind_array(&mut self, value: ValueId, array: Array) {
        self.arrays.push(Array { exists: self.context.is_reached(), ..array });
        self.bindings[value.index()] = Some(Binding::Array(ArrayId::new(self.arrays.len() - 1)));
    }

    /// `make` for each lane of `operands`, or once if they are the same in all.
    fn each_lane(
        &mut self,
        operands: &[Lanes],
        mut make: impl FnMut(&mut Self, &[NodeId]) -> NodeId,
    ) -> Lanes {
        let count = operands.iter().map(Vec::len).max().unwrap_or(1);
        let of_lane = |number| operands.iter().map(|lanes| lane(lanes, number)).collect::<Vec<_>>();
        (0..count).map(|number| make(self, &of_lane(number))).collect()
    }

    fn ops(&mut self, ops: &[OpId]) -> Result<()> {
        let skipped = self.absorbed(ops);
        for &id in ops.iter().filter(|id| !skipped.contains(id)) {
            self.op(id, &skipped)?;
            if self.stages.len() > MAX_STAGES {
                let why = format!("it has over {MAX_STAGES} stages");
                return self.refuse(&self.function[id], "this program", &why);
            }
            if self.graph.nodes.len() > MAX_NODES {
                let why = format!(
                    "the design has over {MAX_NODES} operators; use fewer lanes, or a loop"
                );
                return self.refuse(&self.function[id], "this program", &why);
            }
        }
        Ok(())
    }

    /// Lowers a region whose parameters are bound, and gives its yields. An array has no lanes.
    fn region(&mut self, region: RegionId) -> Result<Vec<Lanes>> {
        let region = &self.function[region];
        self.ops(&region.ops)?;
        let lanes = |&value| {
            if self.function.ty(value).is_array() { Lanes::new() } else { self.scalar(value) }
        };
        Ok(region.yields.iter().map(lanes).collect())
    }

    fn op(&mut self, id: OpId, absorbed: &Set<OpId>) -> Result<()> {
        let (function, op) = (self.function, &self.function[id]);
        let makes_array = op.results().any(|result| function.ty(result).is_array());
        if makes_array && self.memory.is_some() {
            self.before_making_arrays(id);
        }
        let lanes = match &op.kind {
            OpKind::Data(data) => {
                let extents = vec![self.graph.constant(data.elements().len() as i128)];
                self.bind_array(
                    op.result(0),
                    Array { extents, data: Some(data.clone()), ..Array::default() },
                );
                return Ok(());
            }
            OpKind::Sort { .. } => {
                return self.refuse(op, "`sort`", "its first result needs the whole array");
            }
            _ if makes_array && self.context.stage.is_some() && !self.is_awaited_row(op) => {
                let why = "it would need memory for each element; reduce it where it is made, or use `generate` on all axes";
                return self.refuse(
                    op,
                    "an array that is made inside another's element or in a loop",
                    why,
                );
            }
            OpKind::Scalar(scalar) => self.scalar_op(*scalar, op, absorbed)?,
            OpKind::Require(check) => self.require(check, op),
            OpKind::Extent(axis) => vec![self.extents(op.operands[0])[*axis]],
            OpKind::Load => self.load(id)?,
            OpKind::Reshape => return self.reshape(id),
            OpKind::Print(_) => unreachable!("prints are removed before lowering"),
            OpKind::If => return self.branch(id),
            OpKind::For | OpKind::While => return self.repeat(id),
            OpKind::Sweep { .. } => return self.sweep(id),
        };
        self.bind(op.result(0), lanes);
        Ok(())
    }
}
