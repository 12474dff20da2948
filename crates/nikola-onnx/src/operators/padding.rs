//! `Pad`, and the zeros round the input of a convolution.

use super::call::{common_type, only_element, resolve_all};
use super::{Call, Outputs};
use crate::checks::{counts, ensure, invalid};
use crate::tensor::{Layout, Tensor};
use crate::term::Term;
use nikola_lang::library::Traced;

/// What is added at the ends of one axis. A negative number takes elements away.
#[derive(Clone, Copy)]
pub struct Margin {
    pub axis: usize,
    pub before: Term,
    pub after: Term,
}

impl Margin {
    pub fn is_empty(&self) -> bool {
        self.before.is(0) && self.after.is(0)
    }
}

pub fn padded_shape(input: &Tensor, margins: &[Margin]) -> Traced<Vec<Term>> {
    let mut shape = input.shape().to_vec();
    margins
        .iter()
        .for_each(|margin| shape[margin.axis] = shape[margin.axis] + margin.before + margin.after);
    counts(&shape)
}

/// `input` with `filler` in its margins, under `layout`, which has the [`padded_shape`].
pub fn filled(input: &Tensor, margins: &[Margin], filler: Term, layout: Layout) -> Traced<Tensor> {
    layout.tabulate(&[input], &|at| {
        let (mut at, mut is_inside) = (at.to_vec(), Term::from(true));
        for &Margin { axis, before, .. } in margins.iter().filter(|margin| !margin.is_empty()) {
            at[axis] = at[axis] - before;
            is_inside = is_inside & at[axis].within(input.shape()[axis]);
        }
        is_inside.branch(|| input.at(&at), || Ok(filler))
    })
}

pub fn pad(call: &Call) -> Outputs {
    let (input, pads) = (call.input(0)?, call.required_list(1, "pads")?);
    let axes = call.known_list(3, "axes")?.unwrap_or_else(|| (0..input.rank() as i64).collect());
    if pads.len() != 2 * axes.len() {
        return Err(invalid(format!("it has {} pads for {} axes", pads.len(), axes.len())));
    }
    let margin =
        |(number, axis)| Margin { axis, before: pads[number], after: pads[axes.len() + number] };
    let mut margins: Vec<_> =
        resolve_all(&axes, input.rank())?.into_iter().enumerate().map(margin).collect();
    margins.retain(|margin| !margin.is_empty());
    let layout = input.layout.with_shape(padded_shape(input, &margins)?);

    let mode = call.choice("mode", &["constant", "edge", "reflect", "wrap"])?;
    if mode == "constant" {
        let filler = match call.optional(2) {
            Some(filler) => common_type(&[input, filler]).and_then(|_| only_element(filler))?,
            None => Term::number(input.ty, call.float("value")?.unwrap_or(0.0)),
        };
        return Ok(vec![filled(input, &margins, filler, layout)?]);
    }
    // These modes repeat what is left once the negative pads have been cut off.
    let mut kept = Vec::new();
    for &Margin { axis, before, after } in &margins {
        let len = input.shape()[axis] + before.min(0) + after.min(0);
        ensure(len.gt(0) | layout.shape[axis].equals(0), || {
            format!("axis {axis} has nothing to repeat")
        })?;
        kept.push(len.max(1));
    }
    Ok(vec![layout.tabulate(&[input], &|at| {
        let mut at = at.to_vec();
        for (&Margin { axis, before, .. }, &len) in margins.iter().zip(&kept) {
            let index = at[axis] - before.max(0);
            let wrapped = |period: Term| (index % period + period) % period;
            let inside = match mode {
                "edge" => index.max(0).min(len - 1),
                "wrap" => wrapped(len),
                _ => {
                    let period = (len * 2 - 2).max(1);
                    wrapped(period).min(period - wrapped(period))
                }
            };
            at[axis] = inside - before.min(0);
        }
        input.at(&at)
    })?])
}
