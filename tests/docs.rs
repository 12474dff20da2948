//! The IR text in the manual must parse. Its Rust examples are doctests.

use nikola_core::{ir, text};

#[test]
fn the_manuals_ir_text_parses_and_verifies() {
    let page = include_str!("../docs/ir.md");
    let (_, rest) = page.split_once("```nk\n").unwrap();
    let function = text::parse(rest.split_once("```").unwrap().0, "ir.md").unwrap();
    assert_eq!(ir::verify(&function), Ok(()));
    let results: Vec<_> =
        function.body().yields.iter().map(|&value| function.ty(value).to_string()).collect();
    assert_eq!(results, ["f32", "f32[]"]);
}
