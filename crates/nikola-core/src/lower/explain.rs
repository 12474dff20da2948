//! The text of `explain()`.

use super::arrays::Destination;
use super::chain::Chain;
use super::schedule::{Nest, Schedule};
use crate::analysis::{can_fail, fused_lines};
use crate::ir::{Function, Op, OpKind, Set, Type, ValueId};

#[derive(Default)]
pub struct Notes {
    text: String,
    kernels: usize,
    temporaries: usize,
    depth: usize,
    /// A sweep in an operator is lowered more than once, and is told of once.
    told: Set<ValueId>,
    repeats: usize,
}

impl Notes {
    pub fn line(&mut self, line: &str) {
        let line = format!("{:1$}{line}\n", "", 2 * self.depth);
        // A body is written several times over, and says the same each time.
        if self.repeats == 0 && !self.text.ends_with(&format!("\n{line}")) {
            self.text += &line;
        }
    }

    fn begin(&mut self, function: &Function, op: &Op, is_kernel: bool) -> String {
        self.repeats += usize::from(self.repeats > 0 || !self.told.insert(op.result(0)));
        self.kernels += usize::from(is_kernel && self.repeats == 0);
        let name = if is_kernel { format!("kernel {}", self.kernels) } else { "inner loop".into() };
        let heading = format!("{name} at {}", function.sites.get(op.site));
        self.line(&heading);
        self.depth += 1;
        heading
    }

    pub fn sort(&mut self, function: &Function, sort: &Op, is_kernel: bool) {
        self.begin(function, sort, is_kernel);
        self.line("a radix sort, through scratch memory");
    }

    /// Starts on a sweep, and gives the heading for its code.
    pub fn sweep(&mut self, function: &Function, sweep: &Op, is_kernel: bool) -> String {
        let heading = self.begin(function, sweep, is_kernel);
        fused_lines(function, sweep.regions[0]).inspect(|lines| self.line(lines));
        let (mut loads, mut proved) = (0, 0);
        function.walk(sweep.regions[0], &mut |_, op| {
            if op.kind == OpKind::Load {
                loads += 1;
                proved += usize::from(!can_fail(function, op));
            }
        });
        if proved > 0 {
            self.line(&format!("{proved} of {loads} load(s) proved in range"));
        }
        heading
    }

    /// Starts on a chain, and gives the heading for its code.
    pub fn chain(&mut self, function: &Function, op: &Op, chain: &Chain) -> String {
        let heading = self.begin(function, op, true);
        // Its first stage is told of by itself.
        self.told.remove(&op.result(0));
        self.line(&format!(
            "a chain of {} stage(s), in strips of rows over threads, through rings of {} row(s)",
            chain.stages.len(),
            chain.ring_rows
        ));
        if chain.is_loop {
            self.line("tiled in time: as many turns at once as fit the cache");
        }
        heading
    }

    pub fn schedule(
        &mut self,
        sweep: &Op,
        schedule: Schedule,
        nest: Option<&Nest>,
        is_launch: bool,
    ) {
        let threads = if is_launch { ", over threads when there is enough work" } else { "" };
        let lanes = match schedule {
            Schedule { lanes: 1, .. } => "one element at a time".into(),
            Schedule { lanes, .. } => {
                format!("vectors of {lanes} lanes, {} at a time", schedule.step() / lanes)
            }
        };
        self.line(&format!("rank {}{threads}; {lanes}", sweep.extents().len()));
        match nest {
 Some(Nest { is_by_columns: true, .. }) => self.line("the lanes run along this outer loop, in tiles"),
 Some(_) => self.line("the lanes run along this outer loop, unless it is too short or its arrays too large"),
 None if schedule.is_flattened => self.line("walks all rows as one"),
 None => {}
}
    }

    /// Says nothing more until `unmute`.
    pub fn mute(&mut self) {
        self.repeats += 1;
    }

    pub fn unmute(&mut self) {
        self.repeats -= 1;
    }

    pub fn end(&mut self) {
        self.depth -= 1;
        self.repeats = self.repeats.saturating_sub(1);
    }

    pub fn array(&mut self, ty: Type, destination: Option<&Destination>) {
        let is_temporary = matches!(destination, None | Some(Destination::Over(_)));
        self.temporaries += usize::from(is_temporary && self.repeats == 0);
        self.line(&match destination {
            Some(Destination::Result(number)) => format!("writes result {number}, {ty}, in place"),
            Some(Destination::Part { .. }) => {
                format!("writes its part, {ty}, of a larger array in place")
            }
            None | Some(Destination::Over(_)) => format!("writes a temporary {ty}"),
        });
    }

    pub fn finish(self) -> String {
        format!("kernels: {}, temporary arrays: {}\n{}", self.kernels, self.temporaries, self.text)
    }
}
