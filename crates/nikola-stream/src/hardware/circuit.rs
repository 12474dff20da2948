//! A node's actors as a circuit, with the depth of each FIFO.

use super::core::core_of;
use crate::Verilog;
use crate::failure::{blame, from_io};
use crate::mapping::Placement;
use crate::network::Network;
use crate::outline::{ActorKind, Link, Split};
use crate::work::{Work, element_bytes};
use nikola_lang::{Error, ErrorKind, Result};
use nikola_rtl::circuit::{Actor, Body, Channel, Circuit, Given, Kind, MAX_DEPTH};
use std::fs::File;
use std::io::{self, Read};
use std::path::PathBuf;

/// A FIFO's elements where the mapping does not say.
const USUAL_DEPTH: usize = 16;
/// Before an output, where the backlog is the reader's. It is the least that passes one a clock.
const OUTPUT_DEPTH: usize = 3;
const MAX_FILE_BYTES: u64 = 1 << 26;

pub(super) struct Board {
    pub circuit: Circuit,
    /// The edge of each channel.
    pub edges: Vec<usize>,
}

impl Board {
    pub fn new(network: &Network, placement: &Placement, node: usize) -> Result<Self> {
        let (outline, is_own) = (&network.outline, |actor: usize| placement.node_of(actor) == node);
        let own: Vec<_> = (0..outline.actors().len()).filter(|&actor| is_own(actor)).collect();
        let (mut edges, mut channels) = (Vec::new(), vec![None; outline.edges().len()]);
        for actor in own.iter().map(|&actor| &outline.actors()[actor]) {
            for &edge in actor.inputs.iter().chain(&actor.outputs) {
                channels[edge].get_or_insert_with(|| {
                    edges.push(edge);
                    edges.len() - 1
                });
            }
        }
        let mut least = vec![1; channels.len()];
        make_room_at_joins(network, outline.chain(), &mut least);

        let channel = |&number: &usize| {
            let edge = &outline.edges()[number];
            let name = |end: Option<usize>, outside: &str| {
                end.map_or(outside.into(), |actor| outline.actors()[actor].name.clone())
            };
            let (from, to) = (name(edge.from, "the source"), name(edge.to, "the sink"));
            let (backlog, depth) = match (edge.to.is_some_and(is_own), placement.backlog(number)) {
                (false, _) => (None, OUTPUT_DEPTH),
                (true, backlog) => (backlog, backlog.unwrap_or(USUAL_DEPTH).max(least[number])),
            };
            if depth > MAX_DEPTH {
                let message = format!(
                    "the FIFO from `{from}` to `{to}` would hold {depth} elements, and the most is {MAX_DEPTH}"
                );
                return Err(Error::new(ErrorKind::Limit, message));
            }
            Ok(Channel { from, to, fields: network.fields[number].clone(), depth, backlog })
        };
        let actor = |&number: &usize| {
            let actor = &outline.actors()[number];
            let [inputs, outputs] = [&actor.inputs, &actor.outputs]
                .map(|edges| edges.iter().filter_map(|&edge| channels[edge]).collect());
            Ok(Actor { name: actor.name.clone(), inputs, outputs, kind: kind_of(network, number)? })
        };
        let circuit = Circuit {
            channels: edges.iter().map(channel).collect::<Result<_>>()?,
            actors: own.iter().map(actor).collect::<Result<_>>()?,
        };
        Ok(Self { circuit, edges })
    }
}

/// Gives each edge into a join room for a period of its split-join. Each branch can then take all
/// of a period whatever the others do, so the split never waits for one that waits for the join.
fn make_room_at_joins(network: &Network, chain: &[Link], least: &mut [usize]) {
    for Link { actors, branches } in chain {
        branches.iter().for_each(|branch| make_room_at_joins(network, branch, least));
        if branches.len() > 1 {
            let periods = network.periods(actors.clone());
            for &edge in &network.outline.actors()[actors.end - 1].inputs {
                least[edge] = network.outline.edges()[edge].elements / periods;
            }
        }
    }
}

fn kind_of(network: &Network, actor: usize) -> Result<Kind> {
    Ok(match &network.outline.actors()[actor].kind {
        ActorKind::Split(Split::Duplicate) => Kind::Duplicate,
        ActorKind::Split(Split::RoundRobin(weights)) => Kind::Deal(weights.clone()),
        ActorKind::Join(weights) => Kind::Join(weights.clone()),
        ActorKind::Filter(filter) => {
            let work = network.works[actor].as_deref().expect("a filter has its work");
            let body = match &work.verilog {
                Some(verilog) => given(work, verilog).map(Body::Given),
                None if filter.block.is_some() => {
                    let message = "a given module stands for it, which a saved graph does not hold";
                    Err(Error::new(ErrorKind::Unavailable, message))
                }
                None => core_of(work).map(|core| Body::Core(core.into())),
            };
            let named = |error: Error| {
                blame(&network.describe(actor..actor + 1), &error.at(work.site.clone()))
            };
            Kind::Filter { takes: filter.takes, gives: filter.gives, body: body.map_err(named)? }
        }
    })
}

fn given(work: &Work, verilog: &Verilog) -> Result<Given> {
    let Verilog { module, text, paths, parameters, patience } = verilog.clone();
    let text = text.map(|text| Ok((format!("{module}.v"), text.into_bytes())));
    let files = text.into_iter().chain(paths.into_iter().map(read)).collect::<Result<_>>()?;
    let given = Given { module, parameters, files, patience };
    given.check(element_bytes(&work.input), element_bytes(&work.output))?;
    Ok(given)
}

/// A file's name and bytes.
fn read(path: PathBuf) -> Result<(String, Vec<u8>)> {
    let mut bytes = Vec::new();
    let read =
        File::open(&path).and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes));
    let why = match read {
        Err(why) => why,
        Ok(length) if length as u64 > MAX_FILE_BYTES => io::Error::other("it has over 64 MiB"),
        Ok(_) if bytes.contains(&0) => io::Error::other("it is not text in ASCII or UTF-8"),
        Ok(_) => return Ok((path.file_name().unwrap_or_default().to_string_lossy().into(), bytes)),
    };
    Err(from_io(&format!("read its Verilog, {}", path.display()), &why))
}
