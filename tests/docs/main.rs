//! The manual: rustdoc runs each of its Rust samples, its links lead somewhere, and its other code is right.

mod numpy;
mod page;

use nikola_core::{ir, text};
use page::{Page, manual, root};

/// A sample that needs more than Rust and `cc`, which `--include-ignored` runs. Without
/// `standalone_crate`, rustdoc would pass it there and not even compile it.
const NEEDS_TOOLS: &str = "rust,ignore,standalone_crate";

#[test]
fn every_rust_sample_is_run_and_asserts() {
    let doctests = include_str!("../../src/lib.rs");
    for Page { path, blocks, .. } in manual() {
        for (marks, code) in blocks {
            match &*marks {
                "rust" | NEEDS_TOOLS => {
                    let included = format!("doc = include_str!(\"../{}\")", path.display());
                    assert!(doctests.contains(&included), "add {path:?} to the end of src/lib.rs");
                    assert!(code.contains("assert"), "{path:?}: this asserts nothing:\n{code}");
                }
                "nk" => {}
                "c" | "json" | "sh" | "text" | "toml" | "verilog" | "xml" => {
                    let is_rust = ["fn ", "let ", "use nikola"]
                        .iter()
                        .any(|word| code.lines().any(|line| line.trim_start().starts_with(word)));
                    assert!(!is_rust, "{path:?}: this Rust is marked `{marks}`:\n{code}");
                }
                _ => panic!(
                    "{path:?}: a block is marked `{marks}`; Rust is `rust` or `{NEEDS_TOOLS}`"
                ),
            }
        }
    }
}

#[test]
fn the_readmes_table_has_every_page() {
    let pages = manual();
    for Page { path, .. } in &pages[1..] {
        let link = format!("]({})", path.display());
        let is_listed = pages[0].rows().flatten().any(|cell| cell.ends_with(&link));
        assert!(is_listed, "the README's table lacks {path:?}");
    }
}

#[test]
fn every_relative_link_leads_to_a_file_and_its_heading() {
    let mut broken = Vec::new();
    for page in manual() {
        for link in page.links().into_iter().filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let path =
                if file.is_empty() { page.path.clone() } else { page.path.with_file_name(file) };
            let has_anchor = || Page::open(&path).has_anchor(anchor);
            if !(root().join(&path).exists() && (anchor.is_empty() || has_anchor())) {
                broken.push(format!("{}: {link}", page.path.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn the_manuals_ir_text_parses_and_verifies() {
    let page = Page::open("docs/ir.md");
    let (_, code) = page.blocks.iter().find(|(marks, _)| marks == "nk").unwrap();
    let function = text::parse(code, "ir.md").unwrap();
    assert_eq!(ir::verify(&function), Ok(()));
    let results: Vec<_> =
        function.body().yields.iter().map(|&value| function.ty(value).to_string()).collect();
    assert_eq!(results, ["f32", "f32[]"]);
}
