//! A unit as one merged function on a back end, whose state the host keeps between calls.

use crate::merge::{Drained, Form, Merged, Sites, Unit, merge};
use crate::state::{Slot, vector_shape};
use crate::work::element_bytes;
use nikola_core::backend::{Backend, Executable, Log, Options, Threads};
use nikola_core::cpu::{CpuBackend, Isa};
use nikola_core::interp::Interpreter;
use nikola_core::ir::{Op, OpKind};
use nikola_core::passes::optimise;
use nikola_lang::Result;
use nikola_lang::host::{Argument, Results};
use nikola_lang::table::ScalarType;
use std::sync::OnceLock;

/// With no more elements than this on an edge, interpreting the end is quicker than compiling it.
const FEW: u64 = 256;

/// Enough for a result to be written around the cache, and not too much for a GPU.
const DIRECT_BYTES: usize = 1 << 26;

/// A unit that has been built for its node. Many runs may share it.
pub(crate) struct Compiled {
    unit: Unit,
    steady: Loaded,
    /// What runs the last partial period, on the host: for few elements, and for many.
    last: [OnceLock<Result<Loaded>>; 2],
    batch: usize,
    direct_batch: OnceLock<usize>,
}

struct Loaded {
    executable: Box<dyn Executable>,
    explanation: String,
    sites: Sites,
}

impl Compiled {
    /// Builds it for calls whose widest array has about `bytes`.
    pub fn new(
        unit: &Unit,
        backend: &dyn Backend,
        options: &Options,
        bytes: usize,
    ) -> Result<Self> {
        let steady = Loaded::new(unit, Form::Steady, backend, options)?;
        let batch = Self::batch_for(unit, bytes);
        Ok(Self {
            unit: unit.clone(),
            steady,
            last: Default::default(),
            batch,
            direct_batch: OnceLock::new(),
        })
    }

    /// With short calls, so that a short input crosses many of their ends.
    pub fn interpreted(unit: &Unit) -> Result<Self> {
        Self::new(unit, &Interpreter, &quiet(), 256)
    }

    /// An engine in the state before the first element.
    pub fn start(&self) -> Result<Engine<'_>> {
        Ok(Engine { program: self, state: self.unit.initial_state()? })
    }

    /// How many periods it is fastest with in a call.
    pub fn batch(&self) -> usize {
        self.batch
    }

    /// The same, from the user's memory to the user's memory, with no queue to keep in the cache.
    pub fn direct_batch(&self) -> usize {
        *self.direct_batch.get_or_init(|| match has_temporaries(&self.unit) {
            Ok(false) => Self::batch_for(&self.unit, DIRECT_BYTES),
            _ => self.batch,
        })
    }

    /// How it runs, for people to read.
    pub fn explain(&self) -> String {
        self.steady.explanation.clone()
    }

    /// The periods in which the unit's widest edge passes about `bytes`.
    fn batch_for(unit: &Unit, bytes: usize) -> usize {
        let in_period = |edge| unit.elements(edge) * element_bytes(&unit.network.fields[edge]);
        let periods = bytes / unit.edges().map(in_period).max().expect("a unit has edges");
        // A power of two keeps calls aligned with the vectors, and with each other.
        1 << periods.max(1).ilog2()
    }

    fn last(&self, longest: u64) -> Result<&Loaded> {
        let loaded = self.last[usize::from(longest > FEW)].get_or_init(|| match longest > FEW {
            true => Loaded::new(&self.unit, Form::Last, &CpuBackend::new(Isa::native()), &quiet()),
            false => Loaded::new(&self.unit, Form::Last, &Interpreter, &quiet()),
        });
        loaded.as_ref().map_err(Clone::clone)
    }
}

/// Whether fusion leaves an array that is neither a result nor a constant.
fn has_temporaries(unit: &Unit) -> Result<bool> {
    let function = optimise(merge(unit, Form::Steady)?.function, &Options::default())?;
    let body = function.body();
    let made =
        body.ops.iter().map(|&op| &function[op]).filter(|op| !matches!(op.kind, OpKind::Data(_)));
    Ok(made
        .flat_map(Op::results)
        .any(|it| function.ty(it).is_array() && !body.yields.contains(&it)))
}

fn quiet() -> Options {
    Options { threads: Threads::new(1), log: Log::new(|_| ()), ..Options::default() }
}

impl Loaded {
    fn new(unit: &Unit, form: Form, backend: &dyn Backend, options: &Options) -> Result<Self> {
        let Merged { function, sites } = merge(unit, form)?;
        let artifact = backend.build(function, options).map_err(|error| sites.blame(&error))?;
        // SAFETY: this back end has just built it.
        let executable = unsafe { backend.load(&artifact, options) };
        let executable = executable.map_err(|error| sites.blame(&error))?;
        Ok(Self { executable, explanation: artifact.explanation, sites })
    }
}

/// One run of a [`Compiled`]. Its errors name their filter.
pub(crate) struct Engine<'p> {
    program: &'p Compiled,
    state: Vec<Slot>,
}

impl Engine<'_> {
    fn arguments(&self, inputs: &[&[u8]]) -> Vec<Argument> {
        let unit = &self.program.unit;
        let column = |(ty, bytes): (ScalarType, &&[u8])| {
            let shape = vector_shape(count(bytes, ty));
            Argument { bits: 0, data: bytes.as_ptr(), shape }
        };
        let columns = unit.fields(unit.inputs()).zip(inputs).map(column);
        columns.chain(self.state.iter().map(Slot::argument)).collect()
    }

    /// Takes a whole number of periods, at least one, and fills `outputs`.
    pub fn fire(&mut self, inputs: &[&[u8]], outputs: &mut [&mut [u8]]) -> Result<()> {
        let (Compiled { unit, steady, .. }, mut results) = (self.program, Results::default());
        for (ty, bytes) in unit.fields(unit.outputs()).zip(&mut *outputs) {
            let len = count(bytes, ty);
            results.expect_column(Some((bytes.as_mut_ptr(), len)), Some(&[len]))?;
        }
        results.expect(self.state.len());
        // SAFETY: the arguments and results are listed as `merge` lists them, and the storage that
        // is offered is borrowed apart from all else.
        let ran = unsafe { steady.executable.run(&self.arguments(inputs), &mut results) };
        ran.map_err(|error| steady.sites.blame(&error))?;
        receive(&mut results, outputs);
        let next = results.take(self.state.len());
        self.state.iter_mut().zip(next).for_each(|(slot, result)| slot.replace(result));
        Ok(())
    }

    /// Takes all that is left when no further period can be had, which is not nothing, and fills
    /// `outputs`. They have the lengths that `drained` gives.
    pub fn finish(
        &mut self,
        drained: &Drained,
        inputs: &[&[u8]],
        outputs: &mut [&mut [u8]],
    ) -> Result<()> {
        let (unit, mut arguments) = (&self.program.unit, self.arguments(inputs));
        let (network, lengths, mut longest) = (&unit.network, &drained.lengths, 0);
        for (actor, &firings) in unit.actors.clone().zip(&drained.firings) {
            let read = &network.outline.actors()[actor].inputs;
            let taken = firings * network.outline.edges()[read[0]].takes as u64;
            // A long window is much work, even for a few firings.
            longest = longest.max(taken.max(firings * unit.reach(read[0]) as u64 / 64));
            let counts = [firings].into_iter().chain(read.iter().map(|&edge| lengths[edge]));
            let scalar = |bits| Argument { bits, data: std::ptr::null(), shape: vector_shape(0) };
            arguments.extend(counts.map(scalar));
        }
        let last = self.program.last(lengths.iter().copied().fold(longest, u64::max))?;
        let mut results = Results::default();
        results.expect(outputs.len());
        // SAFETY: as in `fire`.
        let ran = unsafe { last.executable.run(&arguments, &mut results) };
        ran.map_err(|error| last.sites.blame(&error))?;
        receive(&mut results, outputs);
        Ok(())
    }
}

/// The elements in a column.
fn count(bytes: &[u8], ty: ScalarType) -> usize {
    assert!(bytes.as_ptr().addr().is_multiple_of(ty.size()), "a column is aligned");
    bytes.len() / ty.size()
}

/// Fills each output that its result was not written to.
fn receive(results: &mut Results, outputs: &mut [&mut [u8]]) {
    for (result, output) in results.take(outputs.len()).iter().zip(outputs) {
        if let Some(column) = &result.column {
            // SAFETY: the program wrote all of it.
            let bytes = unsafe { std::slice::from_raw_parts(column.as_ptr(), column.bytes()) };
            output.copy_from_slice(&bytes[..output.len()]);
        }
    }
}
