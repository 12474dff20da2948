//! Lowering: from the array IR to a host plan and its kernels, all in the kernel IR.
//!
//! Code is written at one of three levels. The *host* runs the plan, and launches each sweep on the
//! grid. A *team* of threads runs one element of a nest: all of them compute its scalars, and they
//! share its inner sweeps. A *thread* runs all that is left. Branches, loops and counted arrays are
//! written alike at every level.

mod arrays;
mod bins;
mod cells;
mod control;
mod element;
mod explain;
mod frame;
mod heap;
mod items;
mod launch;
mod patches;
mod product;
mod residence;
mod results;
mod scalars;
mod sequence;
mod sinks;
mod sort;
mod sweep;
mod teams;
mod tiles;
mod windows;

pub use launch::Kernel;
pub use scalars::in_cpp;

use crate::Tuning;
use crate::plan::Plan;
use arrays::{Array, Destination};
use cells::Cells;
use explain::Notes;
use launch::Draft;
use nikola_core::Math;
use nikola_core::analysis::Lifetimes;
use nikola_core::interface::Interface;
use nikola_core::ir::{Check, Function, Map, Op, OpId, OpKind, RegionId, SiteId, ValueId};
use nikola_core::kernel::{Code, Expr, Kind, Var, Writer, prune};
use residence::Residence;

/// Threads in a block, as `NK_BLOCK`.
pub const BLOCK: usize = 256;

/// The width of a team that is all of the grid.
pub const WHOLE_GRID: usize = 0;

/// A launch takes about as long as one block does for `2^HUGE_LEVEL` elements.
pub const HUGE_LEVEL: u32 = 16;

pub struct Lowered {
    pub plan: Plan,
    pub kernels: Vec<Kernel>,
    pub interface: Interface,
    pub explanation: String,
}

/// Lowers a function whose math is expanded.
pub fn lower(function: &Function, math: Math, tuning: Tuning) -> Lowered {
    let (lifetimes, residence) = (&Lifetimes::of(function), &Residence::of(function));
    let mut this = Lowerer {
        function,
        math,
        tuning,
        lifetimes,
        residence,
        code: Code::default(),
        level: Level::Host,
        bindings: vec![None; function.value_count()],
        assumed: Map::default(),
        destinations: Map::default(),
        handed: &[],
        cells: Cells::new(function),
        draft: None,
        team: None,
        kernels: Vec::new(),
        checks: Map::default(),
        check_count: 0,

        demands: 0,
        loop_depth: 0,
        is_in_host_nest: false,
        notes: Notes::default(),
    };
    let constants = this.program();
    let Code { block: mut main, var_count, .. } = this.code;
    prune(&mut main, var_count);
    launch::add_guards(&mut this.kernels);
    let mut checks: Vec<_> = this.checks.into_iter().collect();
    checks.sort_by_key(|&(_, number)| number);
    Lowered {
        plan: Plan {
            main,
            var_count,
            threads: this.kernels.iter().map(|kernel| kernel.threads).collect(),
            can_fail: this.kernels.iter().any(|kernel| kernel.can_fail),
            detail_counts: checks.iter().map(|&((.., details), _)| details).collect(),
            cells: this.cells.count,
            demands: this.demands,
        },
        kernels: this.kernels,
        interface: Interface {
            checks: checks.into_iter().map(|((check, site, _), _)| (check, site)).collect(),
            constants,
            // A call that may run again needs its arguments as they were.
            ..Interface::of(function, this.demands == 0)
        },
        explanation: this.notes.finish(),
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Level {
    Host,
    Team,
    Thread,
}

/// What a value of the IR is in the kernel IR.
#[derive(Clone)]
enum Binding {
    /// A variable or a constant.
    Scalar(Expr),
    /// A scalar of the host plan that stays on the device.
    Cell(usize),
    Array(Array),
}

struct Lowerer<'f> {
    function: &'f Function,
    math: Math,
    tuning: Tuning,
    lifetimes: &'f Lifetimes,
    residence: &'f Residence,
    code: Code,
    level: Level,
    bindings: Vec<Option<Binding>>,
    /// The results that need no computing in the copy of a body that is being written.
    assumed: Map<ValueId, Expr>,
    destinations: Map<ValueId, Destination>,
    /// The arrays that the operation being lowered takes over from its region.
    handed: &'f [ValueId],
    cells: Cells,
    draft: Option<Draft>,
    /// The team that code at `Level::Team` runs in, and the most threads that it has.
    team: Option<(Var, usize)>,
    kernels: Vec<Kernel>,
    checks: Map<(Check, SiteId, usize), usize>,
    /// How many checks have been written, with repeats.
    check_count: usize,
    demands: usize,
    /// How many loops of the host plan are open.
    loop_depth: usize,
    /// Whether the host plan is running a nest's elements one by one.
    is_in_host_nest: bool,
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
            _ => unreachable!("the verifier found an array here"),
        }
    }

    fn into_scalar(self) -> Expr {
        match self {
            Self::Scalar(scalar) => scalar,
            _ => unreachable!("the verifier found a scalar here"),
        }
    }
}

impl Lowerer<'_> {
    fn kind(&self, value: ValueId) -> Kind {
        Kind::Scalar(self.function.ty(value).scalar)
    }

    /// A scalar's value here, or an array that is at most borrowed from another level.
    fn binding(&mut self, value: ValueId) -> Binding {
        if let Some(constant) = self.function.as_constant(value) {
            return Binding::Scalar(constant.into());
        }
        if self.level == Level::Host && self.residence.is_on_device(value) {
            self.flush(&[]);
        }
        match self.bindings[value.index()].clone().expect("a value is lowered before its use") {
            Binding::Cell(cell) => Binding::Scalar(self.read_cell(cell, self.kind(value))),
            Binding::Array(array) if array.level != self.level => Binding::Array(array.borrowed()),
            binding => binding,
        }
    }

    fn scalar(&mut self, value: ValueId) -> Expr {
        self.binding(value).into_scalar()
    }

    fn scalars(&mut self, values: &[ValueId]) -> Vec<Expr> {
        values.iter().map(|&value| self.scalar(value)).collect()
    }

    fn array(&mut self, value: ValueId) -> Array {
        self.binding(value).into_array()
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

    fn bind_scalars(&mut self, values: &[ValueId], scalars: impl IntoIterator<Item = Expr>) {
        self.bind(values.iter().copied(), scalars.into_iter().map(Binding::Scalar));
    }

    fn at_level<R>(&mut self, level: Level, write: impl FnOnce(&mut Self) -> R) -> R {
        let outer = std::mem::replace(&mut self.level, level);
        let written = write(self);
        self.level = outer;
        written
    }

    /// Lowers the operations of a region whose parameters are bound. `end` may `take` its yields.
    fn region_then<R>(
        &mut self,
        region: RegionId,
        end: impl FnOnce(&mut Self, &[ValueId]) -> R,
    ) -> R {
        let (function, lifetimes, outer) = (self.function, self.lifetimes, self.handed);
        self.release_all(lifetimes.unused(region));
        for &id in &function[region].ops {
            self.handed = lifetimes.handed_to(id);
            if !self.defer(id) {
                self.lower_op(id);
            }
            self.release_all(lifetimes.dead_after(id));
        }
        self.handed = lifetimes.handed_out(region);
        let ended = end(self, &function[region].yields);
        self.handed = outer;
        ended
    }

    /// The yields of a region, each array with a reference of its own.
    fn region(&mut self, region: RegionId) -> Vec<Binding> {
        self.region_then(region, Self::take)
    }

    fn lower_op(&mut self, id: OpId) {
        let op = &self.function[id];
        let results = match self.assumed.get(&op.result(0)) {
            Some(known) => vec![Binding::Scalar(known.clone())],
            None => self.op(id, op),
        };
        self.bind(op.results(), results);
    }

    fn op(&mut self, id: OpId, op: &Op) -> Vec<Binding> {
        let scalar = match &op.kind {
            OpKind::Scalar(scalar) => self.scalar_op(*scalar, op),
            OpKind::Require(check) => self.require(check, op),
            OpKind::Extent(axis) => self.array(op.operands[0]).extents.remove(*axis),
            OpKind::Load => self.load(op),
            OpKind::Reshape => return vec![Binding::Array(self.reshape(op))],
            OpKind::Sort { order } => return vec![Binding::Array(self.sort(op, *order))],
            OpKind::Data(_) => {
                return vec![
                    self.bindings[op.result(0).index()].clone().expect("it is an argument"),
                ];
            }
            OpKind::Print(_) => unreachable!("prints are removed before lowering"),
            OpKind::If => return self.conditional(op),
            _ if self.level == Level::Host && self.residence.is_sequence(id) => {
                return self.sequence(op);
            }
            OpKind::For | OpKind::While => return self.repeat(op),
            OpKind::Sweep { .. } => return self.sweep(op),
        };
        vec![Binding::Scalar(scalar)]
    }
}

/// How many operations `region` has, at any depth.
fn size_of_region(function: &Function, region: RegionId) -> usize {
    let mut size = 0;
    function.walk(region, &mut |_, _| size += 1);
    size
}
