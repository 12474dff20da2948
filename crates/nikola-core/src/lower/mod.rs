//! Lowering: from the array IR to the kernel IR, with one element in each lane of a vector.
//!
//! An outermost sweep becomes a launch. An innermost one gets the lanes, and its body is written
//! twice. The *fast* copy takes several vectors at a time and assumes that all is well: where a
//! check fails or an index nears an edge, it gives up before it has had any effect. The *careful*
//! copy takes one vector at most, under a mask, and handles ends of rows, edges and failures.
//!
//! In a *nest* the outer sweep has the lanes in place of the inner ones, and a *chain* of sweeps
//! runs as one launch. `schedule` chooses among these.
//!
//! Code under a mask runs only while some lane is active, so what is the same in all lanes is
//! plain scalar code there too.

mod arithmetic;
mod arrays;
mod chain;
mod checks;
mod compare;
mod constants;
mod control;
mod convert;
mod explain;
mod gather;
mod groups;
mod interior;
mod lanes;
mod load;
mod loops;
mod nearby;
mod nest;
mod prefetch;
mod results;
mod reuse;
mod rows;
mod runs;
mod schedule;
mod sinks;
mod sort;
mod sweep;
mod tasks;
mod transposed;

use crate::analysis::{ConstantPanel, Dependence, Fact, Lifetimes};
use crate::backend::Math;
use crate::ir::{Check, Data, Function, Map, Op, OpId, OpKind, RegionId, Set, SiteId, ValueId};
use crate::kernel::{Block, Code, Expr, Var, Writer, prune};
use arrays::{Array, Destination};
use chain::Chain;
pub use constants::Packing;
use explain::Notes;
use lanes::{Group, Lanes};
use nikola_lang::Result;
use schedule::Nest;
use std::rc::Rc;
use std::sync::Arc;

/// A program in the kernel IR.
pub struct Lowered {
    pub main: Block,
    /// The meaning of each failure number.
    pub checks: Vec<(Check, SiteId)>,
    /// The constant arrays, which it takes after its arguments.
    pub constants: Vec<Arc<Data>>,
    pub explanation: String,
    pub keeps_program_order: bool,
}

/// Lowers a function whose math is expanded, for vectors of `width` bytes.
pub fn lower(function: &Function, width: usize, math: Math, packing: Packing) -> Result<Lowered> {
    schedule::check_code_size(function)?;
    let (function, destinations) = results::give_arrays_their_own_writers(function);
    let lifetimes = &Lifetimes::of(&function);
    let chains = &chain::chains(&function, lifetimes);
    let writes_result =
        |chain: &Chain| chain.outputs.iter().any(|made| destinations.contains_key(made));
    let keeps_program_order = !chains.values().any(writes_result);
    let mut lowerer = Lowerer {
        function: &function,
        width,
        math,
        packing,
        constants: Vec::new(),
        packed_panels: Map::default(),
        packed_copies: Map::default(),
        varies: Dependence::within_sweeps(&function)
            .downstream_of(schedule::lane_sources(&function)),
        bindings: vec![None; function.value_count()],
        destinations,
        lifetimes,
        chains,
        scratch: Vec::new(),
        handed: &[],
        dying: &[],
        nest: None,
        facts: Set::default(),

        vector_lanes: 1,
        prefetch: None,
        coming_rows: Vec::new(),
        tile_columns: Map::default(),
        is_second_choice: false,
        is_unbroken: false,
        kernel_start: None,
        group: Group::SCALAR,
        code: Code::default(),
        checks: Map::default(),
        notes: Notes::default(),
    };
    lowerer.program();
    prune(&mut lowerer.code.block, lowerer.code.var_count);
    let constants = constants::still_read(lowerer.constants, &lowerer.code.block, packing);
    let mut checks: Vec<_> = lowerer.checks.into_iter().collect();
    checks.sort_by_key(|&(_, number)| number);
    let checks = checks.into_iter().map(|(check, _)| check).collect();
    Ok(Lowered {
        main: lowerer.code.block,
        checks,
        constants,
        explanation: lowerer.notes.finish(),
        keeps_program_order,
    })
}

/// What a value of the IR is in the kernel IR.
#[derive(Clone)]
enum Binding {
    Lanes(Lanes),
    Array(Array),
}

struct Lowerer<'f> {
    function: &'f Function,
    /// Bytes in a vector.
    width: usize,
    math: Math,
    packing: Packing,
    constants: Vec<(Var, Arc<Data>)>,
    /// The panels that are packed already, each as that of the first tile.
    packed_panels: Map<ValueId, Array>,
    /// By panel and width, for products that share their weights.
    packed_copies: Map<(ConstantPanel<'f>, usize), Arc<Data>>,
    /// Whether each value may differ from lane to lane.
    varies: Vec<bool>,
    bindings: Vec<Option<Binding>>,
    /// Where the arrays go that have a place waiting for them.
    destinations: Map<ValueId, Destination>,
    lifetimes: &'f Lifetimes,
    chains: &'f Map<OpId, Chain>,
    /// The arrays that the operation being lowered takes over from its region.
    handed: &'f [ValueId],
    /// The other arrays that it is the last to use.
    dying: &'f [ValueId],
    /// The memory to release at the end of the current sweep or task.
    scratch: Vec<Array>,
    /// Inside a launch, its first value. Arrays from before that are only borrowed.
    kernel_start: Option<ValueId>,
    group: Group,
    /// The lanes in one vector of the current sweep.
    vector_lanes: usize,
    /// The nest that is being written with the lanes on its outer sweep.
    nest: Option<Rc<Nest>>,
    /// What the loads of the current sweep ask for early.
    prefetch: Option<prefetch::Prefetch>,
    /// In a chain's last stage, the starts of the rows that its first stage will read next.
    coming_rows: Vec<Var>,
    /// Where the lanes of each load lie that was read ahead in a tile.
    tile_columns: Map<ValueId, Expr>,
    /// Whether this code runs only where a nest does not suit its first schedule.
    is_second_choice: bool,
    /// Whether the fast copy, as far as it is written, leaves the careful one only the end of its row.
    is_unbroken: bool,
    /// What holds in the interiors of the open loops.
    facts: Set<Fact>,

    code: Code,
    checks: Map<(Check, SiteId), usize>,
    notes: Notes,
}

impl Writer for Lowerer<'_> {
    fn code(&mut self) -> &mut Code {
        &mut self.code
    }
}

impl Binding {
    fn into_array(self) -> Array {
        match self {
            Self::Array(array) => array,
            Self::Lanes(_) => unreachable!("the verifier found an array here"),
        }
    }

    fn into_lanes(self) -> Lanes {
        match self {
            Self::Lanes(lanes) => lanes,
            Self::Array(_) => unreachable!("the verifier found a scalar here"),
        }
    }
}

impl Lowerer<'_> {
    fn binding(&self, value: ValueId) -> Binding {
        match (self.function.as_constant(value), &self.bindings[value.index()]) {
            (Some(constant), _) => Binding::Lanes(Lanes::constant(constant)),
            (_, Some(Binding::Array(array)))
                if self.kernel_start.is_some_and(|start| value < start) =>
            {
                Binding::Array(array.borrowed())
            }
            (_, binding) => binding.clone().expect("a value is lowered before its use"),
        }
    }

    fn lanes(&self, value: ValueId) -> Lanes {
        self.binding(value).into_lanes()
    }

    fn all_lanes(&self, values: &[ValueId]) -> Vec<Lanes> {
        values.iter().map(|&value| self.lanes(value)).collect()
    }

    fn bind(
        &mut self,
        values: impl IntoIterator<Item = ValueId>,
        bindings: impl IntoIterator<Item = Binding>,
    ) {
        for (value, binding) in values.into_iter().zip(bindings) {
            self.bindings[value.index()] = Some(binding);
        }
    }

    /// The values of scalars in scalar code.
    fn scalars(&self, values: &[ValueId]) -> Vec<Expr> {
        values.iter().map(|&value| self.lanes(value).scalar()).collect()
    }

    /// Lowers a region whose parameters are bound, and gives its yields, each array with a
    /// reference of its own.
    fn region(&mut self, region: RegionId) -> Vec<Binding> {
        let (function, lifetimes, outer) = (self.function, self.lifetimes, self.handed);
        self.release_all(lifetimes.unused(region));
        let mut rest = &function[region].ops[..];
        while let Some(&id) = rest.first() {
            (self.handed, self.dying) = (lifetimes.handed_to(id), lifetimes.dead_after(id));
            let (op, mut length) = (&function[id], 1);
            match self.chains.get(&id) {
                Some(chain) if !chain.is_loop => {
                    self.chain(chain);
                    length = chain.ops.len();
                }
                chain => {
                    let results = match chain {
                        Some(chain) => self.chained_loop(op, chain),
                        None => self.op(op),
                    };
                    self.bind(op.results(), results);
                }
            }
            let done = rest.split_off(..length).expect("a chain lies in one region");
            done.iter().for_each(|&id| self.release_all(lifetimes.dead_after(id)));
        }
        self.handed = lifetimes.handed_out(region);
        let yields = self.take(&function[region].yields);
        self.handed = outer;
        yields
    }

    /// Lowers operations that neither take over an array nor let one go.
    fn scalar_ops(&mut self, ops: &[OpId]) {
        let (function, outer) = (self.function, std::mem::take(&mut self.handed));
        for &id in ops {
            self.dying = &[];
            let results = self.op(&function[id]);
            self.bind(function[id].results(), results);
        }
        self.handed = outer;
    }

    /// Whether `value` may differ from lane to lane.
    fn is_varying(&self, value: ValueId) -> bool {
        self.nest.as_ref().map_or(self.varies[value.index()], |nest| nest.varying.contains(&value))
    }

    /// Lowers a region of scalars.
    fn apply_region(
        &mut self,
        region: RegionId,
        params: impl IntoIterator<Item = Lanes>,
    ) -> Vec<Lanes> {
        self.bind(
            self.function[region].params.iter().copied(),
            params.into_iter().map(Binding::Lanes),
        );
        self.region(region).into_iter().map(Binding::into_lanes).collect()
    }

    fn op(&mut self, op: &Op) -> Vec<Binding> {
        let lanes = match &op.kind {
            OpKind::Scalar(scalar) => self.scalar_op(*scalar, op),
            OpKind::Require(check) => self.require(check, op),
            OpKind::Extent(axis) => Lanes::index(self.array(op.operands[0]).extents[*axis].clone()),
            OpKind::Load => self.load(op),
            OpKind::Reshape => return vec![Binding::Array(self.reshape(op))],
            OpKind::Sort { order } => return vec![Binding::Array(self.sort(op, *order))],
            OpKind::Data(_) => return vec![self.binding(op.result(0))],
            OpKind::Print(_) => unreachable!("prints are removed before lowering"),
            OpKind::If => return self.conditional(op),
            OpKind::For | OpKind::While => return self.repeat(op),
            OpKind::Sweep { .. } => return self.sweep(op),
        };
        vec![Binding::Lanes(lanes)]
    }
}
