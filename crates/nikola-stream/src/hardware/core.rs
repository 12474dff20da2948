//! A filter as the function of a core, in either of the forms that [`Form`] describes.

use crate::merge::{checked, users_site};
use crate::state::Slot;
use crate::work::Work;
use nikola_core::passes::{DEAD_CODE, RECOMPUTE, SIMPLIFY};
use nikola_core::reify::reify;
use nikola_lang::library::Traced;
use nikola_lang::library::array::{len, load, shape, tabulate};
use nikola_lang::library::control::{cond, for_loop};
use nikola_lang::library::update::set;
use nikola_lang::library::view::{self, stack};
use nikola_lang::table::{Check, Constant, ScalarType, Type};
use nikola_lang::trace::{Value, record, splice};
use nikola_lang::{Error, ErrorKind, Result};
use nikola_rtl::circuit::{Core, Form};

/// The most fields in a block that a pipelined core takes or gives in one clock.
const MAX_STREAMS: usize = 128;

type Values = Traced<Vec<Value>>;

/// The pipelined form if the filter has one, since that is far faster.
pub(super) fn core_of(work: &Work) -> Result<Core> {
    let (block, gives) = (work.rate.look_back + work.rate.takes, work.rate.gives);
    let is_narrow = (block * work.input.len()).max(gives * work.output.len()) <= MAX_STREAMS;
    if is_narrow && work.initial.iter().all(|slot| !slot.ty.is_array()) {
        match pipelined(work) {
            Err(refusal) if refusal.kind() == ErrorKind::Limit => {}
            core => return core,
        }
    }
    stepwise(work)
}

fn pipelined(work: &Work) -> Result<Core> {
    let (fields, look_back) = (work.input.len(), work.rate.look_back);
    let arrays = work.input.repeat(look_back + work.rate.takes);
    build(work, Form::Pipelined { look_back }, &work.initial, &arrays, |state, arrays| {
        let step = |number: Value, state: &[Value]| {
            let elements = load(arrays, &[number]);
            let column =
                |field| stack(&Vec::from_iter(elements[field..].iter().copied().step_by(fields)));
            let (state, output) =
                fire(work, state, &(0..fields).map(column).collect::<Traced<Vec<_>>>()?)?;
            Ok((
                state,
                (0..work.rate.gives).flat_map(|at| load(&output, &[index(at)])).collect::<Vec<_>>(),
            ))
        };
        let firings = len(&arrays[..1]);
        if state.is_empty() {
            return tabulate(&[firings], &|at| Ok(step(at[0], &[])?.1));
        }
        let zeros: Vec<Value> =
            work.output.iter().map(|&ty| Constant::from_bits(ty, 0).into()).collect();
        let blank = tabulate(&[firings], &|_| Ok(zeros.repeat(work.rate.gives)))?;
        for_loop(firings, &[state, &blank].concat(), &|params| {
            let (number, (state, written)) = (params[0], params[1..].split_at(state.len()));
            let (state, elements) = step(number, state)?;
            Ok([state, set(written, &[number], &elements)?].concat())
        })
    })
}

/// The look-back is the first part of its state.
fn stepwise(work: &Work) -> Result<Core> {
    let (takes, look_back) = (work.rate.takes, work.rate.look_back);
    let past = work.input.iter().filter(|_| look_back > 0).map(|&ty| Slot::zeros(ty, look_back));
    let past = past.collect::<Result<Vec<_>>>()?;
    build(
        work,
        Form::Stepwise,
        &[&past[..], &work.initial].concat(),
        &work.input,
        |state, fresh| {
            let (past, state) = state.split_at(past.len());
            let block = tabulate(&[index(look_back + takes)], &|at| {
                if look_back == 0 {
                    return Ok(load(fresh, at));
                }
                let newer = |_: &[Value]| Ok(load(fresh, &[at[0] - look_back as i128]));
                cond(at[0].lt(look_back as i128), &|_| Ok(load(past, at)), &newer)
            })?;
            let mut results = Vec::new();
            if look_back > 0 {
                results = tabulate(&[index(look_back)], &|at| {
                    Ok(load(&block, &[at[0] + takes as i128]))
                })?;
            }
            let (state, output) = fire(work, state, &block)?;
            for (slot, next) in work.initial.iter().zip(state) {
                results.push(with_shape_of(slot, next)?);
            }
            Ok([results, output].concat())
        },
    )
}

/// `body` takes the state, which is `initial` in the first job, and an array of each of `fields`.
fn build(
    work: &Work,
    form: Form,
    initial: &[Slot],
    fields: &[ScalarType],
    body: impl FnOnce(&[Value], &[Value]) -> Values,
) -> Result<Core> {
    let length = |slot: &Slot| slot.ty.is_array().then(|| slot.extents().iter().product::<usize>());
    let lengths: Vec<_> = initial.iter().map(length).collect();
    if lengths.contains(&Some(0)) {
        return Err(Error::new(ErrorKind::Limit, "hardware can't keep an empty array as a state"));
    }
    let block = (work.rate.look_back + work.rate.takes).max(work.rate.gives);
    let longest = lengths.iter().flatten().copied().fold(block, usize::max);
    Core::check_length(longest)?;

    let mut params = vec![Type::new(ScalarType::Bool, 0)];
    params.extend(initial.iter().map(|slot| Type::new(slot.ty.scalar, slot.ty.rank().min(1))));
    params.extend(fields.iter().map(|&ty| Type::new(ty, 1)));
    let trace = record(work.site.clone(), &params, |params| {
        let (kept, arrays) = params[1..].split_at(initial.len());
        let state = initial.iter().zip(kept).map(|(slot, &kept)| current(slot, params[0], kept));
        body(&state.collect::<Traced<Vec<_>>>()?, arrays)
    })?;
    let mut function = reify(&trace);
    // A firing's own block is then wires, and no memory.
    [SIMPLIFY, DEAD_CODE, RECOMPUTE]
        .iter()
        .try_for_each(|pass| pass.apply(&mut function).map(drop))?;
    Core::new(function, form, lengths, longest)
}

/// The next state, and the output.
fn fire(work: &Work, state: &[Value], block: &[Value]) -> Traced<(Vec<Value>, Vec<Value>)> {
    let mut next =
        splice(&work.trace, &[state, block].concat(), &|site| users_site(work, site).clone())?;
    let output = next.split_off(state.len());
    Ok((next, checked(work, &output)?))
}

/// `initial` in the first job, and later what was kept, in its shape.
fn current(initial: &Slot, is_first: Value, kept: Value) -> Traced<Value> {
    let (ty, words, extents) = (initial.ty.scalar, initial.words(), initial.extents());
    let only =
        words.iter().all(|&word| word == words[0]).then(|| Constant::from_bits(ty, words[0]));
    if !initial.ty.is_array() {
        return Ok(is_first.select(Constant::from_bits(ty, words[0]).into(), kept));
    }
    let element = |at: &[Value]| {
        let place =
            at.iter().zip(&extents).skip(1).fold(at[0], |row, (&at, &n)| row * n as i128 + at);
        let first =
            only.map_or_else(|| load(&[view::constant(ty, &words)], &[place])[0], Value::from);
        Ok(vec![is_first.select(first, load(&[kept], &[place])[0])])
    };
    Ok(tabulate(&Vec::from_iter(extents.iter().copied().map(index)), &element)?[0])
}

/// `next`, which fails unless it fits the memory that was made for `initial`.
fn with_shape_of(initial: &Slot, next: Value) -> Traced<Value> {
    let extents: Vec<_> = initial.extents().into_iter().map(index).collect();
    let agree = shape(&[next]).into_iter().zip(&extents).map(|(own, &first)| own.equals(first));
    let Some(ok) = agree.reduce(|a, b| a & b) else { return Ok(next) };
    let check = Check::Assert(
        String::from("in hardware, an array in its state must keep its shape").into(),
    );
    let element = |at: &[Value]| {
        Ok(load(&[next], &[&[at[0].require(ok, check.clone(), &[])], &at[1..]].concat()))
    };
    Ok(tabulate(&extents, &element)?[0])
}

fn index(count: usize) -> Value {
    Value::index_constant(count as i64)
}
