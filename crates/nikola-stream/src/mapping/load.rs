//! How much work each actor is, and each edge: as measured, as declared, or as estimated.

use super::layout::Layout;
use super::queues;
use crate::outline::{Measurement, Outline};

/// The time of an operation of vectorised code, where nothing was measured.
const OPERATION: f64 = 0.1e-9;
/// The least time that a byte costs each end of a queue, which merging would have kept in registers.
const QUEUED_BYTE: f64 = 0.05e-9;

/// The work of some stretch of the stream: a measured run, one second, or a steady state.
pub struct Load {
    pub basis: Basis,
    /// For each actor: its seconds, or if declared, its millions of instructions.
    pub work: Vec<f64>,
    /// For each edge.
    pub bytes: Vec<f64>,
    /// The seconds that a byte costs each end of a queue.
    pub per_byte: f64,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Basis {
    /// In a run of so many seconds.
    Measured(f64),
    Declared,
    Estimated,
}

impl Load {
    /// The best figures at hand. MIPS count only if every filter has them.
    pub fn of(layout: &Layout) -> Self {
        let outline = layout.outline;
        let mips = |(index, actor): (usize, &crate::outline::Actor)| {
            layout.needs(index).mips.or(actor.filter().is_none().then_some(0.0))
        };
        let declared: Option<Vec<_>> = outline.actors().iter().enumerate().map(mips).collect();
        match (outline.measurement(), declared) {
            (Some(measurement), _) => Self::measured(measurement),
            (None, Some(work)) => Self {
                basis: Basis::Declared,
                work,
                bytes: queues::bandwidths(layout),
                per_byte: QUEUED_BYTE,
            },
            (None, None) => Self::estimated(outline),
        }
    }

    fn measured(measurement: &Measurement) -> Self {
        // The first and last edges' times are the source's and the sink's own.
        let inner = &measurement.edges[1..measurement.edges.len() - 1];
        let queued = inner.iter().filter(|edge| edge.seconds > 0.0);
        let (seconds, bytes) =
            queued.fold((0.0, 1.0), |(s, b), edge| (s + edge.seconds, b + edge.bytes as f64));
        Self {
            basis: Basis::Measured(measurement.seconds),
            work: measurement.actors.iter().map(|actor| actor.seconds).collect(),
            bytes: measurement.edges.iter().map(|edge| edge.bytes as f64).collect(),
            per_byte: QUEUED_BYTE + seconds / bytes / 2.0,
        }
    }

    fn estimated(outline: &Outline) -> Self {
        let work = outline.actors().iter().map(|actor| {
            actor
                .filter()
                .map_or(0.0, |filter| filter.operations * actor.firings as f64 * OPERATION)
        });
        let bytes = queues::steady_bytes(outline);
        Self { basis: Basis::Estimated, work: work.collect(), bytes, per_byte: QUEUED_BYTE }
    }

    /// The seconds that each node is busy, with its actors and its ends of queues.
    pub fn seconds(&self, layout: &Layout) -> Vec<f64> {
        let hosts = &layout.platform.nodes;
        let mut seconds = vec![0.0; hosts.len()];
        for group in layout.placement.groups() {
            let work: f64 = self.work[group.actors.clone()].iter().sum();
            seconds[group.node] +=
                if self.basis == Basis::Declared { work / hosts[group.node].speed() } else { work };
        }
        for (edge, bytes) in layout.outline.edges().iter().zip(&self.bytes) {
            if let (true, [Some(from), Some(to)]) = (layout.is_queue(edge), layout.ends(edge)) {
                // Between processes, the bytes are also copied out and in.
                let copies = if hosts[from].node.rank == hosts[to].node.rank { 1.0 } else { 3.0 };
                [from, to]
                    .into_iter()
                    .for_each(|node| seconds[node] += bytes * self.per_byte * copies);
            }
        }
        seconds
    }
}
