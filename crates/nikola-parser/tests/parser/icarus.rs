//! Runs a written design under `bench.v`. Icarus starts at once, so it suits many small designs.

use crate::tools::Folder;
use nikola_parser::Parser;

/// All that one job gave.
#[derive(Debug, Default, PartialEq)]
pub struct Job {
    /// The words that were kept, each with its lowest byte first.
    pub bytes: Vec<u8>,
    pub records: usize,
    pub position: usize,
    /// Its name in the layout.
    pub fault: Option<String>,
}

/// Some beats are empty, and some inputs end with one.
fn beats(tokens: &[u16]) -> Vec<String> {
    let mut beats = Vec::new();
    for (position, token) in tokens.iter().enumerate() {
        beats.extend((position % 7 == 3).then(|| "0xxxx".into()));
        let is_last = position + 1 == tokens.len() && !tokens.len().is_multiple_of(3);
        beats.push(format!("{}{token:04x}", if is_last { 7 } else { 3 }));
    }
    beats.extend(tokens.len().is_multiple_of(3).then(|| "4xxxx".into()));
    beats
}

pub fn bytes_of(word: &str) -> impl Iterator<Item = u8> {
    let byte = |at| u8::from_str_radix(&word[at..at + 2], 16).expect("no bit is unknown");
    (0..word.len()).step_by(2).rev().map(byte)
}

pub fn run(parser: &Parser, inputs: &[Vec<u16>]) -> Vec<Job> {
    let folder = Folder::new(parser);
    let beats: Vec<_> = inputs.iter().flat_map(|tokens| beats(tokens)).collect();
    folder.write("beats.hex", &beats.join("\n"));
    folder.write("bench.v", include_str!("bench.v"));
    let word = format!("-Pbench.WORD={}", folder.layout["tree"]["word_bits"]);
    let counts =
        [format!("-Pbench.BEATS={}", beats.len()), format!("-Pbench.JOBS={}", inputs.len())];
    let flags = vec!["-g2012", "-o", "bench.vvp", &word, &counts[0], &counts[1], "bench.v"];
    folder.run("iverilog", &[flags, folder.verilog()].concat());

    let fault_named = |number: usize| {
        let mut faults = folder.layout["faults"].as_array().unwrap().iter();
        faults.find(|fault| fault["number"] == number).unwrap()["cause"].as_str().unwrap().into()
    };
    let (mut jobs, mut bytes, mut has_ended) = (Vec::new(), Vec::new(), false);
    for line in folder.run("vvp", &["bench.vvp"]).lines() {
        match line.split(' ').collect::<Vec<_>>()[..] {
            ["word", data, keep, last] if !has_ended => {
                let kept: u32 = keep.chars().map(|c| c.to_digit(16).unwrap().count_ones()).sum();
                has_ended = last == "1";
                let is_lone_empty_beat = kept == 0 && has_ended && bytes.is_empty();
                assert!(kept as usize == data.len() / 2 || is_lone_empty_beat, "{line}");
                bytes.extend(bytes_of(data).take(kept as usize));
            }
            ["done", records, position, fault] if std::mem::take(&mut has_ended) => {
                let [records, position, fault] =
                    [records, position, fault].map(|n| n.parse().unwrap());
                let (bytes, fault) =
                    (std::mem::take(&mut bytes), (fault != 0).then(|| fault_named(fault)));
                jobs.push(Job { bytes, records, position, fault });
            }
            // Later versions of Icarus report the `$finish`.
            _ => assert!(line.contains("$finish"), "out of turn: {line}"),
        }
    }
    assert_eq!(jobs.len(), inputs.len());
    jobs
}
