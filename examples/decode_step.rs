//! An attention layer that decodes a token at a time, as a whole kernel for a card. Its weights are
//! streamed, and its cache of keys and values stays on the card from step to step.
//!
//! `cargo run --release --example decode_step -- [FOLDER] [--steps N] [--width N] [--lanes N]`

mod common;

use common::{Result, arguments::Arguments};
use nikola::Card;
use nikola::prelude::*;
use std::io::Write;

const USAGE: &str = "usage: decode_step [FOLDER] [--steps N] [--width N] [--lanes N]";

/// The rows of the cache.
const MAX_TOKENS: usize = 256;

/// The keys and the values, a row for each token, and the vector that goes from step to step.
type State<B> = (Vector<B, f32>, Vector<B, f32>, Vector<B, f32>);

struct Attention {
    width: usize,
    /// The rows that make a query, then those for a key, then those for a value.
    weights: Vec<f32>,
}

impl Attention {
    /// Adds the token at position `p` to the cache, and attends to all the tokens so far.
    fn step<B: Target>(&self, (keys, values, x): State<B>, p: Ix<B>) -> State<B> {
        let d = self.width as i64;
        let projected = Vector::constant(&self.weights).reshape((3 * d, d)).matvec(x);
        let [query, key, value] = [0, 1, 2].map(|part| projected.slice(part * d, (part + 1) * d));
        let row = iota(d) + p * d;
        let (keys, values) = (keys.scatter(row, key), values.scatter(row, value));

        let so_far = |cache: Vector<B, f32>| cache.slice(0, (p + 1) * d).reshape((p + 1, d));
        let scale = (d as f32).sqrt().recip();
        let scores = so_far(keys).rows().map(|key| key.dot(query) * scale);
        let shares = (scores - scores.reduce_max()).exp();
        let attended = so_far(values).transpose().matvec(shares / shares.sum());
        (keys, values, x + attended)
    }
}

fn run(out: &mut dyn Write) -> Result<()> {
    let mut arguments = Arguments::new(USAGE);
    let steps = arguments.number("--steps", 6, 1..=MAX_TOKENS as i64)?;
    let width = arguments.number("--width", 64, 1..=1024)?;
    let lanes = arguments.number("--lanes", 4, 1..=64)?;
    let folder = arguments.file();
    arguments.finish()?;

    let mut random = fastrand::Rng::with_seed(1);
    let mut numbers = |count| (0..count).map(|_| (random.f32() - 0.5) / 4.0).collect::<Vec<_>>();
    let (layer, mut x) = (Attention { width, weights: numbers(3 * width * width) }, numbers(width));
    // Small granules, so that even a few rows reach every channel.
    let card = Fpga::new()?.with_card(Card::new().with_granule_lines(4)).with_lanes(lanes);
    let kernel = card.compile(|state, p| layer.step(state, p))?;
    let judge = Interp::new()?.compile(|state, p| layer.step(state, p))?;
    if let Some(folder) = &folder {
        kernel.write_design(folder, "decode")?;
    }

    let size = MAX_TOKENS * width;
    let (mut keys, mut values, mut token) =
        (card.zeros([size])?, card.zeros([size])?, card.upload(&x)?);
    let (mut wanted_keys, mut wanted_values) = (vec![0.0; size], vec![0.0; size]);
    let mut table = Vec::new();
    for p in 0..steps {
        let predicted = kernel.predict((&keys, &values, &token), p)?.clocks();
        kernel.update((&mut keys, &mut values, &mut token), p)?;
        judge.update((&mut wanted_keys, &mut wanted_values, &mut x), p)?;
        common::check_bits(&token.download()?, &x)?;
        let job = kernel.last_job().ok_or("no job has run")?;
        let (clocks, copied, lines) = (job.clocks(), job.host_bytes(), job.lines_read());
        writeln!(table, "{p:4} {clocks:7} {predicted:10} {copied:11}  {lines:?}")?;
    }
    common::check_bits(&keys.download()?, &wanted_keys)?;
    common::check_bits(&values.download()?, &wanted_values)?;

    writeln!(out, "{}\n", kernel.explain().trim_end())?;
    writeln!(out, "The last step:\n{}\n", kernel.predict((&keys, &values, &token), steps - 1)?)?;
    writeln!(out, "step  clocks  predicted  host bytes  lines read")?;
    out.write_all(&table)?;
    writeln!(out, "{steps} steps in Verilator have the interpreter's bits")?;
    if let Some(folder) = folder {
        writeln!(
            out,
            "wrote decode.v, decode.h, layout.json and the images in {}",
            folder.display()
        )?;
    }
    Ok(())
}

fn main() -> std::process::ExitCode {
    common::main(run)
}
