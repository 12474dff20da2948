//! The ways to make a filter, which is a [`Pipeline`] of one.
//!
//! A filter *fires* on a block whose length its [`Rate`] fixes, however the input arrives and wherever
//! the filter runs. So nothing but the graph and its input decides the output.
//!
//! Before its first element, a stream is taken to be zeros. If the stream ends within a block, the
//! block is filled with zeros, and its output is cut in proportion, rounding up: `n` elements in
//! always make `ceil(n * gives / takes)` out.
//!
//! Each function here runs its closure once, to trace it. A mistake or a panic in it comes back from
//! [`Graph::new`](crate::Graph::new), with the filter's name.

use crate::state::Slot;
use crate::work::{Work, refuse_rate};
use crate::{Later, Pipeline, Rate};
use nikola_lang::{Elem, Input, Program, Staged, Ty, Vector, generate};
use std::panic::Location;

/// A filter from a block, with its look-back first, to a block. Its firings may run side by side.
///
/// A result whose length is not what `rate` gives is an error.
#[track_caller]
pub fn block<I: Elem, O: Elem>(
    name: &str,
    rate: Rate,
    work: impl FnOnce(Vector<Later, I>) -> Vector<Later, O>,
) -> Pipeline<I, O> {
    let site = Location::caller();
    let trace = || Program::<Later, _>::trace(work, site.into());
    Pipeline::of_filter(Work::new(name, rate, site, Ok(Vec::new()), trace))
}

/// As [`block`], with a state that each firing hands to the next. The state may be anything that a
/// program can take, arrays too, and `initial` is passed as an argument of a call is.
#[track_caller]
pub fn block_with_state<I: Elem, O: Elem, S, V>(
    name: &str,
    rate: Rate,
    initial: impl Input<Later, S>,
    work: impl FnOnce(V, Vector<Later, I>) -> (V, Vector<Later, O>),
) -> Pipeline<I, O>
where
    S: Ty<Val<Later> = V>,
    V: Staged<Later, Ty = S>,
{
    let site = Location::caller();
    let trace = || Program::<Later, _>::trace(work, site.into());
    Pipeline::of_filter(Work::new(name, rate, site, Slot::of(initial), trace))
}

/// A filter that gives `function` of each element.
#[track_caller]
pub fn map<I, X, Y>(name: &str, function: impl FnOnce(X) -> Y) -> Pipeline<I, Y::Ty>
where
    I: Elem<Val<Later> = X>,
    X: Staged<Later, Ty = I>,
    Y: Staged<Later, Ty: Elem>,
{
    block(name, Rate::new(1, 1), |block| alone(function(block.at(0))))
}

/// A filter that moves a window of `length` elements on by `step`, and gives `function` of each.
/// The newest element is the window's last, and `step` is at most `length`.
#[track_caller]
pub fn window<I: Elem, Y: Staged<Later, Ty: Elem>>(
    name: &str,
    length: usize,
    step: usize,
    function: impl FnOnce(Vector<Later, I>) -> Y,
) -> Pipeline<I, Y::Ty> {
    let Some(look_back) = length.checked_sub(step) else {
        return Pipeline::of_filter(Err(refuse_rate(name, length, step).at(Location::caller())));
    };
    block(name, Rate::new(step, 1).with_look_back(look_back), |block| alone(function(block)))
}

/// A filter that passes a state through `step` with each element in turn, as
/// [`Exp::fold_map`](nikola_lang::Exp::fold_map) does: an IIR filter, or a state machine.
#[track_caller]
pub fn fold_map<I, X, S, V, Y>(
    name: &str,
    initial: impl Input<Later, S>,
    step: impl FnOnce(V, X) -> (V, Y),
) -> Pipeline<I, Y::Ty>
where
    I: Elem<Val<Later> = X>,
    X: Staged<Later, Ty = I>,
    S: Ty<Val<Later> = V>,
    V: Staged<Later, Ty = S>,
    Y: Staged<Later, Ty: Elem>,
{
    block_with_state(name, Rate::new(1, 1), initial, |state, block| {
        let (state, output) = step(state, block.at(0));
        (state, alone(output))
    })
}

/// The array of one element.
fn alone<Y: Staged<Later, Ty: Elem>>(element: Y) -> Vector<Later, Y::Ty> {
    generate(1, |_| element)
}
