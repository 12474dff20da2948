//! Arrays whose length depends on data, and array operations on each row, axis or segment.

use super::arrays::{element, extent, fields, learn_columns};
use super::changes::change;
use super::loads::convert;
use super::parts::{keys, offsets, operator, scalar_types, stranger, tuple};
use super::reductions::mix;
use crate::maker::{Made, Maker, Want};
use nikola_lang::library::{Traced, Value, array, control, nest, scan, update};
use nikola_lang::table::ScalarType::{Bool, I64};

productions! {
    12 filter if vector;
    3 partition if vector;
    6 expand if vector;
    8 reduce_by_index if array;
    3 histogram if vector;
    5 reduce_segments if vector;
    8 reduce_axis if low_rank;
    8 stack_each if array;
    5 matmul if low_rank;
}

fn filter(maker: &mut Maker, want: Want) -> Traced<Made> {
    let source = maker.array(want.ty.scalar, 1, want.room)?;
    let (columns, test) = (tuple(maker, source)?, maker.region(source.room));
    let kept = scan::filter(&columns, &|fields| element(&test, fields, &[Bool]))?;
    let made = stranger(maker, kept[0], source.room);
    Ok(learn_columns(maker, made, &kept))
}

fn partition(maker: &mut Maker, want: Want) -> Traced<Made> {
    let source = maker.array(want.ty.scalar, 1, want.room)?;
    let test = maker.region(source.room);
    let sides = scan::partition(&[source.value], &|fields| element(&test, fields, &[Bool]))?;
    let sides = [0, 1].map(|side| stranger(maker, sides[side], source.room));
    sides.iter().for_each(|&side| maker.learn(side));
    Ok(maker.choose(&sides))
}

fn expand(maker: &mut Maker, want: Want) -> Traced<Made> {
    let limit = want.room.min(maker.allowance);
    let longest = maker.choose(&[1, 1, 3, 20, 70]).min(limit);
    let source = maker.any_array(1, limit / longest)?;
    let (types, slip) = (fields(maker, want.ty.scalar), maker.dares() && maker.chance(30));
    let (sizer, body) = (maker.region(source.room), maker.region(source.room * longest));
    let length = |fields: &[Value]| {
        let length = element(&sizer, fields, &[I64])?[0]
            .rem_euclid(Value::index_constant(longest as i64 + 1));
        Ok(vec![length - i128::from(slip)])
    };
    let items = nest::expand(&[source.value], &length, &|params| element(&body, params, &types))?;
    let made = stranger(maker, items[0], source.room * longest);
    Ok(learn_columns(maker, made, &items))
}

/// A number of bins that is not 0, and a bound on it.
fn bins(maker: &mut Maker, room: usize) -> Traced<(Value, usize)> {
    let (bins, bound) = extent(maker, room)?;
    Ok((if maker.dares() { bins } else { bins.max(1) }, bound))
}

fn reduce_by_index(maker: &mut Maker, want: Want) -> Traced<Made> {
    let (limit, rank) = (want.room.min(maker.allowance), want.ty.rank());
    let (bins, bound) = bins(maker, if rank == 1 { limit } else { limit.isqrt() })?;
    let source =
        maker.array(want.ty.scalar, rank, if rank == 1 { usize::MAX } else { limit / bound })?;
    let outer = array::tabulate(&source.shape()[..1], &|at| Ok(at.to_vec()))?[0];
    let outer = if rank == 1 { source } else { stranger(maker, outer, source.room) };
    let (columns, keys) = (tuple(maker, source)?, keys(maker, outer, bins)?);
    let types = scalar_types(&columns);
    let (seeds, operator) = (maker.scalars(&types)?, operator(maker, &types, source.room));
    let totals = update::reduce_by_index(&columns, keys, bins, &seeds, &operator)?;
    let made = stranger(maker, totals[0], if rank == 1 { bound } else { bound * source.room });
    Ok(learn_columns(maker, made, &totals))
}

fn histogram(maker: &mut Maker, want: Want) -> Traced<Made> {
    let (bins, bound) = bins(maker, want.room.min(maker.allowance))?;
    let like = maker.any_array(1, usize::MAX)?;
    let counts = update::histogram(keys(maker, like, bins)?, bins)?;
    let value = array::pointwise(&[counts], &|count| convert(count[0], want.ty.scalar))?;
    Ok(stranger(maker, value, bound))
}

/// One element from `part`, one of several that have `room` elements between them.
fn summarise(body: &Maker, part: &[Value], room: usize) -> Traced<Vec<Value>> {
    let (mut body, mut part) = (body.with(&array::shape(part)), part.to_vec());
    let first = stranger(&mut body, part[0], room);
    body.learn(first);
    if body.chance(30) {
        part[0] = change(&mut body, first)?.value;
    }
    if body.chance(20) {
        let test = body.region(room);
        part = scan::filter(&part, &|fields| element(&test, fields, &[Bool]))?;
    }
    let types = scalar_types(&part);
    let (seeds, operator) = (body.scalars(&types)?, operator(&mut body, &types, room));
    let reduce = if body.chance(80) { array::reduce } else { array::fold };
    reduce(&part, &seeds, &operator)
}

fn reduce_segments(maker: &mut Maker, want: Want) -> Traced<Made> {
    let source = maker.array(want.ty.scalar, 1, usize::MAX)?;
    let (offsets, count) = offsets(maker, source.shape()[0], want.room)?;
    let (columns, body) = (tuple(maker, source)?, maker.region(count));
    let totals =
        nest::reduce_segments(&columns, offsets, &|part| summarise(&body, part, source.room))?;
    let made = stranger(maker, totals[0], count);
    Ok(learn_columns(maker, made, &totals))
}

fn reduce_axis(maker: &mut Maker, want: Want) -> Traced<Made> {
    let source = maker.array(want.ty.scalar, want.ty.rank() + 1, want.room)?;
    let (columns, body) = (tuple(maker, source)?, maker.region(source.room));
    let axis = maker.rng.usize(..=want.ty.rank());
    let totals = nest::reduce_axis(&columns, axis, &|lane| summarise(&body, lane, source.room))?;
    let made = stranger(maker, totals[0], source.room);
    Ok(learn_columns(maker, made, &totals))
}

/// `array`, repeated or cut to `shape`.
fn fit(array: Value, shape: &[Value], fill: Value) -> Traced<Value> {
    let own = array::shape(&[array]);
    let element = |at: &[Value]| {
        let wrapped = || at.iter().zip(&own).map(|(&i, &extent)| i % extent).collect::<Vec<_>>();
        let load = || Ok(array::load(&[array], &wrapped())[0]);
        Ok(vec![control::branch(array::len(&[array]).gt(0), load, || Ok(fill))?])
    };
    Ok(array::generate(shape, &element)?[0])
}

/// Each item is any array at all. Unless the maker dares, it is then brought to one shape.
fn stack_each(maker: &mut Maker, want: Want) -> Traced<Made> {
    let (ty, limit) = (want.ty.scalar, want.room.min(maker.allowance));
    let (mut shape, mut bounds) = (Vec::new(), Vec::new());
    for _ in 0..want.ty.rank() {
        let (extent, bound) = extent(maker, limit / bounds.iter().product::<usize>())?;
        shape.push(extent.max(0));
        bounds.push(bound);
    }
    let (outer, inner) = shape.split_at(maker.rng.usize(1..want.ty.rank().max(2)));
    let count: usize = bounds[..outer.len()].iter().product();
    let (body, family, is_loose) =
        (maker.region(count), maker.rng.u64(..), maker.dares() || maker.chance(10));
    let stacked = nest::stack_each(outer, &|at| {
        let mut body = body.at(at, family);
        let beside = element(&body, at, &[ty])?[0];
        if inner.is_empty() {
            return Ok(vec![beside]);
        }
        let item = body.array(ty, inner.len(), limit / count)?.value;
        let item = match body.chance(50) {
            true => item,
            false => array::pointwise(&[item], &|own| mix(own[0], beside))?,
        };
        let uneven: Vec<_> = inner.iter().map(|&extent| extent.min(at[0] + 1)).collect();
        let item = match is_loose {
            true if body.chance(50) => item,
            true => fit(item, &uneven, beside)?,
            false => fit(item, inner, beside)?,
        };
        Ok(vec![item, beside])
    })?;
    if let [_, beside] = stacked[..] {
        maker.learn(Made { value: beside, room: count, family });
    }
    Ok(stranger(maker, stacked[0], limit))
}

fn matmul(maker: &mut Maker, want: Want) -> Traced<Made> {
    if want.ty.scalar == Bool {
        return reduce_axis(maker, want);
    }
    let (ty, limit) = (want.ty.scalar, want.room.min(maker.allowance));
    let (width, bound) = extent(maker, if want.ty.rank() == 1 { 1 } else { limit.div_ceil(4) })?;
    let left = maker.array(ty, 2, limit / bound)?;
    let inner = left.shape()[1] + i128::from(maker.dares() && maker.chance(40));
    let body = maker.region(left.room * bound);
    let right =
        array::generate(&[inner, width][..want.ty.rank()], &|at| element(&body, at, &[ty]))?;
    Ok(stranger(maker, nest::matmul(left.value, right[0])?, left.room * bound))
}
