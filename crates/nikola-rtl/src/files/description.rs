//! The description of a design, for the tools that wire it up. `docs/fpga.md` lists its fields.

use super::File;
use crate::design::{Design, Latency};
use crate::fault::Fault;
use crate::json::Json::{self, Number, Object};
use crate::ports::{Group, Port, Ports};
use nikola_core::interface::Interface;

/// It changes when a field goes or changes its meaning, and not when one is added.
const VERSION: u64 = 1;

pub fn of(
    name: &str,
    verilog: &[File],
    design: &Design,
    ports: &Ports,
    interface: &Interface,
) -> Json {
    let Latency { clocks, rows, per_doubling } = design.latency;
    let latency = [("clocks", clocks), ("rows", rows), ("per_doubling", per_doubling)];
    let faults = design.faults.iter().map(|fault| Fault::of(fault, interface)).enumerate();
    Object(vec![
        ("version", Number(VERSION)),
        ("top", Json::text(name)),
        ("files", Json::list(verilog.iter().map(|(file, _)| Json::text(file)))),
        ("lanes", Json::count(design.lanes)),
        ("latency", Object(latency.map(|(key, count)| (key, Number(count.into()))).into())),
        ("arguments", Json::list(ports.params.iter().map(group))),
        ("results", Json::list(ports.results.iter().map(group))),
        ("ports", Json::list(ports.all.iter().map(port))),
        ("faults", Json::list(faults.map(|(number, fault)| fault.to_json(number)))),
    ])
}

fn group(Group { name, ty, .. }: &Group) -> Json {
    Object(vec![
        ("name", Json::text(name)),
        ("type", Json::text(ty.scalar)),
        ("rank", Json::count(ty.rank())),
    ])
}

pub fn port(Port { name, bits, is_input }: &Port) -> Json {
    let direction = Json::text(if *is_input { "input" } else { "output" });
    Object(vec![("name", Json::text(name)), ("direction", direction), ("bits", Json::count(*bits))])
}
