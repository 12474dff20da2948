//! Branches, loops that end, and values that are made early to be used further in.

use crate::maker::{Made, Maker, Want};
use nikola_lang::library::{Traced, Value, assertion, control};
use nikola_lang::table::{ScalarType, Type};

productions! {
    9 branch if any;
    3 constant_branch if scalar;
    2 select if any;
    4 for_loop if any;
    4 while_loop if any;
    1 countdown if any;
    7 bind_first if any;
    2 assert if any;
}

/// A scalar, or now and then an array of up to `room` elements.
fn any_want(maker: &mut Maker, room: usize, arrays_in_100: u32) -> Want {
    let (ty, rank) = (maker.any_type(), maker.any_rank());
    if maker.chance(arrays_in_100) { Want { ty: Type::new(ty, rank), room } } else { ty.into() }
}

/// `want`, and up to two more values to go with it.
fn with_company(maker: &mut Maker, want: Want, room: usize) -> Vec<Want> {
    let others = (0..maker.choose(&[0, 0, 1, 2])).map(|_| any_want(maker, room, 15));
    [Want { room: want.room.min(room), ..want }].into_iter().chain(others).collect()
}

fn make_all(maker: &mut Maker, wants: &[Want]) -> Traced<Vec<Value>> {
    wants.iter().map(|&want| Ok(maker.make(want)?.value)).collect()
}

/// Lets later steps use all of `values`, and gives the first.
fn learn_all(maker: &mut Maker, values: &[Value], wants: &[Want]) -> Made {
    let describe = |(&value, want): (&Value, &Want)| {
        let room = if want.ty.is_array() { want.room } else { 1 };
        Made { value, room, family: maker.rng.u64(..) }
    };
    let made: Vec<_> = values.iter().zip(wants).map(describe).collect();
    made.iter().for_each(|&made| maker.learn(made));
    made[0]
}

fn branch(maker: &mut Maker, want: Want) -> Traced<Made> {
    let (condition, room) = (maker.scalar(ScalarType::Bool)?, maker.allowance);
    let wants = with_company(maker, want, room);
    let (yes, no) = (maker.region(1), maker.region(1));
    let results = control::cond(condition, &|_| make_all(&mut yes.clone(), &wants), &|_| {
        make_all(&mut no.clone(), &wants)
    })?;
    Ok(learn_all(maker, &results, &wants))
}

/// Reifying splits these: what follows is copied into each arm, and folded there.
fn constant_branch(maker: &mut Maker, want: Want) -> Traced<Made> {
    let ty = want.ty.scalar;
    let (condition, constant, no) =
        (maker.scalar(ScalarType::Bool)?, maker.constant(ty), maker.region(1));
    let otherwise = || match &mut no.clone() {
        no if no.rng.clone().u8(..3) == 0 => Ok(constant_branch(&mut no.region(1), want)?.value),
        no => no.scalar(ty),
    };
    let mut value = control::branch(condition, || Ok(constant), otherwise)?;
    for _ in 0..maker.rng.usize(..4) {
        let constant = maker.constant(ty);
        value = match maker.rng.u8(..3) {
            _ if ty == ScalarType::Bool => value ^ constant,
            0 if ty.is_float() || maker.dares() => constant / value,
            1 => value * constant,
            _ => constant - value,
        };
    }
    Ok(value.into())
}

fn select(maker: &mut Maker, want: Want) -> Traced<Made> {
    let (condition, yes, no) =
        (maker.scalar(ScalarType::Bool)?, maker.make(want)?, maker.make(want)?);
    let value = control::select(condition, &[yes.value], &[no.value])?[0];
    Ok(Made { value, room: yes.room.max(no.room), family: maker.rng.u64(..) })
}

struct Loop {
    /// No lane goes round more often.
    bound: usize,
    /// It may be negative.
    count: Value,
    wants: Vec<Want>,
    state: Vec<Value>,
    body: Maker,
}

impl Loop {
    fn new(maker: &mut Maker, want: Want) -> Traced<Self> {
        let bound = maker.choose(&[2, 3, 5, 11]).min(maker.allowance);
        let count = match maker.chance(25) {
            true => Value::index_constant(maker.rng.i64(0..=bound as i64)),
            false => bound as f64 - maker.up_to(bound + 1)?,
        };
        let mut wants = with_company(maker, want, (maker.allowance / bound).max(1));
        let mut state = Vec::new();
        for want in &mut wants {
            let made = maker.make(*want)?;
            want.room = made.room;
            state.push(made.value);
        }
        Ok(Self { bound, count, wants, state, body: maker.region(bound) })
    }

    fn inside(&self, counter: Value, state: &[Value]) -> Maker {
        let mut inner = self.body.at(&[counter], u64::MAX);
        learn_all(&mut inner, state, &self.wants);
        inner
    }

    /// The next state. Some of it is the old, in its own place or in another's.
    fn step(&self, counter: Value, state: &[Value]) -> Traced<Vec<Value>> {
        let mut inner = self.inside(counter, state);
        let mut next = Vec::new();
        for (&old, &want) in state.iter().zip(&self.wants) {
            let other = inner.rng.usize(..state.len());
            let fits = self.wants[other].ty == want.ty && self.wants[other].room <= want.room;
            next.push(match want.ty.scalar {
                _ if fits && inner.chance(15) => state[other],
                _ if want.ty.is_array() || inner.chance(40) => inner.make(want)?.value,
                ScalarType::Bool => old ^ inner.scalar(ScalarType::Bool)?,
                ty => inner.scalar(ty)? - old * 3,
            });
        }
        Ok(next)
    }

    /// A `while` whose first value counts from `start` by `stride`, as long as `goes_on`.
    fn counted(
        &self,
        start: Value,
        stride: i128,
        goes_on: impl Fn(Value, &[Value]) -> Traced<Value>,
    ) -> Traced<Vec<Value>> {
        let test = |state: &[Value]| Ok(vec![goes_on(state[0], &state[1..])?]);
        let body = |state: &[Value]| {
            Ok([vec![state[0] + stride], self.step(state[0], &state[1..])?].concat())
        };
        control::while_loop(&[&[start], &self.state[..]].concat(), &test, &body)
    }
}

fn for_loop(maker: &mut Maker, want: Want) -> Traced<Made> {
    let repeat = Loop::new(maker, want)?;
    let body = |params: &[Value]| repeat.step(params[0], &params[1..]);
    let results = control::for_loop(repeat.count, &repeat.state, &body)?;
    Ok(learn_all(maker, &results, &repeat.wants))
}

fn while_loop(maker: &mut Maker, want: Want) -> Traced<Made> {
    let repeat = Loop::new(maker, want)?;
    let leaves_early = maker.chance(60);
    let results = repeat.counted(Value::index_constant(0), 1, |turn, state| {
        if !leaves_early {
            return Ok(turn.lt(repeat.count));
        }
        let stays = repeat.inside(turn, state).region(1).scalar(ScalarType::Bool)?;
        Ok(turn.lt(repeat.bound as i128) & (stays | turn.lt(repeat.count)))
    })?;
    maker.learn(results[0]);
    Ok(learn_all(maker, &results[1..], &repeat.wants))
}

/// A loop that would never end in the lanes that its branch keeps out.
fn countdown(maker: &mut Maker, want: Want) -> Traced<Made> {
    let repeat = Loop::new(maker, want)?;
    let down =
        |_: &[Value]| Ok(repeat.counted(repeat.count, -1, |n, _| Ok(n.differs(0)))?[1..].to_vec());
    let results = control::cond(repeat.count.gt(0), &down, &|_| Ok(repeat.state.clone()))?;
    Ok(learn_all(maker, &results, &repeat.wants))
}

/// What comes first may be shared, read from an inner sweep, or used in one branch alone.
fn bind_first(maker: &mut Maker, want: Want) -> Traced<Made> {
    let room = maker.allowance;
    let first = any_want(maker, room, if want.ty.is_array() { 70 } else { 25 });
    maker.make(first)?;
    maker.make(want)
}

/// It guards all that the enclosing region yields.
fn assert(maker: &mut Maker, want: Want) -> Traced<Made> {
    let limit = if maker.dares() { 5 } else { 7 };
    assertion::assert(maker.up_to(6)?.lt(limit), "it is \"small\"");
    maker.make(want)
}
