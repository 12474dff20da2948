//! One call: its launches, its status on the device, and the helpers that its plan names.

use super::Program;
use super::arrays::Held;
use super::sizes::{self, Demand};
use crate::gpu::Block;
use crate::source::MAX_PARAMETERS;
use nikola_core::ir::{Check, Constant, ScalarOp, ScalarType, SiteId, element_count};
use nikola_core::profile::Stopwatch;
use nikola_lang::host::{Argument, Results};
use nikola_lang::{Error, Result};

/// As `NK_CHECK_BITS`.
const CHECK_BITS: u32 = 24;

pub enum Stop {
    Failed(Error),
    /// A guess was too small, and has been raised.
    Outgrown,
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

pub struct Call<'c> {
    pub program: &'c Program,
    pub arguments: &'c [Argument],
    pub results: &'c mut Results,
    pub demands: &'c mut Vec<Demand>,
    stopwatch: Option<&'c mut Stopwatch>,
    /// The arrays, by their owners' numbers from 1, and the numbers that are free.
    pub held: Vec<Option<Held>>,
    pub spare_owners: Vec<i64>,
    /// The arguments that came from the host.
    pub uploads: Vec<Block>,
    /// The words of `nk_status`, and the host's copy, which is up to date after `seen` launches.
    status: Block,
    words: Vec<u64>,
    seen: u64,
    launches: u64,
}

impl<'c> Call<'c> {
    /// # Safety
    /// As `Executable::run`, and the GPU is bound.
    pub unsafe fn new(
        program: &'c Program,
        arguments: &'c [Argument],
        results: &'c mut Results,
        demands: &'c mut Vec<Demand>,
        stopwatch: Option<&'c mut Stopwatch>,
    ) -> Result<Self> {
        let words = vec![0; program.plan.status_words()];
        let status = program.gpu.allocate(ScalarType::U64, words.len())?;
        // SAFETY: the block is new.
        unsafe { program.gpu.clear(status.address, status.bytes()) }?;
        let (held, spare_owners, uploads) = Default::default();
        Ok(Self {
            program,
            arguments,
            results,
            demands,
            stopwatch,
            held,
            spare_owners,
            uploads,
            status,
            words,
            seen: 0,
            launches: 0,
        })
    }

    pub fn failure(&self, check: i64, details: &[i64]) -> Stop {
        Stop::Failed(self.program.interface.failure(check as usize, details))
    }

    /// Waits for the kernels so far, if any has a status to report, and gives their failure.
    pub fn catch_up(&mut self) -> Result<(), Stop> {
        if std::mem::replace(&mut self.seen, self.launches) == self.launches
            || self.words.is_empty()
        {
            return Ok(());
        }
        // SAFETY: `words` is as long as the status.
        unsafe {
            self.program.gpu.download(
                self.words.as_mut_ptr().cast(),
                self.status.address,
                self.status.bytes(),
            )
        }?;
        let Some(number) = (self.words[0] % (1 << CHECK_BITS)).checked_sub(1) else {
            return Ok(());
        };
        let details = self.program.plan.detail_counts[number as usize];
        let details: Vec<_> = self.words[1..=details].iter().map(|&word| word as i64).collect();
        Err(match (&self.program.interface.checks[number as usize].0, &details[..]) {
            (Check::Memory, &[count, size, demand, bytes]) => match self.demands[demand as usize]
                .raise(bytes, self.program.gpu.bytes.min(sizes::MAX_HEAP))
            {
                true => Stop::Outgrown,
                false => self.failure(number as i64, &[count, size]),
            },
            _ => self.failure(number as i64, &details),
        })
    }

    pub fn finish(&mut self) -> Result<(), Stop> {
        self.catch_up()?;
        Ok(self.program.gpu.wait()?)
    }

    fn launch(
        &mut self,
        kernel: usize,
        blocks: usize,
        shared: usize,
        inputs: &[Constant],
    ) -> Result<()> {
        if blocks == 0 {
            return Ok(());
        }
        let (program, inputs) = (self.program, inputs.iter().map(|input| input.bits()));
        self.launches += 1;
        let mut words: Vec<_> =
            [self.status.address, self.launches].into_iter().chain(inputs).collect();
        let rest = words.split_off(words.len().min(2 + MAX_PARAMETERS));
        let source = Argument { bits: 0, data: rest.as_ptr().cast(), shape: Default::default() };
        // SAFETY: the source is `rest`.
        let more = (!rest.is_empty())
            .then(|| unsafe { program.gpu.fetch(&source, ScalarType::U64, rest.len()) })
            .transpose()?;
        words.extend(more.as_ref().map(|more| more.address));
        let (module, threads) =
            (program.module.as_ref().expect("it has kernels"), program.plan.threads[kernel]);
        // SAFETY: lowering gave the kernel these inputs, and checks or proves each access.
        unsafe { module.launch(kernel, [blocks, threads, shared], &mut words) }
    }

    fn mark(&mut self, site: Option<i64>) -> Result<()> {
        if let Some(stopwatch) = &mut self.stopwatch {
            self.program.gpu.wait()?;
            match site {
                Some(site) => stopwatch.end_kernel(SiteId::new(site as usize)),
                None => stopwatch.begin_kernel(),
            }
        }
        Ok(())
    }

    pub fn helper(
        &mut self,
        name: &str,
        ty: ScalarType,
        arguments: &[Constant],
    ) -> Result<Constant, Stop> {
        let (gpu, numbers) =
            (&*self.program.gpu, arguments.iter().map(|argument| argument.bits() as i64));
        let numbers: Vec<_> = numbers.collect();
        let done = |()| 0;
        Ok(Constant::index(match (name, &numbers[..]) {
            ("launch", &[kernel, blocks, shared, ..]) => self
                .launch(kernel as usize, blocks as usize, shared as usize, &arguments[3..])
                .map(done)?,
            ("fail", &[check, ref details @ ..]) => return Err(self.failure(check, details)),
            ("count", shape) => element_count(shape).map_or(-1, |count| count as i64),
            ("argument", &[number]) => {
                return Ok(Constant::from_bits(ty, self.arguments[number as usize].bits));
            }
            ("cell", &[cell]) => {
                self.catch_up()?;
                return Ok(Constant::from_bits(
                    ty,
                    self.words[self.words.len() - self.program.plan.cells + cell as usize],
                ));
            }
            ("give_scalar", &[result, _]) => {
                let canonical = arguments[1]
                    .ty()
                    .is_float()
                    .then(|| ScalarOp::CanonicalNan.evaluate(&arguments[1..]))
                    .flatten();
                self.results.set_scalar(result as usize, canonical.unwrap_or(arguments[1]).bits());
                0
            }
            ("begin_kernel", []) => self.mark(None).map(done)?,
            ("end_kernel", &[site]) => self.mark(Some(site)).map(done)?,
            ("outgrow", &[demand, count]) => {
                self.demands[demand as usize].raise(count, i64::MAX);
                return Err(Stop::Outgrown);
            }
            _ => match sizes::helper(gpu, self.demands, name, &numbers) {
                Some(size) => size,
                None => self.array_helper(name, ty, &numbers)?,
            },
        }))
    }
}
