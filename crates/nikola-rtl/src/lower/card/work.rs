//! What takes time in a pass, as the forecast needs to know it.

use crate::graph::{NodeId, SegmentId};
use crate::lower::Lowerer;

/// A loop round some work: its count, if it has one, and how many of its turns go at once.
#[derive(Clone, Copy)]
pub struct Axis {
    pub extent: Option<NodeId>,
    pub lanes: usize,
}

#[derive(Clone, Copy)]
pub enum Source {
    Logical { address: NodeId },
    Weights { first_line: u64 },
}

#[derive(Clone)]
pub enum Work {
    /// A clock for each beat.
    Beats,
    /// For each beat, the time that it takes through these.
    Recurrence(Vec<SegmentId>),
    /// The same for each row of beats.
    Turns(Vec<SegmentId>),
    /// One run in all.
    Run { source: Source, bytes: NodeId, is_write: bool },
    /// A run for each row, of elements with this many bytes.
    RowRuns(usize),
    /// A request for each element, or for each row if they are all the same in a row.
    Scattered { is_write: bool, is_steady_in_row: bool },
}

#[derive(Clone)]
pub struct Task {
    pub work: Work,
    /// The outermost first.
    pub axes: Vec<Axis>,
}

impl Lowerer<'_> {
    /// Notes work that is done where the lowering stands.
    pub(in crate::lower) fn record(&mut self, work: Work) {
        if self.memory.is_none() {
            return;
        }
        let mut axes = Vec::new();
        for walk in &self.context.walks {
            let lanes = |axis| if axis + 1 == walk.extents.len() { walk.lanes } else { 1 };
            let own = walk.extents.iter().enumerate();
            axes.extend(
                own.map(|(axis, &extent)| Axis { extent: Some(extent), lanes: lanes(axis) }),
            );
            axes.extend(walk.rings.iter().map(|&extent| Axis { extent, lanes: 1 }));
        }
        self.open_step().tasks.push(Task { work, axes });
    }
}
