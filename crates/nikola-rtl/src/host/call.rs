//! One call: its arguments go to the card, and the kernel runs on them.

use super::buffers::SimulatedCard;
use super::contents::Contents;
use super::delivery::deliver;
use super::space::Handle;
use super::{CardPlan, Counts, lock};
use crate::layout::{Parameter, Placed};
use crate::simulate::board::Report;
use crate::simulate::{Bench, Board};
use crate::value::Value;
use nikola_core::backend::{Artifact, Executable};
use nikola_core::ir::SiteId;
use nikola_core::profile::Stopwatch;
use nikola_lang::host::{Argument, Home, Memory, Outcome, Results};
use nikola_lang::{ErrorKind, Result};
use std::sync::{Arc, Mutex};

pub struct Program {
    plan: Arc<CardPlan>,
    source: String,
    card: SimulatedCard,
    bench: Bench,
    /// The first call builds it.
    board: Mutex<Option<Board>>,
}

/// Where an argument's array comes from.
enum Source<'a> {
    Host(Value<'a>),
    /// A buffer that the job leaves as it is.
    Shared(Handle),
    /// A buffer that the job would write over, and that the caller still needs.
    Copied(Handle),
    /// The state of an `update`, which the job may write over.
    Spared(Handle),
}

impl<'a> Source<'a> {
    /// `outcome` is the result in the argument's position.
    ///
    /// # Safety
    /// As [`Value::borrow`], unless the argument is on the card.
    unsafe fn of(
        parameter: Parameter,
        argument: &'a Argument,
        outcome: Option<&Outcome>,
    ) -> Result<Self> {
        if !parameter.ty.is_array() || argument.home() == Home::HOST {
            // SAFETY: the caller's promise.
            return unsafe { Value::borrow(parameter.ty, argument) }.map(Self::Host);
        }
        let is_state = outcome.is_some_and(|Outcome { home, offer, .. }| {
            *home == argument.home()
                && offer.is_some_and(|(data, _)| data.cast_const() == argument.data)
        });
        let array = argument.data.addr() as Handle;
        Ok(match (parameter.is_overwritten, is_state) {
            (false, _) => Self::Shared(array),
            (true, false) => Self::Copied(array),
            (true, true) => Self::Spared(array),
        })
    }
}

impl Program {
    pub fn new(artifact: &Artifact, card: SimulatedCard, bench: Bench) -> Self {
        let (plan, source) = (artifact.plan(), artifact.source.clone());
        Self { plan, source, card, bench, board: Mutex::default() }
    }

    fn new_board(&self) -> Result<Board> {
        let kernel = &self.plan.kernel;
        let (arguments, results) = (kernel.argument_registers, kernel.result_registers);
        Board::new(&self.source, self.card.description(), arguments, results, self.bench.clone())
    }

    /// Gives the argument registers. The arrays that it makes are listed in `copies`.
    fn place(
        &self,
        contents: &mut Contents,
        arguments: &[(Placed, Source)],
        copies: &mut Vec<Handle>,
    ) -> Result<Vec<u64>> {
        let mut arrays = Vec::new();
        for (placed, source) in arguments {
            let bytes = match source {
                Source::Host(value) => &value.bytes[..],
                Source::Copied(array) => &contents.read(*array, placed.bytes())?[..],
                Source::Shared(array) | Source::Spared(array) => {
                    arrays.push(*array);
                    continue;
                }
            };
            let array = contents.allocate(placed.bytes())?;
            contents.write(array, 0, bytes);
            copies.push(array);
            arrays.push(array);
        }
        // Only now has nothing more to move.
        let at_its_address = |((placed, _), array): (&(Placed, Source), Handle)| Placed {
            address: contents.space.address(array),
            ..placed.clone()
        };
        let placed: Vec<_> = arguments.iter().zip(arrays).map(at_its_address).collect();
        Ok(self.plan.layout.argument_registers(contents.space.widest_gap(), &placed))
    }

    /// Runs a job. What it made, and its copies of arguments, lie in space that counts as free.
    fn attempt(
        &self,
        board: &mut Board,
        contents: &mut Contents,
        arguments: &[(Placed, Source)],
        last: &mut Option<Report>,
    ) -> Result<Vec<Placed>> {
        let mut copies = Vec::new();
        let registers = self.place(contents, arguments, &mut copies);
        copies.into_iter().for_each(|array| contents.space.free(array));
        let report = last.insert(board.run(&mut contents.channels, &registers?)?);
        self.plan.layout.read_results(&report.results)
    }

    fn job(
        &self,
        board: &mut Board,
        contents: &mut Contents,
        arguments: &[(Placed, Source)],
        last: &mut Option<Report>,
    ) -> Result<Vec<Placed>> {
        contents.load(&self.plan)?;
        let can_repeat = !arguments.iter().any(|(_, source)| matches!(source, Source::Spared(_)));
        match self.attempt(board, contents, arguments, last) {
            Err(error)
                if error.kind() == ErrorKind::Memory
                    && can_repeat
                    && contents.space.gaps().len() > 1 =>
            {
                contents.close_gaps()?;
                self.attempt(board, contents, arguments, last)
            }
            outcome => outcome,
        }
    }
}

impl Executable for Program {
    fn home(&self) -> Home {
        self.card.home()
    }

    unsafe fn run_timed(
        &self,
        arguments: &[Argument],
        results: &mut Results,
        mut stopwatch: Option<&mut Stopwatch>,
    ) -> Result<()> {
        let (layout, interface) = (&self.plan.layout, &self.plan.kernel.interface);
        let argument = |(number, (&parameter, argument)): (usize, (&Parameter, _))| {
            // SAFETY: the caller's promise. They are not read once a result is written.
            let source =
                unsafe { Source::of(parameter, argument, results.outcomes().get(number)) }?;
            Ok((Placed::of(parameter.ty, argument)?, source))
        };
        let arguments = layout.arguments.iter().zip(arguments).enumerate().map(argument);
        let arguments = arguments.collect::<Result<Vec<_>>>()?;

        let mut slot = lock(&self.board);
        let board = slot.take().map_or_else(|| self.new_board(), Ok)?;
        let board = slot.insert(board);
        if let Some(stopwatch) = &mut stopwatch {
            stopwatch.begin_kernel();
        }
        let (mut contents, mut last) = (self.card.contents(), None);
        let earlier_bytes = contents.host_bytes;
        let placed = self.job(board, &mut contents, &arguments, &mut last);
        drop(arguments);
        if let Some(stopwatch) = stopwatch {
            stopwatch.end_kernel(interface.results.last().map_or(SiteId(0), |last| last.site));
        }
        // SAFETY: the caller's promise.
        let outcome = placed.and_then(|placed| unsafe {
            deliver(&self.plan, &self.card, &mut contents, &placed, results)
        });
        if let Some(report) = last {
            let host_bytes = contents.host_bytes - earlier_bytes;
            *lock(&self.plan.last_job) = Some(Counts { report, host_bytes });
        }
        outcome
    }
}
