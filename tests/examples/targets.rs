//! Each example gives the same results on every target.

use crate::run;
use image::{Rgba, RgbaImage};
use std::fs;
use tempfile::TempDir;

const BOOK: &str = "\
spot,strike,rate,volatility,years,kind
42,40,0.1,0.2,0.5,call
42,40,0.1,0.2,0.5,put
1234.5,1200,-0.005,0.25,2,put
";

const EXAMPLES: [&str; 7] =
    ["american", "black_scholes", "blur", "kmeans", "mandelbrot", "monte_carlo", "nbody"];

/// The lines that hold no time, and the picture if there is one.
struct Results {
    lines: Vec<String>,
    picture: Option<Vec<u8>>,
}

/// A row of `monte_carlo`'s table has a time beside its bits, so only those are kept.
fn without_time(line: &str) -> Option<&str> {
    let is_bits = |word: &&str| word.len() == 16 && u64::from_str_radix(word, 16).is_ok();
    let is_timed = ["nikola", "plain Rust ", " took ", " pixels in ", " time"]
        .iter()
        .any(|mark| line.contains(mark));
    line.split_whitespace().find(is_bits).or((!is_timed).then_some(line))
}

fn results(line: &str, target: &str) -> Results {
    let folder = TempDir::new().unwrap();
    let path = |name| folder.path().join(name);
    fs::write(path("book.csv"), BOOK).unwrap();
    let pixel = |x, y| Rgba([x * 37, y * 59, x * y, 255 - 5 * x].map(|level: u32| level as u8));
    RgbaImage::from_fn(45, 23, pixel).save(path("in.png")).unwrap();

    let words: Vec<_> = line.split(' ').chain(["--target", target]).collect();
    let report = run(words[0], &folder, &words[1..]).unwrap_or_else(|error| panic!("{error}"));
    let mut lines: Vec<_> = report.lines().filter_map(without_time).map(String::from).collect();
    lines.dedup();
    Results { lines, picture: fs::read(path("out.png")).ok() }
}

fn agrees_with_the_cpu(line: &str, target: &str) {
    let (got, wanted) = (results(line, target), results(line, "cpu"));
    assert!(!wanted.lines.is_empty() || wanted.picture.is_some(), "there is nothing to compare");
    assert_eq!(got.lines, wanted.lines);
    assert!(got.picture == wanted.picture, "the pictures differ");
}

macro_rules! on_other_targets {
    ($($name:ident: $line:literal,)*) => {$(
        mod $name {
            #[test]
            fn interp() {
                super::agrees_with_the_cpu($line, "interp");
            }

            #[test]
            #[ignore = "needs a GPU, or scripts/with-emulated-gpu"]
            fn cuda() {
                super::agrees_with_the_cpu($line, "cuda");
            }
        }
    )*};
}

on_other_targets! {
    american: "american --options 7 --steps 40",
    black_scholes: "black_scholes --options 1001",
    black_scholes_file: "black_scholes book.csv",
    blur: "blur in.png out.png --sigma 1",
    kmeans: "kmeans --points 500 --clusters 3",
    mandelbrot: "mandelbrot out.png --width 50",
    monte_carlo: "monte_carlo --paths 10000",
    nbody: "nbody --bodies 19 --steps 12",
}

#[test]
fn each_example_lists_the_targets_and_refuses_others() {
    let folder = TempDir::new().unwrap();
    let cases: [(&[&str], _); 3] = [
        (&["--target", "fpga"], "needs cpu, cuda or interp, not `fpga`"),
        (&["--target"], "needs cpu, cuda or interp"),
        (&["--target=cpu", "--target=cpu"], "is given twice"),
    ];
    for example in EXAMPLES {
        let usage = run(example, &folder, &["--help"]).unwrap();
        assert!(usage.contains("[--target cpu|cuda|interp]"), "{usage}");
        for (words, message) in cases {
            assert_eq!(run(example, &folder, words), Err(format!("error: --target {message}\n")));
        }
    }
}
