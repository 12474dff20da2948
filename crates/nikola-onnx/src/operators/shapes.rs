//! Operators that read or change a shape, and leave the elements as they are.

use super::call::{resolve, resolve_all};
use super::{Call, Outputs};
use crate::checks::{check, counts, ensure, invalid, unsupported};
use crate::tensor::{Layout, Tensor, broadcast_shape};
use crate::term::{Term, product};
use nikola_lang::library::Traced;
use nikola_lang::table::{Check, ScalarType};

pub fn shape(call: &Call) -> Outputs {
    let shape = call.input(0)?.shape();
    let rank = shape.len() as i64;
    let bound = |name, default| {
        let axis = call.int(name)?.unwrap_or(default);
        Ok(if axis < 0 { axis + rank } else { axis }.clamp(0, rank) as usize)
    };
    let part = shape.get(bound("start", 0)?..bound("end", rank)?).unwrap_or_default();
    Ok(vec![Tensor::vector(ScalarType::I64, part.into())])
}

pub fn transpose(call: &Call) -> Outputs {
    let input = call.input(0)?;
    let rank = input.rank();
    let axes = match call.ints("perm")? {
        None => (0..rank).rev().collect(),
        Some(axes) if axes.len() == rank => resolve_all(axes, rank)?,
        Some(axes) => return Err(invalid(format!("{axes:?} does not name each of {rank} axes"))),
    };
    Ok(vec![input.permuted(&axes)])
}

pub fn flatten(call: &Call) -> Outputs {
    let input = call.input(0)?;
    let axis = match call.int("axis")?.unwrap_or(1) {
        past if past == input.rank() as i64 => input.rank(),
        axis => resolve(axis, input.rank())?,
    };
    Ok(vec![as_matrix(input, axis)?])
}

/// With a row for each index of the axes before `axis`.
pub fn as_matrix(tensor: &Tensor, axis: usize) -> Traced<Tensor> {
    let (outer, inner) = tensor.shape().split_at(axis);
    tensor.reshaped(vec![product(outer), product(inner)])
}

pub fn squeeze(call: &Call) -> Outputs {
    let (input, shape) = (call.input(0)?, call.input(0)?.shape());
    let axes = match call.known_list(1, "axes")? {
        Some(axes) if !axes.is_empty() => resolve_all(&axes, shape.len())?,
        _ if shape.iter().all(|extent| extent.known().is_some()) => {
            (0..shape.len()).filter(|&axis| shape[axis].is(1)).collect()
        }
        _ => {
            return Err(unsupported(
                "without `axes`, a symbolic dimension leaves its rank unknown",
            ));
        }
    };
    for &axis in &axes {
        ensure(shape[axis].equals(1), || format!("axis {axis} must have the extent 1"))?;
    }
    Ok(vec![without_axes(input, &axes)?])
}

/// Each of `axes` has the extent 1.
pub fn without_axes(tensor: &Tensor, axes: &[usize]) -> Traced<Tensor> {
    let kept = (0..tensor.rank()).filter(|axis| !axes.contains(axis));
    tensor.reshaped(kept.map(|axis| tensor.shape()[axis]).collect())
}

pub fn unsqueeze(call: &Call) -> Outputs {
    let input = call.input(0)?;
    let axes = call.known_list(1, "axes")?.ok_or_else(|| invalid("it lacks its axes"))?;
    let mut axes = resolve_all(&axes, input.rank() + axes.len())?;
    axes.sort_unstable();
    let mut shape = input.shape().to_vec();
    axes.into_iter().for_each(|axis| shape.insert(axis, 1.into()));
    Ok(vec![input.reshaped(shape)?])
}

pub fn expand(call: &Call) -> Outputs {
    let input = call.input(0)?;
    let shape = broadcast_shape(&[input.shape(), &counts(&call.required_list(1, "shape")?)?])?;
    let layout = Layout::row_major(shape.clone());
    Ok(vec![layout.tabulate(&[input], &|at| input.broadcast_at(&shape, at))?])
}

pub fn reshape(call: &Call) -> Outputs {
    let (input, stated) = (call.input(0)?, call.required_list(1, "shape")?);
    let mut shape = stated.clone();
    if !call.flag("allowzero", false)? {
        for (axis, extent) in shape.iter_mut().enumerate() {
            *extent = copy_for_zero(*extent, input.shape().get(axis).copied())?;
        }
    }
    let is_open: Vec<_> = shape.iter().map(|extent| extent.equals(-1)).collect();
    let open_count =
        is_open.iter().fold(Term::from(0), |count, is| count + is.cast(ScalarType::I64));
    ensure(open_count.lt(2), || "only one extent may be -1".into())?;
    let filled = |shape: &[Term], filler: Term| -> Vec<_> {
        is_open.iter().zip(shape).map(|(is, &extent)| is.select(filler, extent)).collect()
    };
    if !open_count.is(0) {
        let (whole, others) = cancelled(input.shape(), &filled(&shape, 1.into()));
        ensure(open_count.equals(0) | others.differs(0), || {
            "an extent of -1 cannot stand beside one of 0".into()
        })?;
        shape = filled(&shape, whole / others.max(1));
    }
    let shape = counts(&shape)?;
    Layout::row_major(shape.clone()).checked_extents()?;
    let (before, after) = cancelled(input.shape(), &shape);
    let fits = match before == after {
        true => true.into(),
        false => input.len().equals(product(&shape)),
    };
    if shape.is_empty() {
        ensure(fits, || "only a tensor of one element can become a scalar".into())?;
    } else {
        check(fits, Check::Reshape, &[&[input.len()], &stated])?;
    }
    Ok(vec![input.reshaped(shape)?])
}

/// An extent of 0 stands for the `old` one on its axis.
fn copy_for_zero(extent: Term, old: Option<Term>) -> Traced<Term> {
    match old {
        Some(old) if extent == old => Ok(old),
        // Following this case would leave every later extent unrelated to the model's own dimensions.
        Some(old) if extent.known().is_none() && extent.is_count() => {
            let refusal = "a symbolic dimension of 0 would stand for another extent here";
            ensure(extent.differs(0) | old.equals(0), || refusal.into())?;
            Ok(extent)
        }
        Some(old) => Ok(extent.equals(0).select(old, extent)),
        None if extent.is(0) => Err(invalid("an extent of 0 has no axis to copy")),
        None => Ok(extent),
    }
}

/// The products of two shapes, less the factors that they share.
fn cancelled(left: &[Term], right: &[Term]) -> (Term, Term) {
    let factors = |shape: &[Term]| -> (Vec<Term>, Vec<Term>) {
        shape
            .iter()
            .flat_map(|extent| extent.factors())
            .partition(|factor| factor.known().is_some())
    };
    let ((left_known, mut left), (right_known, mut right)) = (factors(left), factors(right));
    left.retain(|factor| {
        right.iter().position(|other| other == factor).map(|at| right.remove(at)).is_none()
    });
    let (mut above, mut below) = (product(&left_known), product(&right_known));
    if below.known() > Some(0) && (above % below).is(0) {
        (above, below) = (above / below, 1.into());
    }
    (product(&left) * above, product(&right) * below)
}
