//! Runs a saved graph by itself, to measure it.

use super::{ActorKind, Outline};
use crate::engine::Processor;
use crate::network::Network;
use crate::pipeline::Tree;
use crate::runtime::Plan;
use crate::{automatic, source};
use nikola_lang::table::{Constant, ScalarType};
use nikola_lang::{Error, ErrorKind, Result};
use std::io::{self, Cursor, Read};
use std::sync::Arc;

/// About how many operations a run on made-up input has, unless its length is given.
const OPERATIONS: f64 = 2e9;
/// Made-up input repeats after so many elements.
const PERIOD: u64 = 1 << 14;

/// What a saved graph is run on.
pub enum Trial {
    /// Elements as `Source::reader` takes them.
    Given(Box<dyn Read + Send>),
    /// So many elements of noise, or enough to time: floats from -1 to 1, and integers from 1 to 100.
    MadeUp(Option<u64>),
}

impl Outline {
    /// Runs each filter apart on one thread, as `Graph::profile` does, and adds the figures.
    #[doc(hidden)]
    pub fn profile(&self, trial: Trial) -> Result<Self> {
        let network = Arc::new(self.network()?);
        let (actors, fields) = (self.actors().len(), network.fields[0].clone());
        let input = match trial {
            Trial::Given(reader) => reader,
            Trial::MadeUp(elements) => {
                let steady = self.edges()[0].elements as f64;
                let operations: f64 = (0..actors).map(|actor| network.operations(actor)).sum();
                let enough = (OPERATIONS / operations * steady).min(f64::from(1 << 24)).max(steady);
                let bytes = elements
                    .unwrap_or(enough as u64)
                    .saturating_mul(self.edges()[0].element_bytes as u64);
                Box::new(Repeated(Cursor::new(noise(&fields))).take(bytes))
            }
        };
        let plan = Plan::new(&network, automatic::apart(self), Processor::InTurn)?;
        let discard = Box::new(|_: &[&[u8]], _: usize| Ok(()));
        self.with_measurement(plan.run(source::reading(input, fields), discard)?)
    }

    fn network(&self) -> Result<Network> {
        let refusal = |message: String| Error::new(ErrorKind::Malformed, message);
        if self.programs.is_empty() {
            return Err(refusal(
                "the graph was saved without its filters' programs, so it can't be run".into(),
            ));
        }
        let filters = self.actors.iter().filter_map(|actor| actor.filter()).zip(&self.programs);
        let works =
            filters.map(|(filter, program)| program.work(filter)).collect::<Result<Vec<_>>>()?;
        let input = works[0].input.clone();
        let network = Network::new(Tree { root: self.root.clone(), works }, input)?;
        // Rust saw to this for the graph that was saved, but a file can be edited.
        for (actor, work) in self.actors.iter().zip(&network.works) {
            let wanted = match (&actor.kind, work) {
                (ActorKind::Filter(_), Some(work)) => &work.input,
                _ => &network.fields[actor.inputs[0]],
            };
            if actor.inputs.iter().any(|&edge| network.fields[edge] != *wanted) {
                return Err(refusal(format!(
                    "`{}` is given elements of another type than it takes",
                    actor.name
                )));
            }
        }
        Ok(network)
    }
}

/// One period of packed elements.
fn noise(fields: &[ScalarType]) -> Vec<u8> {
    let mut random = fastrand::Rng::with_seed(0);
    let mut bytes = Vec::new();
    for &ty in (0..PERIOD).flat_map(|_| fields) {
        let value = match ty {
            ScalarType::Bool => Constant::bool(random.bool()),
            _ if ty.is_float() => Constant::from_float(ty, random.f64() * 2.0 - 1.0),
            _ => Constant::from_int(ty, random.i128(1..=100)),
        };
        bytes.extend(&value.bits().to_le_bytes()[..ty.size()]);
    }
    bytes
}

/// Its bytes, over and over.
struct Repeated(Cursor<Vec<u8>>);

impl Read for Repeated {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        self.0.set_position(self.0.position() % self.0.get_ref().len() as u64);
        self.0.read(into)
    }
}
