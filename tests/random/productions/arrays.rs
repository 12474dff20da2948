//! Making arrays.

use super::loads::convert;
use crate::inputs::random_size;
use crate::maker::{Made, Maker, Want};
use nikola_lang::library::{Traced, Value, array};
use nikola_lang::table::{ScalarType, Type};

productions! {
    40 map if array;
    25 zip_with if array;
    15 tabulate if array;
    20 generate if array;
    6 view if array;
}

/// `ty`, and now and then the types of some more fields.
pub fn fields(maker: &mut Maker, ty: ScalarType) -> Vec<ScalarType> {
    let others = (0..maker.choose(&[0, 0, 0, 1, 2])).map(|_| maker.any_type());
    [ty].into_iter().chain(others).collect()
}

/// Lets later steps use all of `columns`, which are shaped as `like` is, and gives the first.
pub fn learn_columns(maker: &mut Maker, like: Made, columns: &[Value]) -> Made {
    columns[1..].iter().for_each(|&column| maker.learn(like.sibling(column)));
    like.sibling(columns[0])
}

/// An array of `ty` that has the shape of `like`, unless the maker dares.
pub fn shaped_as(maker: &mut Maker, like: Made, ty: ScalarType) -> Traced<Value> {
    let rank = like.value.ty().rank();
    if maker.dares() && maker.chance(30) {
        return Ok(maker.array(ty, rank, like.room)?.value);
    }
    match maker.pick(|made| made.family == like.family && made.value.ty() == Type::new(ty, rank)) {
        Some(made) if maker.chance(60) => Ok(made.value),
        _ => Ok(over(maker, like, &[like.value], &[ty])?[0]),
    }
}

/// The fields of one element. Most are made to depend on `varying`, since an array that is the
/// same throughout would hide a lane in the wrong place.
pub fn element(body: &Maker, varying: &[Value], types: &[ScalarType]) -> Traced<Vec<Value>> {
    let mut body = body.with(varying);
    let field = |&ty: &ScalarType| {
        let (value, own) = (body.scalar(ty)?, convert(body.choose(varying), ty));
        Ok(match ty {
            _ if body.chance(30) => value,
            ScalarType::Bool => value ^ own,
            _ => value + own,
        })
    };
    types.iter().map(field).collect()
}

/// A sweep over `columns`, whose body knows their elements and its index.
fn over(
    maker: &mut Maker,
    like: Made,
    columns: &[Value],
    types: &[ScalarType],
) -> Traced<Vec<Value>> {
    let body = maker.region(like.room);
    array::tabulate(&array::shape(columns), &|at| {
        element(&body.at(at, like.family), &array::load(columns, at), types)
    })
}

fn map(maker: &mut Maker, want: Want) -> Traced<Made> {
    let source = maker.any_array(want.ty.rank(), want.room)?;
    let (types, body) = (fields(maker, want.ty.scalar), maker.region(source.room));
    let columns = array::map(&[source.value], &|old| element(&body, old, &types))?;
    Ok(learn_columns(maker, source, &columns))
}

fn zip_with(maker: &mut Maker, want: Want) -> Traced<Made> {
    let (left, ty) = (maker.any_array(want.ty.rank(), want.room)?, maker.any_type());
    let zipped = array::zip(&[left.value, shaped_as(maker, left, ty)?])?;
    let types = fields(maker, want.ty.scalar);
    let columns = over(maker, left, &zipped, &types)?;
    Ok(learn_columns(maker, left, &columns))
}

fn tabulate(maker: &mut Maker, want: Want) -> Traced<Made> {
    let source = maker.any_array(want.ty.rank(), want.room)?;
    Ok(source.sibling(over(maker, source, &[source.value], &[want.ty.scalar])?[0]))
}

/// An extent, and a bound on it that is at most `room`.
pub fn extent(maker: &mut Maker, room: usize) -> Traced<(Value, usize)> {
    let known = maker.pick(|made| made.value.ty().is_array() && made.room <= room);
    let small = maker.choose(&[2, 5, 9, 20, 70]).min(room);
    let (extent, bound) = match (maker.rng.u8(..3), known) {
        (0, Some(known)) => (maker.choose(&known.shape()), known.room),
        (1, _) => (maker.up_to(small)?, small),
        _ => {
            let limit = if maker.chance(30) { room } else { small };
            let size = random_size(&mut maker.rng, limit);
            (Value::index_constant(size as i64), size.max(1))
        }
    };
    Ok((if maker.dares() && maker.chance(30) { extent - 1 } else { extent }, bound))
}

fn generate(maker: &mut Maker, want: Want) -> Traced<Made> {
    let (limit, mut room, mut shape) = (want.room.min(maker.allowance), 1, Vec::new());
    for _ in 0..want.ty.rank() {
        let (extent, bound) = extent(maker, limit / room)?;
        room *= bound;
        shape.push(extent);
    }
    maker.rng.shuffle(&mut shape);
    let (types, body, family) =
        (fields(maker, want.ty.scalar), maker.region(room), maker.rng.u64(..));
    let columns = array::generate(&shape, &|at| element(&body.at(at, family), at, &types))?;
    Ok(learn_columns(maker, Made { value: columns[0], room, family }, &columns))
}

/// What stands for a leaf where no array of the wanted type is known.
pub fn plain_array(maker: &mut Maker, want: Want) -> Traced<Made> {
    let limit = want.room.min(maker.allowance);
    match maker.pick(|made| made.value.ty().rank() == want.ty.rank() && made.room <= limit) {
        Some(like) => Ok(like.sibling(over(maker, like, &[like.value], &[want.ty.scalar])?[0])),
        None => generate(maker, want),
    }
}

/// A sweep that only loads: the axes in another order, each reversed, shortened or rotated.
fn view(maker: &mut Maker, want: Want) -> Traced<Made> {
    let source = maker.array(want.ty.scalar, want.ty.rank(), want.room)?;
    let (old, way) = (source.shape(), maker.rng.u8(..4));
    let mut order: Vec<_> = (0..old.len()).collect();
    maker.rng.shuffle(&mut order);
    let resize = |&axis: &usize| if way == 0 { (old[axis] - 1).max(0) } else { old[axis] };
    let columns = array::generate(&order.iter().map(resize).collect::<Vec<_>>(), &|at| {
        let mut from = at.to_vec();
        for (&axis, &index) in order.iter().zip(at) {
            from[axis] = match way {
                0 => index + 1,
                1 => old[axis] - 1 - index,
                2 => (index + 3) % old[axis],
                _ => index,
            };
        }
        Ok(array::load(&[source.value], &from))
    })?;
    Ok(Made { value: columns[0], room: source.room, family: maker.rng.u64(..) })
}
