//! The passes that a back end really runs, for tools that show them.

use crate::ir::Function;
use std::cell::RefCell;

/// Each pass's name, and the function after it.
pub type Steps = Vec<(&'static str, Function)>;

thread_local! {
    static STEPS: RefCell<Option<Steps>> = const { RefCell::new(None) };
}

/// Does `work`, and also gives each pass that it ran on this thread.
pub fn record<T>(work: impl FnOnce() -> T) -> (T, Steps) {
    let outer = STEPS.replace(Some(Steps::new()));
    let answer = work();
    (answer, STEPS.replace(outer).unwrap_or_default())
}

pub(super) fn note(pass: &'static str, function: &Function) {
    STEPS.with_borrow_mut(|steps| {
        steps.iter_mut().for_each(|steps| steps.push((pass, function.clone())))
    });
}
