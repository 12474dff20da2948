//! Operators that pick elements out, or lay them end to end.

use super::call::{common_type, resolve, resolve_all, wrong_type};
use super::making::steps_across;
use super::{Call, Outputs};
use crate::checks::{check, counts, ensure, invalid};
use crate::tensor::{Layout, Tensor};
use crate::term::{Term, values};
use nikola_lang::library::Traced;
use nikola_lang::table::{Check, ScalarType};

/// `all`, with `term` in place of that of `axis`.
pub fn with(all: &[Term], axis: usize, term: Term) -> Vec<Term> {
    [&all[..axis], &[term], &all[axis + 1..]].concat()
}

pub fn gather(call: &Call) -> Outputs {
    let (table, indices) = (call.input(0)?, call.input(1)?);
    if !indices.ty.is_signed() {
        return Err(wrong_type(indices.ty));
    }
    let axis = call.axis(0, table.rank())?;
    let (extent, past) = (table.shape()[axis], axis + indices.rank());
    let shape = [&table.shape()[..axis], indices.shape(), &table.shape()[axis + 1..]].concat();
    let element = |at: &[Term]| {
        let stated = indices.at(&at[axis..past])?.cast(ScalarType::I64);
        let index = stated.lt(0).select(stated + extent, stated);
        let is_inside = index.within(extent);
        let checked = |term: Term| match is_inside.is(1) {
            true => term,
            false => {
                let details = values(&[stated, extent]);
                term.value()
                    .require(is_inside.value(), Check::index(axis, table.rank()), &details)
                    .into()
            }
        };
        let found = table.at(&[&at[..axis], &[checked(index)], &at[past..]].concat())?;
        // No load checks an axis that is not stored, or the elements of a shape.
        Ok(if extent.is(1) || table.stage()?.is_none() { checked(found) } else { found })
    };
    Ok(vec![Layout::row_major(shape).tabulate(&[table, indices], &element)?])
}

pub fn slice(call: &Call) -> Outputs {
    let input = call.input(0)?;
    let (starts, ends) = (call.required_list(1, "starts")?, call.required_list(2, "ends")?);
    let axes = call.known_list(3, "axes")?.unwrap_or_else(|| (0..starts.len() as i64).collect());
    let steps = call.list(4, "steps")?.unwrap_or_else(|| vec![1.into(); starts.len()]);
    if [ends.len(), axes.len(), steps.len()] != [starts.len(); 3] {
        return Err(invalid("its starts, ends, axes and steps differ in length"));
    }
    let (mut shape, mut courses) = (input.shape().to_vec(), Vec::new());
    for (number, axis) in resolve_all(&axes, input.rank())?.into_iter().enumerate() {
        let (extent, step) = (shape[axis], steps[number]);
        ensure(step.differs(0), || "a step must not be 0".into())?;
        let goes_up = step.gt(0);
        let clamped = |index: Term, least: Term| {
            let index = index.lt(0).select(index + extent, index);
            index.max(least).min(goes_up.select(extent, extent - 1))
        };
        let start = if starts[number].is(0) && goes_up.is(1) {
            0.into()
        } else {
            clamped(starts[number], 0.into())
        };
        shape[axis] = steps_across(clamped(ends[number], goes_up.select(0, -1)) - start, step);
        courses.push((axis, start, step));
    }
    let element = |at: &[Term]| {
        let mut at = at.to_vec();
        courses.iter().for_each(|&(axis, start, step)| at[axis] = at[axis] * step + start);
        input.at(&at)
    };
    Ok(vec![input.layout.with_shape(shape).tabulate(&[input], &element)?])
}

pub fn split(call: &Call) -> Outputs {
    let input = call.input(0)?;
    let (axis, parts) = (call.axis(0, input.rank())?, call.output_count as i64);
    let extent = input.shape()[axis];
    let sizes = match (
        call.list(1, "split")?.filter(|sizes| !sizes.is_empty()),
        call.int("num_outputs")?,
    ) {
        (Some(sizes), _) => sizes,
        (None, None) => vec![extent / parts; parts as usize],
        (None, Some(stated)) if stated == parts => {
            let size = (extent + (parts - 1)) / parts;
            (0..parts).map(|part| size.min((extent - size * part).max(0))).collect()
        }
        (None, Some(stated)) => {
            return Err(invalid(format!("it has {parts} outputs, not {stated}")));
        }
    };
    if sizes.len() as i64 != parts {
        return Err(invalid(format!("it has {parts} outputs, but {} sizes", sizes.len())));
    }
    let (mut start, mut outputs) = (Term::from(0), Vec::new());
    for size in counts(&sizes)? {
        let layout = input.layout.with_shape(with(input.shape(), axis, size));
        outputs.push(layout.tabulate(&[input], &|at| input.at(&with(at, axis, at[axis] + start)))?);
        start = start + size;
    }
    ensure(start.equals(extent), || format!("its parts must add up to the extent of axis {axis}"))?;
    Ok(outputs)
}

pub fn concat(call: &Call) -> Outputs {
    let inputs = call.all_inputs()?;
    let first = inputs[0];
    common_type(&inputs)?;
    let axis = resolve(call.required_int("axis")?, first.rank())?;
    let (mut total, mut parts) = (Term::from(0), Vec::new());
    for &input in &inputs {
        if input.rank() != first.rank() {
            return Err(invalid(format!(
                "its inputs have the ranks {} and {}",
                first.rank(),
                input.rank()
            )));
        }
        let others = (0..first.rank()).filter(|&other| other != axis);
        let agree = others.fold(Term::from(true), |all, other| {
            all & input.shape()[other].equals(first.shape()[other])
        });
        check(agree, Check::Shapes, &[first.shape(), input.shape()])?;
        if !input.shape()[axis].is(0) {
            parts.push((total, input));
        }
        total = total + input.shape()[axis];
    }
    if parts.len() <= 1 {
        return Ok(vec![parts.first().map_or(first, |&(_, only)| only).clone()]);
    }
    let layout = parts[0].1.layout.with_shape(with(first.shape(), axis, total));
    Ok(vec![layout.tabulate(&inputs, &|at| element_of(&parts, axis, at))?])
}

/// Finds the part that has `at` by halving. Each comes with its start along `axis`.
fn element_of(parts: &[(Term, &Tensor)], axis: usize, at: &[Term]) -> Traced<Term> {
    if let [(start, only)] = parts {
        return only.at(&with(at, axis, at[axis] - *start));
    }
    let (low, high) = parts.split_at(parts.len() / 2);
    at[axis].lt(high[0].0).branch(|| element_of(low, axis, at), || element_of(high, axis, at))
}
