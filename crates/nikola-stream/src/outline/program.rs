//! A filter's program, as it was traced and as a saved graph holds it, and the ways between them.

use super::FilterOutline;
use super::retrace::retrace;
use crate::Rate;
use crate::state::Slot;
use crate::work::{Work, element_bytes};
use nikola_core::ir::Function;
use nikola_core::reify::reify;
use nikola_core::text;
use nikola_lang::table::Type;
use nikola_lang::trace::Site;
use nikola_lang::{Error, ErrorKind, Result};
use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

/// Either form is turned into the other only when that is needed.
#[derive(Clone)]
pub(crate) enum Program {
    Traced(Arc<Work>),
    /// With the place where its text starts.
    Saved(Arc<SavedProgram>, Site),
}

#[derive(Clone, PartialEq)]
pub(crate) struct SavedProgram {
    /// The text IR of a firing: from the state and a block's columns to the same again.
    pub text: String,
    /// The state before the first firing.
    pub state: Vec<SavedState>,
}

/// One scalar or array of a filter's state.
#[derive(Clone, PartialEq)]
pub(crate) struct SavedState {
    /// Empty for a scalar.
    pub shape: Vec<usize>,
    /// Little-endian, row by row.
    pub bytes: Vec<u8>,
}

impl Program {
    pub fn saved(&self) -> Cow<'_, SavedProgram> {
        match self {
            Self::Saved(saved, _) => Cow::Borrowed(saved),
            Self::Traced(work) => Cow::Owned(SavedProgram {
                text: text::print(&reify(&work.trace)),
                state: work.initial.iter().map(Slot::saved).collect(),
            }),
        }
    }

    /// What the runtime needs of `filter`, whose program this is.
    pub fn work(&self, filter: &FilterOutline) -> Result<Arc<Work>> {
        let (saved, site) = match self {
            Self::Traced(work) => return Ok(work.clone()),
            Self::Saved(saved, site) => (saved, site),
        };
        let refuse = |why: &str| {
            let message = format!("the program of `{}` {why}", filter.name);
            Error::new(ErrorKind::Malformed, message).at(site.clone())
        };
        // Blank lines before it make its lines those of the file.
        let padded = "\n".repeat(site.line as usize - 1) + &saved.text;
        let function = text::parse(&padded, &site.file)?;
        let signature = function.signature(Function::BODY);
        let (state, columns) =
            signature.params.split_at(saved.state.len().min(signature.params.len()));
        let are_columns =
            |types: &[Type]| !types.is_empty() && types.iter().all(|ty| ty.rank() == 1);
        if !are_columns(columns) || !signature.yields.strip_prefix(state).is_some_and(are_columns) {
            return Err(refuse("must take its state and then vectors, and give the same"));
        }
        let slots = state.iter().zip(&saved.state).map(|(&ty, saved)| {
            Slot::restored(ty, saved)?
                .ok_or_else(|| refuse("has a <state> that is not of its type or shape"))
        });
        let rate = Rate::new(filter.takes, filter.gives).with_look_back(filter.look_back);
        let (_, work) = Work::new(&filter.name, rate, site.clone(), slots.collect(), || {
            Ok(retrace(&function))
        })?;
        if [&work.input, &work.output].map(|fields| element_bytes(fields))
            != [filter.input_bytes, filter.output_bytes]
        {
            return Err(refuse("has elements of other sizes than its filter says"));
        }
        Ok(Arc::new(work))
    }
}

impl PartialEq for Program {
    fn eq(&self, other: &Self) -> bool {
        self.saved() == other.saved()
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Program").finish_non_exhaustive()
    }
}
