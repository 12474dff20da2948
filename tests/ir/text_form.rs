//! Text that is not as the printer leaves it.

use crate::common::process::on_small_stack;
use crate::file_tests::sections;
use nikola::ErrorKind;
use nikola_core::backend::Options;
use nikola_core::cpu::{Isa, generate};
use nikola_core::ir::verify;
use nikola_core::text::{parse, print};

fn outcome(text: &str) -> Result<String, String> {
    parse(text, "test.nk").map(|function| print(&function)).map_err(|error| error.to_string())
}

#[test]
fn what_is_printed_parses_back() {
    for printed in sections().iter().filter_map(|text| outcome(text).ok()) {
        assert_eq!(outcome(&printed), Ok(printed));
    }
}

/// The sites are printed too, so lines and columns must come out the same.
#[test]
fn line_ends_and_a_byte_order_mark_change_nothing() {
    for text in sections() {
        for other in
            [text.replace('\n', "\r\n"), text.replace('\n', "\r"), format!("\u{feff}{text}")]
        {
            assert_eq!(outcome(&other), outcome(&text), "{other:?}");
        }
    }
}

/// Words, and single characters of anything else. Comments are left out.
fn pieces(text: &str) -> Vec<&str> {
    let code = text.lines().filter(|line| !line.starts_with("//"));
    let is_break = |c: char| !c.is_alphanumeric() && c != '_' && c != '.';
    let split = code.flat_map(|line| line.split_inclusive(is_break).chain(["\n"]));
    let parted = split.map(|piece| piece.split_at(piece.trim_end_matches(is_break).len()));
    parted.flat_map(|(word, rest)| [word, rest]).filter(|piece| !piece.is_empty()).collect()
}

#[test]
fn damaged_text_is_refused_or_compiles() {
    const ODD: [&str; 14] = [
        "\"",
        "\\",
        "é",
        "\0",
        "0x",
        "1e",
        "1e999",
        "-",
        "_",
        "@",
        "99999999999999999999",
        "255",
        "0",
        "\u{2028}",
    ];
    let texts: Vec<_> = sections().into_iter().filter(|text| outcome(text).is_ok()).collect();
    let texts: Vec<_> = texts.iter().map(|text| pieces(text)).collect();
    let (count, mut accepted) = (if crate::common::is_soak() { 1_000_000 } else { 30_000 }, 0);
    for seed in 0..count {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut text = texts[rng.usize(..texts.len())].clone();
        for _ in 0..rng.usize(1..3) {
            let (at, from) = (rng.usize(..text.len()), rng.usize(..text.len()));
            match rng.u8(..8) {
                0 => text[at] = "",
                1 => text[at] = ODD[rng.usize(..ODD.len())],
                2 => text.insert(at, text[from]),
                3 => text.swap(at, from),
                4 => text.truncate(at + 1),
                5 => text[at] = rng.choice(&texts).and_then(|other| rng.choice(other)).unwrap(),
                _ => text[at] = text[from],
            }
        }
        let text = text.concat();
        let attempt = std::panic::catch_unwind(|| match parse(&text, "test.nk") {
            Ok(function) => {
                verify(&function).unwrap();
                assert_eq!(outcome(&print(&function)), Ok(print(&function)));
                generate(function, Isa::Avx2, &Options::default()).unwrap();
                1
            }
            Err(error) => {
                assert_eq!((error.kind(), error.file()), (ErrorKind::Program, Some("test.nk")));
                assert!((1..=text.lines().count() as u32 + 1).contains(&error.line().unwrap()));
                0
            }
        });
        accepted += attempt.unwrap_or_else(|_| panic!("seed {seed}:\n{text}"));
    }
    assert!(accepted > count / 50 && accepted < count / 2, "{accepted} of {count} parsed");
}

#[test]
fn deep_text_is_refused_and_long_text_is_not() {
    let function = |body: String| format!("nikola 1 fn(x: i64, c: bool, a: i64[]) {{ {body} }}");
    on_small_stack(|| {
        for opening in ["(", "-", "abs(", "a[", "x + ("] {
            let error =
                parse(&function(format!("return {}x", opening.repeat(100_000))), "").unwrap_err();
            assert_eq!(error.kind(), ErrorKind::Limit, "{opening}");
        }
        for opening in
            ["y = if c {", "y = for i in x {", "y = while { yield c } do {", "y = sweep i in x {"]
        {
            let error = parse(&function(opening.repeat(100_000)), "").unwrap_err();
            assert_eq!(error.kind(), ErrorKind::Limit, "{opening}");
        }
        // As deep as may be, in both ways at once.
        let (open, close) = ("y = if c {".repeat(64), "} else { yield x } yield y".repeat(64));
        let inner = format!("yield {}x{}", "abs(".repeat(60), ")".repeat(60));
        let deepest = format!("{open} {inner} {}return y", close.strip_suffix("yield y").unwrap());
        parse(&function(deepest), "").unwrap();
        let long = parse(&function(format!("return x{}", " + x".repeat(100_000))), "").unwrap();
        assert_eq!(long.body().ops.len(), 100_000);
    });
}
