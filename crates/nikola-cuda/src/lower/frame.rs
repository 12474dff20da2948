//! A sweep's body for a *frame*: all that one thread has of a tile.
//!
//! It is written twice. The *fast* copy is unrolled, and reads windows that were loaded
//! ahead. The *careful* copy takes one element at a time, at ends and edges.

use super::arrays::{Array, product};
use super::scalars::{all, is_index, truth};
use super::sweep::Sweep;
use super::tiles::{Pass, Shape};
use super::windows::{Bound, Place, Range, Window, Windows, is_walked_flat};
use super::{Lowerer, size_of_region};
use nikola_core::analysis::is_straight;
use nikola_core::ir::{Constant, Op, OpKind, ScalarOp, Type, ValueId};
use nikola_core::kernel::{Expr, Kind, Stmt, Var, Writer, call, instance};

/// About how many registers a thread's windows and values may take.
const REGISTERS: usize = 80;
/// The most operations in the fast copy, once it is unrolled.
const UNROLLED: usize = 1400;

/// A thread's part of a tile.
pub struct Frame {
    pub shape: Shape,
    /// The indices of its first element.
    pub corner: Vec<Expr>,
    /// How far apart its runs are on the last axis. Without this, they are neighbouring rows.
    pub pitch: Option<Expr>,
}

impl Frame {
    /// How far its element `k` is from the corner along `axis`.
    fn step(&self, axis: usize, k: &Expr) -> Expr {
        let (run, lane) = (k / self.shape.lanes, k % self.shape.lanes);
        match (self.corner.len() - axis, &self.pitch) {
            (1, Some(pitch)) if self.shape.runs > 1 => run * pitch + lane,
            (1, _) => lane,
            (2, None) => run,
            _ => 0.into(),
        }
    }

    pub fn indices(&self, k: impl Into<Expr>) -> Vec<Expr> {
        let k = k.into();
        self.corner.iter().enumerate().map(|(axis, index)| index + self.step(axis, &k)).collect()
    }
}

/// How many elements a tile has along the axis of `range`, save for runs that lie apart.
fn span(shape: Shape, rank: usize, has_rows: bool, range: &Range) -> usize {
    match range.least.axis.map(|axis| rank - axis) {
        Some(1) => shape.lanes,
        Some(2) if has_rows => shape.runs,
        _ => 1,
    }
}

fn index(constant: i64) -> Expr {
    Constant::index(constant).into()
}

impl Lowerer<'_> {
    /// The largest part of a tile that suits the body of `op`, with at most `runs` runs.
    pub(super) fn choose_shape(
        &self,
        op: &Op,
        windows: &Windows,
        runs: usize,
        has_rows: bool,
    ) -> Shape {
        let (function, body) = (self.function, op.regions[0]);
        if self.tuning.has_small_tiles || !is_straight(function, body) {
            return Shape::SINGLE;
        }
        let is_kept = |value: &&ValueId| function.as_constant(**value).is_none();
        let stored = op
            .sinks()
            .filter(|layout| !layout.sink.updates())
            .flat_map(|layout| &function[body].yields[layout.values]);
        let bytes = |value: &ValueId| function.ty(*value).scalar.size();
        let widest =
            stored.chain(windows.windows.iter().map(|window| &window.array)).map(bytes).max();
        let rank = if is_walked_flat(function, op) { 1 } else { op.extents().len() };
        // Most of a stencil's operations find its indices, which the fast copy does not need.
        let mut work = 0;
        function.walk(body, &mut |_, op| {
            let is_index = matches!(op.kind, OpKind::Require(_))
                || [Type::INDEX, Type::BOOL].contains(&function.ty(op.result(0)));
            work += usize::from(!is_index);
        });
        let work = work.max(size_of_region(function, body) / 4);
        let fits = |shape: Shape| {
            let elements = |window: &Window| {
                let sides = window
                    .ranges
                    .iter()
                    .map(|range| span(shape, rank, has_rows, range) + range.spread as usize);
                sides.product::<usize>()
                    * if has_rows { 1 } else { shape.runs }
                    * bytes(&window.array).div_ceil(4)
            };
            let words =
                function[body].yields.iter().filter(is_kept).map(|value| bytes(value).div_ceil(4));
            windows.windows.iter().map(elements).sum::<usize>()
                + shape.size() * words.sum::<usize>()
                <= REGISTERS
                && shape.size() * work <= UNROLLED
        };
        let lanes = 16 / widest.unwrap_or(4);
        let fewer_runs =
            [4, 2].into_iter().filter(|&own| own <= runs).map(|runs| Shape { runs, lanes });
        let fewer_lanes = [1, 2, 4]
            .into_iter()
            .filter(|&part| part < lanes)
            .map(|part| Shape { runs: 1, lanes: lanes / part });
        fewer_runs.chain(fewer_lanes).find(|&shape| fits(shape)).unwrap_or(Shape::SINGLE)
    }

    /// An array in registers for each of the body's yields.
    pub(super) fn registers(&mut self, op: &Op, shape: Shape) -> Vec<Var> {
        let yields = self.function[op.regions[0]].yields.iter();
        yields
            .map(|&value| self.local("values", self.function.ty(value).scalar, shape.size()))
            .collect()
    }

    /// Runs the body for this thread's elements of `tile`. Gives the arrays that hold what it yields.
    pub(super) fn evaluate(
        &mut self,
        sweep: &Sweep,
        windows: &Windows,
        pass: &Pass,
        tile: Var,
        rows: &[(usize, Array)],
    ) -> Vec<Var> {
        let (shape, values) = (pass.shape, self.registers(sweep.op, pass.shape));
        values.iter().for_each(|&values| self.run("clear", [values.into()]));
        let first = self.declare_index("position", call("first", &[], [tile.into()]));
        let pitch = Some(self.declare_index("pitch", call("pitch", &[], [tile.into()])).into());
        let line = Frame { shape, corner: vec![first.into()], pitch: pitch.clone() };
        let careful = |this: &mut Self, k: Expr| {
            let position = this.declare_index("position", line.indices(&k).remove(0));
            this.when(position.lt(&sweep.count), |this| {
                let indices = this.indices_at(&sweep.extents, position);
                for (&values, value) in values.iter().zip(this.element(sweep, indices, rows)) {
                    this.run("set", [values.into(), k.clone(), value]);
                }
            });
        };
        self.attempt(pass.failed, |this| {
            if shape.size() == 1 {
                return careful(this, 0.into());
            }
            let mut is_whole = line.indices(shape.size() - 1)[0].lt(&sweep.count);
            let is_flat = sweep.extents.len() == 1 || is_walked_flat(this.function, sweep.op);
            let mut frame = Frame { corner: vec![first.into()], pitch, shape };
            if !is_flat {
                let extents: Vec<_> = sweep.extents.iter().map(|extent| extent.max(1)).collect();
                frame.corner = this.indices_at(&extents, first);
                let last = sweep.extents.len() - 1;
                is_whole =
                    is_whole.and((&frame.corner[last] + shape.lanes).le(&sweep.extents[last]));
            }
            let is_inside = is_whole.and(this.is_interior(windows, &frame));
            this.either(
                is_inside,
                |this| this.fast_copy(sweep, windows, &frame, &values),
                |this| {
                    this.emit(Stmt::Unroll(false));
                    this.for_range(0, shape.size(), |this, k| careful(this, k.into()));
                },
            );
        });
        values
    }

    fn place_at(&mut self, place: Place, indices: &[Expr], offset: i64) -> Expr {
        let terms = place
            .axis
            .map(|axis| indices[axis].clone())
            .into_iter()
            .chain(place.term.map(|term| self.scalar(term)));
        let terms = terms.chain((offset != 0).then(|| index(offset)));
        terms.reduce(|a, b| Expr::Apply(ScalarOp::Add, Kind::INDEX, vec![a, b])).unwrap_or(0.into())
    }

    /// Whether a whole frame may take the fast copy.
    pub(super) fn is_interior(&mut self, windows: &Windows, frame: &Frame) -> Expr {
        let (far, mut conditions) = (frame.indices(frame.shape.size() - 1), Vec::new());
        for &(Range { least, spread }, bound) in &windows.limits {
            let extent = match bound {
                Bound::Value(extent) => self.scalar(extent).max(0),
                Bound::Axis(array, axis) => self.array(array).extents.remove(axis),
            };
            conditions.push(is_index(self.place_at(least, &frame.corner, least.offset), &extent));
            conditions.push(is_index(self.place_at(least, &far, least.offset + spread), &extent));
        }
        all(conditions)
    }

    pub(super) fn fast_copy(
        &mut self,
        sweep: &Sweep,
        windows: &Windows,
        frame: &Frame,
        values: &[Var],
    ) {
        let k = self.fresh("k", Kind::INDEX);
        let outer = std::mem::take(&mut self.assumed);
        self.assumed.extend(windows.holding.iter().map(|&within| (within, truth(true))));
        windows.windows.iter().for_each(|window| self.load_window(window, frame, k));
        let body = self.nested(|this| {
            let indices = match frame.corner.len() == sweep.extents.len() {
                true => frame
                    .indices(k)
                    .into_iter()
                    .map(|index| this.declare_index("index", index).into())
                    .collect(),
                false => this.indices_at(&sweep.extents, frame.indices(k).remove(0)),
            };
            let yields = this.element(sweep, indices, &[]);
            values.iter().zip(yields).for_each(|(&values, value)| this.store(values, k, value));
        });
        self.assumed = outer;
        self.emit(Stmt::Unroll(true));
        self.emit(Stmt::For { index: k, from: 0.into(), to: frame.shape.size().into(), body });
    }

    /// Loads a window, and has its loads read it for the frame's element `k`.
    fn load_window(&mut self, Window { array, ranges, loads }: &Window, frame: &Frame, k: Var) {
        let (array, rank, last) = (self.array(*array), frame.corner.len(), ranges.len() - 1);
        let span = |axis: usize| span(frame.shape, rank, frame.pitch.is_none(), &ranges[axis]);
        let is_tiled = |range: &Range| {
            frame.pitch.is_none() && range.least.axis.is_some_and(|axis| axis + 2 >= rank)
        };
        let across = ranges[..last].iter().position(is_tiled);
        // The part that may be aligned is that at the index itself.
        let Range { least, spread } = ranges[last];
        let before = if (0..=spread).contains(&-least.offset) { -least.offset } else { 0 };
        let (rows, pitch) = match (&frame.pitch, across) {
            (Some(pitch), _) => (frame.shape.runs, pitch.clone()),
            (_, Some(axis)) => {
                (span(axis) + ranges[axis].spread as usize, product(&array.extents[axis + 1..]))
            }
            _ => (1, 0.into()),
        };
        let mut at: Vec<_> = ranges
            .iter()
            .map(|range| self.place_at(range.least, &frame.corner, range.least.offset))
            .collect();
        at[last] = self.place_at(least, &frame.corner, least.offset + before);
        let (width, sizes) = (
            span(last) + spread as usize,
            [rows, before as usize, span(last), (spread - before) as usize],
        );
        let window = self.local("window", array.ty(), rows * width);
        self.emit(Stmt::Do(instance(
            "load_window",
            &[],
            &sizes,
            [window.into(), array.data + array.offset(at), pitch],
        )));

        let (run, lane) = (k / frame.shape.lanes, k % frame.shape.lanes);
        for (load, offsets) in loads {
            let along = |axis: usize| {
                let step = if ranges[axis].least.axis == Some(rank - 1) { &lane } else { &run };
                step + index(offsets[axis] - ranges[axis].least.offset)
            };
            let row =
                if frame.pitch.is_some() { run.clone() } else { across.map_or(0.into(), along) };
            self.assumed.insert(*load, window.at(row * width + along(last)));
        }
    }
}
