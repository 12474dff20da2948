//! Many firings of a filter as one array operation: a sweep, or with a state, a loop.

use super::gathered::Gathered;
use super::routing::Stream;
use super::{Merger, constant, take, times, window};
use crate::work::Work;
use nikola_lang::library::Traced;
use nikola_lang::library::array::{len, load, tabulate};
use nikola_lang::library::control::for_loop;
use nikola_lang::library::nest::stack_each;
use nikola_lang::library::update::{scatter, set};
use nikola_lang::library::view::relabel;
use nikola_lang::table::{Check, Constant};
use nikola_lang::trace::{Value, splice};

type Columns = Traced<Vec<Value>>;

/// Where a filter's blocks come from.
enum Blocks {
    /// Element `k` of block `n` is element `n` of array `k`.
    Phases(Vec<Vec<Value>>),
    /// Each block is a window of these columns. The first starts at this place.
    Windows(Vec<Value>, usize),
}

impl Merger<'_> {
    pub(super) fn filter(&mut self, actor: usize, input: Stream, firings: Value) -> Traced<Stream> {
        let unit = self.unit;
        let work = unit.network.works[actor].as_deref().expect("a filter has its work");
        let blocks = self.blocks(work, input, firings)?;
        let (sites, gathered) = (self.sites, self.gathered);
        let state = take(&mut self.state, work.initial.len());
        let fire = |number: Value, state: &[Value]| {
            let arguments = [state, &blocks.block(work, number, gathered)?].concat();
            let mut state = splice(&work.trace, &arguments, &|site| sites.within(actor, site))?;
            let output = state.split_off(work.initial.len());
            Ok((state, checked(work, &output)?))
        };
        let gives = work.rate.gives;
        if state.is_empty() {
            return side_by_side(firings, gives, &|number| Ok(fire(number, &[])?.1))
                .map(Stream::Flat);
        }
        let zeros: Vec<Value> =
            work.output.iter().map(|&ty| Constant::from_bits(ty, 0).into()).collect();
        let blank = tabulate(&[times(firings, gives)], &|_| Ok(zeros.clone()))?;
        let mut after = for_loop(firings, &[state, &blank].concat(), &|params| {
            let (number, (state, written)) = (params[0], params[1..].split_at(state.len()));
            let (state, output) = fire(number, state)?;
            Ok([state, write(written, number, gives, &output)?].concat())
        })?;
        let output = after.split_off(state.len());
        self.next_state.extend(after);
        Ok(Stream::Flat(output))
    }

    fn blocks(&self, work: &Work, input: Stream, firings: Value) -> Traced<Blocks> {
        let (takes, look_back) = (work.rate.takes, work.rate.look_back);
        if look_back > 0 {
            let (columns, past) = input.with_past()?;
            return Ok(Blocks::Windows(columns, past - look_back));
        }
        let ahead = |columns, len| {
            if work.initial.is_empty() { columns } else { self.stored(columns, len) }
        };
        Ok(match input.phases(takes) {
            Some(phases) => Blocks::Phases(phases.into_iter().map(|p| ahead(p, firings)).collect()),
            None if takes == 1 => Blocks::Phases(vec![ahead(input.flat()?, firings)]),
            None => Blocks::Windows(ahead(input.flat()?, times(firings, takes)), 0),
        })
    }
}

impl Blocks {
    fn block(&self, work: &Work, number: Value, gathered: &Gathered) -> Columns {
        let (takes, look_back) = (work.rate.takes, work.rate.look_back);
        match self {
            Self::Windows(columns, first) => {
                window(columns, times(number, takes) + *first as i128, look_back + takes)
            }
            // Loaded at the firing's own index, so that what makes them fuses with this filter.
            Self::Phases(phases) => {
                let elements: Vec<_> = phases.iter().map(|phase| load(phase, &[number])).collect();
                let column =
                    |field: usize| gathered.array(elements.iter().map(|it| it[field]).collect());
                (0..work.input.len()).map(column).collect()
            }
        }
    }
}

/// A firing's output, with the length that the rate says, and failing if it had another.
pub(crate) fn checked(work: &Work, output: &[Value]) -> Columns {
    let gives = work.rate.gives;
    let is_right = work.needs_length_check.then(|| len(output).equals(gives as i128));
    let check = Check::Assert(
        format!("it gave a block whose length is not the {gives} of its rate").into(),
    );
    tabulate(&[constant(gives)], &|at| {
        let index = is_right.map_or(at[0], |ok| at[0].require(ok, check.clone(), &[]));
        Ok(load(output, &[index]))
    })
}

/// The outputs of firings that do not depend on each other, end to end.
fn side_by_side(firings: Value, gives: usize, fire: &dyn Fn(Value) -> Columns) -> Columns {
    if gives == 1 {
        return tabulate(&[firings], &|at| Ok(load(&fire(at[0])?, &[constant(0)])));
    }
    Ok(relabel(&stack_each(&[firings], &|at| fire(at[0]))?, &[times(firings, gives)]))
}

/// `written`, with the output of one firing in its place.
fn write(written: &[Value], number: Value, gives: usize, output: &[Value]) -> Columns {
    if gives == 1 {
        return set(written, &[number], &load(output, &[constant(0)]));
    }
    let places = tabulate(&[constant(gives)], &|at| Ok(vec![times(number, gives) + at[0]]))?;
    scatter(written, places[0], output)
}
