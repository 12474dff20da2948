//! The task that feeds one group's engine from its queues.

use super::queue::{Reader, Writer};
use super::remainder::Remainder;
use super::task::{Step, Task};
use crate::engine::{Compiled, Engine};
use crate::merge::Unit;
use nikola_lang::Result;

pub(super) struct GroupTask<'r> {
    unit: &'r Unit,
    engine: Engine<'r>,
    batch: usize,
    readers: Vec<Reader>,
    writers: Vec<Writer>,
    phase: Phase,
}

enum Phase {
    /// Whole periods, from queue to queue.
    Steady,
    /// An input has ended. What is left of each leaves its queue, so that no writer waits for room.
    Gathering(Vec<Remainder>),
    /// The last outputs go to their queues, as those have room.
    Delivering(Vec<Remainder>),
}

impl<'r> GroupTask<'r> {
    pub fn new(
        unit: &'r Unit,
        program: &'r Compiled,
        readers: Vec<Reader>,
        writers: Vec<Writer>,
    ) -> Result<Self> {
        let is_direct = readers[0].queue().is_whole() && writers[0].queue().is_whole();
        let batch = if is_direct { program.direct_batch() } else { program.batch() };
        let engine = program.start()?;
        Ok(Self { unit, engine, batch, readers, writers, phase: Phase::Steady })
    }

    fn steady(&mut self) -> Result<Step> {
        let ready = self.readers.iter().map(Reader::ready);
        let periods =
            ready.chain(self.writers.iter().map(Writer::room)).fold(self.batch, usize::min);
        if periods > 0 {
            let inputs: Vec<_> = self.readers.iter_mut().flat_map(|r| r.peek(periods)).collect();
            let mut outputs: Vec<_> =
                self.writers.iter_mut().flat_map(|w| w.lend(periods)).collect();
            self.engine.fire(&inputs, &mut outputs)?;
            self.writers.iter_mut().for_each(|writer| writer.commit(periods));
            self.readers.iter_mut().for_each(|reader| reader.release(periods));
            return Ok(Step::Worked);
        }
        if !self.readers.iter().any(Reader::has_ended) {
            return Ok(Step::Waiting);
        }
        self.readers.iter_mut().for_each(|reader| reader.unit = 1);
        self.writers.iter_mut().for_each(|writer| writer.unit = 1);
        let empty =
            |&edge: &usize| Remainder::new(&self.unit.network.fields[edge], self.unit.reach(edge));
        self.phase = Phase::Gathering(self.unit.inputs().iter().map(empty).collect());
        Ok(Step::Worked)
    }

    /// Runs the engine on what was left, and gives its outputs.
    fn finish(&mut self, inputs: &[Remainder]) -> Result<Vec<Remainder>> {
        let (unit, network) = (self.unit, &self.unit.network);
        let drained = unit.drain(inputs.iter().map(|input| input.len));
        let lengths = &drained.lengths;
        let blank = |&edge: &usize| Remainder::new(&network.fields[edge], lengths[edge] as usize);
        let mut outputs: Vec<_> = unit.outputs().iter().map(blank).collect();
        if unit.inputs().iter().any(|&edge| lengths[edge] > 0) {
            let inputs: Vec<_> = inputs.iter().flat_map(Remainder::columns).collect();
            let mut columns: Vec<_> = outputs.iter_mut().flat_map(Remainder::columns_mut).collect();
            self.engine.finish(&drained, &inputs, &mut columns)?;
        }
        Ok(outputs)
    }
}

impl Task for GroupTask<'_> {
    fn step(&mut self) -> Result<Step> {
        let mut moved = 0;
        match &mut self.phase {
            Phase::Steady => return self.steady(),
            Phase::Gathering(inputs) => {
                moved +=
                    inputs.iter_mut().zip(&mut self.readers).map(|(i, r)| i.take(r)).sum::<usize>();
                if self.readers.iter().all(Reader::has_ended) {
                    let inputs = std::mem::take(inputs);
                    self.phase = Phase::Delivering(self.finish(&inputs)?);
                    return Ok(Step::Worked);
                }
            }
            Phase::Delivering(outputs) => {
                moved += outputs
                    .iter_mut()
                    .zip(&mut self.writers)
                    .map(|(o, w)| o.give(w))
                    .sum::<usize>();
                if outputs.iter().all(|output| output.given == output.len) {
                    return Ok(Step::Ended);
                }
            }
        }
        Ok(if moved > 0 { Step::Worked } else { Step::Waiting })
    }
}
