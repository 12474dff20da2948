//! The receiver plays what was sent, and gives the same bytes under every mapping.

use crate::{EXAMPLES, run};
use std::f64::consts::TAU;
use std::fs;
use std::process::Command;
use std::sync::LazyLock;
use tempfile::TempDir;

/// 96,123 samples, which leave a part of a block at each filter that takes several.
const SECONDS: &str = "--seconds=0.1001285";

static UNMAPPED: LazyLock<Vec<u8>> = LazyLock::new(|| wav(&TempDir::new().unwrap(), &[SECONDS]));

fn mapping(name: &str) -> String {
    format!("--mapping={}/examples/radio/mappings/{name}.xml", env!("CARGO_MANIFEST_DIR"))
}

fn wav(folder: &TempDir, arguments: &[&str]) -> Vec<u8> {
    run("radio", folder, arguments).unwrap_or_else(|error| panic!("{error}"));
    fs::read(folder.path().join("radio.wav")).unwrap()
}

fn agrees(name: &str) {
    assert!(wav(&TempDir::new().unwrap(), &[SECONDS, &mapping(name)]) == *UNMAPPED, "{name}");
}

/// The amplitude of a tone, in the 50 ms that follow the first 10.
fn amplitude(wav: &[u8], hz: f64) -> f64 {
    let samples = wav[44..].as_chunks().0[480..2880].iter().map(|&bytes| i16::from_le_bytes(bytes));
    let turn = |(re, im), (k, sample): (u32, i16)| {
        let (sin, cos) = (TAU * hz * f64::from(k) / 48_000.0).sin_cos();
        (re + cos * f64::from(sample), im + sin * f64::from(sample))
    };
    let (re, im): (f64, f64) = (0..).zip(samples).fold((0.0, 0.0), turn);
    re.hypot(im) / 1200.0
}

#[test]
fn radio_plays_the_built_in_tones_through_its_equaliser() {
    let wav = &*UNMAPPED;
    let word = |at: usize| u32::from_le_bytes(wav[at..at + 4].try_into().unwrap()) as usize;
    assert_eq!(
        (&wav[..4], &wav[8..16], &wav[36..40]),
        (&b"RIFF"[..], &b"WAVEfmt "[..], &b"data"[..])
    );
    assert_eq!([word(4) + 8, word(24), word(40), wav.len()], [9658, 48_000, 2 * 4807, 9658]);
    // Each was sent at 0.4 of 16,384. De-emphasis passes 0.99 and 0.33; the bands' gains are 1.5 and 0.5.
    for (hz, gain) in [(440.0, 0.99 * 1.5), (10_000.0, 0.33 * 0.5), (3_000.0, 0.0)] {
        let found = amplitude(wav, hz) / (0.4 * 16_384.0);
        assert!((found - gain).abs() < 0.005 + 0.06 * gain, "{hz} Hz has a gain of {found}");
    }
}

#[test]
fn radio_reads_recordings_and_keeps_its_output_on_an_error() {
    let folder = TempDir::new().unwrap();
    let phase = |k: u32| 30.0 * (TAU * 1000.0 * f64::from(k) / 960_000.0).sin();
    let parts: Vec<_> = (0..60_000).flat_map(|k| [phase(k).cos(), phase(k).sin()]).collect();
    let floats: Vec<_> = parts.iter().flat_map(|&part| (part as f32).to_le_bytes()).collect();
    let bytes: Vec<_> = parts.iter().map(|part| (127.5 * part + 128.0) as u8).collect();
    for (name, data) in [("a.cf32", &floats[..]), ("a.cu8", &bytes), ("cut.cf32", &floats[..999])] {
        fs::write(folder.path().join(name), data).unwrap();
    }
    let [exact, coarse] = ["a.cf32", "a.cu8"].map(|name| wav(&folder, &[name]));
    assert!(amplitude(&exact, 1000.0) > 8000.0 && amplitude(&exact, 440.0) < 10.0);
    assert!((amplitude(&coarse, 1000.0) - amplitude(&exact, 1000.0)).abs() < 20.0);

    let error = run("radio", &folder, &["cut.cf32"]).unwrap_err();
    assert!(error.contains("the source: it ends 7 byte(s) into an element of 8"), "{error}");
    assert!(run("radio", &folder, &["radio.wav"]).unwrap_err().contains("would replace an input"));
    assert!(fs::read(folder.path().join("radio.wav")).unwrap() == coarse);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 4);
}

#[test]
fn radio_is_the_same_on_one_node_and_on_a_node_each() {
    ["one_node", "node_each"].into_iter().for_each(agrees);
}

#[test]
#[ignore = "needs a GPU, or scripts/with-emulated-gpu"]
fn radio_is_the_same_partly_on_a_gpu() {
    agrees("gpu");
}

#[test]
#[ignore = "needs Verilator"]
fn radio_is_the_same_partly_in_verilog() {
    agrees("fpga");
}

#[test]
#[ignore = "needs Open MPI, and the feature `mpi`"]
fn radio_is_the_same_on_two_and_four_ranks() {
    for (ranks, name) in [("2", "two_ranks"), ("4", "four_ranks")] {
        let folder = TempDir::new().unwrap();
        let mut job = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/local-mpirun"));
        job.env("NIKOLA_CACHE_DIR", concat!(env!("CARGO_TARGET_TMPDIR"), "/examples"));
        job.args(["-np", ranks]).arg(EXAMPLES.join("radio")).args([SECONDS, &mapping(name)]);
        let output = job.current_dir(&folder).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        assert!(fs::read(folder.path().join("radio.wav")).unwrap() == *UNMAPPED, "{name}");
    }
}
