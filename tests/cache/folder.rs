//! Where the cache is, who may write to it, and how large it grows.

use crate::sandbox::Found::{Hit, Miss};
use crate::sandbox::{Sandbox, in_sandbox, listing, set_mode};
use std::fs;
use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::process::Command;

const NOBODY: u32 = 65534;

#[test]
fn the_cache_is_private() {
    in_sandbox(|sandbox| {
        sandbox.add("1");
        for path in [sandbox.path("cache"), sandbox.folder(), sandbox.entries().remove(0)] {
            assert_eq!(path.metadata().unwrap().mode() & 0o077, 0, "{path:?}");
        }
    });
}

#[test]
fn what_another_user_could_have_written_is_not_run() {
    in_sandbox(|sandbox| {
        sandbox.add("1");
        let (folder, entry) = (sandbox.folder(), sandbox.entries().remove(0));
        set_mode(&entry, 0o666);
        assert_eq!([sandbox.add("1"), sandbox.add("1")], [Miss, Hit]);
        for mode in [0o707, 0o770] {
            set_mode(&folder, mode);
            assert_eq!([sandbox.add("1"), sandbox.add("2")], [Miss; 2]);
            assert_eq!(listing(&folder).len(), 1);
        }
        set_mode(&folder, 0o700);
        if !sandbox.is_root() {
            return println!("only root can give a file away, so that part is left out");
        }
        for path in [entry, folder] {
            assert_eq!(sandbox.add("1"), Hit);
            chown(path, Some(NOBODY), None).unwrap();
            assert_eq!(sandbox.add("1"), Miss);
        }
    });
}

/// A child that permissions bind, as they do not bind root.
fn unprivileged(sandbox: &Sandbox, role: &str) -> Command {
    let child = sandbox.child(role);
    if !sandbox.is_root() {
        return child;
    }
    // The test program may lie where that user cannot reach it.
    let copy = sandbox.path("test-program");
    if !copy.exists() {
        assert!(Command::new("cp").arg(child.get_program()).arg(&copy).status().unwrap().success());
        set_mode(sandbox.path(""), 0o755);
        fs::create_dir(sandbox.path("cache")).unwrap();
        for name in ["tmp", "builds", "cache"] {
            chown(sandbox.path(name), Some(NOBODY), None).unwrap();
        }
    }
    let mut command = Command::new(copy);
    command.envs(child.get_envs().filter_map(|(name, value)| Some((name, value?))));
    command.args(child.get_args()).current_dir(sandbox.path("tmp")).uid(NOBODY).gid(NOBODY);
    command
}

#[test]
fn a_read_only_cache_still_gives_its_hits() {
    in_sandbox(|sandbox| {
        let add = |role| sandbox.run(&mut unprivileged(sandbox, role));
        assert_eq!(add("1"), Miss);
        set_mode(&sandbox.entries()[0], 0o400);
        set_mode(sandbox.folder(), 0o500);
        assert_eq!(["1", "2", "2"].map(add), [Hit, Miss, Miss]);
        set_mode(sandbox.folder(), 0o700);
    });
}

#[test]
fn either_folder_may_be_impossible() {
    in_sandbox(|sandbox| {
        let under_a_file = sandbox.path("builds/folder");
        let without = |variable| sandbox.run(sandbox.child("1").env(variable, &under_a_file));
        assert_eq!(["NIKOLA_CACHE_DIR"; 2].map(without), [Miss; 2]);
        assert_eq!(["TMPDIR"; 2].map(without), [Miss, Hit]);
        assert_eq!(listing(sandbox.folder()).len(), 1);
    });
}

#[test]
fn the_users_cache_folder_is_the_default() {
    in_sandbox(|sandbox| {
        let add = |xdg: &str| {
            let mut child = sandbox.child("1");
            child.env("NIKOLA_CACHE_DIR", "").env("HOME", sandbox.path("home é"));
            sandbox.run(
                child
                    .env("XDG_CACHE_HOME", xdg.replace('~', sandbox.path("xdg").to_str().unwrap())),
            )
        };
        assert_eq!(["", "relative"].map(add), [Miss, Hit]);
        if cfg!(target_os = "linux") {
            assert_eq!(add("~"), Miss);
            for folder in ["home é/.cache/nikola/programs", "xdg/nikola/programs"] {
                assert_eq!(listing(sandbox.path(folder)).len(), 1);
            }
        }
    });
}

#[test]
fn the_entries_used_longest_ago_make_room_and_nothing_else_does() {
    in_sandbox(|sandbox| {
        sandbox.add("1");
        let limit = sandbox.entries()[0].metadata().unwrap().len() * 5 / 2;
        let others = ["cache/notes.txt", "cache/programs/notes.txt", "cache/programs/mine.code"];
        others.iter().for_each(|name| fs::write(sandbox.path(name), [7; 200_000]).unwrap());

        let add =
            |role| sandbox.run(sandbox.child(role).env("NIKOLA_CACHE_BYTES", limit.to_string()));
        assert_eq!(["2", "1", "3", "1", "2"].map(add), [Miss, Hit, Miss, Hit, Miss]);
        assert_eq!(sandbox.entries().len(), 2);
        assert_eq!(sandbox.run(sandbox.child("4").env("NIKOLA_CACHE_BYTES", "0")), Miss);
        assert!(sandbox.entries().is_empty());
        assert!(others.iter().all(|name| fs::read(sandbox.path(name)).unwrap() == [7; 200_000]));
    });
}
