//! The description of a design, for the tools that wire it up. `docs/fpga.md` lists its fields.

use super::File;
use super::json::Json::{self, Number, Object};
use crate::design::{Cause, Design, Fault, Latency, Limit};
use crate::ports::{Group, Port, Ports};
use nikola_core::interface::Interface;
use nikola_core::ir::Check;

/// It changes when a field goes or changes its meaning, and not when one is added.
const VERSION: usize = 1;

pub fn of(
    name: &str,
    verilog: &[File],
    design: &Design,
    ports: &Ports,
    interface: &Interface,
) -> Json {
    let Latency { clocks, rows, per_doubling } = design.latency;
    let latency = [("clocks", clocks), ("rows", rows), ("per_doubling", per_doubling)];
    let faults = design.faults.iter().enumerate();
    Object(vec![
        ("version", Number(VERSION)),
        ("top", Json::text(name)),
        ("files", Json::list(verilog.iter().map(|(file, _)| Json::text(file)))),
        ("lanes", Number(design.lanes)),
        ("latency", Object(latency.map(|(key, count)| (key, Number(count as usize))).into())),
        ("arguments", Json::list(ports.params.iter().map(group))),
        ("results", Json::list(ports.results.iter().map(group))),
        ("ports", Json::list(ports.all.iter().map(port))),
        ("faults", Json::list(faults.map(|(number, each)| fault(number, each, interface)))),
    ])
}

fn group(Group { name, ty, .. }: &Group) -> Json {
    Object(vec![
        ("name", Json::text(name)),
        ("type", Json::text(ty.scalar)),
        ("rank", Number(ty.rank())),
    ])
}

fn port(Port { name, bits, is_input }: &Port) -> Json {
    let direction = Json::text(if *is_input { "input" } else { "output" });
    Object(vec![("name", Json::text(name)), ("direction", direction), ("bits", Number(*bits))])
}

fn fault(number: usize, fault: &Fault, interface: &Interface) -> Json {
    let (cause, site, message) = match fault.cause {
        Cause::Check(check) => match &interface.checks[check] {
            (check @ Check::Assert(message), site) => (check.name(), *site, Some(message)),
            (check, site) => (check.name(), *site, None),
        },
        Cause::Limit(Limit::Extent, site) => ("max_extent", site, None),
        Cause::Limit(Limit::Width, site) => ("max_width", site, None),
        Cause::Limit(Limit::Length, site) => ("max_length", site, None),
        Cause::Limit(Limit::Memory, site) => ("card_memory", site, None),
    };
    let site = interface.sites.get(site);
    let mut fields = vec![
        ("number", Number(number)),
        ("cause", Json::text(cause)),
        ("details", Number(fault.details)),
        ("file", Json::text(&site.file)),
        ("line", Number(site.line as usize)),
        ("column", Number(site.column as usize)),
    ];
    fields.extend(message.map(|message| ("message", Json::text(message))));
    Object(fields)
}
