//! A crate outside the checkout depends on nikola by a git URL, as a user's would.

use std::fs;
use std::path::Path;
use std::process::Command;

const MAIN: &str = r#"use nikola::prelude::*;

#[derive(Clone, Copy, Elem)]
struct Point {
    x: f32,
    y: f32,
}

fn length<B: Target>(points: Vector<B, Point>, which: Ix<B>) -> Exp<B, f32> {
    let lengths = points.map(|p| (p.x * p.x + p.y * p.y).sqrt());
    lengths.at(which)
}

fn main() -> nikola::Result<()> {
    let length = Cpu::new()?.compile(length)?;
    let points = [Point { x: 3.0, y: 4.0 }, Point { x: 5.0, y: 12.0 }];
    let error = length.call(&points, 2).unwrap_err();
    println!("{:?} at {}:{}", error.kind(), error.file().unwrap(), error.line().unwrap());
    println!("{}", length.call(&points, 1)?);
    Ok(())
}
"#;

/// Runs `command` in `folder`, and gives what it printed.
fn run(folder: &Path, command: &mut Command) -> String {
    // A git hook that runs the tests sets these, to point at the real repository.
    for name in ["GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE"] {
        command.env_remove(name);
    }
    let output = command.current_dir(folder).output();
    let output = output.unwrap_or_else(|why| panic!("cannot run {command:?}: {why}"));
    assert!(output.status.success(), "{command:?}:\n{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Commits the working tree, less what it ignores, to a new bare repository.
fn snapshot(checkout: &Path, repository: &Path) {
    let git = || {
        let mut git = Command::new("git");
        git.env("GIT_CONFIG_GLOBAL", "/dev/null").arg("--git-dir").arg(repository);
        // With the dates fixed, an unchanged tree is the same commit, and is not built again.
        git.envs(["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"].map(|name| (name, "2000-01-01T00:00Z")));
        git
    };
    run(checkout, git().args(["init", "--bare"]));
    run(checkout, git().args(["--work-tree=.", "add", "--all"]));
    let author = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"];
    run(checkout, git().args(author).args(["--work-tree=.", "commit", "--message=Snapshot"]));
}

#[test]
#[ignore = "needs git, and builds nikola again"]
fn a_crate_outside_the_checkout_runs_it_by_a_git_url() {
    let checkout = Path::new(env!("CARGO_MANIFEST_DIR"));
    let kept = Path::new(env!("CARGO_TARGET_TMPDIR")).join("outside_crate");
    // Cargo keeps a clone for each URL that it has seen, so the URL stays the same between runs.
    let repository = kept.join("nikola.git");
    if repository.exists() {
        fs::remove_dir_all(&repository).unwrap();
    }
    fs::create_dir_all(&kept).unwrap();
    snapshot(checkout, &repository);

    let user = tempfile::tempdir().unwrap();
    let manifest = format!(
        "[package]\nname = 'user'\nversion = '0.0.0'\nedition = '2024'\n\n[workspace]\n\n\
         [profile.dev]\ndebug = false\nincremental = false\n\n\
         [dependencies]\nnikola = {{ git = {:?} }}\n",
        format!("file://{}", repository.display())
    );
    fs::create_dir(user.path().join("src")).unwrap();
    fs::write(user.path().join("src/main.rs"), MAIN).unwrap();
    fs::write(user.path().join("Cargo.toml"), manifest).unwrap();
    // This holds nikola's dependencies to the versions that the other tests use.
    fs::copy(checkout.join("Cargo.lock"), user.path().join("Cargo.lock")).unwrap();

    let mut cargo = Command::new(env!("CARGO"));
    cargo.arg("run").arg("--target-dir").arg(kept.join("target"));
    let printed = run(user.path(), cargo.env("NIKOLA_CACHE_DIR", user.path().join("cache")));
    let line = 1 + MAIN.lines().position(|line| line.contains(".at(which)")).unwrap();
    assert_eq!(printed, format!("Index at src/main.rs:{line}\n13\n"));
}
