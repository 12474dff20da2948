//! The `nikola` command. `docs/command.md` is its manual.
//!
//! `inputs` turns a command line into a `program` and its `arrays`, `targets` build and run that,
//! and each of the `commands` fills a `report`, which is printed as text or as JSON.

mod arrays;
mod commands;
mod failure;
mod inputs;
mod names;
mod program;
mod progress;
mod report;
mod saving;
mod targets;

use clap::Parser;
use failure::Status;
use report::Report;
use std::panic::{self, AssertUnwindSafe};
use std::process::ExitCode;

/// Compiles ONNX models and nikola's IR text for CPUs, GPUs and FPGAs, with the same bits on each
#[derive(Parser)]
#[command(
    name = "nikola",
    version,
    after_help = "Examples:
  nikola run model.onnx x.npy -o y.npy
  nikola verify model.onnx --dim batch=2
  nikola emit c model.onnx -o generated
  nikola doctor

Exit codes:
  0  success
  1  `verify` found a difference
  2  the command line is wrong
  3  a program or an array is bad, or a file cannot be read or written
  4  the program failed while it ran
  5  the target is not at hand, or cannot take the program
  6  a bug in nikola"
)]
struct Arguments {
    #[command(subcommand)]
    command: commands::Command,
    /// Prints one JSON object, also for an error
    #[arg(long, global = true, help_heading = "Output")]
    json: bool,
}

fn refuse(error: &clap::Error) -> Status {
    let mut words = std::env::args_os().take_while(|word| word != "--");
    if !error.use_stderr() || !words.any(|word| word == "--json") {
        _ = error.print();
        return if error.use_stderr() { Status::Usage } else { Status::Success };
    }
    let (mut report, message) = (Report::default(), error.to_string());
    report.fail(Status::Usage.because(message.trim_start_matches("error: ").trim_end()));
    report.print(true)
}

fn run(Arguments { command, json }: Arguments) -> Status {
    let mut report = Report::default();
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| command.run(&mut report)));
    let bug = |_| Err(Status::Bug.because("a bug in nikola; standard error has its place"));
    if let Err(failure) = outcome.unwrap_or_else(bug) {
        report.fail(failure);
    }
    report.print(json)
}

fn main() -> ExitCode {
    ExitCode::from(Arguments::try_parse().map_or_else(|error| refuse(&error), run) as u8)
}
