//! A generated core as a filter: what starts its jobs, and carries its state from one to the next.
//!
//! Its function takes whether this is the first job, then its state, which is junk in the first job,
//! and then its input. It gives the next state, and then its output. Each array that it takes has rank 1.

use super::MAX_DEPTH;
use super::builder::{Builder, Link};
use crate::design::Design;
use crate::fault::Fault;
use crate::generate::{Generated, generate};
use crate::netlist::{Logic, Named};
use crate::parts::{FILL, STREAM_SERIAL, STREAM_WINDOW};
use crate::ports::{EXTENT_BITS, Group, Ports};
use nikola_core::backend::Options;
use nikola_core::ir::Function;
use nikola_lang::{Error, ErrorKind, Result};

/// The firings in a job of a pipelined core. Between two jobs its pipeline drains.
const FIRINGS: usize = 1 << 16;

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// A beat is a firing. There is an array for each field of each of a block's elements, its
    /// look-back first, and likewise of the output. The state has only scalars.
    Pipelined { look_back: usize },
    /// A job is a firing. There is an array for each field of the new elements, and of the output.
    Stepwise,
}

pub struct Core {
    generated: Generated,
    pub(super) form: Form,
    /// The length of each array of the state, and none for a scalar.
    state: Vec<Option<usize>>,
}

impl Form {
    pub(super) fn in_words(self) -> &'static str {
        match self {
            Self::Pipelined { .. } => "is a pipelined core, whose firings overlap",
            Self::Stepwise => "is a stepwise core, which ends a firing before it starts the next",
        }
    }
}

impl Core {
    /// Refuses an array that is too long for a core and its queues.
    pub fn check_length(length: usize) -> Result<()> {
        const MOST: usize = MAX_DEPTH / 2;
        if length > MOST {
            let message =
                format!("its block or state has {length} elements, and hardware keeps {MOST}");
            return Err(Error::new(ErrorKind::Limit, message));
        }
        Ok(())
    }

    /// No array that `function` takes or gives is longer than `longest`.
    pub fn new(
        function: Function,
        form: Form,
        state: Vec<Option<usize>>,
        longest: usize,
    ) -> Result<Self> {
        let max_length = (form == Form::Stepwise).then_some(longest);
        let generated = generate(function, &Options { max_length, ..Options::default() })?;
        if form != Form::Stepwise && generated.design.modules.contains(&&FILL) {
            let message = "its first firing would wait for a table of later ones";
            return Err(Error::new(ErrorKind::Limit, message));
        }
        Ok(Self { generated, form, state })
    }

    pub(super) fn design(&self) -> &Design {
        &self.generated.design
    }

    pub(super) fn explanation(&self) -> &str {
        &self.generated.explanation
    }

    pub(super) fn faults(&self) -> impl Iterator<Item = Fault> {
        self.design().faults.iter().map(|fault| Fault::of(fault, &self.generated.interface))
    }
}

/// What a core says once it has failed.
pub(super) struct Failure {
    pub has_failed: Logic,
    pub number: Logic,
    pub details: Logic,
}

/// A wire for each port of an instance.
struct Socket<'b> {
    builder: &'b mut Builder,
    pins: Vec<Logic>,
}

impl Socket<'_> {
    fn set(&mut self, port: usize, value: Logic) {
        self.builder.netlist.assign(&self.pins[port], value);
    }

    /// The stream of an array parameter, whose every packet has `length` elements and ends at `last`.
    fn argument(&mut self, group: &Group, length: usize, last: Option<&Logic>) -> Link {
        let stream = group.stream.expect("it is an array");
        let [valid, ready, data] = [stream.handshake.valid, stream.handshake.ready, stream.data]
            .map(|port| self.pins[port].clone());
        let link = Link { valid, ready, data };
        let last = last.cloned().unwrap_or_else(|| self.builder.is_last_of(length, &link.passes()));
        self.set(group.words[0], Logic::number(length as i128, EXTENT_BITS as u32));
        self.set(stream.keep, Logic::number(-1, group.ty.scalar.size() as u32));
        self.set(stream.last, last);
        link
    }

    /// The stream of an array result, without the empty beat that follows a fault.
    fn result(&self, group: &Group) -> Link {
        let (stream, pin) =
            (group.stream.expect("it is an array"), |id: usize| self.pins[id].clone());
        let valid = pin(stream.handshake.valid) & pin(stream.keep).slice(0, 1);
        Link { valid, ready: pin(stream.handshake.ready), data: pin(stream.data) }
    }

    /// A result through a queue of its own, so that none holds another back.
    fn buffered(&mut self, group: &Group, depth: usize) -> Link {
        let ([from, to], result) =
            (self.builder.buffer(group.ty.scalar.bits(), depth), self.result(group));
        self.builder.zip(&[result], &from);
        to
    }

    fn keep(&mut self, [param, result]: [&Group; 2], length: Option<usize>, timing: [&Logic; 2]) {
        let [is_first, is_done] = timing.map(Logic::clone);
        let Some(length) = length else {
            let next = self.pins[result.words[0]].clone();
            let kept = self.builder.netlist.register("state", &is_done, next);
            return self.set(param.words[0], kept);
        };
        // A core may give all of the next state before it has taken any of this one.
        let (kept, to) = (self.buffered(result, 2 * length), self.argument(param, length, None));
        let netlist = &mut self.builder.netlist;
        netlist.assign(&to.valid, is_first.clone() | kept.valid);
        netlist.assign(&to.data, kept.data);
        netlist.assign(&kept.ready, !is_first & to.ready);
    }

    /// Gives whether a firing waits.
    fn pipelined(&mut self, arrays: [&[Group]; 2], ends: [&Link; 2], sizes: [usize; 3]) -> Logic {
        let ([params, results], [feed, give]) = (arrays, ends);
        let ([takes, length, gives], bits) = (sizes.map(|size| size as u32), feed.data.width());
        let blocks = self.builder.link(length * bits);
        self.builder.part(
            &STREAM_WINDOW,
            &[("WIDTH", bits), ("LENGTH", length), ("TAKES", takes)],
            &[("in_valid", &feed.valid), ("in_data", &feed.data), ("out_ready", &blocks.ready)],
            &[("in_ready", &feed.ready), ("out_valid", &blocks.valid), ("out_data", &blocks.data)],
        );
        let last = self.builder.is_last_of(FIRINGS, &blocks.passes());
        let fields: Vec<_> =
            params.iter().map(|it| self.argument(it, FIRINGS, Some(&last))).collect();
        self.builder.unzip(&blocks, &fields);

        let (fields, bits): (Vec<_>, _) =
            (results.iter().map(|it| self.result(it)).collect(), give.data.width());
        let given = self.builder.link(gives * bits);
        self.builder.zip(&fields, &given);
        self.builder.netlist.assign(&give.valid, given.valid.clone());
        self.builder.part(
            &STREAM_SERIAL,
            &[("WIDTH", bits), ("COUNT", gives)],
            &[("valid", &given.valid), ("in_data", &given.data), ("out_ready", &give.ready)],
            &[("in_ready", &given.ready), ("out_data", &give.data)],
        );
        blocks.valid
    }

    /// The same. A core may take or give one field's whole block before another's first element.
    fn stepwise(&mut self, arrays: [&[Group]; 2], ends: [&Link; 2], rate: [usize; 2]) -> Logic {
        let ([params, results], [feed, give], [takes, gives]) = (arrays, ends, rate);
        let (mut fields, mut waits) = (Vec::new(), Logic::FALSE);
        for param in params {
            let ([from, to], argument) = (
                self.builder.buffer(param.ty.scalar.bits(), takes),
                self.argument(param, takes, None),
            );
            waits = to.valid.clone();
            self.builder.zip(&[to], &argument);
            fields.push(from);
        }
        self.builder.unzip(feed, &fields);
        let fields: Vec<_> = results.iter().map(|result| self.buffered(result, gives)).collect();
        self.builder.zip(&fields, give);
        waits
    }
}

impl Builder {
    /// An instance of `core`, whose module is `name`, between the two `ends` of its shell.
    pub(super) fn core(
        &mut self,
        core: &Core,
        name: String,
        rate: [usize; 2],
        ends: [&Link; 2],
    ) -> Failure {
        let ports = Ports::of(core.design(), &core.generated.interface);
        let mut instance =
            Named { module: name, parameters: Vec::new(), inputs: Vec::new(), outputs: Vec::new() };
        let mut pins = Vec::new();
        for port in &ports.all {
            let wire = match port.name.as_str() {
                "aclk" => self.clock.clone(),
                "aresetn" => self.resetn.clone(),
                name => self.netlist.wire(name, port.bits as u32),
            };
            let side = if port.is_input { &mut instance.inputs } else { &mut instance.outputs };
            side.push((port.name.clone(), wire.clone()));
            pins.push(wire);
        }
        self.netlist.named(instance);
        let pin = |id: usize| pins[id].clone();
        let (is_done, starts) =
            (pin(ports.done.valid), pin(ports.start.valid) & pin(ports.start.ready));
        let (has_run, has_started) =
            (self.since("has_run", is_done.clone()), self.since("started", starts));
        let is_first = self.netlist.name("is_first", !has_run);
        // `done` would come only after the rest of the job's input.
        let has_failed = self.since("warm", has_started) & pin(ports.fault);
        let (number, details) = (pin(ports.fault_number), pin(ports.fault_details));

        let (mut socket, kept) = (Socket { builder: self, pins }, core.state.len());
        socket.set(ports.params[0].words[0], is_first.clone().resize(8, false));
        socket.set(ports.done.ready, Logic::TRUE);
        for ((param, result), &length) in
            ports.params[1..].iter().zip(&ports.results).zip(&core.state)
        {
            socket.keep([param, result], length, [&is_first, &is_done]);
        }
        let (arrays, [takes, gives]) = ([&ports.params[1 + kept..], &ports.results[kept..]], rate);
        let waits = match core.form {
            Form::Pipelined { look_back } => {
                socket.pipelined(arrays, ends, [takes, look_back + takes, gives])
            }
            Form::Stepwise => socket.stepwise(arrays, ends, rate),
        };
        socket.set(ports.start.valid, waits & !has_failed.clone());
        Failure { has_failed, number, details }
    }
}
