//! Text that is not as the printer leaves it.

use crate::common::process::on_small_stack;
use crate::file_tests::sections;
use nikola::ErrorKind;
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

#[test]
fn a_sweep_that_is_too_wide_to_compile_in_time_is_refused() {
    let sweep = |width: usize| {
        let [names, values, sinks] = ["_", "i", "store"].map(|it| vec![it; width].join(", "));
        outcome(&format!(
            "nikola 1 fn() {{ {names} =\n sweep i in 3 {{ yield {values} }} -> {sinks} return }}"
        ))
    };
    assert!(sweep(4096).is_ok());
    assert_eq!(sweep(4097), Err("test.nk:2:2: a sweep yields at most 4096 values".into()));
}
