//! What a filter declares of its firings.

/// How many elements a filter takes and gives in each firing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rate {
    pub(crate) takes: usize,
    pub(crate) gives: usize,
    pub(crate) look_back: usize,
}

impl Rate {
    /// A firing takes `takes` new elements, and gives `gives`. Neither may be zero.
    pub const fn new(takes: usize, gives: usize) -> Self {
        Self { takes, gives, look_back: 0 }
    }

    /// Each block also starts with the `elements` that came before its new ones.
    #[must_use]
    pub const fn with_look_back(self, elements: usize) -> Self {
        Self { look_back: elements, ..self }
    }
}
