//! Operators along axes. Each takes its elements in the row-major order of those axes, however they
//! are stored, so that no choice of layout shows in a result.

use super::call::{float_type, number_type, only_element, resolve, resolve_all};
use super::elementwise::{greatest, least};
use super::indexing::with;
use super::shapes::without_axes;
use super::{Call, Outputs};
use crate::checks::unsupported;
use crate::tensor::{Layout, Tensor};
use crate::term::{Term, product, terms, values};
use nikola_lang::library::{Traced, Value, array, nest, scan};
use nikola_lang::table::{MathFunction, ScalarOp, ScalarType};

/// The array of the elements along `axes`, where the others are at `at`.
fn lane(input: &Tensor, axes: &[usize], at: &[Term]) -> Traced<Value> {
    let mut stored: Vec<_> =
        axes.iter().copied().filter(|&axis| !input.shape()[axis].is(1)).collect();
    stored.sort_unstable();
    let mut extents: Vec<_> = stored.iter().map(|&axis| input.shape()[axis]).collect();
    extents.resize(extents.len().max(1), 1.into());
    let element = |along: &[Value]| {
        let mut at = at.to_vec();
        stored.iter().zip(along).for_each(|(&axis, &index)| at[axis] = index.into());
        Ok(vec![input.at(&at)?.value()])
    };
    Ok(array::tabulate(&values(&extents), &element)?[0])
}

fn collapsed(input: &Tensor, axes: &[usize]) -> Layout {
    let mut shape = input.shape().to_vec();
    axes.iter().for_each(|&axis| shape[axis] = 1.into());
    input.layout.with_shape(shape)
}

/// What `summarise` makes of each lane along `axes`, which are left with the extent 1.
fn reduce(
    input: &Tensor,
    axes: &[usize],
    summarise: &dyn Fn(Value) -> Traced<Term>,
) -> Traced<Tensor> {
    collapsed(input, axes).sweep(&[input], &|at| summarise(lane(input, axes, at)?))
}

/// Replaces each lane along `axis` by the array of equal length that `transform` makes of it.
pub fn transform_lanes(
    input: &Tensor,
    axis: usize,
    transform: &dyn Fn(Value) -> Traced<Value>,
) -> Traced<Tensor> {
    let others = collapsed(input, &[axis]);
    let layout = Layout::new(input.shape().into(), &[&others.order[..], &[axis]].concat());
    let mut outer = others.checked_extents()?;
    // There may be far more empty lanes than any array has elements.
    if let Some(first) = outer.first_mut() {
        *first = input.shape()[axis].equals(0).select(0, *first).value();
    }
    if outer.len() >= nikola_lang::table::MAX_RANK {
        return Err(unsupported("it has too many axes beside its own"));
    }
    input.stage()?;
    let item =
        |at: &[Value]| Ok(vec![transform(lane(input, &[axis], &others.spread(&terms(at)))?)?]);
    let stacked = if outer.is_empty() { item(&[])? } else { nest::stack_each(&outer, &item)? };
    Tensor::stored(stacked[0], layout)
}

pub fn by_axes(call: &Call, reduction: fn(&Tensor, &[usize]) -> Traced<Tensor>) -> Outputs {
    let input = call.input(0)?;
    let axes = match call.known_list(1, "axes")?.filter(|axes| !axes.is_empty()) {
        Some(axes) => resolve_all(&axes, input.rank())?,
        None if call.flag("noop_with_empty_axes", false)? => return Ok(vec![input.clone()]),
        None => (0..input.rank()).collect(),
    };
    kept_or_dropped(call, reduction(input, &axes)?, &axes)
}

fn kept_or_dropped(call: &Call, reduced: Tensor, axes: &[usize]) -> Outputs {
    Ok(vec![if call.flag("keepdims", true)? { reduced } else { without_axes(&reduced, axes)? }])
}

fn total(lane: Value) -> Traced<Term> {
    // From +0, which is what ONNX gives for the sum of nothing.
    Ok(array::reduce(&[lane], &[lane.like(0.0)], &|pair| Ok(vec![pair[0] + pair[1]]))?[0].into())
}

pub fn sum(input: &Tensor, axes: &[usize]) -> Traced<Tensor> {
    number_type(&[input])?;
    reduce(input, axes, &total)
}

pub fn mean(input: &Tensor, axes: &[usize]) -> Traced<Tensor> {
    let ty = number_type(&[input])?;
    let count = product(&axes.iter().map(|&axis| input.shape()[axis]).collect::<Vec<_>>()).cast(ty);
    reduce(input, axes, &|lane| Ok(total(lane)? / count))
}

/// The greatest element of `lane`, and the logarithm of the sum of `exp(x - greatest)`. The term
/// that is exactly 1 is left out of the sum, where it would round the small ones away.
pub fn log_sum_exp_parts(lane: Value) -> Traced<(Value, Value)> {
    let most = array::reduce(&[lane], &[lane.like(f64::NEG_INFINITY)], &|pair| {
        Ok(vec![pair[0].max(pair[1])])
    })?[0];
    let parts = array::map(&[lane], &|x| {
        let is_most = x[0].equals(most);
        let power = is_most.select(most.like(0.0), Value::math(MathFunction::Exp, &[x[0] - most]));
        Ok(vec![power, is_most.cast(most.scalar())])
    })?;
    let sums =
        array::reduce(&parts, &[most.like(0.0); 2], &|x| Ok(vec![x[0] + x[2], x[1] + x[3]]))?;
    Ok((most, Value::math(MathFunction::Ln1p, &[sums[0] + (sums[1] - 1.0)])))
}

pub fn log_sum_exp(input: &Tensor, axes: &[usize]) -> Traced<Tensor> {
    float_type(&[input])?;
    reduce(input, axes, &|lane| log_sum_exp_parts(lane).map(|(most, rest)| (most + rest).into()))
}

pub fn max(input: &Tensor, axes: &[usize]) -> Traced<Tensor> {
    extreme(input, axes, f64::NEG_INFINITY, greatest)
}

pub fn min(input: &Tensor, axes: &[usize]) -> Traced<Tensor> {
    extreme(input, axes, f64::INFINITY, least)
}

fn extreme(
    input: &Tensor,
    axes: &[usize],
    worst: f64,
    better: fn(Term, Term) -> Term,
) -> Traced<Tensor> {
    let seed = if input.ty == ScalarType::Bool {
        (worst > 0.0).into()
    } else {
        Term::number(input.ty, worst)
    };
    let operator = |pair: &[Value]| Ok(vec![better(pair[0].into(), pair[1].into()).value()]);
    reduce(input, axes, &|lane| Ok(array::reduce(&[lane], &[seed.value()], &operator)?[0].into()))
}

fn reversed(input: &Tensor, axis: usize) -> Traced<Tensor> {
    let last = input.shape()[axis] - 1;
    input.layout.clone().tabulate(&[input], &|at| input.at(&with(at, axis, last - at[axis])))
}

/// The index of the element that `beats` the others.
pub fn position_of(call: &Call, beats: ScalarOp) -> Outputs {
    let input = call.input(0)?;
    number_type(&[input])?;
    let axis = call.axis(0, input.rank())?;
    let first = |input| reduce(input, &[axis], &|lane| Ok(array::arg_best(lane, beats)?.into()));
    let found = match call.flag("select_last_index", false)? {
        true => first(&reversed(input, axis)?)?.map(|index| input.shape()[axis] - 1 - index)?,
        false => first(input)?,
    };
    kept_or_dropped(call, found, &[axis])
}

pub fn cumulative_sum(call: &Call) -> Outputs {
    let input = call.input(0)?;
    number_type(&[input])?;
    only_element(call.input(1)?)?;
    let axis = resolve(call.known_list(1, "axis")?.expect("it is an input")[0], input.rank())?;
    let is_inclusive = !call.flag("exclusive", false)?;
    let add = |pair: &[Value]| Ok(vec![pair[0] + pair[1]]);
    let sums = |input: &Tensor| {
        transform_lanes(input, axis, &|lane| {
            Ok(scan::scan(&[lane], &[lane.like(0.0)], is_inclusive, &add)?[0])
        })
    };
    Ok(vec![match call.flag("reverse", false)? {
        true => reversed(&sums(&reversed(input, axis)?)?, axis)?,
        false => sums(input)?,
    }])
}
