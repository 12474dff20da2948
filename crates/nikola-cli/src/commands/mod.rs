//! The commands, a module each.

mod cache;
mod doctor;
mod emit;
mod explain;
mod map;
mod misses;
mod profile;
mod run;
mod verify;

use crate::failure::Result;
use crate::report::Report;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Runs a program, and saves or summarises its outputs
    Run(run::Run),
    /// Writes a program as IR, a graph, C, CUDA, PTX, Verilog, RISC-V assembly or LLVM IR
    Emit(emit::Emit),
    /// Compares the targets with the interpreter, and with expected outputs
    Verify(verify::Verify),
    /// Says how a program would run: its kernels, and what was fused into each
    Explain(explain::Explain),
    /// Runs a program, and says how long each kernel took
    Profile(profile::ProfileCommand),
    /// Checks, draws, profiles and proposes mappings of a saved stream graph
    Map(map::Map),
    /// Tries each target, and says how to get those that are missing
    Doctor(doctor::Doctor),
    /// Shows or clears the disk cache of compiled programs
    Cache(cache::Cache),
}

impl Command {
    pub fn run(&self, report: &mut Report) -> Result<()> {
        match self {
            Self::Run(command) => command.run(report),
            Self::Emit(command) => command.run(report),
            Self::Verify(command) => command.run(report),
            Self::Explain(command) => command.run(report),
            Self::Profile(command) => command.run(report),
            Self::Map(command) => command.run(report),
            Self::Doctor(command) => command.run(report),
            Self::Cache(command) => command.run(report),
        }
    }
}
