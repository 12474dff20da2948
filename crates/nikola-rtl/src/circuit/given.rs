//! A user's own Verilog module as a filter.

use super::Channel;
use super::builder::{Builder, Link};
use crate::design::TOP;
use crate::names::{check_name, is_word};
use crate::netlist::{Logic, Named};
use crate::simulate::verilator::Verilator;
use nikola_core::ir::ScalarType;
use nikola_lang::{Error, ErrorKind, Result};

/// Its ports, and whether each is an input.
const PORTS: [(&str, bool); 8] = [
    ("aclk", true),
    ("aresetn", true),
    ("s_axis_tvalid", true),
    ("s_axis_tready", false),
    ("s_axis_tdata", true),
    ("m_axis_tvalid", false),
    ("m_axis_tready", true),
    ("m_axis_tdata", false),
];

pub struct Given {
    pub module: String,
    pub parameters: Vec<(String, i32)>,
    /// The name of each file, with no folder, and its bytes.
    pub files: Vec<(String, Vec<u8>)>,
    /// The most clocks in a row in which it may neither take nor give, though it should.
    pub patience: u32,
}

/// Files as one text, in which Verilator still names each one's own lines.
pub(super) fn as_one<'f>(files: impl IntoIterator<Item = &'f (String, Vec<u8>)>) -> String {
    let text = |(name, bytes): &(String, Vec<u8>)| {
        let text = String::from_utf8_lossy(bytes);
        let text = text.trim_start_matches('\u{feff}');
        format!("`default_nettype wire\n`line 1 \"{name}\" 0\n{text}\n")
    };
    files.into_iter().map(text).collect()
}

impl Given {
    /// Checks that its files have the module, with the ports for elements of these many bytes.
    pub fn check(&self, takes: usize, gives: usize) -> Result<()> {
        let module = &self.module;
        check_name(module, &[])?;
        let refuse =
            |why| Err(Error::new(ErrorKind::Program, format!("its module `{module}` {why}")));
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-+. ".contains(c);
        if module.starts_with(TOP) {
            return refuse("has a name that nikola uses".into());
        } else if let Some((name, _)) = self.parameters.iter().find(|(name, _)| !is_word(name)) {
            return refuse(format!("can have no parameter {name:?}"));
        } else if let Some((name, _)) = self.files.iter().find(|it| !it.0.chars().all(is_plain)) {
            return refuse(format!(
                "is in {name:?}; name the file with ASCII letters, digits and `_-+.`"
            ));
        } else if !(1..=i32::MAX as u32 / 2).contains(&self.patience) {
            return refuse(format!(
                "can have a patience of 1 to 2^30 - 1 clocks, not {}",
                self.patience
            ));
        }
        let found =
            match Verilator::find()?.ports_of(&as_one(&self.files), module, &self.parameters)? {
                Ok(ports) => ports,
                Err(said) if said.contains("--top-module") || said.contains("No top level") => {
                    let names: Vec<_> = self.files.iter().map(|(name, _)| name.as_str()).collect();
                    return refuse(format!("is not in {}", names.join(" or ")));
                }
                Err(said) => return refuse(format!("is refused by Verilator: {said}")),
            };
        let way = |is_input| if is_input { "input" } else { "output" };
        for (name, is_input) in PORTS {
            let bits = match name {
                "s_axis_tdata" => 8 * takes,
                "m_axis_tdata" => 8 * gives,
                _ => 1,
            };
            match found.iter().find(|port| port.name == name) {
                None => return refuse(format!("lacks the {} `{name}`", way(is_input))),
                Some(port) if port.is_input != is_input => {
                    return refuse(format!("must have `{name}` as an {}", way(is_input)));
                }
                Some(port) if port.bits != bits => {
                    return refuse(format!(
                        "has {} bit(s) in `{name}`, and needs {bits}",
                        port.bits
                    ));
                }
                Some(_) => {}
            }
        }
        match found.iter().find(|port| PORTS.iter().all(|(name, _)| *name != port.name)) {
            Some(port) => refuse(format!(
                "has a port `{}`, which nothing would be joined to; wrap it in a module without",
                port.name
            )),
            None => Ok(()),
        }
    }
}

impl Builder {
    pub(super) fn given(&mut self, given: &Given, [feed, give]: [&Link; 2], output: &Channel) {
        let data = self.netlist.wire("given", output.bits());
        let wires = [
            &self.clock,
            &self.resetn,
            &feed.valid,
            &feed.ready,
            &feed.data,
            &give.valid,
            &give.ready,
            &data,
        ];
        let side = |wanted: bool| {
            let ports = PORTS.iter().zip(wires).filter(|((_, is_input), _)| *is_input == wanted);
            ports.map(|((name, _), wire)| (name.to_string(), wire.clone())).collect()
        };
        let (module, parameters) = (given.module.clone(), given.parameters.clone());
        self.netlist.named(Named { module, parameters, inputs: side(true), outputs: side(false) });
        // Only the lowest bit of a `bool` counts.
        let mut end = 0;
        let field = |&ty: &ScalarType| {
            let (low, bits) = (end, 8 * ty.size() as u32);
            end += bits;
            data.slice(low, if ty == ScalarType::Bool { 1 } else { bits }).resize(bits, false)
        };
        self.netlist.assign(&give.data, Logic::join(output.fields.iter().map(field)));
    }
}
