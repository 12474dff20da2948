//! A graph that is ready to run.

use crate::failure::no_thread;
use crate::runtime::Plan;
use crate::{Measurement, Sink, Source};
use nikola_lang::{Elem, Error, ErrorKind, Result, at_caller};
use std::fmt;
use std::marker::PhantomData;
use std::panic::Location;
use std::sync::{Arc, mpsc};
use std::thread::Builder;

/// A [`Graph`](crate::Graph) that is compiled for its nodes. It can be cloned cheaply, and each run
/// starts from the filters' initial states.
pub struct Placed<I, O> {
    plan: Arc<Plan>,
    types: PhantomData<fn(I) -> O>,
}

impl<I: Elem, O: Elem> Placed<I, O> {
    pub(crate) fn new(plan: Plan) -> Self {
        Self { plan: Arc::new(plan), types: PhantomData }
    }

    /// Runs it until `source` ends and all has reached `sink`, and says what it measured.
    ///
    /// An error or a panic in a filter, the source or the sink stops every node, and comes back with
    /// the name of the one at fault.
    #[track_caller]
    pub fn run(&self, source: Source<I>, sink: Sink<O>) -> Result<Measurement> {
        at_caller(|| self.plan.run(source.supply, sink.drain))
    }

    /// Runs it in the background, and gives its output as an iterator. An error is the last item.
    /// Once the iterator is dropped, the run stops at its next output.
    #[track_caller]
    pub fn iter(&self, source: Source<'static, I>) -> impl Iterator<Item = Result<O>> + use<I, O> {
        let (placed, caller) = (self.clone(), Location::caller());
        let (sender, chunks) = mpsc::sync_channel(2);
        let failures = sender.clone();
        let run = move || {
            let unwanted = |_| Error::new(ErrorKind::Unavailable, "its iterator was dropped");
            let sink = Sink::try_chunks(|chunk| sender.send(Ok(chunk.to_vec())).map_err(unwanted));
            if let Err(error) = placed.plan.run(source.supply, sink.drain) {
                _ = sender.send(Err(error));
            }
        };
        if let Err(why) = Builder::new().name("nikola-stream".into()).spawn(run) {
            _ = failures.send(Err(no_thread(&why)));
        }
        chunks.into_iter().flat_map(move |chunk: Result<Vec<O>>| {
            let error = chunk.as_ref().err().map(|error| Err(error.clone().at(caller)));
            chunk.into_iter().flatten().map(Ok).chain(error)
        })
    }

    /// How it runs, for people to read: the filters that were merged on each node, and the kernels
    /// that they became. The wording may change.
    pub fn explain(&self) -> String {
        self.plan.explain()
    }
}

impl<I, O> Clone for Placed<I, O> {
    fn clone(&self) -> Self {
        Self { plan: self.plan.clone(), types: PhantomData }
    }
}

impl<I, O> fmt::Debug for Placed<I, O> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Placed").field(&self.plan.placement).finish()
    }
}
