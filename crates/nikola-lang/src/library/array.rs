//! Making, reading and reducing arrays.

use super::Body;
use super::control::{for_loop, types};
use crate::table::{Check, Constant, MAX_ELEMENTS, OpKind, ScalarOp, ScalarType, Sink};
use crate::trace::{Traced, Value, add_node, inspect, scope};

fn extent(column: Value, axis: usize) -> Value {
    let known = inspect(|trace| {
        let node = trace.producer(column)?;
        Some(node.operands[node.kind.extent_operand(column.index() - node.results.start, axis)?])
    });
    known.unwrap_or_else(|| add_node(OpKind::Extent(axis), vec![column], Vec::new())[0])
}

/// The shape that all of `columns` have. It fails if they differ.
pub fn shape(columns: &[Value]) -> Vec<Value> {
    let extents =
        |column: &Value| (0..column.ty().rank()).map(|axis| extent(*column, axis)).collect();
    let shapes = columns.iter().map(extents);
    shapes.reduce(|left: Vec<_>, right| same_shape(&left, &right)).expect("an array has a column")
}

pub fn same_shape(left: &[Value], right: &[Value]) -> Vec<Value> {
    let both = [left, right].concat();
    let agree = |(&a, &b): (&Value, &Value)| match a == b {
        true => a,
        false => a.require(a.equals(b), Check::Shapes, &both),
    };
    left.iter().zip(right).map(agree).collect()
}

/// `shape`, which fails where `table::element_count` refuses it.
pub fn checked_shape(shape: &[Value]) -> Vec<Value> {
    let rooms = shape.iter().map(|extent| extent.max(1).cast(ScalarType::F64));
    let room = rooms.reduce(|a, b| a * b).expect("a shape has an axis");
    let ok = shape.iter().fold(room.lt(MAX_ELEMENTS), |ok, extent| ok & extent.ge(0));
    shape.iter().map(|extent| extent.require(ok, Check::Size, shape)).collect()
}

pub fn len(columns: &[Value]) -> Value {
    super::view::product(&shape(columns))
}

pub fn load(columns: &[Value], at: &[Value]) -> Vec<Value> {
    let read = |&column: &Value| add_node(OpKind::Load, [&[column], at].concat(), Vec::new())[0];
    columns.iter().map(read).collect()
}

/// The array of `element` at each index of `shape`, which is known to be valid.
pub fn tabulate(shape: &[Value], element: Body) -> Traced<Vec<Value>> {
    let body = scope(&types(shape), element)?;
    let fields = inspect(|trace| trace.scopes[body.index()].yields.len());
    let kind = OpKind::Sweep { rank: shape.len(), sinks: vec![Sink::Store; fields].into() };
    Ok(add_node(kind, shape.to_vec(), vec![body]))
}

pub fn generate(shape: &[Value], element: Body) -> Traced<Vec<Value>> {
    tabulate(&checked_shape(shape), element)
}

pub fn map(columns: &[Value], element: Body) -> Traced<Vec<Value>> {
    tabulate(&shape(columns), &|at| element(&load(columns, at)))
}

/// The same columns, which all fail unless their shapes agree.
pub fn zip(columns: &[Value]) -> Traced<Vec<Value>> {
    map(columns, &|fields| Ok(fields.to_vec()))
}

/// Applies a scalar function to scalars, or to each element of those operands that are arrays.
pub fn pointwise(operands: &[Value], function: &dyn Fn(&[Value]) -> Value) -> Traced<Value> {
    let arrays: Vec<_> = operands.iter().copied().filter(|value| value.ty().is_array()).collect();
    if arrays.is_empty() {
        return Ok(function(operands));
    }
    let element = |at: &[Value]| {
        let read =
            |&value: &Value| if value.ty().is_array() { load(&[value], at)[0] } else { value };
        Ok(vec![function(&operands.iter().map(read).collect::<Vec<_>>())])
    };
    Ok(tabulate(&shape(&arrays), &element)?[0])
}

/// Sends each element of `columns` to one sink. `operator` takes the left fields, then the right.
pub(super) fn through_sink(
    columns: &[Value],
    sink: Sink,
    operands: &[Value],
    operator: Option<Body>,
) -> Traced<Vec<Value>> {
    let shape = shape(columns);
    let mut regions = vec![scope(&types(&shape), |at| Ok(load(columns, at)))?];
    if let Some(operator) = operator {
        let fields: Vec<_> = operands.iter().map(|operand| operand.scalar().into()).collect();
        regions.push(scope(&fields.repeat(2), operator)?);
    }
    Ok(add_node(
        OpKind::Sweep { rank: shape.len(), sinks: [sink].into() },
        [&shape, operands].concat(),
        regions,
    ))
}

/// Reduces in the canonical order.
pub fn reduce(columns: &[Value], seeds: &[Value], operator: Body) -> Traced<Vec<Value>> {
    through_sink(columns, Sink::Reduce { fields: seeds.len() }, seeds, Some(operator))
}

/// The value that `op` leaves every other unchanged by, if there is one.
pub fn identity(op: ScalarOp, ty: ScalarType) -> Option<Constant> {
    Some(match op {
        ScalarOp::Add => Constant::from_float(ty, -0.0),
        ScalarOp::Mul => Constant::from_int(ty, 1),
        ScalarOp::Min | ScalarOp::Max if ty.is_float() => Constant::from_float(ty, f64::NAN),
        ScalarOp::Min => Constant::from_int(ty, ty.range().1),
        ScalarOp::Max => Constant::from_int(ty, ty.range().0),
        ScalarOp::And => Constant::from_int(ty, -1),
        ScalarOp::Or | ScalarOp::Xor => Constant::from_int(ty, 0),
        _ => return None,
    })
}

/// Reduces by one operation, from its [`identity`].
pub fn reduce_by(column: Value, op: ScalarOp) -> Traced<Value> {
    let seed = identity(op, column.scalar()).expect("the operation has an identity");
    Ok(reduce(&[column], &[seed.into()], &|pair| Ok(vec![Value::apply(op, pair)]))?[0])
}

/// The index of the first element that is not NaN and that no other `beats`; 0 if all are NaN.
pub fn arg_best(column: Value, beats: ScalarOp) -> Traced<Value> {
    let shape = shape(&[column]);
    let indexed = tabulate(&shape, &|at| Ok(vec![load(&[column], at)[0], at[0]]))?;
    let extreme = if beats == ScalarOp::Lt { ScalarOp::Min } else { ScalarOp::Max };
    let worst = identity(extreme, column.scalar()).expect("`min` and `max` have one");
    let seeds = [worst.into(), Value::index_constant(0)];
    let best = reduce(&indexed, &seeds, &|pair| {
        let (left, right) = (pair[0], pair[2]);
        let right_wins = match (left.scalar().is_float(), beats) {
            (false, _) => Value::apply(beats, &[right, left]),
            (true, ScalarOp::Lt) => !left.le(right) & right.equals(right),
            (true, _) => !right.le(left) & right.equals(right),
        };
        Ok(vec![right_wins.select(right, left), right_wins.select(pair[3], pair[1])])
    })?;
    Ok(best[1].require(shape[0].gt(0), Check::Empty, &[]))
}

/// Strictly left to right, in row-major order. `step` takes the state, then an element.
pub fn fold(columns: &[Value], state: &[Value], step: Body) -> Traced<Vec<Value>> {
    fold_axes(&shape(columns), &[], state, &|at, state| step(&[state, &load(columns, at)].concat()))
}

/// A body that takes two lists of values.
pub type Step<'a> = &'a dyn Fn(&[Value], &[Value]) -> Traced<Vec<Value>>;

fn fold_axes(shape: &[Value], outer: &[Value], state: &[Value], step: Step) -> Traced<Vec<Value>> {
    let Some(&count) = shape.get(outer.len()) else {
        return step(outer, state);
    };
    for_loop(count, state, &|params| {
        fold_axes(shape, &[outer, &params[..1]].concat(), &params[1..], step)
    })
}
