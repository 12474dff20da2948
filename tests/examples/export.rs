//! The manual's C, built against the files that the `export` example writes.

use crate::run;
use std::fs;
use std::process::Command;
use tempfile::TempDir;

#[test]
fn the_manuals_c_builds_and_runs() {
    let folder = TempDir::new().unwrap();
    run("export", &folder, &["."]).unwrap();
    let blocks = include_str!("../../docs/export.md").split("```c\n").skip(1);
    let printed = |block: &str| {
        fs::write(folder.path().join("main.c"), block.split_once("```").unwrap().0).unwrap();
        let mut cc = Command::new("cc");
        cc.args(["-Wall", "-Werror", "main.c", "saxpy.c", "-lm"]).current_dir(&folder);
        assert!(cc.status().unwrap().success());
        let output = Command::new(folder.path().join("a.out")).output().unwrap();
        assert!(output.status.success());
        String::from_utf8(output.stdout).unwrap()
    };
    assert_eq!(blocks.map(printed).collect::<Vec<_>>(), ["36\n", ""]);
}
