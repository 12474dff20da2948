//! A testbench that checks one job. It wires the core to the two fixed modules beside this file.

use super::File;
use crate::plan::{Plan, Reference};
use crate::ports::{Group, PortId, Ports, Stream};
use crate::simulate::{Bench, Simulation};
use crate::value::Value;
use nikola_core::backend::{Artifact, Backend, Options};
use nikola_core::interface::Interface;
use nikola_core::interp::Interpreter;
use nikola_core::text;
use nikola_lang::Result;
use nikola_lang::host::{Argument, Results};

const FOLDER: &str = "testbench";

const FIXED: [(&str, &str); 2] = [
    ("nk_test_job.v", include_str!("nk_test_job.v")),
    ("nk_test_stream.v", include_str!("nk_test_stream.v")),
];

/// # Safety
/// `arguments` are as `Executable::run` demands.
pub unsafe fn files(artifact: &Artifact, name: &str, arguments: &[Argument]) -> Result<Vec<File>> {
    let (plan, interface) = (artifact.plan::<Plan>(), &artifact.interface);
    // SAFETY: the caller's promise.
    let given = unsafe { Value::borrow_all(interface, arguments) }?;
    let (wanted, judge) = match &plan.reference {
        Some(reference) => {
            // SAFETY: the caller's promise, and the reference has the design's signature.
            (unsafe { interpret(reference, interface, arguments) }?, "nikola's interpreter")
        }
        None => {
            (Simulation::new(artifact, Bench::default()).job(&given)?, "this design in Verilator")
        }
    };
    let ports = Ports::of(&plan.design, interface);
    let mut testbench = Testbench { name, ports: &ports, body: String::new(), vectors: Vec::new() };
    ports.params.iter().zip(&given).for_each(|(group, value)| testbench.add(group, value, false));
    ports.results.iter().zip(&wanted).for_each(|(group, value)| testbench.add(group, value, true));
    let mut files = vec![(format!("{FOLDER}/{name}_tb.v"), testbench.top(judge))];
    files.extend(FIXED.map(|(file, text)| (format!("{FOLDER}/{file}"), text.into())));
    files.extend(testbench.vectors);
    Ok(files)
}

/// # Safety
/// `arguments` match `interface`, which is that of the function that `reference` was made of.
unsafe fn interpret(
    reference: &Reference,
    interface: &Interface,
    arguments: &[Argument],
) -> Result<Vec<Value<'static>>> {
    let options = Options::default();
    let artifact = Interpreter.build(text::parse(&reference.text, "reference.nk")?, &options)?;
    let weights = reference.weights.iter().map(|data| Argument::of_data(data));
    let arguments: Vec<_> = arguments.iter().copied().chain(weights).collect();
    let mut results = Results::default();
    results.expect(interface.results.len());
    // SAFETY: the interpreter has just built it, and no storage is offered.
    unsafe { Interpreter.load(&artifact, &options)?.run(&arguments, &mut results) }?;
    let outcomes = interface.results.iter().zip(results.outcomes());
    let values = outcomes.map(|(outlet, outcome)| {
        let data = outcome.column.as_ref().map_or(std::ptr::null(), |column| column.as_ptr());
        let flat = Argument { bits: outcome.bits, data, shape: outcome.shape };
        // SAFETY: with no storage offered, each array fills a column of its own.
        let Value { ty, words, bytes } = unsafe { Value::borrow(outlet.ty, &flat) }?;
        Ok(Value { ty, words, bytes: bytes.into_owned().into() })
    });
    values.collect()
}

struct Testbench<'a> {
    name: &'a str,
    ports: &'a Ports,
    body: String,
    /// A file for each stream.
    vectors: Vec<File>,
}

impl Testbench<'_> {
    fn add(&mut self, group: &Group, value: &Value, is_result: bool) {
        self.body += "\n";
        for (&port, word) in group.words.iter().zip(&value.words) {
            let (name, bits) = (&self.ports.all[port].name, self.ports.all[port].bits);
            self.body += &match is_result {
                false => format!("  assign {name} = start_valid ? {bits}'h{word:x} : {bits}'hx;\n"),
                true => format!(
                    "  always @(posedge aclk)\n    \
                     if (aresetn && done_valid && !fault && {name} !== {bits}'h{word:x})\n      \
                     $fatal(1, \"FAIL: {name} is %0h, not {word:x}\", {name});\n"
                ),
            };
        }
        if let Some(stream) = group.stream {
            self.add_stream(&group.name, stream, value, is_result);
        }
    }

    fn add_stream(&mut self, name: &str, stream: Stream, value: &Value, is_result: bool) {
        let named = |port: PortId| &self.ports.all[port].name;
        let [valid, ready, last, keep, data] =
            [stream.handshake.valid, stream.handshake.ready, stream.last, stream.keep, stream.data]
                .map(named);
        let (theirs, ours) = if is_result { (valid, ready) } else { (ready, valid) };
        let (file, number) = (format!("{FOLDER}/{}_{name}.hex", self.name), self.vectors.len());
        let (bytes, beats) =
            (self.ports.all[stream.keep].bits, value.beats(self.ports.lanes).count());
        self.body += &format!(
            "  nk_test_stream #(\n      .FILE(\"{file}\"),\n      \
             .BEATS({beats}), .BYTES({bytes}), .RECEIVES({}), .SEED({})\n  ) {name}_stream (\n      \
             aclk, aresetn, is_running, is_stalling, {theirs}, {ours},\n      \
             {{{last}, {keep}, {data}}}, is_moving[{number}], has_ended[{number}]\n  );\n",
            u8::from(is_result),
            number + 1,
        );
        let lines = (1..).zip(value.beats(self.ports.lanes));
        self.vectors
            .push((file, lines.map(|(count, beat)| line(beat, bytes, count == beats)).collect()));
    }

    fn top(&self, judge: &str) -> String {
        let (name, all, streams) = (self.name, &self.ports.all, self.vectors.len());
        let wires = all.iter().map(|port| match port.bits {
            1 => format!("  wire {};\n", port.name),
            bits => format!("  wire [{}:0] {};\n", bits - 1, port.name),
        });
        let wires: String = wires.collect();
        let pins: Vec<_> = all.iter().map(|port| format!("      .{0}({0})", port.name)).collect();
        let (pins, body) = (pins.join(",\n"), &self.body);
        format!(
            include_str!("testbench.v.in"),
            name = name,
            judge = judge,
            wires = wires,
            streams = streams,
            pins = pins,
            body = body
        )
    }
}

/// `tlast` and `tkeep` in hexadecimal, then `_` and `tdata`, of a stream of `bytes` a beat.
fn line(beat: &[u8], bytes: usize, is_last: bool) -> String {
    let is_set = |bit: usize| bit < beat.len() || bit == bytes && is_last;
    let digit = |first: usize| (0..4).map(|bit| u8::from(is_set(first + bit)) << bit).sum::<u8>();
    let flags = (0..bytes + 1).step_by(4).rev().map(|first| format!("{:x}", digit(first)));
    let data = beat.iter().rev().map(|byte| format!("{byte:02x}"));
    flags.chain(["_".into(), "xx".repeat(bytes - beat.len())]).chain(data).collect::<String>()
        + "\n"
}
