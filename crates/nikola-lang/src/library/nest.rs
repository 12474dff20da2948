//! Array operations on each row, axis or segment of an array. Each is a sweep inside a sweep.

use super::Body;
use super::array::{self, checked_shape, load, same_shape, shape, tabulate};
use super::control::{cond, for_loop, types};
use super::lift::lift_extent;
use super::view::{self, window};
use crate::ErrorKind;
use crate::table::{Check, Constant, OpKind, Sink, Type};
use crate::trace::{Traced, Value, add_node, inspect, refuse, scope};

type Columns = Traced<Vec<Value>>;

/// Stacks what `item` gives at each index of `outer`: scalars, and arrays of equal shape.
pub fn stack_each(outer: &[Value], item: Body) -> Columns {
    let mut shapes = Vec::new();
    let body = scope(&types(outer), |at| {
        let values = item(at)?;
        shapes = values.iter().map(|&value| shape(&[value])).collect();
        Ok(values)
    })?;
    let sink = |shape: &Vec<Value>| {
        if shape.is_empty() { Sink::Store } else { Sink::Rows { rank: shape.len() } }
    };
    let sinks = shapes.iter().map(sink).collect();

    // The result is allocated before any item is computed, so their shape must be known by then.
    let is_empty = view::product(outer).equals(0);
    let lifted = shapes
        .concat()
        .into_iter()
        .map(|extent| lift_extent(extent, is_empty))
        .collect::<Option<Vec<_>>>();
    let inner = match lifted {
        Some(extents) => extents,
        None => {
            let zeros = |count| vec![Value::index_constant(0); count];
            let of_first = |_: &[Value]| {
                Ok(item(&zeros(outer.len()))?.iter().flat_map(|&value| shape(&[value])).collect())
            };
            cond(is_empty, &|_| Ok(zeros(shapes.concat().len())), &of_first)?
        }
    };
    Ok(add_node(OpKind::Sweep { rank: outer.len(), sinks }, [outer, &inner].concat(), vec![body]))
}

/// The shape of the rest, when `axis` is taken out.
fn other_axes(columns: &[Value], axis: usize) -> Traced<Vec<Value>> {
    let mut shape = shape(columns);
    if axis >= shape.len() {
        return Err(refuse(
            ErrorKind::Shape,
            format!("an array of rank {} has no axis {axis}", shape.len()),
        ));
    }
    shape.remove(axis);
    Ok(shape)
}

/// The elements along `axis`, where the other axes are at `others`.
fn lane(columns: &[Value], axis: usize, others: &[Value]) -> Columns {
    tabulate(&shape(columns)[axis..=axis], &|along| {
        Ok(load(columns, &[&others[..axis], along, &others[axis..]].concat()))
    })
}

/// Replaces each lane along `axis` by the element that `reduce` makes of it.
pub fn reduce_axis(columns: &[Value], axis: usize, reduce: Body) -> Columns {
    tabulate(&other_axes(columns, axis)?, &|others| reduce(&lane(columns, axis, others)?))
}

/// Replaces each lane along `axis` by the array that `transform` makes of it and of its place
/// on the other axes.
pub fn map_axis(columns: &[Value], axis: usize, transform: array::Step) -> Columns {
    let others = other_axes(columns, axis)?;
    if others.is_empty() {
        return transform(columns, &[]);
    }
    let stacked = stack_each(&others, &|others| transform(&lane(columns, axis, others)?, others))?;
    let mut axes: Vec<_> = (0..others.len()).collect();
    axes.insert(axis, others.len());
    if axis == others.len() { Ok(stacked) } else { view::permute(&stacked, &axes) }
}

/// How many segments `offsets` marks.
fn segment_count(offsets: Value) -> Value {
    let len = shape(&[offsets])[0];
    (len - 1).require(len.gt(0), Check::NoOffsets, &[])
}

fn segment(columns: &[Value], offsets: Value, number: Value) -> Columns {
    let [start, end] = [number, number + 1].map(|at| load(&[offsets], &[at])[0].to_index());
    let len = shape(columns)[0];
    let ok = start.ge(0) & start.le(end) & end.le(len);
    window(
        columns,
        &[start],
        &[(end - start).require(ok, Check::Offsets, &[number, start, end, len])],
    )
}

/// The element that `reduce` makes of each segment.
pub fn reduce_segments(columns: &[Value], offsets: Value, reduce: Body) -> Columns {
    tabulate(&[segment_count(offsets)], &|at| reduce(&segment(columns, offsets, at[0])?))
}

/// Lays what `run` gives for each index below `count` end to end, at these `i64` offsets.
fn join_runs(count: Value, offsets: Value, run: Body) -> Columns {
    let body = scope(&[Type::INDEX], run)?;
    let fields = inspect(|trace| trace.scopes[body.index()].yields.len());
    let operands = [vec![count], vec![offsets; fields]].concat();
    Ok(add_node(
        OpKind::Sweep { rank: 1, sinks: vec![Sink::Runs; fields].into() },
        operands,
        vec![body],
    ))
}

/// Replaces each segment by the array of equal length that `transform` makes of it. The segments
/// must cover the array.
pub fn map_segments(columns: &[Value], offsets: Value, transform: Body) -> Columns {
    let offsets = array::pointwise(&[offsets], &|offset| offset[0].to_index())?;
    let (count, len) = (segment_count(offsets), shape(columns)[0]);
    // Both indices come from `count`, so that its own check speaks first.
    let [first, last] = [count.min(0), count].map(|at| load(&[offsets], &[at])[0]);
    let count =
        count.require(first.equals(0) & last.equals(len), Check::Cover, &[first, last, len]);
    join_runs(count, offsets, &|at| transform(&segment(columns, offsets, at[0])?))
}

/// For each element in turn, `length` of it many items. `item` takes the element, then a number.
pub fn expand(columns: &[Value], length: Body, item: Body) -> Columns {
    let count = shape(columns)[0];
    let length_at = |at: &[Value]| Ok(checked_shape(&[length(&load(columns, at))?[0].to_index()]));
    let lengths = tabulate(&[count + 1], &|at| {
        cond(at[0].lt(count), &|_| length_at(at), &|_| Ok(vec![count.like(0)]))
    })?;
    // The sum saturates, so that too many items is too large a size, and never a small one.
    let offsets = super::scan::scan(&lengths, &[count.like(0)], false, &|pair| {
        Ok(vec![pair[0] + pair[1].min(pair[0].like(i128::from(i64::MAX)) - pair[0])])
    })?;
    join_runs(count, offsets[0], &|at| {
        let (element, [start, end]) =
            (load(columns, at), [at[0], at[0] + 1].map(|at| load(&offsets, &[at])[0]));
        tabulate(&[end - start], &|number| item(&[&element, number].concat()))
    })
}

/// A chain of `mul_add` from zero, for each row of `left` and each column of `right`, which has
/// rank 2 or 1.
pub fn matmul(left: Value, right: Value) -> Traced<Value> {
    let (a, b) = (shape(&[left]), shape(&[right]));
    let details = [&a[..], &b].concat();
    let check = |extent: &Value| extent.require(a[1].equals(b[0]), Check::Product, &details);
    let outer: Vec<_> = checked_shape(&[&a[..1], &b[1..]].concat()).iter().map(check).collect();
    let (inner, zero) =
        (same_shape(&[check(&a[1])], &b[..1])[0], Constant::from_int(left.scalar(), 0).into());
    let element = |at: &[Value]| {
        for_loop(inner, &[zero], &|turn| {
            let (x, y) = (
                load(&[left], &[at[0], turn[0]])[0],
                load(&[right], &[&turn[..1], &at[1..]].concat())[0],
            );
            Ok(vec![x.mul_add(y, turn[1])])
        })
    };
    Ok(tabulate(&outer, &element)?[0])
}
