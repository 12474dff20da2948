//! The handle inside an `Exp`, which knows when it has escaped.

use super::recorder::with;
use super::{Traced, Value};
use crate::ErrorKind;

/// What an `Exp` holds: one value, or the columns of an array, and the trace that they are in.
#[derive(Clone, Copy, Debug)]
pub struct Handle {
    id: u32,
    generation: u32,
}

impl Handle {
    /// What an abandoned operation gives, and one made outside any trace.
    pub(crate) const DEAD: Self = Self { id: 0, generation: 0 };
    const BUNDLE: u32 = 1 << 31;

    pub(crate) fn new(values: &[Value]) -> Self {
        with(|recorder| {
            let id = if let [value] = values {
                value.id
            } else {
                recorder.bundles.push(values.to_vec());
                Self::BUNDLE | (recorder.bundles.len() - 1) as u32
            };
            Self { id, generation: recorder.generation }
        })
    }

    pub(crate) fn values(self) -> Traced<Vec<Value>> {
        let mut values = Vec::new();
        self.open(&mut values)?;
        Ok(values)
    }

    /// Appends its values to `values`, if they may be used here.
    pub(crate) fn open(self, values: &mut Vec<Value>) -> Traced<()> {
        with(|recorder| {
            if self.generation != recorder.generation {
                let message = "this `Exp` escaped from another trace, or was made outside any; \
                               make it inside the function that is given to `compile`";
                return Err(recorder.refuse(ErrorKind::Program, message.into()));
            }
            let first = values.len();
            match self.id.checked_sub(Self::BUNDLE) {
                Some(bundle) => values.extend(&recorder.bundles[bundle as usize]),
                None => values.push(recorder.trace.value(self.id as usize)),
            }
            values[first..].iter().try_for_each(|&value| recorder.check_in_scope(value))
        })
    }
}
