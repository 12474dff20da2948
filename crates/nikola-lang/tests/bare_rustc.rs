//! The crate must stay buildable from its own gathered source, with no cargo and no dependency.

use std::{env, fs, process::Command};

#[test]
fn gathered_source_builds_with_bare_rustc() {
    let folder = tempfile::tempdir().unwrap();
    for (path, text) in nikola_lang::SOURCE {
        let path = folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let output = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()))
        .args(["--edition=2024", "--crate-type=rlib", "--crate-name=nikola_lang"])
        .arg("src/lib.rs")
        .current_dir(&folder)
        .env_remove("OUT_DIR")
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert!(folder.path().join("libnikola_lang.rlib").is_file());
}
