//! What `docs/compatibility.md` promises. `scripts/api.py` compares `api.txt`.
//!
//! The first release wrote the files in `version_1`. Nothing rewrites them, and nobody may: a
//! format that must change gets a new version, and a new folder beside that one.

mod designs;
mod features;
mod mappings;
mod trees;

use std::fs;
use std::path::{Path, PathBuf};

fn saved_path(file: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/compatibility/version_1").join(file)
}

fn saved(file: &str) -> String {
    fs::read_to_string(saved_path(file)).unwrap_or_else(|why| panic!("{file}: {why}"))
}
