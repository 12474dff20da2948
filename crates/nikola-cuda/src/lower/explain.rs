//! The text of `explain()`, and the headings of kernels.

use super::arrays::Destination;
use super::launch::Subject;
use super::{Level, Lowerer};
use nikola_core::analysis::fused_lines;
use nikola_core::ir::{Op, Set, Type, ValueId};

#[derive(Default)]
pub struct Notes {
    pub subject: Subject,
    text: String,
    kernels: usize,
    temporaries: usize,
    depth: usize,
    /// A sweep may be lowered more than once, and is told of once.
    told: Set<ValueId>,
    repeats: usize,
}

impl Notes {
    pub fn line(&mut self, line: &str) {
        if self.repeats == 0 {
            self.text += &format!("{:1$}{line}\n", "", 2 * self.depth);
        }
    }

    pub fn array(&mut self, ty: Type, destination: Option<&Destination>) {
        self.temporaries += usize::from(destination.is_none() && self.repeats == 0);
        self.line(&match destination {
            Some(Destination::Result(number)) => format!("writes result {number}, {ty}, in place"),
            Some(Destination::Part(_)) => {
                format!("writes its part, {ty}, of a larger array in place")
            }
            None => format!("writes a temporary {ty}"),
        });
    }

    pub fn finish(self) -> String {
        format!("kernels: {}, temporary arrays: {}\n{}", self.kernels, self.temporaries, self.text)
    }
}

impl Lowerer<'_> {
    /// Writes an operation under its heading, and on the host, so that `profile` can time it.
    pub(super) fn as_kernel<R>(&mut self, op: &Op, write: impl FnOnce(&mut Self) -> R) -> R {
        let (function, notes, is_kernel) =
            (self.function, &mut self.notes, self.level == Level::Host);
        let is_repeat = notes.repeats > 0 || !notes.told.insert(op.result(0));
        notes.repeats += usize::from(is_repeat);
        notes.kernels += usize::from(is_kernel && !is_repeat);
        let name =
            if is_kernel { format!("kernel {}", notes.kernels) } else { "inner loop".into() };
        let heading = format!("{name} at {}", function.sites.get(op.site));
        notes.line(&heading);
        notes.depth += 1;
        let body = op.regions.first().copied();
        body.and_then(|body| fused_lines(function, body)).inspect(|lines| notes.line(lines));
        let outer = notes.subject.clone();
        if is_kernel {
            let first = body.and_then(|body| function[body].params.first().copied());
            notes.subject = Subject { heading, site: Some(op.site), first };
            self.run("begin_kernel", []);
        }
        let written = write(self);
        if is_kernel {
            self.run("end_kernel", [op.site.index().into()]);
            self.notes.subject = outer;
        }
        self.notes.depth -= 1;
        self.notes.repeats -= usize::from(is_repeat);
        written
    }
}
