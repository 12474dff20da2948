//! A whole application, checked and ready to be placed.

use crate::engine::Processor;
use crate::mapping::Placement;
use crate::network::{Network, fields_of};
use crate::runtime::Plan;
use crate::{Mapping, Measurement, Outline, Pipeline, Placed, Sink, Source, automatic};
use nikola_lang::{Elem, Result, at_caller};
use std::fmt;
use std::marker::PhantomData;
use std::path::Path;
use std::sync::Arc;

/// A [`Pipeline`] whose names and rates have been checked. Wherever it is placed, one input gives
/// the same bytes.
pub struct Graph<I, O> {
    pub(crate) network: Arc<Network>,
    types: PhantomData<fn(I) -> O>,
}

impl<I: Elem, O: Elem> Graph<I, O> {
    /// Checks `pipeline`. It refuses a filter that failed to trace or plainly breaks its rate, a name
    /// that is used twice, and branches whose rates can't balance.
    #[track_caller]
    pub fn new(pipeline: Pipeline<I, O>) -> Result<Self> {
        let network = at_caller(|| Network::new(pipeline.tree?, fields_of::<I>()))?;
        Ok(Self { network: Arc::new(network), types: PhantomData })
    }

    /// Its shape, without its programs.
    pub fn outline(&self) -> &Outline {
        &self.network.outline
    }

    /// Compiles it for this machine's cores, as many as rayon's current pool has threads.
    #[track_caller]
    pub fn compile(&self) -> Result<Placed<I, O>> {
        let (placement, processor) = automatic::place(&self.network, rayon::current_num_threads());
        self.build(placement, processor)
    }

    /// Compiles each filter for the node that `mapping` gives it.
    #[track_caller]
    pub fn place(&self, mapping: &Mapping) -> Result<Placed<I, O>> {
        self.build(mapping.place(self.outline())?, Processor::Alone)
    }

    /// The same, with the interpreter in place of the C compiler, for tests of many graphs.
    #[doc(hidden)]
    #[track_caller]
    pub fn interpret(&self, mapping: &Mapping) -> Result<Placed<I, O>> {
        self.build(mapping.place(self.outline())?, Processor::Interpreted)
    }

    /// Writes the Verilog of the hardware node that `mapping` calls `node`: the top module `name`,
    /// each module that it uses, and a description of its ports. Other files in `folder` stay.
    #[track_caller]
    pub fn write_design(
        &self,
        mapping: &Mapping,
        node: &str,
        folder: impl AsRef<Path>,
        name: &str,
    ) -> Result<()> {
        let placement = mapping.place(self.outline())?;
        at_caller(|| crate::hardware::write(&self.network, &placement, node, folder.as_ref(), name))
    }

    /// Compiles it as [`compile`](Self::compile) does, and runs it once.
    #[track_caller]
    pub fn run(&self, source: Source<I>, sink: Sink<O>) -> Result<Measurement> {
        self.compile()?.run(source, sink)
    }

    /// Runs it with each filter compiled apart, and all on one thread, so that each has a time of
    /// its own. Gives its outline with those figures, for [`Mapping::propose`], [`Mapping::check`]
    /// and [`Mapping::with_figures`], or to be saved.
    #[track_caller]
    pub fn profile(&self, source: Source<I>, sink: Sink<O>) -> Result<Outline> {
        let placed = self.build(automatic::apart(self.outline()), Processor::InTurn)?;
        at_caller(|| self.outline().with_measurement(placed.run(source, sink)?))
    }

    #[track_caller]
    fn build(&self, placement: Placement, processor: Processor) -> Result<Placed<I, O>> {
        at_caller(|| Plan::new(&self.network, placement, processor)).map(Placed::new)
    }
}

impl<I, O> Clone for Graph<I, O> {
    fn clone(&self) -> Self {
        Self { network: self.network.clone(), types: PhantomData }
    }
}

impl<I, O> fmt::Debug for Graph<I, O> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Graph").field(self.network.outline.root()).finish()
    }
}
