//! Ranks sentences by how close their meaning is to a query's, with an ONNX model and a program.
//!
//! ```sh
//! hf download Xenova/all-MiniLM-L6-v2 onnx/model.onnx vocab.txt --local-dir minilm
//! cargo run --release --example embed -- minilm "How do I get to the station?" [SENTENCES.txt]
//! ```

#[path = "../common/mod.rs"]
mod common;
mod tokens;

use common::{Result, arguments::Arguments, timed};
use nikola::onnx::Model;
use nikola::{AnyArray, AnyTarget, prelude::*};
use std::fs;
use std::io::Write;
use std::path::Path;
use tokens::Vocabulary;

const USAGE: &str = "\
Usage: embed FOLDER [QUERY [SENTENCES.txt]] [--target NAME]

Ranks sentences, one on each line, by their similarity to the query. Get the model's folder with
  hf download Xenova/all-MiniLM-L6-v2 onnx/model.onnx vocab.txt --local-dir FOLDER";

const QUERY: &str = "How do I get to the railway station?";
const SENTENCES: &str = "\
The bread needs another ten minutes in the oven.
Interest rates rose for the third month in a row.
Which way is it to the trains?
A cat is asleep on the windowsill.
The bus to the airport leaves every half hour.";
const BATCH: usize = 32;

/// The direction of the mean of each sentence's tokens. Padding does not count.
fn directions<B: Target>(states: Exp<B, Array<f32, 3>>, mask: Matrix<B, i64>) -> Matrix<B, f32> {
    let masked = generate(states.shape(), |(sentence, token, feature)| {
        states.at((sentence, token, feature)) * mask.at((sentence, token)).cast::<f32>()
    });
    masked.sum_axis(1).rows().map(|total| total / total.dot(total).sqrt())
}

fn read(path: &Path) -> Result<String> {
    Ok(fs::read_to_string(path).map_err(|why| format!("cannot read {}: {why}", path.display()))?)
}

fn run(out: &mut dyn Write) -> Result<()> {
    let mut arguments = Arguments::new(USAGE);
    let device = AnyTarget::named(arguments.target()?)?;
    let folder = arguments.file().ok_or(USAGE)?;
    let query = arguments.file().map_or(QUERY.into(), |text| text.display().to_string());
    let text = arguments.file().map_or(Ok(SENTENCES.into()), |path| read(&path))?;
    arguments.finish()?;
    let lines = text.trim_start_matches('\u{feff}').lines().filter(|line| !line.trim().is_empty());
    let sentences: Vec<_> = [&*query].into_iter().chain(lines).collect();

    let vocabulary = Vocabulary::new(&read(&folder.join("vocab.txt"))?)
        .ok_or("vocab.txt is not one of BERT's")?;
    let nested = folder.join("onnx/model.onnx");
    let model = Model::open(if nested.exists() { nested } else { folder.join("model.onnx") })?;
    let (encode, compiling) = timed(|| device.compile_model(&model));
    let (encode, directions) = (encode?, device.compile(directions)?);

    // One compiled model takes each batch, at that batch's own size and length.
    let mut embeddings = Vec::new();
    for batch in sentences.chunks(BATCH) {
        let tokens: Vec<_> = batch.iter().map(|sentence| vocabulary.tokens(sentence)).collect();
        let shape = [batch.len(), tokens.iter().map(Vec::len).max().unwrap_or(0)];
        let padded = |value: fn(i64) -> i64| {
            let rows = tokens.iter().map(|row| {
                (0..shape[1]).map(move |at| row.get(at).map_or(0, |&token| value(token)))
            });
            AnyArray::new(&shape, &rows.flatten().collect::<Vec<_>>())
        };
        let (ids, mask, kinds) = (padded(|token| token)?, padded(|_| 1)?, padded(|_| 0)?);
        let states = &encode.call(&[
            ("input_ids", &ids),
            ("attention_mask", &mask),
            ("token_type_ids", &kinds),
        ])?[0];
        let states = (states.as_slice::<f32>()?, <[usize; 3]>::try_from(states.shape())?);
        let found = directions.call(states, (mask.as_slice::<i64>()?, shape))?;
        embeddings.extend(found.as_slice().chunks(found.shape()[1]).map(Vec::from));
    }

    let cosine =
        |other: &Vec<f32>| other.iter().zip(&embeddings[0]).map(|(a, b)| a * b).sum::<f32>();
    let mut ranked: Vec<_> = embeddings.iter().map(cosine).zip(&sentences).skip(1).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    writeln!(out, "Compiled in {compiling:.1?}. Closest to {query:?}:")?;
    for (similarity, sentence) in ranked {
        writeln!(out, "{similarity:7.4}  {sentence}")?;
    }
    Ok(())
}

fn main() -> std::process::ExitCode {
    common::main(run)
}
