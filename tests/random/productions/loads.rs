//! Reading arrays: at a sweep's own index, beside it, and anywhere; guarded or not.

use crate::maker::{Made, Maker, Want};
use nikola_lang::library::{Traced, Value, array, control};
use nikola_lang::table::ScalarType;

productions! {
    10 own_element if scalar;
    8 guarded_load if scalar;
    5 wrapped_load if scalar;
    2 extent if number;
    5 of_an_index if scalar;
}

/// `value` as a `ty`, which may be `bool`.
pub fn convert(value: Value, ty: ScalarType) -> Value {
    if ty == ScalarType::Bool { value.gt(0) } else { value.cast(ty) }
}

fn own_element(maker: &mut Maker, want: Want) -> Traced<Made> {
    if !maker.positions.is_empty() {
        let (at, family) = maker.positions[maker.rng.usize(..maker.positions.len())].clone();
        let fits = |made: Made| made.family == family && made.value.ty().rank() == at.len();
        if let Some(source) = maker.pick(fits) {
            return Ok(convert(array::load(&[source.value], &at)[0], want.ty.scalar).into());
        }
    }
    guarded_load(maker, want)
}

/// One element of an array that is there already costs little, however large that array is.
fn source(maker: &mut Maker, ty: ScalarType) -> Traced<Made> {
    let rank = maker.any_rank();
    match maker.pick(|made| made.value.ty().is_array()) {
        Some(made) if maker.chance(70) => Ok(made),
        _ => maker.array(ty, rank, usize::MAX),
    }
}

/// `own * stride + offset`, which the CPU keeps as two scalars, though it may wrap round.
fn affine(maker: &mut Maker, own: Value) -> Traced<Value> {
    let stride = match maker.chance(70) {
        true => own.like(maker.rng.i128(-5..7)),
        false => maker.constant(ScalarType::I64),
    };
    let offset = match maker.chance(50) {
        true => maker.constant(ScalarType::I64),
        false => maker.scalar(ScalarType::I64)?,
    };
    Ok(own * stride + offset)
}

fn of_an_index(maker: &mut Maker, want: Want) -> Traced<Made> {
    let own = maker.positions.last().map(|(at, _)| at[at.len() - 1]);
    let own = own.map_or_else(|| maker.scalar(ScalarType::I64), Ok)?;
    let (value, bound) = (affine(maker, own)?, maker.scalar(ScalarType::I64)?);
    let value = maker.choose(&[value, value, value.lt(bound), value.within(bound)]);
    Ok(if value.ty() == want.ty { value } else { convert(value, want.ty.scalar) }.into())
}

/// An index that is often in range, and often close to its neighbour lane's.
fn index(maker: &mut Maker, extent: Value) -> Traced<Value> {
    let indices: Vec<_> = maker.positions.iter().flat_map(|(at, _)| at.clone()).collect();
    if indices.is_empty() || maker.chance(30) {
        return if maker.chance(70) { maker.up_to(6) } else { maker.scalar(ScalarType::I64) };
    }
    let (own, other) = (maker.choose(&indices), maker.choose(&indices));
    Ok(match maker.rng.u8(..10) {
        0..3 => own,
        3 | 4 => own + maker.rng.i128(-3..4),
        5 => extent - 1 - own,
        6 => own * maker.rng.i128(2..4) + other,
        7 => own / 2,
        _ => affine(maker, own)?,
    })
}

fn guarded_load(maker: &mut Maker, want: Want) -> Traced<Made> {
    let ty = want.ty.scalar;
    let source = source(maker, ty)?;
    let shape = source.shape();
    let at = shape.iter().map(|&extent| index(maker, extent)).collect::<Traced<Vec<_>>>()?;
    let load = || Ok(convert(array::load(&[source.value], &at)[0], ty));
    if maker.dares() {
        return Ok(load()?.into());
    }
    let is_spelt_out = maker.chance(60);
    let test = |(&index, &extent): (&Value, &Value)| match is_spelt_out {
        true => index.ge(0) & index.lt(extent),
        false => index.within(extent),
    };
    let is_inside = at.iter().zip(&shape).map(test).reduce(|a, b| a & b).unwrap();
    let otherwise = maker.region(1);
    Ok(control::branch(is_inside, load, || otherwise.clone().scalar(ty))?.into())
}

/// It can fail only on an empty array.
fn wrapped_load(maker: &mut Maker, want: Want) -> Traced<Made> {
    let ty = want.ty.scalar;
    let source = source(maker, ty)?;
    let wrap = |extent: Value| {
        let index = index(maker, extent)?;
        Ok(if maker.chance(50) {
            index.rem_euclid(extent.max(1))
        } else {
            index.max(0).min(extent - 1)
        })
    };
    let at = source.shape().into_iter().map(wrap).collect::<Traced<Vec<_>>>()?;
    let load = || Ok(convert(array::load(&[source.value], &at)[0], ty));

    if maker.dares() || maker.chance(40) {
        return Ok(load()?.into());
    }
    let fallback = maker.constant(ty);
    Ok(control::branch(array::len(&[source.value]).gt(0), load, || Ok(fallback))?.into())
}

fn extent(maker: &mut Maker, want: Want) -> Traced<Made> {
    let shape = source(maker, want.ty.scalar)?.shape();
    Ok(maker.choose(&shape).cast(want.ty.scalar).into())
}
