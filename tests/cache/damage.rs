//! Entries that are broken, misplaced or half made.

use crate::common::process::role;
use crate::sandbox::Found::{Hit, Miss};
use crate::sandbox::{Sandbox, in_sandbox, listing};
use nikola::prelude::*;
use std::fs::{self, File};
use std::os::unix::process::ExitStatusExt;
use std::time::{Duration, SystemTime};

#[test]
fn a_damaged_entry_is_replaced() {
    in_sandbox(|sandbox| {
        sandbox.add("1");
        let entry = sandbox.entries().remove(0);
        let good = fs::read(&entry).unwrap();
        let (middle, last) = (good.len() / 2, good.len() - 1);
        let flipped = [0, middle, last].map(|at| {
            let mut bytes = good.clone();
            bytes[at] ^= 4;
            bytes
        });
        let cut = [0, 5, middle, last].map(|len| good[..len].to_vec());
        for damaged in flipped.into_iter().chain(cut).chain([good.repeat(2), vec![0; good.len()]]) {
            fs::write(&entry, damaged).unwrap();
            assert_eq!([sandbox.add("1"), sandbox.add("1")], [Miss, Hit]);
        }
    });
}

#[test]
fn a_sound_entry_under_the_wrong_name_is_not_run() {
    in_sandbox(|sandbox| {
        assert_eq!([sandbox.add("1"), sandbox.add("2")], [Miss; 2]);
        let entries = sandbox.entries();
        let contents = [1, 0].map(|other| fs::read(&entries[other]).unwrap());
        entries.iter().zip(contents).for_each(|(path, bytes)| fs::write(path, bytes).unwrap());
        assert_eq!([sandbox.add("1"), sandbox.add("2")], [Miss; 2]);
    });
}

#[test]
fn something_else_in_an_entrys_place_is_passed_over() {
    in_sandbox(|sandbox| {
        sandbox.add("1");
        let entry = sandbox.entries().remove(0);
        fs::remove_file(&entry).unwrap();
        // Opening a pipe would wait for a writer.
        assert!(std::process::Command::new("mkfifo").arg(&entry).status().unwrap().success());
        assert_eq!(sandbox.add("1"), Miss);
        fs::remove_file(&entry).unwrap();
        fs::create_dir(&entry).unwrap();
        assert_eq!(sandbox.add("1"), Miss);
        assert_eq!(listing(sandbox.folder()), [entry]);
    });
}

#[test]
fn a_process_that_is_killed_while_it_builds_leaves_no_entry() {
    in_sandbox(|sandbox| {
        // The compiler's parent is the child that this test starts.
        sandbox.set_compiler(
            r#"cc "$@" || exit
            [ -e "$here/killed" ] && exit
            touch "$here/killed"
            while [ "$1" != -o ]; do shift; done
            echo half > "$2"
            kill -9 $PPID"#,
        );
        assert_eq!(sandbox.child("1").output().unwrap().status.signal(), Some(9));
        assert!(sandbox.entries().is_empty());
        assert_eq!([sandbox.add("1"), sandbox.add("1")], [Miss, Hit]);
    });
}

#[test]
fn what_a_killed_writer_left_is_removed_once_it_is_old() {
    in_sandbox(|sandbox| {
        sandbox.add("1");
        let half = &fs::read(&sandbox.entries()[0]).unwrap()[..1000];
        let [old, young] =
            ["old", "young"].map(|age| sandbox.folder().join(format!("nikola-scratch-{age}")));
        [&old, &young].into_iter().for_each(|path| fs::write(path, half).unwrap());
        let yesterday = SystemTime::now() - Duration::from_secs(86_400);
        File::open(&old).unwrap().set_modified(yesterday).unwrap();
        assert_eq!([sandbox.add("1"), sandbox.add("2")], [Hit, Miss]);
        assert_eq!([old.exists(), young.exists()], [false, true]);
    });
}

#[test]
fn a_running_program_does_not_need_its_entry() {
    if role().is_none() {
        return assert_eq!(Sandbox::new().add("vandal"), Miss);
    }
    let compile = || Cpu::new().unwrap().compile(|xs: Vector<Cpu, i32>| xs * 3).unwrap();
    let programs = [compile(), compile()];
    let folder = std::path::Path::new(&std::env::var("NIKOLA_CACHE_DIR").unwrap()).join("programs");
    fs::write(&listing(&folder)[0], "").unwrap();
    fs::remove_dir_all(folder).unwrap();
    for program in programs.into_iter().chain([compile()]) {
        assert_eq!(program.call(&[2]).unwrap(), [6]);
    }
}
