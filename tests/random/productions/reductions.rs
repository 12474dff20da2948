//! From arrays to scalars. The operators need not be associative: the order is fixed, so the bits
//! are too, and an operator that is not shows every mistake in that order.

use super::arrays::{fields, shaped_as};
use super::loads::convert;
use crate::maker::{Made, Maker, Want};
use nikola_lang::library::{Traced, Value, array, control};
use nikola_lang::table::{ScalarOp, ScalarType};

productions! {
    8 reduce_by if scalar;
    4 reduce if scalar;
    3 fold if scalar;
    1 arg_best if number;
}

fn reduce_by(maker: &mut Maker, want: Want) -> Traced<Made> {
    use ScalarOp::{Add, And, Max, Min, Mul, Or, Xor};
    let ops = [Add, Add, Add, Mul, Min, Max, And, Or, Xor].into_iter();
    let ops: Vec<_> = ops.filter(|op| op.result_type(&[want.ty; 2]).is_some()).collect();
    let (op, rank) = (maker.choose(&ops), maker.any_rank());
    let column = maker.array(want.ty.scalar, rank, usize::MAX)?.value;
    if maker.chance(60) {
        return Ok(array::reduce_by(column, op)?.into());
    }
    let seed = maker.scalar(want.ty.scalar)?;
    Ok(array::reduce(&[column], &[seed], &|pair| Ok(vec![Value::apply(op, pair)]))?[0].into())
}

/// Something of `left` and `right` that neither commutes nor associates, and forgets neither.
pub fn mix(left: Value, right: Value) -> Value {
    match left.scalar() {
        ScalarType::Bool => !left | right,
        ty if ty.is_float() => left * 0.75 - right,
        _ => left * 3 + right * 5,
    }
}

/// The next state from `state` and `items`, by `mix` or at random.
pub fn combine(maker: &Maker, state: &[Value], items: &[Value]) -> Traced<Vec<Value>> {
    let mut inner = maker.with(&[state, items].concat());
    let field = |(&old, &item): (&Value, &Value)| {
        let ty = old.scalar();
        Ok(match inner.rng.u8(..3) {
            0 => mix(old, if item.scalar() == ty { item } else { convert(item, ty) }),
            1 => mix(old, inner.scalar(ty)?),
            _ => inner.scalar(ty)?,
        })
    };
    state.iter().zip(items.iter().cycle()).map(field).collect()
}

fn learn_rest(maker: &mut Maker, results: &[Value]) -> Made {
    results[1..].iter().for_each(|&result| maker.learn(result));
    results[0].into()
}

fn reduce(maker: &mut Maker, want: Want) -> Traced<Made> {
    let (types, rank) = (fields(maker, want.ty.scalar), maker.any_rank());
    let first = maker.array(types[0], rank, usize::MAX)?;
    let mut columns = vec![first.value];
    for &ty in &types[1..] {
        columns.push(shaped_as(maker, first, ty)?);
    }
    let (seeds, operator) = (maker.scalars(&types)?, maker.region(first.room));
    let results = array::reduce(&columns, &seeds, &|pair| {
        combine(&operator, &pair[..types.len()], &pair[types.len()..])
    })?;
    Ok(learn_rest(maker, &results))
}

fn fold(maker: &mut Maker, want: Want) -> Traced<Made> {
    let (types, rank) = (fields(maker, want.ty.scalar), maker.any_rank());
    let source = maker.any_array(rank, usize::MAX)?;
    let (state, step) = (maker.scalars(&types)?, maker.region(source.room));
    let results = array::fold(&[source.value], &state, &|params| {
        combine(&step, &params[..types.len()], &params[types.len()..])
    })?;
    Ok(learn_rest(maker, &results))
}

fn arg_best(maker: &mut Maker, want: Want) -> Traced<Made> {
    let ty = maker.type_where(|ty| ty != ScalarType::Bool);
    let column = maker.array(ty, 1, usize::MAX)?.value;
    let beats = maker.choose(&[ScalarOp::Lt, ScalarOp::Gt]);
    let best = || array::arg_best(column, beats);
    let index = match maker.dares() {
        true => best()?,
        false => {
            control::branch(array::len(&[column]).gt(0), best, || Ok(Value::index_constant(-1)))?
        }
    };
    Ok(index.cast(want.ty.scalar).into())
}
