//! What `docs/architecture.md` says of the source is so.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// `path`, and all that is inside it.
fn tree(path: PathBuf) -> Vec<PathBuf> {
    let inside = fs::read_dir(&path).into_iter().flatten();
    inside.flat_map(|entry| tree(entry.unwrap().path())).chain([path]).collect()
}

fn first_word(text: &str) -> &str {
    text.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap()
}

/// The names that follow `crate::` in `source`, but for its comments and its unit tests.
fn names_used(source: &str) -> Vec<String> {
    let lines = source.lines().take_while(|line| *line != "#[cfg(test)]");
    let code: String = lines.filter(|line| !line.trim_start().starts_with("//")).collect();
    let paths = code.split("crate::").skip(1).flat_map(|rest| match rest.strip_prefix('{') {
        Some(list) => list.split(';').next().unwrap().split(',').collect(),
        None => vec![rest],
    });
    paths.map(|path| first_word(path).into()).collect()
}

/// Each module at the top of a crate, and the other names that it takes from there.
fn uses(name: &str) -> BTreeMap<String, BTreeSet<String>> {
    let entries = fs::read_dir(root().join("crates").join(name).join("src")).unwrap();
    let module = |path: PathBuf| {
        let module = path.file_stem().unwrap().to_str().unwrap().to_owned();
        let files = tree(path).into_iter().filter(|file| file.extension() == Some("rs".as_ref()));
        let used = files.flat_map(|file| names_used(&fs::read_to_string(file).unwrap()));
        let used = used.filter(|used| *used != module).collect();
        (module, used)
    };
    entries.map(|entry| module(entry.unwrap().path())).collect()
}

#[test]
fn modules_depend_one_way() {
    for name in ["nikola-core", "nikola-cuda", "nikola-rtl", "nikola-onnx", "nikola-cli"] {
        let mut left = uses(name);
        assert!(left.values().any(|used| used.iter().any(|used| left.contains_key(used))));
        loop {
            let is_in_no_cycle = |module: &&String| {
                left[*module].iter().all(|used| !left.contains_key(used))
                    || left.values().all(|used| !used.contains(*module))
            };
            let Some(module) = left.keys().find(is_in_no_cycle).cloned() else { break };
            left.remove(&module);
        }
        assert!(left.is_empty(), "these modules of {name} use each other: {left:#?}");
    }
}

#[test]
fn each_path_on_the_page_exists() {
    let page = include_str!("../docs/architecture.md");
    let files = ["crates", "src", "tests", "scripts"].map(|folder| tree(root().join(folder)));
    let quoted = page.split("```").step_by(2).flat_map(|prose| prose.split('`').skip(1).step_by(2));
    let is_path =
        |text: &&str| !text.contains(' ') && (text.contains('/') || text.ends_with(".rs"));
    let paths: Vec<_> = quoted.filter(is_path).collect();
    assert!(!paths.is_empty());
    for path in paths {
        assert!(files.iter().flatten().any(|file| file.ends_with(path)), "there is no {path}");
    }
}
