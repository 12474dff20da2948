//! Branches and loops.

use super::stage;
use super::types::{Values, assemble, flatten};
use crate::library::control;
use crate::{Exp, Index, IntoExp, Ix, Staged, Target, Ty, Val, lit};

impl<B: Target> Exp<B, bool> {
    /// `yes` or `no`. Both are evaluated: use [`cond`] to guard a load or a division.
    #[track_caller]
    pub fn select<T: Ty>(self, yes: impl IntoExp<B, T>, no: impl IntoExp<B, T>) -> Val<B, T> {
        stage(|| control::select(self.value()?, &yes.values()?, &no.values()?))
    }

    /// Short-circuit `&&`.
    #[track_caller]
    pub fn and_then(self, next: impl Fn() -> Self) -> Self {
        cond::<B, bool, _, _>(self, next, || lit::<B, _>(false))
    }

    /// Short-circuit `||`.
    #[track_caller]
    pub fn or_else(self, next: impl Fn() -> Self) -> Self {
        cond::<B, bool, _, _>(self, || lit::<B, _>(true), next)
    }
}

/// `if condition { yes() } else { no() }`. Each closure is traced once; only the branch that is
/// taken runs, so nothing in the other can fail.
#[track_caller]
pub fn cond<B: Target, T: Ty, Y: IntoExp<B, T>, N: IntoExp<B, T>>(
    condition: Exp<B, bool>,
    yes: impl Fn() -> Y,
    no: impl Fn() -> N,
) -> Val<B, T> {
    stage(|| control::cond(condition.value()?, &|_| yes().values(), &|_| no().values()))
}

/// Replaces the state by `body(state)` for as long as `test(state)` holds, and gives the last.
#[track_caller]
pub fn while_loop<B: Target, S: Staged<B>>(
    init: S,
    test: impl Fn(S) -> Exp<B, bool>,
    body: impl Fn(S) -> S,
) -> S {
    stage(|| {
        control::while_loop(&flatten(init)?, &|state| flatten(test(assemble(state))), &|state| {
            flatten(body(assemble(state)))
        })
    })
}

/// Replaces the state by `body(i, state)` for each `i` in `0..count`, and gives the last.
/// As in Rust, a negative count runs nothing.
#[track_caller]
pub fn for_loop<B: Target, S: Staged<B>>(
    count: impl Index<B, 1>,
    init: S,
    body: impl Fn(Ix<B>, S) -> S,
) -> S {
    stage(|| {
        control::for_loop(count.axes()?[0], &flatten(init)?, &|params| {
            let mut params = Values::new(params);
            flatten(body(params.next(), params.next()))
        })
    })
}
