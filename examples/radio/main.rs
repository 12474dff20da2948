//! An FM receiver as a stream graph: IQ samples in, and a WAV file out. The files in `mappings` put
//! it on cores, a GPU, an FPGA or MPI ranks, and each gives the same bytes.
//!
//! `cargo run --release --example radio -- [IQ] [--mapping examples/radio/mappings/one_node.xml]`

#[path = "../common/mod.rs"]
mod common;
mod receiver;
mod signal;
mod wav;

use common::{Result, arguments::Arguments};
use nikola::stream::{self, Graph, Mapping, Sink, Source};
use receiver::{SOUND_RATE, receiver};
use std::io::Write;
use wav::Wav;

const USAGE: &str = "\
usage: radio [IQ] [--output WAV] [--mapping XML] [--seconds N] [--profile GRAPH]

  IQ               960,000 samples a second, as pairs of f32, or of bytes in a .cu8 file
                   (default: a built-in station, which plays two tones)
  --output WAV     default: radio.wav
  --mapping XML    where the filters run (default: this machine's cores)
  --seconds N      how long the built-in station plays (default: 2)
  --profile GRAPH  in place of sound, time each filter and save the graph, for `nikola map`";

fn run(out: &mut dyn Write) -> Result<()> {
    let mut arguments = Arguments::new(USAGE);
    let output = arguments.path("--output")?.unwrap_or("radio.wav".into());
    let (mapping, profile) = (arguments.path("--mapping")?, arguments.path("--profile")?);
    let seconds = arguments.number("--seconds", 2.0, 0.0..=40_000.0)?;
    let input = arguments.file();
    arguments.finish()?;
    let source =
        || input.as_deref().map_or_else(|| Ok(signal::station(seconds)), signal::recording);
    let target = profile.as_ref().unwrap_or(&output).canonicalize().ok();
    if target.is_some()
        && [&input, &mapping].into_iter().flatten().any(|read| read.canonicalize().ok() == target)
    {
        Err("the output would replace an input")?;
    }

    let graph = Graph::new(receiver())?;
    if let Some(path) = profile {
        if mapping.is_some() {
            Err("--profile runs each filter apart, and takes no --mapping")?;
        }
        graph.profile(source()?, Sink::chunks(|_| ()))?.save(&path)?;
        return Ok(writeln!(out, "saved the graph and its figures as {}", path.display())?);
    }
    let radio = match &mapping {
        Some(path) => graph.place(&Mapping::open(path)?)?,
        None => graph.compile()?,
    };
    // Under `mpirun`, the first rank has the input and the output.
    if stream::rank()? > 0 {
        radio.run(Source::slice(&[]), Sink::chunks(|_| ()))?;
        return Ok(());
    }
    let unwritten = |why| format!("cannot write {}: {why}", output.display());
    let mut wav = Wav::beside(&output).map_err(unwritten)?;
    let took = radio.run(source()?, Sink::writer(wav.samples()))?.seconds;
    let played =
        f64::from(wav.finish(&output, SOUND_RATE).map_err(unwritten)?) / f64::from(SOUND_RATE);
    Ok(writeln!(out, "wrote {played:.3} s of sound to {}, in {took:.3} s", output.display())?)
}

fn main() -> std::process::ExitCode {
    common::main(run)
}
