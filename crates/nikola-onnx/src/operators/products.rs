//! Products of matrices. Each is the language's own: a chain of `mul_add` from zero.

use super::call::number_type;
use super::shapes::without_axes;
use super::{Call, Outputs};
use crate::checks::{check, ensure, invalid};
use crate::tensor::{Layout, Tensor, broadcast_shape};
use crate::term::Term;
use nikola_lang::library::Traced;
use nikola_lang::table::{Check, ScalarType};

/// A matrix with this many elements does not stay in the cache between calls.
const LARGE: i64 = 1 << 16;

/// As in NumPy: the axes before the last two broadcast, and a vector stands for a row or a column.
pub fn matmul(left: &Tensor, right: &Tensor) -> Traced<Tensor> {
    let zero = Term::number(number_type(&[left, right])?, 0.0);
    let (left_batches, rows, inner, right_batches, depth, columns) =
        match (left.shape(), right.shape()) {
            ([], _) | (_, []) => return Err(invalid("it cannot multiply a scalar")),
            (_, &[len]) => {
                let column = matmul(left, &right.reshaped(vec![len, 1.into()])?)?;
                return without_axes(&column, &[column.rank() - 1]);
            }
            (&[len], _) => {
                let row = matmul(&left.reshaped(vec![1.into(), len])?, right)?;
                return without_axes(&row, &[row.rank() - 2]);
            }
            ([before @ .., rows, inner], [others @ .., depth, columns]) => {
                (before, *rows, *inner, others, *depth, *columns)
            }
        };
    check(inner.equals(depth), Check::Product, &[&[rows, inner, depth, columns]])?;
    let turns = if depth.known().is_some() { depth } else { inner };
    let batches = broadcast_shape(&[left_batches, right_batches])?;
    let whole = |matrix: [Term; 2]| [&batches[..], &matrix].concat();
    let layout = Layout::row_major(whole([rows, columns]));
    let element = |at: &[Term]| {
        let (batch, &[row, column]) = at.split_last_chunk().expect("it has rows and columns");
        turns.times(zero, |turn, total| {
            let x = left.broadcast_at(&whole([rows, inner]), &[batch, &[row, turn]].concat())?;
            let y =
                right.broadcast_at(&whole([depth, columns]), &[batch, &[turn, column]].concat())?;
            Ok(x.mul_add(y, total))
        })
    };
    if layout.order != [batches.len() + 1] || right.len().known() < Some(LARGE) {
        return layout.sweep(&[left, right], &element);
    }
    // With its one row stored, a vector times a large matrix is a product too, and reads panels in order.
    let with_row = Layout { order: vec![batches.len(), batches.len() + 1], ..layout.clone() };
    Tensor::stored(
        with_row.sweep(&[left, right], &element)?.stage()?.expect("it is an array"),
        layout,
    )
}

fn transposed_if(call: &Call, flag: &str, matrix: &Tensor) -> Traced<Tensor> {
    let mut axes: Vec<_> = (0..matrix.rank()).collect();
    if let ([.., rows, columns], true) = (&mut axes[..], call.flag(flag, false)?) {
        std::mem::swap(rows, columns);
    }
    Ok(matrix.permuted(&axes))
}

/// `tensor` times the attribute `name`. Integers are scaled as floats, as in ONNX's reference.
fn scaled(call: &Call, name: &str, tensor: &Tensor) -> Traced<Tensor> {
    let wide = if tensor.ty.is_float() { tensor.ty } else { ScalarType::F64 };
    match call.float(name)? {
        None | Some(1.0) => Ok(tensor.clone()),
        Some(factor) => tensor.map(|x| (x.cast(wide) * Term::number(wide, factor)).cast(x.ty())),
    }
}

pub fn gemm(call: &Call) -> Outputs {
    let (left, right) = (call.input(0)?, call.input(1)?);
    ensure((right.rank() == 2).into(), || "its second input must have rank 2".into())?;
    let product =
        matmul(&transposed_if(call, "transA", left)?, &transposed_if(call, "transB", right)?)?;
    let product = scaled(call, "alpha", &product)?;
    let Some(addend) = call.optional(2) else { return Ok(vec![product]) };
    number_type(&[left, addend])?;
    addend.check_broadcast(product.shape())?;
    if call.float("beta")? == Some(0.0) {
        return Ok(vec![product]);
    }
    Ok(vec![product.zip(&scaled(call, "beta", addend)?, |x, y| x + y)?])
}
