//! Arrays with some elements changed. A back end changes them in place when the old array is dead.

use super::Body;
use super::array::{self, checked_shape, same_shape, shape, tabulate, through_sink};
use super::view::{position, product, relabel};
use crate::table::{Check, OpKind, Sink, Type};
use crate::trace::{Traced, Value, add_node, scope};

type Columns = Traced<Vec<Value>>;

pub fn set(columns: &[Value], at: &[Value], element: &[Value]) -> Columns {
    if at.len() > 1 {
        let shape = shape(columns);
        let check = |(axis, (&i, &n)): (usize, (&Value, &Value))| {
            i.require(i.within(n), Check::index(axis, at.len()), &[i, n])
        };
        let at: Vec<_> = at.iter().zip(&shape).enumerate().map(check).collect();
        let flat = set(&relabel(columns, &[product(&shape)]), &[position(&shape, &at)], element)?;
        return Ok(relabel(&flat, &shape));
    }
    let body = scope(&[Type::INDEX], |_| Ok([at, element].concat()))?;
    let kind = OpKind::Sweep { rank: 1, sinks: [Sink::Scatter { fields: columns.len() }].into() };
    Ok(add_node(kind, [&[Value::index_constant(1)], columns].concat(), vec![body]))
}

fn keyed(keys: Value, values: &[Value]) -> Columns {
    Ok([&[array::pointwise(&[keys], &|key| key[0].to_index())?], values].concat())
}

pub fn scatter(columns: &[Value], keys: Value, values: &[Value]) -> Columns {
    through_sink(&keyed(keys, values)?, Sink::Scatter { fields: columns.len() }, columns, None)
}

/// Combines each row of `values` into the row of `columns` that its key names.
pub fn scatter_with(columns: &[Value], keys: Value, values: &[Value], operator: Body) -> Columns {
    let fields = columns.len();
    let (into, from) = (shape(columns), shape(values));
    if into.len() == 1 {
        return through_sink(&keyed(keys, values)?, Sink::Bins { fields }, columns, Some(operator));
    }
    let (count, both) = (same_shape(&from[..1], &shape(&[keys]))[0], [&into[..], &from].concat());
    let agree = |(&a, &b): (&Value, &Value)| a.require(a.equals(b), Check::Shapes, &both);
    let inner: Vec<_> = into.iter().zip(&from).skip(1).map(agree).collect();
    let width = product(&inner);
    let as_matrix = |columns: &[Value], rows| match into.len() {
        2 => columns.to_vec(),
        _ => relabel(columns, &[rows, width]),
    };
    let (values, bins) = (as_matrix(values, count), as_matrix(columns, into[0]));
    let keyed = tabulate(&[count, width], &|at| {
        Ok([vec![array::load(&[keys], &at[..1])[0].to_index()], array::load(&values, at)].concat())
    })?;
    let filled = through_sink(&keyed, Sink::Bins { fields }, &bins, Some(operator))?;
    Ok(if into.len() == 2 {
        filled
    } else {
        relabel(&filled, &[&shape(&filled)[..1], &inner].concat())
    })
}

pub fn reduce_by_index(
    values: &[Value],
    keys: Value,
    bins: Value,
    seeds: &[Value],
    operator: Body,
) -> Columns {
    let shape = checked_shape(&[&[bins], &shape(values)[1..]].concat());
    scatter_with(&tabulate(&shape, &|_| Ok(seeds.to_vec()))?, keys, values, operator)
}

pub fn histogram(keys: Value, bins: Value) -> Traced<Value> {
    let ones = array::map(&[keys], &|_| Ok(vec![bins.like(1)]))?;
    Ok(reduce_by_index(&ones, keys, bins, &[bins.like(0)], &|pair| Ok(vec![pair[0] + pair[1]]))?[0])
}
