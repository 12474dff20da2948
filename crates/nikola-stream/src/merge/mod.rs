//! Turns neighbouring actors into one function, which the compiler then fuses as any other.
//!
//! The function takes the columns of the group's inputs, which start with the unit's reach of earlier
//! elements, and then its state. It gives the columns of its outputs, and then the next state.

mod firing;
mod gathered;
mod routing;
mod sites;
mod unit;

pub(crate) use sites::Sites;
pub(crate) use unit::{Drained, Unit};
#[cfg(feature = "fpga")]
pub(crate) use {firing::checked, sites::users_site};

use crate::outline::{ActorKind, Split};
use gathered::Gathered;
use nikola_core::ir::Function;
use nikola_core::reify::reify;
use nikola_lang::Result;
use nikola_lang::library::Traced;
use nikola_lang::library::array::{len, load, tabulate};
use nikola_lang::library::control::cond;
use nikola_lang::library::view::relabel;
use nikola_lang::table::{Constant, Type};
use nikola_lang::trace::{Value, at_place, record};
use routing::Stream;
use std::collections::HashMap;

/// Which of a group's functions to make.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Form {
    /// It takes any whole number of periods. An array is kept in memory where fusing it would put
    /// branches in a window, or vector work in a recurrence.
    Steady,
    /// It takes what is left when the input ends, and gives no state. Its last parameters are, for
    /// each actor, its firings and the lengths of its inputs. Its outputs may be too long.
    Last,
}

pub(crate) struct Merged {
    pub function: Function,
    pub sites: Sites,
}

pub(crate) fn merge(unit: &Unit, form: Form) -> Result<Merged> {
    let mut params: Vec<_> = unit.fields(unit.inputs()).map(|ty| Type::new(ty, 1)).collect();
    let columns = params.len();
    params.extend(unit.initial_state()?.iter().map(|slot| slot.ty));
    let counts = params.len();
    if form == Form::Last {
        let actors = &unit.network.outline.actors()[unit.actors.clone()];
        params.extend(actors.iter().flat_map(|actor| vec![Type::INDEX; 1 + actor.inputs.len()]));
    }
    let (sites, gathered) = (Sites::new(unit), Gathered::default());
    let trace = record(sites.of_group(), &params, |params| {
        let (state, counts) = (&params[columns..counts], &params[counts..]);
        let mut merger =
            Merger::new(unit, form, &sites, &gathered, &params[..columns], state, counts);
        for actor in unit.actors.clone() {
            at_place(sites.of_actor(actor), || merger.actor(actor))?;
        }
        merger.results()
    })
    .map(|trace| gathered.forward(trace));
    let function = reify(&trace.map_err(|error| sites.blame(&error))?);
    Ok(Merged { function, sites })
}

struct Merger<'a> {
    unit: &'a Unit,
    form: Form,
    sites: &'a Sites,
    gathered: &'a Gathered,
    /// What is on each edge that has been written and not yet read.
    streams: HashMap<usize, Stream>,
    /// The new elements of the first input.
    length: Value,
    /// The parameters that no actor has taken yet.
    state: &'a [Value],
    counts: &'a [Value],
    next_state: Vec<Value>,
}

impl<'a> Merger<'a> {
    fn new(
        unit: &'a Unit,
        form: Form,
        sites: &'a Sites,
        gathered: &'a Gathered,
        mut columns: &[Value],
        state: &'a [Value],
        counts: &'a [Value],
    ) -> Self {
        let length = match unit.reach(unit.inputs()[0]) {
            0 => len(&columns[..1]),
            past => len(&columns[..1]) - past as i128,
        };
        let stream = |&edge: &usize| {
            let columns = take(&mut columns, unit.network.fields[edge].len()).to_vec();
            (edge, Stream::WithPast { columns, past: unit.reach(edge) })
        };
        let streams = unit.inputs().iter().map(stream).collect();
        Self { unit, form, sites, gathered, streams, length, state, counts, next_state: Vec::new() }
    }

    fn actor(&mut self, index: usize) -> Traced<()> {
        let network = &self.unit.network;
        let actor = &network.outline.actors()[index];
        let firings = match self.form {
            Form::Steady => self.count(self.unit.firings(index)),
            Form::Last => take(&mut self.counts, 1)[0],
        };
        let inputs = actor.inputs.iter().map(|&edge| self.read(edge, firings));
        let mut inputs = inputs.collect::<Traced<Vec<_>>>()?;
        let outputs = match &actor.kind {
            ActorKind::Filter(_) => vec![self.filter(index, inputs.remove(0), firings)?],
            ActorKind::Split(Split::Duplicate) => {
                let (columns, past) = inputs.remove(0).with_past()?;
                vec![Stream::WithPast { columns, past }; actor.outputs.len()]
            }
            ActorKind::Split(Split::RoundRobin(weights)) => {
                inputs.remove(0).deal(weights, firings)?
            }
            ActorKind::Join(weights) => vec![Stream::join(inputs, weights, firings)?],
        };
        self.streams.extend(actor.outputs.iter().copied().zip(outputs));
        Ok(())
    }

    /// How many there are of what a period has `each` of. Equal counts are one value, which lets
    /// the compiler see that the arrays have one length.
    fn count(&self, each: usize) -> Value {
        let period = self.unit.elements(self.unit.inputs()[0]);
        let common = crate::outline::gcd(each, period);
        let parts =
            if period == common { self.length } else { self.length / (period / common) as i128 };
        times(parts, each / common)
    }

    /// What `firings` take from an edge, after as much of its past as is needed.
    fn read(&mut self, edge: usize, firings: Value) -> Traced<Stream> {
        let mut stream = self.streams.remove(&edge).expect("an edge is written before it is read");
        let fresh = times(firings, self.unit.network.outline.edges()[edge].takes);
        if self.form == Form::Last {
            stream = padded(stream, take(&mut self.counts, 1)[0], fresh)?;
        }
        let past @ 1.. = self.unit.history(edge) else { return Ok(stream) };
        let (newer, whole) = (stream.flat()?, fresh + past as i128);
        let older = take(&mut self.state, newer.len());
        let columns = tabulate(&[whole], &|at| {
            // Written as a stencil's edge is, so that the rest of the loop has no test.
            let place = at[0] + -(past as i128);
            cond(place.within(fresh), &|_| Ok(load(&newer, &[place])), &|_| Ok(load(older, at)))
        })?;
        let columns = self.stored(columns, whole);
        self.next_state.extend(window(&columns, fresh, past)?);
        Ok(Stream::WithPast { columns, past })
    }

    /// `columns`, which will not be fused into their readers.
    fn stored(&self, columns: Vec<Value>, length: Value) -> Vec<Value> {
        if self.form == Form::Steady { relabel(&columns, &[length]) } else { columns }
    }

    fn results(mut self) -> Traced<Vec<Value>> {
        let mut results = Vec::new();
        for edge in self.unit.outputs() {
            results.extend(self.streams.remove(edge).expect("every output is written").flat()?);
        }
        if self.form != Form::Last {
            results.extend(self.next_state);
        }
        Ok(results)
    }
}

/// The first `length` new elements of `stream`, and then zeros up to `wanted`.
fn padded(stream: Stream, length: Value, wanted: Value) -> Traced<Stream> {
    let (columns, past) = stream.with_past()?;
    let zero = |column: &Value| Constant::from_bits(column.scalar(), 0).into();
    let (zeros, end): (Vec<Value>, _) = (columns.iter().map(zero).collect(), length + past as i128);
    let element =
        |at: &[Value]| cond(at[0].lt(end), &|_| Ok(load(&columns, at)), &|_| Ok(zeros.clone()));
    Ok(Stream::WithPast { columns: tabulate(&[wanted + past as i128], &element)?, past })
}

fn window(columns: &[Value], start: Value, length: usize) -> Traced<Vec<Value>> {
    tabulate(&[constant(length)], &|at| Ok(load(columns, &[start + at[0]])))
}

fn take<'v>(values: &mut &'v [Value], count: usize) -> &'v [Value] {
    values.split_off(..count).expect("the parameters were listed in this order")
}

fn constant(count: usize) -> Value {
    Value::index_constant(count as i64)
}

fn times(value: Value, factor: usize) -> Value {
    if factor == 1 { value } else { value * factor as i128 }
}
