//! Splits and joins, as views of arrays.

use super::{constant, times};
use crate::network::turns;
use nikola_lang::library::Traced;
use nikola_lang::library::array::{len, load, tabulate};
use nikola_lang::library::control::cond;
use nikola_lang::library::view::relabel;
use nikola_lang::trace::Value;
use std::ops::Range;

/// The elements on an edge inside a merged function.
#[derive(Clone)]
pub(super) enum Stream {
    /// An array for each field.
    Flat(Vec<Value>),
    /// The same, after so many earlier elements.
    WithPast { columns: Vec<Value>, past: usize },
    /// What a join would give. A reader that takes it a round at a time never has it interleaved.
    Joined { branches: Vec<Branch>, rounds: Value },
}

/// A branch's columns, and its places in a round.
pub(super) type Branch = (Vec<Value>, Range<usize>);

impl Stream {
    pub fn join(inputs: Vec<Self>, weights: &[usize], rounds: Value) -> Traced<Self> {
        let branch = |(input, turn): (Self, _)| Ok((input.flat()?, turn));
        let branches = inputs.into_iter().zip(turns(weights)).map(branch).collect::<Traced<_>>()?;
        Ok(Self::Joined { branches, rounds })
    }

    /// An array for each field.
    pub fn flat(self) -> Traced<Vec<Value>> {
        match self {
            Self::Flat(columns) | Self::WithPast { columns, past: 0 } => Ok(columns),
            Self::WithPast { columns, past } => {
                let length = len(&columns[..1]) - past as i128;
                tabulate(&[length], &|at| Ok(load(&columns, &[at[0] + past as i128])))
            }
            Self::Joined { mut branches, .. } if branches.len() == 1 => Ok(branches.remove(0).0),
            Self::Joined { branches, rounds } => {
                let round = branches[branches.len() - 1].1.end;
                by_rounds(rounds, round, &|round, place| pick(&branches, round, place))
            }
        }
    }

    /// An array for each field, and how many earlier elements those start with.
    pub fn with_past(self) -> Traced<(Vec<Value>, usize)> {
        match self {
            Self::WithPast { columns, past } => Ok((columns, past)),
            other => Ok((other.flat()?, 0)),
        }
    }

    /// Its branches, if each has one place in a round of `round`.
    pub fn phases(&self, round: usize) -> Option<Vec<Vec<Value>>> {
        match self {
            Self::Joined { branches, .. }
                if branches.len() == round && branches.iter().all(|(_, turn)| turn.len() == 1) =>
            {
                Some(branches.iter().map(|(columns, _)| columns.clone()).collect())
            }
            _ => None,
        }
    }

    /// What each branch of a round-robin split gets.
    pub fn deal(self, weights: &[usize], rounds: Value) -> Traced<Vec<Self>> {
        let total = weights.iter().sum();
        if let Some(phases) = self.phases(total).filter(|_| total == weights.len()) {
            return Ok(phases.into_iter().map(Self::Flat).collect());
        }
        let columns = self.flat()?;
        let branch = |turn: Range<usize>| {
            let element = |round, place: Value| {
                Ok(load(&columns, &[times(round, total) + turn.start as i128 + place]))
            };
            by_rounds(rounds, turn.len(), &element).map(Self::Flat)
        };
        turns(weights).map(branch).collect()
    }
}

/// The vector of `element(round, place)`, for `each` places in each round.
fn by_rounds(
    rounds: Value,
    each: usize,
    element: &dyn Fn(Value, Value) -> Traced<Vec<Value>>,
) -> Traced<Vec<Value>> {
    if each == 1 {
        return tabulate(&[rounds], &|at| element(at[0], constant(0)));
    }
    let table = tabulate(&[rounds, constant(each)], &|at| element(at[0], at[1]))?;
    Ok(relabel(&table, &[times(rounds, each)]))
}

/// Finds the branch that has `place`, by halving.
fn pick(branches: &[Branch], round: Value, place: Value) -> Traced<Vec<Value>> {
    if let [(columns, turn)] = branches {
        let index = match turn.len() {
            1 => round,
            weight => times(round, weight) + (place - turn.start as i128),
        };
        return Ok(load(columns, &[index]));
    }
    let (low, high) = branches.split_at(branches.len() / 2);
    let is_low = place.lt(high[0].1.start as i128);
    cond(is_low, &|_| pick(low, round, place), &|_| pick(high, round, place))
}
