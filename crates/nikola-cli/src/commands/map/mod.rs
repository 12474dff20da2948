//! `nikola map`: the tools for stream graphs' mapping files.

mod files;
mod findings;

use crate::failure::{Failure, Result, Status};
use crate::progress;
use crate::report::Report;
use files::{Files, Output, PlatformArg};
use nikola_stream::outline::Trial;
use nikola_stream::{Mapping, Outline};
use std::fs::File;
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(after_help = "A graph is saved by its program, with `graph.outline().save(path)`.

Examples:
  nikola map skeleton radio.graph -o radio.xml
  nikola map check radio.graph radio.xml
  nikola map profile radio.graph -o measured.graph
  nikola map propose measured.graph --cores 4 -o radio.xml
  nikola map draw measured.graph radio.xml | dot -Tsvg -o radio.svg")]
pub struct Map {
    #[command(subcommand)]
    tool: Tool,
}

#[derive(clap::Subcommand)]
enum Tool {
    /// Writes a mapping file for a graph, with every node left empty
    #[command(after_help = "Examples:\n  nikola map skeleton radio.graph -o radio.xml")]
    Skeleton {
        /// The saved graph
        graph: PathBuf,
        #[command(flatten)]
        output: Output,
    },
    /// Adds up memory, MIPS, queues, threads and bandwidth, and names the bottleneck
    #[command(after_help = "Examples:
  nikola map check radio.graph radio.xml
  nikola map check radio.graph radio.xml --platform board.xml --json")]
    Check {
        /// The saved graph
        graph: PathBuf,
        /// The mapping file
        mapping: PathBuf,
        #[command(flatten)]
        platform: PlatformArg,
    },
    /// Draws a graph for Graphviz, with a box round each node's filters
    #[command(
        after_help = "Examples:\n  nikola map draw radio.graph radio.xml | dot -Tsvg -o radio.svg"
    )]
    #[command(mut_arg("platform", |arg| arg.requires("mapping")))]
    Draw {
        /// The saved graph
        graph: PathBuf,
        /// The mapping file [default: the graph alone is drawn]
        mapping: Option<PathBuf>,
        #[command(flatten)]
        platform: PlatformArg,
        #[command(flatten)]
        output: Output,
    },
    /// Runs a graph's filters in turn on this CPU, and times each
    #[command(after_help = "Examples:
  nikola map profile radio.graph -o measured.graph   # on noise
  nikola map profile radio.graph station.cf32 -o measured.graph")]
    #[command(mut_arg("output", |arg| arg.help("Saves the graph with its figures, for the other tools")))]
    Profile {
        /// The saved graph
        graph: PathBuf,
        /// Raw elements: each field in turn, little-endian [default: noise]
        input: Option<PathBuf>,
        /// How many elements of noise [default: enough to time]
        #[arg(long, value_name = "N", conflicts_with = "input", value_parser = clap::value_parser!(u64).range(1..))]
        elements: Option<u64>,
        #[command(flatten)]
        output: Output,
    },
    /// Writes a profiled graph's MIPS and bandwidths into a mapping file, and keeps the rest of it
    #[command(after_help = "Examples:
  nikola map figures measured.graph radio.xml --rate 960000 -o radio.xml --overwrite-inputs")]
    Figures {
        /// The saved graph, with its figures
        graph: PathBuf,
        /// The mapping file
        mapping: PathBuf,
        /// The input elements a second that the figures are for [default: as fast as the run was]
        #[arg(long, value_name = "N")]
        rate: Option<f64>,
        #[command(flatten)]
        platform: PlatformArg,
        #[command(flatten)]
        output: Output,
    },
    /// Proposes a mapping that balances the load, within the platform's budgets
    #[command(after_help = "Examples:
  nikola map propose measured.graph -o radio.xml   # for this machine's cores
  nikola map propose measured.graph board.xml")]
    #[command(mut_arg("platform", |arg| arg.conflicts_with("cores")))]
    Propose {
        /// The saved graph, best with its figures
        graph: PathBuf,
        /// A platform, or a mapping whose nodes and declared needs are kept
        mapping: Option<PathBuf>,
        /// In place of a platform, so many cores [default: this machine's]
        #[arg(long, value_name = "N", conflicts_with = "mapping", value_parser = clap::value_parser!(u16).range(1..=4096))]
        cores: Option<u16>,
        #[command(flatten)]
        platform: PlatformArg,
        #[command(flatten)]
        output: Output,
    },
}

impl Map {
    pub fn run(&self, report: &mut Report) -> Result<()> {
        let mut files = Files::default();
        match &self.tool {
            Tool::Skeleton { graph, output } => {
                let skeleton = files.graph(graph)?.skeleton();
                output.deliver(&files, &skeleton, skeleton.as_bytes(), report)
            }
            Tool::Check { graph, mapping, platform } => {
                let (outline, mapping) = (files.graph(graph)?, files.mapping(mapping, platform)?);
                findings::check(&mapping.check(&outline).map_err(Failure::of_input)?, report)
            }
            Tool::Draw { graph, mapping, platform, output } => {
                let outline = files.graph(graph)?;
                let drawing = match mapping {
                    Some(path) => {
                        files.mapping(path, platform)?.draw(&outline).map_err(Failure::of_input)?
                    }
                    None => outline.draw(),
                };
                output.deliver(&files, &drawing, drawing.as_bytes(), report)
            }
            Tool::Profile { graph, input, elements, output } => {
                let outline = files.graph(graph)?;
                let trial = match input {
                    Some(path) => Trial::Given(Box::new(
                        File::open(files.noted(path)).map_err(|why| Failure::of_file(path, why))?,
                    )),
                    None => Trial::MadeUp(*elements),
                };
                output.check(&files)?;
                let measured =
                    progress::during("running", || outline.profile(trial)).map_err(|error| {
                        let failure = Failure::from(error);
                        match input.is_none() && failure.status == Status::ProgramFailed {
                            true => failure
                                .with_advice("its input was noise: give it a file of real input"),
                            false => failure,
                        }
                    })?;
                findings::profile(&measured, report);
                if !output.save(&files, measured.to_text()?.as_bytes(), report)? {
                    report
                        .note("`-o FILE` keeps these figures for `propose`, `figures` and `check`");
                }
                Ok(())
            }
            Tool::Figures { graph, mapping, rate, platform, output } => {
                let (outline, mapping) = (files.graph(graph)?, files.mapping(mapping, platform)?);
                let written = mapping.with_figures(&outline, *rate).map_err(Failure::of_input)?;
                deliver(&written, &outline, output, &files, report)
            }
            Tool::Propose { graph, mapping, cores, platform, output } => {
                let outline = files.graph(graph)?;
                let own = || std::thread::available_parallelism().map_or(1, usize::from);
                let start = match (mapping, &platform.platform) {
                    (Some(path), _) => files.mapping(path, platform)?,
                    (None, Some(path)) => files.mapping(path, &PlatformArg::default())?,
                    (None, None) => Mapping::for_cores(cores.map_or_else(own, usize::from))?,
                };
                if outline.measurement().is_none() {
                    report
                        .note("the graph has no measured figures; `nikola map profile` adds them");
                }
                let proposal = start.propose(&outline).map_err(Failure::of_input)?;
                deliver(&proposal, &outline, output, &files, report)
            }
        }
    }
}

/// Gives a mapping that a tool made, and says what limits it.
fn deliver(
    mapping: &Mapping,
    outline: &Outline,
    output: &Output,
    files: &Files,
    report: &mut Report,
) -> Result<()> {
    let bottleneck = mapping.check(outline).map_err(Failure::of_input)?.bottleneck;
    report.note(format!("bottleneck: {bottleneck}"));
    report.field("bottleneck", findings::usage(&bottleneck));
    output.deliver(files, &mapping.to_string(), &mapping.to_bytes(), report)
}
