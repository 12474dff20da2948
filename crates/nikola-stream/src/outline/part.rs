//! The graph as a tree.

/// A graph with one input and one output.
#[derive(Clone, Debug, PartialEq)]
pub enum Part {
    /// One filter.
    Filter(FilterOutline),
    /// Parts that each feed the next.
    Pipeline {
        /// Sets the names inside apart from those outside, so that a pipeline can be used twice.
        name: Option<String>,
        /// At least one.
        parts: Vec<Part>,
    },
    /// Parts side by side.
    SplitJoin {
        /// How the input is dealt.
        split: Split,
        /// At least one.
        branches: Vec<Part>,
        /// The elements taken from each branch in its turn.
        join: Vec<usize>,
    },
}

/// How a split deals its input.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Split {
    /// Every branch gets every element.
    Duplicate,
    /// Each branch in turn gets so many elements.
    RoundRobin(Vec<usize>),
}

/// What is known of a filter without its program.
#[derive(Clone, Debug, PartialEq)]
pub struct FilterOutline {
    /// What a mapping file calls it.
    pub name: String,
    /// The elements that a firing takes.
    pub takes: usize,
    /// The elements that a firing gives.
    pub gives: usize,
    /// How many elements before those it takes a firing also sees.
    pub look_back: usize,
    /// The bytes of an input element.
    pub input_bytes: usize,
    /// The bytes of an output element.
    pub output_bytes: usize,
    /// The bytes that it keeps between firings, look-back aside.
    pub state_bytes: usize,
    /// Whether it computes with floats.
    pub floats: bool,
    /// An estimate of the operations in a firing.
    pub operations: f64,
    /// The given hardware block that may stand for it.
    pub block: Option<String>,
}

impl FilterOutline {
    /// A filter of four-byte integers, with no state and an operation for each element it takes.
    pub fn new(name: impl Into<String>, takes: usize, gives: usize) -> Self {
        Self {
            name: name.into(),
            takes,
            gives,
            look_back: 0,
            input_bytes: 4,
            output_bytes: 4,
            state_bytes: 0,
            floats: false,
            operations: takes as f64,
            block: None,
        }
    }
}
