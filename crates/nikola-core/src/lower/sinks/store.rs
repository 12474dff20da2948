//! The `store` sink.

use super::SinkCode;
use crate::ir::SinkLayout;
use crate::kernel::{Kind, Stmt, Var, call};
use crate::lower::arrays::Array;
use crate::lower::lanes::Lanes;
use crate::lower::sweep::Sweep;
use crate::lower::tasks::Task;
use crate::lower::{Binding, Lowerer};

pub struct Store {
    array: Array,
    is_seen: bool,
    /// Whether to write around the cache, for a launch.
    streams: Option<Var>,
}

impl Store {
    pub fn new(code: &mut Lowerer, sweep: &Sweep, layout: &SinkLayout) -> Self {
        let result = sweep.op.result(layout.results.start);
        let (array, is_seen) =
            (code.place(result, &sweep.extents, sweep.count, sweep.op.site), code.is_seen(result));
        let is_large = call("should_stream", &[], [sweep.count.into(), array.ty().size().into()]);
        let streams = sweep
            .tasks
            .filter(|_| sweep.schedule.may_stream)
            .map(|_| code.declare("streams", Kind::BOOL, is_large));
        Self { array, is_seen, streams }
    }
}

impl SinkCode for Store {
    fn put(&self, code: &mut Lowerer, _: &Sweep, values: &[Lanes], position: Var) {
        let (data, mut value) = (self.array.data, values[0].clone());
        if self.is_seen {
            value = code.canonical(&value);
        }
        let plain = |code: &mut Lowerer| code.store_run(data, &position.into(), &value);
        match self.streams.filter(|_| code.fills_vectors(value.ty)) {
            Some(streams) => {
                let can_stream = call("can_stream", &[], [streams.into(), data + position]);
                code.either(
                    can_stream,
                    |code| code.store_run_by("stream", data, &position.into(), &value),
                    plain,
                );
            }
            None => plain(code),
        }
    }

    fn close(&self, code: &mut Lowerer, _: &Sweep, _: &Task) {
        if let Some(streams) = self.streams {
            code.emit(Stmt::Do(call("end_stream", &[], [streams.into()])));
        }
    }

    fn finish(&self, _: &mut Lowerer, _: &Sweep) -> Vec<Binding> {
        vec![Binding::Array(self.array.clone())]
    }
}
