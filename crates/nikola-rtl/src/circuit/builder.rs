//! The netlist of a top as it grows, and the small parts that all of it uses.

use crate::module::Module;
use crate::netlist::{Instance, Logic, Netlist};
use crate::parts::{COUNT, STREAM_QUEUE};
use crate::ports::{Port, PortId};

pub(super) struct Builder {
    pub netlist: Netlist,
    pub ports: Vec<Port>,
    pub clock: Logic,
    pub resetn: Logic,
    pub clear: Logic,
    /// While none of these holds, and its ports are still, nothing in the top will change.
    pub busy: Vec<Logic>,
}

/// The wires of a stream. Into a queue or a core, whose `ready` is registered, `valid` may wait for it.
#[derive(Clone)]
pub(super) struct Link {
    pub valid: Logic,
    pub ready: Logic,
    pub data: Logic,
}

/// One end of a channel.
#[derive(Clone)]
pub(super) struct End {
    pub link: Link,
    pub has_ended: Logic,
}

impl Link {
    pub fn passes(&self) -> Logic {
        self.valid.clone() & self.ready.clone()
    }
}

/// Whether any of these bits is high. Unlike a chain of `||`, it is flat however many they are.
pub(super) fn any(bits: impl IntoIterator<Item = Logic>) -> Logic {
    let bits = Logic::join(bits);
    let zero = Logic::number(0, bits.width());
    Logic::Compare("!=", Box::new([bits, zero]))
}

pub(super) fn all(bits: impl IntoIterator<Item = Logic>) -> Logic {
    !any(bits.into_iter().map(|bit| !bit))
}

impl Builder {
    pub const RESET: PortId = 1;

    pub fn new() -> Self {
        let (netlist, ports, busy) = Default::default();
        let [clock, resetn, clear] = [Logic::FALSE; 3];
        let mut builder = Self { netlist, ports, clock, resetn, clear, busy };
        builder.clock = builder.port("aclk".into(), 1, true).1;
        builder.resetn = builder.port("aresetn".into(), 1, true).1;
        builder.clear = builder.netlist.name_exactly("clear", !builder.resetn.clone());
        builder
    }

    pub fn port(&mut self, name: String, bits: u32, is_input: bool) -> (PortId, Logic) {
        let declare = if is_input { Netlist::input } else { Netlist::output };
        let wire = declare(&mut self.netlist, name.clone(), bits);
        self.ports.push(Port { name, bits: bits as usize, is_input });
        (self.ports.len() - 1, wire)
    }

    pub fn link(&mut self, bits: u32) -> Link {
        let mut wire = |role, bits| self.netlist.wire(role, bits);
        Link { valid: wire("valid", 1), ready: wire("ready", 1), data: wire("data", bits) }
    }

    pub fn part(
        &mut self,
        module: &'static Module,
        parameters: &[(&'static str, u32)],
        inputs: &[(&'static str, &Logic)],
        outputs: &[(&'static str, &Logic)],
    ) {
        let own = |&(name, logic): &(&'static str, &Logic)| (name, logic.clone());
        let controls = [("clk", &self.clock), ("clear", &self.clear)];
        self.netlist.instance(Instance {
            module,
            parameters: parameters.into(),
            inputs: controls.iter().chain(inputs).map(own).collect(),
            outputs: outputs.iter().map(own).collect(),
        });
    }

    /// A register that is high from the clock after `set` until a reset.
    pub fn since(&mut self, role: &str, set: Logic) -> Logic {
        let flag = self.netlist.blank_register(role, 1);
        self.netlist.clock(&flag, &Logic::TRUE, self.resetn.clone() & (flag.clone() | set));
        flag
    }

    /// Whether the next of the steps ends a run of `count`.
    pub fn is_last_of(&mut self, count: usize, step: &Logic) -> Logic {
        let bits = count.ilog2() + 1;
        let (place, last) = (self.netlist.wire("place", bits), self.netlist.wire("last", 1));
        let parameters = [("COUNT", count as u32), ("BITS", bits)];
        self.part(&COUNT, &parameters, &[("step", step)], &[("place", &place), ("last", &last)]);
        last
    }

    /// The end of a queue that is written, and the end that is read.
    pub fn queue(&mut self, bits: u32, depth: usize) -> [End; 2] {
        let [from, to] = [(); 2]
            .map(|()| End { link: self.link(bits), has_ended: self.netlist.wire("ended", 1) });
        let busy = self.netlist.wire("busy", 1);
        self.part(
            &STREAM_QUEUE,
            &[("WIDTH", bits), ("DEPTH", depth as u32)],
            &[
                ("in_valid", &from.link.valid),
                ("in_data", &from.link.data),
                ("in_end", &from.has_ended),
                ("out_ready", &to.link.ready),
            ],
            &[
                ("in_ready", &from.link.ready),
                ("out_valid", &to.link.valid),
                ("out_data", &to.link.data),
                ("out_end", &to.has_ended),
                ("busy", &busy),
            ],
        );
        self.busy.push(busy);
        [from, to]
    }

    /// The same, for a stream that has no end.
    pub fn buffer(&mut self, bits: u32, depth: usize) -> [Link; 2] {
        let [from, to] = self.queue(bits, depth);
        self.netlist.assign(&from.has_ended, Logic::FALSE);
        [from.link, to.link]
    }

    /// Gives each of `branches` its `part` of every element of `from`, all in one clock.
    pub fn spread(&mut self, from: &Link, branches: &[Link], mut part: impl FnMut(u32) -> Logic) {
        self.netlist.assign(&from.ready, all(branches.iter().map(|to| to.ready.clone())));
        for to in branches {
            self.netlist.assign(&to.valid, from.passes());
            self.netlist.assign(&to.data, part(to.data.width()));
        }
    }

    /// Cuts each element of `from` into `fields`, the first lowest.
    pub fn unzip(&mut self, from: &Link, fields: &[Link]) {
        let mut end = 0;
        self.spread(from, fields, |bits| {
            end += bits;
            from.data.slice(end - bits, bits)
        });
    }

    pub fn zip(&mut self, fields: &[Link], to: &Link) {
        self.netlist.assign(&to.valid, all(fields.iter().map(|field| field.valid.clone())));
        self.netlist.assign(&to.data, Logic::join(fields.iter().map(|field| field.data.clone())));
        fields.iter().for_each(|field| self.netlist.assign(&field.ready, to.passes()));
    }
}
