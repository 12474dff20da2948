//! The text of `explain()`: each stage's rate, the latency, and a guess at the resources.

use crate::design::Latency;
use crate::graph::{Graph, Op};
use crate::lower::Stage;
use crate::netlist::{Instance, Netlist};
use crate::schedule::Schedule;
use std::fmt::Write;

#[derive(Default)]
struct Resources {
    luts: u64,
    registers: u64,
    dsps: u64,
    memory: u64,
}

impl Resources {
    fn add_logic(&mut self, graph: &Graph, schedule: &Schedule) {
        for node in schedule.live(graph).map(|node| &graph[node]) {
            let width =
                u64::from(node.args.iter().map(|&arg| graph[arg].range.bits()).max().unwrap_or(0));
            self.luts += match &node.op {
                Op::Add | Op::Sub | Op::Less | Op::Bitwise(_) | Op::Choose => width,
                Op::Equal => width / 2 + 1,
                Op::ShiftUpBy | Op::ShiftDownBy => width * u64::from(width.ilog2()),
                Op::Operator(operator, _) => operator.luts.into(),
                _ => 0,
            };
            match &node.op {
                Op::Mul => self.dsps += 1,
                Op::Operator(operator, _) => {
                    self.dsps += u64::from(operator.dsps);
                    self.registers += u64::from(operator.latency) * width * 2;
                }
                _ => {}
            }
        }
    }

    fn add_unit(&mut self, Instance { module, parameters, .. }: &Instance) {
        let get = |name| {
            parameters
                .iter()
                .find(|parameter| parameter.0 == name)
                .map_or(0, |parameter| u64::from(parameter.1))
        };
        let (width, words) = (get("WIDTH"), 1 << get("LEVEL"));
        let (luts, registers, memory) = match module.name {
            "nk_delay" if get("DEPTH") < 32 => (0, width * get("DEPTH"), 0),
            "nk_delay" => (16, width, width * get("DEPTH")),
            "nk_slice" => (width + 4, 2 * width, 0),
            "nk_input" | "nk_output" => {
                (8 * get("BYTES") * words + 8, 16 * get("BYTES") * words, 0)
            }
            "nk_fifo" | "nk_bins" => (40, width, width * words),
            "nk_sweep" => (2 * get("RANK") * get("BITS"), get("RANK") * get("BITS"), 0),
            "nk_window" => (
                30 + width * (get("ROWS") - 1),
                width * get("ROWS") * get("COLUMNS"),
                width * words * (get("ROWS") - 1),
            ),
            "nk_pack" | "nk_unpack" => (width * words * (2 + get("LEVEL")), 3 * width * words, 0),
            "nk_loop" => (
                3 * get("STATE") + 2 * words,
                4 * get("STATE") + words,
                words * (2 * get("STATE") + get("FIXED") + get("KEPT")),
            ),
            "nk_reduce" | "nk_carry" => (4 * width + 200, 6 * width + 100, 192 * width),
            _ => (0, width, 0),
        };
        (self.luts, self.registers, self.memory) =
            (self.luts + luts, self.registers + registers, self.memory + memory);
    }
}

pub fn rate(stage: &Stage, schedule: &Schedule) -> String {
    let clocks =
        stage.recurrence.iter().map(|segment| schedule.lengths[segment.index()]).max().unwrap_or(0)
            + 1;
    let each = if stage.has_loop { ", for each turn of its loops" } else { "" };
    format!("clocks per element: {}{each}", f64::from(clocks) / stage.lanes as f64)
}

pub fn latency_in_words(Latency { clocks, rows, per_doubling }: Latency) -> String {
    let rows = (rows > 0).then(|| format!(", and {rows} row(s)"));
    let doublings =
        (per_doubling > 0).then(|| format!(", and {per_doubling} for each bit of the length"));
    format!("{clocks} clocks{}{}", rows.unwrap_or_default(), doublings.unwrap_or_default())
}

pub fn resources(graph: &Graph, schedule: &Schedule, netlist: &Netlist) -> String {
    let (registers, memory) = netlist.stored_bits();
    let mut total = Resources { registers, memory, ..Resources::default() };
    total.add_logic(graph, schedule);
    netlist.instances().for_each(|instance| total.add_unit(instance));
    let Resources { luts, registers, dsps, memory } = total;
    format!(
        "estimated for an ECP5: {luts} LUTs, {registers} registers, {dsps} DSPs, {memory} bits of memory"
    )
}

pub fn explain(
    stages: &[Stage],
    events: &[usize],
    (graph, schedule, netlist): (&Graph, &Schedule, &Netlist),
    latency: Latency,
) -> String {
    let mut text = format!(
        "stages: {}, latency: {}\n{}\n",
        stages.len(),
        latency_in_words(latency),
        resources(graph, schedule, netlist)
    );
    for stage in stages {
        let awaited: std::collections::BTreeSet<_> =
            stage.awaits.iter().map(|event| events[event.index()] + 1).collect();
        let waits = awaited.iter().map(|earlier| format!("starts when stage {earlier} has ended"));
        let lines = [rate(stage, schedule)].into_iter().chain(waits).chain(stage.notes.clone());
        writeln!(text, "{}", stage.heading).expect("a string takes any text");
        text.extend(lines.map(|line| format!("  {line}\n")));
    }
    text
}
