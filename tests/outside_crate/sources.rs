//! The ways in which a user gets nikola, each as the lines of a manifest.

use crate::project::succeeded;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

pub fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// What is kept between runs.
pub fn kept() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("outside_crate")
}

fn emptied(name: &str) -> PathBuf {
    let folder = kept().join(name);
    if folder.exists() {
        fs::remove_dir_all(&folder).unwrap();
    }
    fs::create_dir_all(&folder).unwrap();
    folder
}

/// The working tree, less what it ignores, in a new bare repository.
pub fn git_url() -> String {
    // Cargo keeps a clone for each URL that it has seen, so the URL stays the same between runs.
    static REPOSITORY: LazyLock<PathBuf> = LazyLock::new(|| {
        let repository = emptied("nikola.git");
        let git = |arguments: &[&str]| {
            let mut git = Command::new("git");
            git.env("GIT_CONFIG_GLOBAL", "/dev/null").arg("--git-dir").arg(&repository);
            git.args(["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]);
            // With the dates fixed, an unchanged tree is the same commit, and is not built again.
            git.envs(
                ["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"].map(|name| (name, "2000-01-01T00:00Z")),
            );
            succeeded(git.args(arguments).current_dir(checkout()));
        };
        git(&["init", "--bare"]);
        git(&["--work-tree=.", "add", "--all"]);
        git(&["--work-tree=.", "commit", "--message=Snapshot"]);
        repository
    });
    format!("file://{}", REPOSITORY.display())
}

pub fn git() -> String {
    format!("[dependencies]\nnikola = {{ git = {:?} }}\n", git_url())
}

/// What `cargo package` builds, unpacked, in the registry's place.
pub fn packages() -> String {
    let folder = emptied("the packages");
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["package", "--no-verify", "--allow-dirty", "--target-dir"]).arg(&folder);
    succeeded(cargo.current_dir(checkout()));
    let version = env!("CARGO_PKG_VERSION");
    let mut manifest = format!("[dependencies]\nnikola = '{version}'\n[patch.crates-io]\n");
    for file in fs::read_dir(folder.join("package")).unwrap().map(|file| file.unwrap()) {
        if let Some(name) =
            file.file_name().to_str().unwrap().strip_suffix(&format!("-{version}.crate"))
        {
            // The files get today's date, or cargo would take an earlier build for theirs.
            succeeded(Command::new("tar").arg("-xmzf").arg(file.path()).current_dir(&folder));
            manifest +=
                &format!("{name} = {{ path = {:?} }}\n", folder.join(format!("{name}-{version}")));
        }
    }
    manifest
}
