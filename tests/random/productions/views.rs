//! Arrays that rearrange others.

use super::arrays::{extent, learn_columns, shaped_as};
use super::parts::{empty, guarded, keys, stranger, tuple};
use crate::common::edges::random_word;
use crate::inputs::random_size;
use crate::maker::{Made, Maker, Want};
use nikola_lang::library::{Traced, Value, array, view};

productions! {
    6 slice if array;
    4 step_by if array;
    6 permute if matrix;
    7 reshape if array;
    5 broadcast if array;
    5 concat if array;
    3 stack if array;
    4 row if low_rank;
    8 gather if array;
    3 data if vector;
}

fn source(maker: &mut Maker, want: Want, share: usize) -> Traced<Made> {
    maker.array(want.ty.scalar, want.ty.rank(), want.room.min(maker.allowance) / share)
}

fn slice(maker: &mut Maker, want: Want) -> Traced<Made> {
    let (source, mut starts, mut ends) = (source(maker, want, 1)?, Vec::new(), Vec::new());
    for extent in source.shape() {
        let (start, end) = (maker.up_to(2)?, extent - maker.up_to(2)?);
        let start = if maker.dares() { start } else { start.min(extent) };
        starts.push(start);
        ends.push(if maker.dares() { end } else { end.max(start) });
    }
    Ok(stranger(maker, view::slice(&[source.value], &starts, &ends)?[0], source.room))
}

fn step_by(maker: &mut Maker, want: Want) -> Traced<Made> {
    let source = source(maker, want, 1)?;
    let steps: Vec<_> = (0..want.ty.rank()).map(|_| maker.rng.usize(1..6)).collect();
    Ok(stranger(maker, view::step_by(&[source.value], &steps)?[0], source.room))
}

fn permute(maker: &mut Maker, want: Want) -> Traced<Made> {
    let (source, mut axes) = (source(maker, want, 1)?, Vec::from_iter(0..want.ty.rank()));
    maker.rng.shuffle(&mut axes);
    Ok(stranger(maker, view::permute(&[source.value], &axes)?[0], source.room))
}

fn reshape(maker: &mut Maker, want: Want) -> Traced<Made> {
    let rank = maker.choose(&[1, 2, 2, 3]);
    let source = maker.array(want.ty.scalar, rank, want.room)?;
    let (mut rest, mut shape) = (array::len(&[source.value]), Vec::new());
    for _ in 1..want.ty.rank() {
        let factor = rest.like(maker.rng.i128(2..5));
        let divides =
            if maker.dares() { rest.gt(0) } else { rest.gt(0) & (rest % factor).equals(0) };
        shape.push(divides.select(factor, rest.like(1)));
        rest = rest / shape[shape.len() - 1];
    }
    shape.insert(maker.rng.usize(..=shape.len()), rest);
    Ok(stranger(maker, view::reshape(&[source.value], &shape)?[0], source.room))
}

fn broadcast(maker: &mut Maker, want: Want) -> Traced<Made> {
    let limit = want.room.min(maker.allowance);
    let (copies, bound) = extent(maker, limit.div_ceil(3))?;
    let rank = maker.rng.usize(1..=want.ty.rank());
    let source = maker.array(want.ty.scalar, rank, limit / bound)?;
    let (mut from, mut to) = (source.shape(), source.shape());
    let mut columns = vec![source.value];
    if rank < want.ty.rank() {
        to.splice(..0, [copies, copies.like(1)].into_iter().take(want.ty.rank() - rank));
    } else {
        let axis = maker.rng.usize(..rank);
        if maker.chance(60) {
            from[axis] = from[axis].min(1);
            columns = view::slice(&columns, &vec![copies.like(0); rank], &from)?;
        }
        to[axis] =
            if maker.dares() { copies } else { from[axis].equals(1).select(copies, from[axis]) };
    }
    Ok(stranger(maker, view::broadcast(&columns, &to)?[0], source.room * bound))
}

fn concat(maker: &mut Maker, want: Want) -> Traced<Made> {
    if want.room.min(maker.allowance) < 2 {
        return slice(maker, want);
    }
    let first = source(maker, want, 2)?;
    let second = match want.ty.rank() == 1 || maker.dares() {
        true => source(maker, want, 2)?,
        false => first.sibling(shaped_as(maker, first, want.ty.scalar)?),
    };
    Ok(stranger(maker, view::concat(&[first.value], &[second.value])?[0], first.room + second.room))
}

fn stack(maker: &mut Maker, want: Want) -> Traced<Made> {
    let (ty, limit) = (want.ty.scalar, want.room.min(maker.allowance));
    let count = maker.rng.usize(1..6).min(limit);
    if want.ty.rank() == 1 {
        let items = maker.scalars(&vec![ty; count])?;
        return Ok(stranger(maker, view::stack(&items)?, count));
    }
    let first = maker.array(ty, want.ty.rank() - 1, limit / count)?;
    let mut items = vec![first.value];
    for _ in 1..count {
        items.push(shaped_as(maker, first, ty)?);
    }
    Ok(stranger(maker, view::stack(&items)?, count * first.room))
}

fn row(maker: &mut Maker, want: Want) -> Traced<Made> {
    let source = maker.array(want.ty.scalar, want.ty.rank() + 1, want.room)?;
    let (rows, none) = (source.shape()[0], empty(want.ty.scalar, want.ty.rank())?);
    let index = maker.up_to(1000)? % if maker.dares() { rows + 1 } else { rows.max(1) };
    let row = guarded(maker, rows.gt(0), &none, || view::checked_row(&[source.value], index))?;
    Ok(stranger(maker, row[0], source.room))
}

fn gather(maker: &mut Maker, want: Want) -> Traced<Made> {
    let (inner, limit) = (maker.rng.usize(..want.ty.rank()), want.room.min(maker.allowance));
    let like =
        maker.any_array(want.ty.rank() - inner, if inner == 0 { limit } else { limit.isqrt() })?;
    let room = if inner == 0 { usize::MAX } else { limit / like.room };
    let source = maker.array(want.ty.scalar, inner + 1, room)?;
    let (columns, rows) = (tuple(maker, source)?, source.shape()[0]);
    let indices = keys(maker, like, rows)?;
    let none = columns.iter().map(|column| Ok(empty(column.scalar(), want.ty.rank())?[0]));
    let none = none.collect::<Traced<Vec<Value>>>()?;
    let taken = guarded(maker, rows.gt(0), &none, || view::gather(&columns, indices))?;
    let made = stranger(maker, taken[0], like.room * if inner == 0 { 1 } else { source.room });
    Ok(learn_columns(maker, made, &taken))
}

fn data(maker: &mut Maker, want: Want) -> Traced<Made> {
    let (ty, len) = (want.ty.scalar, random_size(&mut maker.rng, want.room.min(70)));
    let words: Vec<_> = (0..len).map(|_| random_word(&mut maker.rng, ty, 20)).collect();
    Ok(stranger(maker, view::constant(ty, &words), len.max(1)))
}
