//! Operations that keep an array's type and shape. So they can be chained, repeated in a loop, or
//! applied to each row or segment.

use super::arrays::{element, learn_columns};
use super::parts::{columns_like, guarded, keys, offsets, operator, scalar_types, stranger, tuple};
use super::reductions::{combine, mix};
use crate::maker::{Made, Maker, Want};
use nikola_lang::library::stencil::{Boundary, Outside, tap};
use nikola_lang::library::{Traced, Value, array, control, nest, scan, update, view};
use nikola_lang::table::{ScalarType, Type};

type Change = fn(&mut Maker, Made) -> Traced<Made>;

/// Each change is also a production, which applies it to any array.
macro_rules! changes {
    ($($weight:literal $change:ident if $fits:ident;)*) => {
        const CHANGES: &[(Change, fn(Type) -> bool)] = &[$(($change, super::fits::$fits)),*];
        pub const TABLE: &[super::Production] = &[$(super::Production {
            name: stringify!($change),
            weight: $weight,
            fits: super::fits::$fits,
            make: |maker, Want { ty, room }| {
                let source = maker.array(ty.scalar, ty.rank(), room)?;
                $change(maker, source)
            },
        }),*];
    };
}

changes! {
    14 scan if vector;
    4 fold_map if vector;
    5 sort if vector;
    3 sort_by_key if vector;
    6 scatter if vector;
    5 each_segment if vector;
    8 scatter_with if array;
    6 set if array;
    12 stencil if array;
    3 reverse if array;
    4 against_total if array;
    10 each_lane if matrix;
    8 versions if array;
}

/// One or two changes at random.
pub fn change(maker: &mut Maker, mut array: Made) -> Traced<Made> {
    for _ in 0..maker.rng.usize(1..3) {
        let fitting: Vec<_> = CHANGES.iter().filter(|(_, fits)| fits(array.value.ty())).collect();
        let chosen = maker.choose(&fitting).0;
        array = maker.step_or(array, |maker| chosen(maker, array))?;
    }
    Ok(array)
}

fn scan(maker: &mut Maker, source: Made) -> Traced<Made> {
    let columns = tuple(maker, source)?;
    let types = scalar_types(&columns);
    let (seeds, operator) = (maker.scalars(&types)?, operator(maker, &types, 2 * source.room));
    let scanned = scan::scan(&columns, &seeds, maker.chance(60), &operator)?;
    Ok(learn_columns(maker, source, &scanned))
}

fn fold_map(maker: &mut Maker, source: Made) -> Traced<Made> {
    let (columns, ty, carried) = (tuple(maker, source)?, source.value.scalar(), maker.any_type());
    let (state, step) = (maker.scalar(carried)?, maker.region(source.room));
    let results = scan::fold_map(&columns, &[state], &[ty.into()], &|params| {
        Ok([combine(&step, &params[..1], &params[1..])?, element(&step, params, &[ty])?].concat())
    })?;
    maker.learn(results[0]);
    Ok(source.sibling(results[1]))
}

fn sort(maker: &mut Maker, source: Made) -> Traced<Made> {
    if source.value.scalar() == ScalarType::Bool {
        return sort_by_key(maker, source);
    }
    Ok(source.sibling(scan::sort(source.value)?))
}

fn sort_by_key(maker: &mut Maker, source: Made) -> Traced<Made> {
    let (columns, ty) = (tuple(maker, source)?, maker.any_type());
    let order = scan::argsort(columns_like(maker, source, &[ty])?[0])?;
    maker.learn(source.sibling(order));
    Ok(learn_columns(maker, source, &view::gather(&columns, order)?))
}

fn scatter(maker: &mut Maker, target: Made) -> Traced<Made> {
    let (columns, len) = (tuple(maker, target)?, target.shape()[0]);
    let like = if maker.chance(40) { target } else { maker.any_array(1, usize::MAX)? };
    let (at, values) =
        (keys(maker, like, len)?, columns_like(maker, like, &scalar_types(&columns))?);
    let written = guarded(maker, len.gt(0), &columns, || update::scatter(&columns, at, &values))?;
    Ok(learn_columns(maker, target, &written))
}

fn scatter_with(maker: &mut Maker, target: Made) -> Traced<Made> {
    let (columns, shape) = (tuple(maker, target)?, target.shape());
    let is_own = shape.len() > 1 || maker.chance(30);
    let like = if is_own { target } else { maker.any_array(1, usize::MAX)? };
    let types = scalar_types(&columns);
    let outer = array::tabulate(&like.shape()[..1], &|at| Ok(at.to_vec()))?[0];
    let outer = if shape.len() > 1 { stranger(maker, outer, like.room) } else { like };
    let (at, values) = (keys(maker, outer, shape[0])?, columns_like(maker, like, &types)?);
    let operator = operator(maker, &types, like.room);
    let combined = guarded(maker, shape[0].gt(0), &columns, || {
        update::scatter_with(&columns, at, &values, &operator)
    })?;
    Ok(learn_columns(maker, target, &combined))
}

fn set(maker: &mut Maker, target: Made) -> Traced<Made> {
    let columns = tuple(maker, target)?;
    let index = |extent: Value| {
        let index = maker.up_to(1000)?;
        Ok(if maker.dares() { index % (extent + 1) } else { index % extent.max(1) })
    };
    let at = target.shape().into_iter().map(index).collect::<Traced<Vec<_>>>()?;
    let (element, has_any) = (maker.scalars(&scalar_types(&columns))?, array::len(&columns).gt(0));
    let written = guarded(maker, has_any, &columns, || update::set(&columns, &at, &element))?;
    Ok(learn_columns(maker, target, &written))
}

fn stencil(maker: &mut Maker, source: Made) -> Traced<Made> {
    let (ty, rank) = (source.value.scalar(), source.value.ty().rank());
    let boundaries = [Boundary::Zero, Boundary::Clamp, Boundary::Wrap, Boundary::Mirror];
    let outside = match maker.chance(20) {
        true => Outside::Fill(vec![maker.scalar(ty)?]),
        false => Outside::Boundary(maker.choose(&boundaries)),
    };
    let (reach, count) = (maker.choose(&[1, 1, 2, 5, 40]), maker.rng.usize(1..5));
    let offsets: Vec<_> = (0..count * rank).map(|_| maker.rng.i64(-reach..=reach)).collect();
    let (body, is_plain) = (maker.region(source.room), maker.chance(60));
    let columns = array::tabulate(&source.shape(), &|at| {
        let read = |offsets| Ok(tap(&[source.value], at, offsets, &outside)?[0]);
        let taps = offsets.chunks(rank).map(read).collect::<Traced<Vec<_>>>()?;
        let mixed = taps.iter().copied().reduce(mix).unwrap();
        if is_plain { Ok(vec![mixed]) } else { element(&body.with(&taps), &[mixed], &[ty]) }
    })?;
    Ok(source.sibling(columns[0]))
}

fn reverse(_: &mut Maker, source: Made) -> Traced<Made> {
    Ok(source.sibling(view::reverse(&[source.value])?[0]))
}

/// Each element needs a reduction of all of them, as in softmax.
fn against_total(maker: &mut Maker, source: Made) -> Traced<Made> {
    let ty = source.value.scalar();
    let (seed, operator) = (maker.scalar(ty)?, operator(maker, &[ty], source.room));
    let total = array::reduce(&[source.value], &[seed], &operator)?[0];
    Ok(source.sibling(array::pointwise(&[source.value], &|own| mix(own[0], total))?))
}

/// Changes `part`, one of several that have `room` elements between them.
fn change_part(body: &Maker, part: Value, room: usize) -> Traced<Vec<Value>> {
    let mut body = body.with(&array::shape(&[part]));
    let part = stranger(&mut body, part, room);
    body.learn(part);
    Ok(vec![change(&mut body, part)?.value])
}

fn each_segment(maker: &mut Maker, source: Made) -> Traced<Made> {
    let (offsets, count) = offsets(maker, source.shape()[0], source.room)?;
    let body = maker.region(count);
    let transform = |segment: &[Value]| change_part(&body, segment[0], source.room);
    Ok(source.sibling(nest::map_segments(&[source.value], offsets, &transform)?[0]))
}

fn each_lane(maker: &mut Maker, source: Made) -> Traced<Made> {
    let (axis, body) = (maker.rng.usize(..=source.value.ty().rank()), maker.region(source.room));
    let columns = match axis.checked_sub(1) {
        Some(axis) => nest::map_axis(&[source.value], axis, &|lane, at| {
            change_part(&body.with(at), lane[0], source.room)
        })?,
        None => nest::stack_each(&source.shape()[..1], &|at| {
            change_part(&body.with(at), view::row(&[source.value], at)?[0], source.room)
        })?,
    };
    if maker.chance(50) {
        return Ok(source.sibling(columns[0]));
    }
    // Where there are no rows, the other extents may have been lost.
    let has_any = array::len(&[source.value]).gt(0);
    Ok(source.sibling(control::select(has_any, &columns, &[source.value])?[0]))
}

/// A loop that changes an array while older versions of it are still read, or may be.
fn versions(maker: &mut Maker, source: Made) -> Traced<Made> {
    let (ty, bound) = (source.value.scalar(), maker.choose(&[2, 3, 4]));
    let (count, body) = (maker.up_to(bound)?, maker.region(bound));
    let state = [source.value, source.value, maker.constant(ty)];
    let results = control::for_loop(count, &state, &|params| {
        let (mut body, [newer, older]) =
            (body.with(&[params[0], params[3]]), [params[1], params[2]]);
        body.learn(source.sibling(newer));
        body.learn(source.sibling(older));
        let from = body.choose(&[newer, newer, older]);
        let next = change(&mut body, source.sibling(from))?.value;
        let (kept, read) =
            (body.choose(&[newer, older, older, next]), body.choose(&[newer, older, next]));
        let seen = match body.chance(50) {
            true => params[3],
            false => {
                array::fold(&[read], &params[3..], &|pair| Ok(vec![mix(pair[0], pair[1])]))?[0]
            }
        };
        Ok(vec![next, kept, seen])
    })?;
    let older = maker.choose(&[results[1], source.value]);
    let joined = match maker.chance(40) {
        true => results[0],
        false => array::pointwise(&[results[0], older, results[2]], &|all| {
            mix(mix(all[0], all[1]), all[2])
        })?,
    };
    Ok(source.sibling(joined))
}
