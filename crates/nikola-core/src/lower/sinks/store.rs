//! The `store` sink.

use super::SinkCode;
use crate::ir::ValueId;
use crate::kernel::{Expr, Kind, Stmt, Var, Writer, call};
use crate::lower::arrays::{Array, Destination};
use crate::lower::lanes::Lanes;
use crate::lower::sweep::Sweep;
use crate::lower::tasks::Task;
use crate::lower::{Binding, Lowerer};

pub struct Store {
    pub array: Array,
    is_seen: bool,
    /// Whether to write around the cache.
    streams: Option<Var>,
}

impl Lowerer<'_> {
    /// Whether `result`, of `count` elements, is so large that it should be written around the cache.
    pub(in crate::lower) fn is_for_streaming(&mut self, result: ValueId, count: Var) -> Var {
        let (size, is_result) = (self.function.ty(result).scalar.size(), self.is_seen(result));
        let given = [count.into(), size.into(), usize::from(is_result).into()];
        self.declare("is_large", Kind::BOOL, call("should_stream", &[], given))
    }

    /// That of the array which `result` is a part of.
    pub(in crate::lower) fn is_part_for_streaming(&self, result: ValueId) -> Option<Var> {
        match self.destinations.get(&result) {
            Some(Destination::Part { is_large, .. }) => *is_large,
            _ => None,
        }
    }
}

impl Store {
    pub fn new(code: &mut Lowerer, sweep: &Sweep, result: ValueId, may_stream: bool) -> Self {
        let array = code.place(result, &sweep.extents, sweep.count, sweep.op.site);
        // Lines that were just read are in the cache already.
        let is_in_place = matches!(code.destinations.get(&result), Some(Destination::Over(_)));
        let is_large = match sweep.tasks {
            _ if !may_stream || is_in_place => None,
            Some(_) => Some(code.is_for_streaming(result, sweep.count)),
            None => code.is_part_for_streaming(result),
        };
        let streams = is_large.map(|is_large| {
            code.notes.line("writes around the cache if the array is large");
            let row = match sweep.schedule.is_flattened {
                true => sweep.count.into(),
                false => sweep.extents[sweep.extents.len() - 1].clone(),
            };
            let is_long = call("is_long_row", &[], [row, array.ty().size().into()]);
            code.declare("streams", Kind::BOOL, is_large.and(is_long))
        });
        Self { array, is_seen: code.is_seen(result), streams }
    }

    pub fn write(&self, code: &mut Lowerer, value: &Lanes, position: &Expr) {
        let data = self.array.data;
        let value = if self.is_seen { code.canonical(value) } else { value.clone() };
        let plain = |code: &mut Lowerer| code.store_run(data, position, &value);
        match self.streams.filter(|_| code.fills_vectors(value.ty)) {
            Some(streams) => {
                let can_stream = call("can_stream", &[], [streams.into(), data + position]);
                let stream =
                    |code: &mut Lowerer| code.store_run_by("stream", data, position, &value);
                code.either(can_stream, stream, plain);
            }
            None => plain(code),
        }
    }
}

impl SinkCode for Store {
    fn output(&self) -> Option<Var> {
        Some(self.array.data)
    }

    fn put(&self, code: &mut Lowerer, _: &Sweep, values: &[Lanes], position: Var) {
        self.write(code, &values[0], &position.into());
    }

    fn close(&self, code: &mut Lowerer, sweep: &Sweep, _: &Task) {
        if let (Some(streams), Some(_)) = (self.streams, sweep.tasks) {
            code.emit(Stmt::Do(call("end_stream", &[], [streams.into()])));
        }
    }

    fn finish(&self, _: &mut Lowerer, _: &Sweep) -> Vec<Binding> {
        vec![Binding::Array(self.array.clone())]
    }
}
