//! The figures of a run.

/// What a run of a graph measured: the time of each filter, and the traffic between them.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Measurement {
    /// How long the run took.
    pub seconds: f64,
    /// One for each of the outline's actors, in its order.
    #[doc(hidden)]
    pub actors: Vec<ActorFigures>,
    /// One for each of the outline's edges, in its order, whether or not it had a queue.
    #[doc(hidden)]
    pub edges: Vec<EdgeFigures>,
}

impl Measurement {
    /// One with no actors or edges yet.
    #[doc(hidden)]
    pub fn new(seconds: f64) -> Self {
        Self { seconds, actors: Vec::new(), edges: Vec::new() }
    }
}

/// What one actor did in a run.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ActorFigures {
    /// The time that it worked, without waits. Merged actors share their program's time.
    pub seconds: f64,
    /// Its firings at its declared rates, however many of them a call held.
    pub firings: u64,
}

/// What passed one edge in a run.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct EdgeFigures {
    /// The time spent writing and reading its queue, without waits; zero if it had none.
    pub seconds: f64,
    /// The bytes that passed.
    pub bytes: u64,
}
