//! What several productions need: tuples of columns, operators, keys and offsets.

use super::arrays::{element, extent, fields, shaped_as};
use super::reductions::combine;
use crate::maker::{Made, Maker};
use nikola_lang::library::{Traced, Value, array, control, scan};
use nikola_lang::table::ScalarType::{self, I32, I64, U8, U32, U64};
use nikola_lang::table::{Constant, ScalarOp};

pub type Columns = Traced<Vec<Value>>;

pub fn scalar_types(values: &[Value]) -> Vec<ScalarType> {
    values.iter().map(|value| value.scalar()).collect()
}

/// An array whose shape is like no other's.
pub fn stranger(maker: &mut Maker, value: Value, room: usize) -> Made {
    Made { value, room, family: maker.rng.u64(..) }
}

/// `first`, and now and then some more columns of its shape.
pub fn tuple(maker: &mut Maker, first: Made) -> Columns {
    let types = fields(maker, first.value.scalar());
    let columns = [vec![first.value], columns_like(maker, first, &types[1..])?].concat();
    // The library takes the columns of one array to agree in shape, and even a family's may not.
    if columns.len() > 1 { array::zip(&columns) } else { Ok(columns) }
}

pub fn columns_like(maker: &mut Maker, like: Made, types: &[ScalarType]) -> Columns {
    types.iter().map(|&ty| shaped_as(maker, like, ty)).collect()
}

/// An operator that a back end may regroup, or one whose order shows in its result.
pub fn operator(
    maker: &mut Maker,
    types: &[ScalarType],
    repeats: usize,
) -> impl Fn(&[Value]) -> Columns + use<> {
    use ScalarOp::{Add, And, Max, Min, Mul, Or, Xor};
    let mut primitive = |&ty: &ScalarType| {
        let ops = [Add, Add, Add, Mul, Min, Max, And, Or, Xor].into_iter();
        maker
            .choose(&ops.filter(|op| op.result_type(&[ty.into(); 2]).is_some()).collect::<Vec<_>>())
    };
    let ops: Vec<_> = types.iter().map(&mut primitive).collect();
    let (is_primitive, body) = (maker.chance(45), maker.region(repeats));
    move |pair| {
        let (left, right) = pair.split_at(ops.len());
        let apply = |k: usize| Value::apply(ops[k], &[left[k], right[k]]);
        if is_primitive {
            Ok((0..ops.len()).map(apply).collect())
        } else {
            combine(&body, left, right)
        }
    }
}

/// Integers below `bound`, in the shape of `like`. There are none if `bound` is 0.
pub fn keys(maker: &mut Maker, like: Made, bound: Value) -> Traced<Value> {
    let (body, way, ty) =
        (maker.region(like.room), maker.rng.u8(..6), maker.choose(&[I64, I64, U64, I32, U32, U8]));
    let (run, slip) = (maker.choose(&[1, 3, 700, 4096, 5000]), maker.dares() && maker.chance(40));
    let key = |at: &[Value]| {
        let (index, own) = (at[at.len() - 1], array::load(&[like.value], at)[0]);
        let key = match way {
            // Long runs of one key leave whole blocks with nothing for a bin.
            0 | 1 => index / run,
            2 => (index * index * 40503) >> 3,
            _ => element(&body.at(at, like.family), &[own, index], &[I64])?[0],
        };
        let key = if slip { key % (bound + 1) } else { key.rem_euclid(bound.max(1)) };
        Ok(vec![key.cast(ty)])
    };
    Ok(array::tabulate(&like.shape(), &key)?[0])
}

/// Offsets from 0 to `len`, and a bound on the number of segments that is at most `room`.
pub fn offsets(maker: &mut Maker, len: Value, room: usize) -> Traced<(Value, usize)> {
    let (count, bound) = extent(maker, room.min(maker.allowance))?;
    let [is_few, is_long, is_unsorted] = [(); 3].map(|()| maker.dares() && maker.chance(40));
    let count = if is_few { count.min(3) - 2 } else { count.max(1) };
    let (end, way, salt) = (len + i128::from(is_long), maker.rng.u8(..3), maker.up_to(99)?);
    let way = if is_unsorted { 2 } else { way };
    let marks = array::generate(&[count + 1], &|at| {
        let mark = match way {
            0 => at[0] * len / count.max(1),
            1 => (at[0] * at[0] / 3).min(len),
            _ => ((at[0] + salt) * at[0] * 40503) % (len + 1),
        };
        Ok(vec![at[0].equals(count).select(end, mark)])
    })?[0];
    let marks = if way == 2 && !is_unsorted { scan::sort(marks)? } else { marks };
    let ty = maker.choose(&[I64, I64, U32, U64]);
    Ok((array::pointwise(&[marks], &|mark| mark[0].cast(ty))?, bound))
}

/// What `make` gives where `is_safe`, and elsewhere `otherwise`. Some go without the branch, which
/// would keep them from fusing.
pub fn guarded(
    maker: &mut Maker,
    is_safe: Value,
    otherwise: &[Value],
    make: impl Fn() -> Columns,
) -> Columns {
    if maker.dares() || maker.chance(25) {
        return make();
    }
    control::cond(is_safe, &|_| make(), &|_| Ok(otherwise.to_vec()))
}

pub fn empty(ty: ScalarType, rank: usize) -> Columns {
    let shape = vec![Value::index_constant(0); rank];
    array::tabulate(&shape, &|_| Ok(vec![Constant::from_int(ty, 0).into()]))
}
