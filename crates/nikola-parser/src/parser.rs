//! A compiled parser.

use crate::design::Design;
use crate::fault::{Fault, ParseError};
use crate::simulate::{Outcome, Simulation, breach};
use crate::{Format, Tree, files};
use nikola_lang::{Result, at_caller};
use nikola_rtl::Bench;
use std::fmt;
use std::panic::Location;
use std::path::Path;

/// An LR parser and a tree serializer, in Verilog. [`Generator`](crate::Generator) makes one.
pub struct Parser {
    design: Design,
    simulation: Simulation,
}

impl Parser {
    pub(crate) fn new(design: Design, bench: Bench) -> Self {
        Self { design, simulation: Simulation::new(bench) }
    }

    /// Runs the Verilog on these tokens in Verilator, and decodes the words that it writes. A token
    /// is the number of its terminal.
    #[track_caller]
    pub fn call(&self, tokens: &[u16]) -> Result<Tree, ParseError> {
        Ok(self.call_with_clocks(tokens)?.0)
    }

    /// As [`call`](Self::call), with the clocks from the job's start to its end.
    #[track_caller]
    pub fn call_with_clocks(&self, tokens: &[u16]) -> Result<(Tree, u64), ParseError> {
        let caller = Location::caller();
        self.run(tokens).map_err(|error| error.at(caller))
    }

    fn run(&self, tokens: &[u16]) -> Result<(Tree, u64), ParseError> {
        let Outcome { report, bytes, clocks } = self.simulation.run(&self.design, tokens)?;
        if report.fault != 0 {
            let fault = Fault::all_of(&self.design).find(|&fault| fault as u64 == report.fault);
            let fault = fault.ok_or_else(|| breach(format!("it has no fault {}", report.fault)))?;
            return Err(fault.error(&self.design, tokens, report.position as usize));
        }
        let tree = self.design.format.unpack(&bytes, report.records as usize);
        Ok((tree.map_err(|error| breach(error.message().into()))?, clocks))
    }

    /// How its words hold a tree. This decodes what real hardware has written.
    pub fn format(&self) -> &Format {
        &self.design.format
    }

    /// The Verilog: the top module as `nikola_core`, and the modules that it uses.
    pub fn source(&self) -> &str {
        &self.design.source
    }

    /// Writes the design into `folder`, which is made if need be: the top module as `name.v`, a file
    /// for each module that it uses, and the layout as `name.json` and `name.h`. This needs no tool.
    /// Files of those names are replaced, and others are left.
    #[track_caller]
    pub fn write_design(&self, folder: impl AsRef<Path>, name: &str) -> Result<()> {
        at_caller(|| files::write_design(&self.design, folder.as_ref(), name))
    }
}

impl fmt::Debug for Parser {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Parser")
            .field("grammar", &self.design.grammar.file)
            .field("settings", &self.design.settings)
            .field("format", &self.design.format)
            .finish()
    }
}
