//! What makes a hit, and what makes a miss.

use crate::common::process::{assert_passed, role};
use crate::sandbox::Found::{Hit, Miss};
use crate::sandbox::{Sandbox, in_sandbox, listing};
use nikola::prelude::*;
use std::process::Stdio;

#[test]
fn the_key_covers_the_program_and_what_changes_its_code() {
    in_sandbox(|sandbox| {
        let roles = ["1", "2", "1 fast", "1 portable"];
        assert_eq!(roles.map(|role| sandbox.add(role)), [Miss; 4]);
        assert_eq!(roles.map(|role| sandbox.add(role)), [Hit; 4]);
        assert_eq!(sandbox.add("1 threads"), Hit);
        assert_eq!(listing(sandbox.folder()).len(), 4);
        assert!(listing(sandbox.path("tmp")).is_empty(), "scratch files were left");
    });
}

#[test]
fn the_key_covers_the_compiler() {
    in_sandbox(|sandbox| {
        assert_eq!([sandbox.add("1"), sandbox.add("1")], [Miss, Hit]);
        sandbox.set_compiler(r#"exec cc "$@" -O1"#);
        assert_eq!([sandbox.add("1"), sandbox.add("1")], [Miss, Hit]);
        // The wrapper stays as it is, and what is behind it changes.
        std::fs::write(sandbox.path("version"), "newer").unwrap();
        assert_eq!([sandbox.add("1"), sandbox.add("1")], [Miss, Hit]);
    });
}

#[test]
fn programs_that_share_an_entry_each_name_their_own_line() {
    if role().is_some() {
        let device = Cpu::new().unwrap();
        let first = (device.compile(|xs: Vector<Cpu, u8>| xs.at(9)), line!());
        let second = (device.compile(|xs: Vector<Cpu, u8>| xs.at(9)), line!());
        for (program, line) in [first, second] {
            assert_eq!(program.unwrap().call(&[1]).unwrap_err().line(), Some(line));
        }
        return;
    }
    let sandbox = Sandbox::new();
    sandbox.add("twins");
    assert_eq!(sandbox.builds(), 1);
}

#[test]
fn processes_race_for_one_entry() {
    in_sandbox(|sandbox| {
        // None publishes until all four have missed and compiled, or a minute has gone by.
        sandbox.set_compiler(
            r#"cc "$@" || exit
            echo >> "$here/done"
            for _ in $(seq 6000); do [ "$(wc -l < "$here/done")" -ge 4 ] && break; sleep 0.01; done"#,
        );
        let start =
            |role| sandbox.child(role).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        for child in ["1", "1", "1", "2"].map(start) {
            assert_passed(child.unwrap().wait_with_output().unwrap());
        }
        assert_eq!((sandbox.builds(), listing(sandbox.folder()).len()), (4, 2));
        assert_eq!([sandbox.add("1"), sandbox.add("2")], [Hit; 2]);
    });
}
