//! What a thread can load ahead for a whole tile of a sweep's body: a *window* of each array that
//! the body reads near its own indices. Away from the edges, the tests for them go too.

use nikola_core::analysis::{index_is_proven, is_pointwise};
use nikola_core::ir::{Function, Op, OpKind, RegionId, ScalarOp, Set, Type, ValueId};

/// A load further than this from the index has a window of its own.
const REACH: i64 = 8;
const MAX_DEPTH: usize = 8;

/// One of the sweep's indices, plus a value from before the sweep, plus a constant.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Place {
    pub axis: Option<usize>,
    pub term: Option<ValueId>,
    pub offset: i64,
}

/// From `least` on, for `spread` more.
#[derive(Clone, Copy)]
pub struct Range {
    pub least: Place,
    pub spread: i64,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Bound {
    Value(ValueId),
    Axis(ValueId, usize),
}

pub struct Window {
    pub array: ValueId,
    /// One for each axis of the array; or just one, where the array is read as flat.
    pub ranges: Vec<Range>,
    /// Each load, with its offset on each axis.
    pub loads: Vec<(ValueId, Vec<i64>)>,
}

#[derive(Default)]
pub struct Windows {
    pub windows: Vec<Window>,
    /// What must be in range for all of a tile.
    pub limits: Vec<(Range, Bound)>,
    /// The `within`s that then hold.
    pub holding: Set<ValueId>,
}

impl Range {
    fn at(least: Place) -> Self {
        Self { least, spread: 0 }
    }

    fn is_along(&self, place: Place) -> bool {
        (self.least.axis, self.least.term) == (place.axis, place.term)
    }

    fn include(&mut self, offset: i64) {
        let greatest = offset.max(self.least.offset + self.spread);
        self.least.offset = self.least.offset.min(offset);
        self.spread = greatest - self.least.offset;
    }
}

/// Whether `sweep` has several axes, but can be walked as if it had one.
pub fn is_walked_flat(function: &Function, sweep: &Op) -> bool {
    sweep.extents().len() > 1 && is_pointwise(function, sweep)
}

impl Windows {
    /// For tiles that extend along the sweep's last `tiled` axes.
    pub fn of(function: &Function, sweep: &Op, tiled: usize) -> Self {
        let indices = &function[sweep.regions[0]].params[..];
        let (first_tiled, is_flat) = (indices.len() - tiled, is_walked_flat(function, sweep));
        let mut survey = Survey { function, indices, first_tiled, is_flat, found: Self::default() };
        survey.region(sweep.regions[0]);
        survey.found
    }
}

struct Survey<'f> {
    function: &'f Function,
    indices: &'f [ValueId],
    first_tiled: usize,
    is_flat: bool,
    found: Windows,
}

impl Survey<'_> {
    fn is_outside(&self, value: ValueId) -> bool {
        value < self.indices[0] || self.function.as_constant(value).is_some()
    }

    fn region(&mut self, region: RegionId) {
        for op in self.function[region].ops.iter().map(|&id| &self.function[id]) {
            match op.kind {
                OpKind::Scalar(ScalarOp::Within) => _ = self.within(op),
                OpKind::Load if self.is_outside(op.operands[0]) => _ = self.load(op),
                OpKind::If if self.holds(op.operands[0], MAX_DEPTH) => self.region(op.regions[0]),
                _ => {}
            }
        }
    }

    fn holds(&self, condition: ValueId, depth: usize) -> bool {
        match self.function.scalar_producer(condition) {
            Some((ScalarOp::And, sides)) => {
                depth > 0 && sides.iter().all(|&side| self.holds(side, depth - 1))
            }
            _ => self.found.holding.contains(&condition),
        }
    }

    fn place(&self, value: ValueId, depth: usize) -> Option<Place> {
        let function = self.function;
        (function.ty(value) == Type::INDEX).then_some(())?;
        if let Some(constant) = function.as_constant(value) {
            return Some(Place {
                offset: i32::try_from(constant.as_int()).ok()?.into(),
                ..Place::default()
            });
        }
        if let Some(axis) = self.indices.iter().position(|&index| index == value) {
            return Some(Place { axis: Some(axis), ..Place::default() });
        }
        if self.is_outside(value) {
            return Some(Place { term: Some(value), ..Place::default() });
        }
        let (op, depth) = (function.producer(value)?, depth.checked_sub(1)?);
        match op.kind {
            OpKind::Require(_) => self.place(op.operands[1], depth),
            OpKind::Scalar(ScalarOp::Add) => {
                let (a, b) =
                    (self.place(op.operands[0], depth)?, self.place(op.operands[1], depth)?);
                let is_simple = a.axis.and(b.axis).is_none() && a.term.and(b.term).is_none();
                is_simple.then(|| Place {
                    axis: a.axis.or(b.axis),
                    term: a.term.or(b.term),
                    offset: a.offset + b.offset,
                })
            }
            OpKind::If if self.holds(op.operands[0], MAX_DEPTH) => {
                self.place(function[op.regions[0]].yields[op.result_number(value)], depth)
            }
            _ => None,
        }
    }

    fn limit(&mut self, place: Place, bound: Bound) {
        match self
            .found
            .limits
            .iter_mut()
            .find(|(range, own)| *own == bound && range.is_along(place))
        {
            Some((range, _)) => range.include(place.offset),
            None => self.found.limits.push((Range::at(place), bound)),
        }
    }

    fn within(&mut self, op: &Op) -> Option<()> {
        let place = self.place(op.operands[0], MAX_DEPTH).filter(|place| place.axis.is_some())?;
        let bound = match self.function.producer(op.operands[1]) {
            Some(&Op { kind: OpKind::Extent(axis), ref operands, .. })
                if self.is_outside(operands[0]) && !self.is_outside(op.operands[1]) =>
            {
                Bound::Axis(operands[0], axis)
            }
            _ => Bound::Value(Some(op.operands[1]).filter(|&extent| self.is_outside(extent))?),
        };
        self.limit(place, bound);
        self.found.holding.insert(op.result(0));
        Some(())
    }

    fn load(&mut self, op: &Op) -> Option<()> {
        let (array, at) = (op.operands[0], &op.operands[1..]);
        let places: Vec<_> = match self.is_flat {
            true => {
                vec![(at == self.indices).then_some(Place { axis: Some(0), ..Place::default() })?]
            }
            false => at.iter().map(|&index| self.place(index, MAX_DEPTH)).collect::<Option<_>>()?,
        };
        let first_tiled = if self.is_flat { 0 } else { self.first_tiled };
        let is_tiled = |place: &Place| place.axis.is_some_and(|axis| axis >= first_tiled);
        let (last, others) = places.split_last()?;
        let mut others = others.iter().filter(|place| is_tiled(place));
        (is_tiled(last)
            && others.next().is_none_or(|other| other.axis != last.axis)
            && others.next().is_none())
        .then_some(())?;

        for (axis, &place) in
            places.iter().enumerate().filter(|_| !self.is_flat).collect::<Vec<_>>()
        {
            if !(self.indices.contains(&at[axis]) && index_is_proven(self.function, op, axis)) {
                self.limit(place, Bound::Axis(array, axis));
            }
        }
        let is_near = |range: &Range, place: &Place| match is_tiled(place)
            && place.offset.abs().max(range.least.offset.abs()) <= REACH
        {
            true => range.is_along(*place),
            false => range.least == *place,
        };
        let windows = &mut self.found.windows;
        let fits = |window: &Window| {
            window.array == array
                && window.ranges.iter().zip(&places).all(|(range, place)| is_near(range, place))
        };
        let number = windows.iter().position(fits).unwrap_or_else(|| {
            windows.push(Window {
                array,
                ranges: places.iter().copied().map(Range::at).collect(),
                loads: Vec::new(),
            });
            windows.len() - 1
        });
        let window = &mut windows[number];
        window
            .ranges
            .iter_mut()
            .zip(&places)
            .for_each(|(range, place)| range.include(place.offset));
        window.loads.push((op.result(0), places.iter().map(|place| place.offset).collect()));
        Some(())
    }
}
