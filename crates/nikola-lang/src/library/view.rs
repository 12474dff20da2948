//! Arrays that rearrange others. Each is a sweep that only loads, which fusion inlines into
//! whatever reads it, so nothing is copied.

use super::array::{checked_shape, load, same_shape, shape, tabulate};
use super::control::cond;
use crate::ErrorKind;
use crate::table::{Check, Data, OpKind, ScalarType};
use crate::trace::{Traced, Value, add_global_node, add_node, inspect, refuse};
use std::sync::Arc;

type Columns = Traced<Vec<Value>>;

pub(super) fn all(conditions: impl IntoIterator<Item = Value>) -> Value {
    conditions.into_iter().reduce(|a, b| a & b).expect("there is a condition")
}

/// The array of rank 1 whose elements have these bits.
pub fn constant(ty: ScalarType, elements: &[u64]) -> Value {
    of_data(Data::new(ty, elements).into())
}

/// The array of rank 1 that shares `data`.
pub fn of_data(data: Arc<Data>) -> Value {
    add_global_node(OpKind::Data(data))
}

/// What is at the leading indices `outer`: an array of the remaining axes, or an element.
pub fn row(columns: &[Value], outer: &[Value]) -> Columns {
    match &shape(columns)[outer.len()..] {
        [] => Ok(load(columns, outer)),
        inner => tabulate(inner, &|at| Ok(load(columns, &[outer, at].concat()))),
    }
}

/// [`row`] at an index that the user gave, which fails even if the row has no element.
pub fn checked_row(columns: &[Value], index: Value) -> Columns {
    let shape = shape(columns);
    let check = |value: &Value| {
        value.require(index.within(shape[0]), Check::index(0, shape.len()), &[index, shape[0]])
    };
    let inner: Vec<_> = shape[1..].iter().map(check).collect();
    tabulate(&inner, &|at| Ok(load(columns, &[&[index], at].concat())))
}

pub fn slice(columns: &[Value], start: &[Value], end: &[Value]) -> Columns {
    let whole = shape(columns);
    let extent = |axis: usize| {
        let (start, end, extent) = (start[axis], end[axis], whole[axis]);
        (end - start).require(
            start.ge(0) & start.le(end) & end.le(extent),
            Check::Slice,
            &[start, end, extent],
        )
    };
    window(columns, start, &(0..whole.len()).map(extent).collect::<Vec<_>>())
}

/// The part with the valid `shape` that begins at `start`.
pub(super) fn window(columns: &[Value], start: &[Value], shape: &[Value]) -> Columns {
    tabulate(shape, &|at| {
        Ok(load(columns, &at.iter().zip(start).map(|(&i, &start)| i + start).collect::<Vec<_>>()))
    })
}

pub fn step_by(columns: &[Value], steps: &[usize]) -> Columns {
    if steps.contains(&0) {
        return Err(refuse(ErrorKind::Size, format!("the steps {steps:?} include a zero")));
    }
    let steps: Vec<_> = steps.iter().map(|&step| (step as i128).min(1 << 62)).collect();
    let stepped = |values: &[Value], op: fn(Value, i128) -> Value| -> Vec<_> {
        values.iter().zip(&steps).map(|(&value, &step)| op(value, step)).collect()
    };
    tabulate(&stepped(&shape(columns), |n, step| (n + (step - 1)) / step), &|at| {
        Ok(load(columns, &stepped(at, |i, step| i * step)))
    })
}

/// Axis `k` of the result is axis `axes[k]` of the source.
pub fn permute(columns: &[Value], axes: &[usize]) -> Columns {
    let inverse: Option<Vec<_>> =
        (0..axes.len()).map(|axis| axes.iter().position(|&a| a == axis)).collect();
    let misuse = || {
        refuse(
            ErrorKind::Shape,
            format!("{axes:?} does not name each of the {} axes once", axes.len()),
        )
    };
    let (inverse, source) = (inverse.ok_or_else(misuse)?, shape(columns));
    let pick =
        |values: &[Value], order: &[usize]| order.iter().map(|&k| values[k]).collect::<Vec<_>>();
    tabulate(&pick(&source, axes), &|at| Ok(load(columns, &pick(at, &inverse))))
}

/// Along the outer axis.
pub fn reverse(columns: &[Value]) -> Columns {
    let shape = shape(columns);
    tabulate(&shape, &|at| Ok(load(columns, &[&[shape[0] - 1 - at[0]], &at[1..]].concat())))
}

/// The row-major position of `at`.
pub(super) fn position(shape: &[Value], at: &[Value]) -> Value {
    shape
        .iter()
        .zip(at)
        .skip(1)
        .fold(at[0], |position, (&extent, &index)| position * extent + index)
}

/// The same memory under a shape that is known to have as many elements.
pub fn relabel(columns: &[Value], shape: &[Value]) -> Vec<Value> {
    columns
        .iter()
        .map(|&column| add_node(OpKind::Reshape, [&[column], shape].concat(), Vec::new())[0])
        .collect()
}

pub(super) fn product(extents: &[Value]) -> Value {
    extents.iter().copied().reduce(|a, b| a * b).unwrap_or_else(|| Value::index_constant(1))
}

pub fn reshape(columns: &[Value], to: &[Value]) -> Columns {
    let (count, to) = (product(&shape(columns)), checked_shape(to));
    let (ok, details) = (product(&to).equals(count), [&[count], &to[..]].concat());
    let to: Vec<_> = to.iter().map(|extent| extent.require(ok, Check::Reshape, &details)).collect();
    // A view can fuse with what makes its source, but from rank 2 up it would divide at each element.
    let is_computed = inspect(|trace| {
        trace.producer(columns[0]).is_some_and(|node| matches!(node.kind, OpKind::Sweep { .. }))
    });
    if is_computed && columns[0].ty().rank() == 1 {
        return tabulate(&to, &|at| Ok(load(columns, &[position(&to, at)])));
    }
    Ok(relabel(columns, &to))
}

/// As in NumPy: axes line up from the last, and one of extent 1 repeats.
pub fn broadcast(columns: &[Value], to: &[Value]) -> Columns {
    let from = shape(columns);
    let Some(added) = to.len().checked_sub(from.len()) else {
        return Err(refuse(
            ErrorKind::Shape,
            format!("cannot broadcast rank {} to rank {}", from.len(), to.len()),
        ));
    };
    let ok = all(from.iter().zip(&to[added..]).map(|(from, &to)| from.equals(to) | from.equals(1)));
    let (check, details) = (Check::Broadcast { rank: from.len() as u8 }, [&from[..], to].concat());
    let to: Vec<_> = checked_shape(to)
        .iter()
        .map(|extent| extent.require(ok, check.clone(), &details))
        .collect();
    tabulate(&to, &|at| {
        let (&last, outer) = at[added..].split_last().expect("an array has an axis");
        let outer: Vec<_> = outer
            .iter()
            .zip(&from)
            .map(|(&i, extent)| i * extent.differs(1).cast(i.scalar()))
            .collect();
        let read = |last: Value| Ok(load(columns, &[&outer[..], &[last]].concat()));
        // A branch, so that vector code reads either one element or a run, and never gathers.
        cond(from[from.len() - 1].equals(1), &|_| read(last.like(0)), &|_| read(last))
    })
}

/// Along the outer axis.
pub fn concat(first: &[Value], second: &[Value]) -> Columns {
    let (head, tail) = (shape(first), shape(second));
    let (total, both) = (head[0] + tail[0], [&head[..], &tail].concat());
    let inner =
        head.iter().zip(&tail).skip(1).map(|(&a, &b)| a.require(a.equals(b), Check::Shapes, &both));
    tabulate(&checked_shape(&[total].into_iter().chain(inner).collect::<Vec<_>>()), &|at| {
        let later = [&[at[0] - head[0]], &at[1..]].concat();
        cond(at[0].lt(head[0]), &|_| Ok(load(first, at)), &|_| Ok(load(second, &later)))
    })
}

/// Scalars, or arrays of one shape, along a new outer axis. Each of `items` is one field's.
pub fn stack(items: &[Value]) -> Traced<Value> {
    let shapes = items.iter().map(|&item| shape(&[item]));
    let inner = shapes.reduce(|a, b| same_shape(&a, &b)).expect("there is an item");
    let shape = [&[Value::index_constant(items.len() as i64)], &inner[..]].concat();
    Ok(tabulate(&shape, &|at| choose(items, 0, at))?[0])
}

/// Finds item `at[0]` by halving; `items` starts at number `first`.
fn choose(items: &[Value], first: usize, at: &[Value]) -> Columns {
    if let [item] = items {
        return Ok(if item.ty().is_array() { load(items, &at[1..]) } else { vec![*item] });
    }
    let (low, high) = items.split_at(items.len() / 2);
    let middle = first + low.len();
    cond(at[0].lt(middle as i128), &|_| choose(low, first, at), &|_| choose(high, middle, at))
}

/// The rows of `columns` that `indices` names.
pub fn gather(columns: &[Value], indices: Value) -> Columns {
    let (outer, inner) = (shape(&[indices]), shape(columns).split_off(1));
    tabulate(&[&outer[..], &inner].concat(), &|at| {
        let (which, within) = at.split_at(outer.len());
        Ok(load(columns, &[&[load(&[indices], which)[0].to_index()], within].concat()))
    })
}
