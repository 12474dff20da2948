//! Operations in which an element's place or value depends on those before it.

use super::Body;
use super::array::{load, map, pointwise, shape, tabulate, through_sink};
use super::control::for_loop;
use super::update::set;
use crate::table::{Constant, OpKind, ScalarType, Sink, Type};
use crate::trace::{Traced, Value, add_node};

type Columns = Traced<Vec<Value>>;

pub fn scan(columns: &[Value], seeds: &[Value], inclusive: bool, operator: Body) -> Columns {
    through_sink(columns, Sink::Scan { fields: seeds.len(), inclusive }, seeds, Some(operator))
}

/// Strictly left to right. `step` takes the state and an element, and gives the state and an output
/// of the scalar types `outputs`. Gives the last state, and then the arrays of outputs.
pub fn fold_map(columns: &[Value], state: &[Value], outputs: &[Type], step: Body) -> Columns {
    let shape = shape(columns);
    let zeros: Vec<Value> =
        outputs.iter().map(|ty| Constant::from_int(ty.scalar, 0).into()).collect();
    let blank = tabulate(&shape, &|_| Ok(zeros.clone()))?;
    for_loop(shape[0], &[state, &blank].concat(), &|params| {
        let (at, rest) = params.split_at(1);
        let (before, written) = rest.split_at(state.len());
        let mut after = step(&[before, &load(columns, at)].concat())?;
        let output = after.split_off(state.len());
        Ok([after, set(written, at, &output)?].concat())
    })
}

/// The elements where `mask` holds, in order.
pub fn compact(columns: &[Value], mask: Value) -> Columns {
    through_sink(&[&[mask], columns].concat(), Sink::Compact { fields: columns.len() }, &[], None)
}

pub fn filter(columns: &[Value], keep: Body) -> Columns {
    compact(columns, map(columns, keep)?[0])
}

/// The elements that `test` accepts, and then the others.
pub fn partition(columns: &[Value], test: Body) -> Columns {
    let mask = map(columns, test)?[0];
    Ok([compact(columns, mask)?, compact(columns, pointwise(&[mask], &|accepted| !accepted[0])?)?]
        .concat())
}

fn sign_bit(ty: ScalarType) -> i128 {
    1 << (ty.bits() - 1)
}

/// An unsigned integer that orders as `value` does. Floats go -inf … -0, +0 … +inf, NaN.
fn to_key(value: Value) -> Value {
    let ty = value.scalar();
    if !ty.is_float() {
        return value.cast(ty.unsigned()) ^ if ty.is_signed() { sign_bit(ty) } else { 0 };
    }
    let bits = value.to_bits();
    bits ^ (-(bits >> i128::from(ty.bits() - 1)) | sign_bit(ty))
}

fn from_key(key: Value, ty: ScalarType) -> Value {
    if !ty.is_float() {
        return to_key(key.cast(ty)).cast(ty);
    }
    (key ^ (((key >> i128::from(ty.bits() - 1)) - 1) | sign_bit(ty))).bitcast(ty)
}

fn sort_keys(column: Value, order: bool) -> Traced<Value> {
    let is_key = column.scalar() == column.scalar().unsigned();
    let keys = if is_key { column } else { pointwise(&[column], &|value| to_key(value[0]))? };
    Ok(add_node(OpKind::Sort { order }, vec![keys], Vec::new())[0])
}

pub fn sort(column: Value) -> Traced<Value> {
    let keys = sort_keys(column, false)?;
    if keys.scalar() == column.scalar() {
        return Ok(keys);
    }
    pointwise(&[keys], &|key| from_key(key[0], column.scalar()))
}

/// The indices of the elements in ascending order. Equal elements keep their order.
pub fn argsort(column: Value) -> Traced<Value> {
    sort_keys(column, true)
}
