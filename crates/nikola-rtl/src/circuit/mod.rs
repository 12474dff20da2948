//! Filters of a stream graph as one top module, which runs by itself on endless data.
//! `docs/stream-hardware.md` says what its ports mean.
//!
//! Every channel is a queue. A filter is a generated `core` or a `given` module, and either has
//! plain stream ports, inside a shell that deals with the stream's end and watches its rate.
//! A `flow` simulates the top.

mod builder;
mod core;
mod faults;
mod files;
pub mod flow;
mod given;
mod routing;
mod top;

pub use self::core::{Core, Form};
pub use given::Given;
pub use top::Top;

use nikola_core::ir::ScalarType;

/// The most elements in a queue.
pub const MAX_DEPTH: usize = 1 << 24;

pub struct Circuit {
    /// One that no actor writes is an input of the top, and one that none reads is an output.
    pub channels: Vec<Channel>,
    pub actors: Vec<Actor>,
}

pub struct Channel {
    /// How people know its two ends.
    pub from: String,
    pub to: String,
    /// An element has each in turn, the first lowest.
    pub fields: Vec<ScalarType>,
    pub depth: usize,
    /// The depth that was asked for.
    pub backlog: Option<usize>,
}

pub struct Actor {
    pub name: String,
    pub inputs: Vec<usize>,
    pub outputs: Vec<usize>,
    pub kind: Kind,
}

pub enum Kind {
    Duplicate,
    Deal(Vec<usize>),
    Join(Vec<usize>),
    Filter { takes: usize, gives: usize, body: Body },
}

pub enum Body {
    Core(Box<Core>),
    Given(Given),
}

impl Channel {
    pub fn bytes(&self) -> usize {
        self.fields.iter().map(|field| field.size()).sum()
    }

    fn bits(&self) -> u32 {
        8 * self.bytes() as u32
    }
}

impl Actor {
    fn body(&self) -> Option<&Body> {
        if let Kind::Filter { body, .. } = &self.kind { Some(body) } else { None }
    }

    fn given(&self) -> Option<&Given> {
        if let Body::Given(given) = self.body()? { Some(given) } else { None }
    }
}

impl Circuit {
    /// The channels that are the top's inputs, in order.
    pub fn inputs(&self) -> Vec<usize> {
        self.loose(|actor| &actor.outputs)
    }

    pub fn outputs(&self) -> Vec<usize> {
        self.loose(|actor| &actor.inputs)
    }

    fn loose(&self, side: fn(&Actor) -> &Vec<usize>) -> Vec<usize> {
        let mut is_loose = vec![true; self.channels.len()];
        self.actors.iter().flat_map(side).for_each(|&channel| is_loose[channel] = false);
        (0..is_loose.len()).filter(|&channel| is_loose[channel]).collect()
    }

    /// How it works, for people to read.
    pub fn explain(&self) -> String {
        let mut lines = Vec::new();
        for Channel { from, to, depth, backlog, .. } in &self.channels {
            let raised = backlog.filter(|backlog| backlog < depth).map(|backlog| {
                format!(
                    ", raised from {backlog} so that the join's branches can't block each other"
                )
            });
            let raised = raised.unwrap_or_default();
            lines.push(format!("a FIFO of {depth} elements from `{from}` to `{to}`{raised}"));
        }
        for actor in &self.actors {
            match actor.body() {
                Some(Body::Given(given)) => {
                    lines.push(format!("`{}` is the given module `{}`", actor.name, given.module));
                }
                Some(Body::Core(core)) => {
                    lines.push(format!("`{}` {}", actor.name, core.form.in_words()));
                    lines.extend(core.explanation().lines().map(|line| format!("  {line}")));
                }
                None => {}
            }
        }
        lines.join("\n")
    }
}
