//! The bit packer alone, in Icarus, where a bit that it must not read is unknown.

use std::path::Path;
use std::process::Command;
use tempfile::TempDir;

const FILES: [&str; 2] = ["src/verilog/nk_bit_pack.v", "src/verilog/nk_slice.v"];

fn run(command: &mut Command) -> String {
    let output = command.current_dir(Path::new(env!("CARGO_MANIFEST_DIR"))).output();
    let output = output.unwrap_or_else(|why| panic!("cannot run {command:?}: {why}"));
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success(), "{command:?}:\n{said}");
    said
}

/// The clocks that `bench.v` takes. It stops at the first wrong word.
fn clocks(beat: usize, word: usize, streams: usize, full_beats: usize) -> usize {
    let folder = TempDir::new().unwrap();
    let program = folder.path().join("bench.vvp");
    let parameters =
        [("IN", beat), ("WORD", word), ("STREAMS", streams), ("FULL_BEATS", full_beats)];
    run(Command::new("iverilog")
        .args(["-g2012", "-o"])
        .arg(&program)
        .args(parameters.map(|(name, value)| format!("-Pbench.{name}={value}")))
        .args(FILES)
        .arg("tests/bit_pack/bench.v"));
    run(Command::new("vvp").arg(program)).lines().next().unwrap().parse().unwrap()
}

#[test]
#[ignore = "needs Icarus"]
fn beats_of_any_size_are_packed_with_no_gap_under_stalls() {
    for (beat, word) in [(1, 1), (1, 8), (7, 8), (8, 8), (9, 8), (31, 8), (16, 24), (33, 64)] {
        assert!(clocks(beat, word, 200, 0) > 200);
    }
    assert!(clocks(2048, 512, 15, 0) > 15);
}

#[test]
#[ignore = "needs Icarus"]
fn it_takes_a_beat_or_gives_a_word_in_every_clock() {
    for (beat, word, beats) in [(5, 8, 100), (8, 8, 100), (13, 8, 100), (2048, 512, 20usize)] {
        let busy = beats.max((beats * beat).div_ceil(word));
        let taken = clocks(beat, word, 1, beats);
        assert!((busy..=busy + 4).contains(&taken), "{beat} into {word}: {taken}, not {busy}");
    }
}

#[test]
#[ignore = "needs Verilator"]
fn it_passes_lint_with_beats_narrower_and_wider_than_words() {
    for (beat, word) in [(1, 8), (2048, 512)] {
        let parameters = [format!("-GIN={beat}"), format!("-GWORD={word}")];
        let mut lint = Command::new("verilator");
        assert_eq!(run(lint.args(["--lint-only", "-Wall"]).args(parameters).args(FILES)), "");
    }
}
