//! The steps share the shell's ports, since only one runs at a time.

use crate::card::Shell;
use crate::card::shell::{CardPort, Counts, Reader, Writer};
use crate::lower::card::{Client, PortKind, Step};
use crate::netlist::{Logic, Netlist};

/// The wires of a port that a client drives, and those that it reads.
type Sides<'s> = [Vec<(&'static str, &'s Logic)>; 2];

fn clients(step: &Step, kind: PortKind) -> impl Iterator<Item = &Client> {
    step.clients.iter().filter(move |client| client.kind == kind)
}

pub fn counts(steps: &[Step]) -> Counts {
    let most = |kind| steps.iter().map(|step| clients(step, kind).count()).max().unwrap_or(0);
    Counts {
        readers: most(PortKind::Reader),
        writers: most(PortKind::Writer),
        card_ports: most(PortKind::Card),
        streamers: most(PortKind::Streamer),
    }
}

fn reader(port: &Reader) -> Sides<'_> {
    let Reader { request_valid, request_ready, line, count, data_valid, data_ready, data } = port;
    [
        vec![
            ("request_valid", request_valid),
            ("line", line),
            ("count", count),
            ("data_ready", data_ready),
        ],
        vec![("request_ready", request_ready), ("data_valid", data_valid), ("data", data)],
    ]
}

fn writer(Writer { valid, ready, line, data, mask }: &Writer) -> Sides<'_> {
    [vec![("valid", valid), ("line", line), ("data", data), ("mask", mask)], vec![("ready", ready)]]
}

fn card_port(port: &CardPort) -> Sides<'_> {
    let CardPort { valid, ready, is_write, line, data, mask, answer_valid, answer_ready, answer } =
        port;
    [
        vec![
            ("valid", valid),
            ("is_write", is_write),
            ("line", line),
            ("data", data),
            ("mask", mask),
            ("answer_ready", answer_ready),
        ],
        vec![("ready", ready), ("answer_valid", answer_valid), ("answer", answer)],
    ]
}

pub fn connect(netlist: &mut Netlist, steps: &[Step], shell: &Shell) {
    netlist.comment("Each port serves the step that runs");
    let pools: [(_, Vec<_>); 4] = [
        (PortKind::Reader, shell.readers.iter().map(reader).collect()),
        (PortKind::Streamer, shell.streamers.iter().map(reader).collect()),
        (PortKind::Writer, shell.writers.iter().map(writer).collect()),
        (PortKind::Card, shell.card_ports.iter().map(card_port).collect()),
    ];
    for (kind, ports) in pools {
        for (number, sides) in ports.into_iter().enumerate() {
            let users = steps
                .iter()
                .filter_map(|step| Some((&step.running, clients(step, kind).nth(number)?)));
            share(netlist, sides, &users.collect::<Vec<_>>());
        }
    }
}

/// Each of `users` is a client, and the wire that says when its step runs.
fn share(netlist: &mut Netlist, [driven, read]: Sides, users: &[(&Logic, &Client)]) {
    let named = |wires: &[(&str, Logic)], name| {
        wires.iter().find(|wire| wire.0 == name).map(|wire| wire.1.clone())
    };
    for (name, wire) in driven {
        let mut offers =
            users.iter().filter_map(|&(runs, client)| Some((runs, named(&client.drives, name)?)));
        // Only a handshake must be low between steps.
        let idle = if wire.width() > 1 { offers.next().map(|offer| offer.1) } else { None };
        let idle = idle.unwrap_or(Logic::number(0, wire.width()));
        let value = offers
            .fold(idle, |rest, (runs, own)| netlist.name(name, runs.clone().choose(own, rest)));
        netlist.assign(wire, value);
    }
    for (name, wire) in read {
        let own = users.iter().filter_map(|(_, client)| named(&client.reads, name));
        own.for_each(|own| netlist.assign(&own, wire.clone()));
    }
}
