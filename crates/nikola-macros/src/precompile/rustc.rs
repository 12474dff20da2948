//! Calling the rustc that is running this macro. A nested cargo would take ten times as long, and
//! deadlock on the target folder.

use nikola_core::cache;
use std::ffi::{CStr, OsStr};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs, io};

/// The helper's `nikola`, and the derive that it takes from this library.
const STAND_IN: &str = include_str!("stand_in.rs");
const DERIVE: &str = include_str!("../elem.rs");

pub struct Rustc {
    path: PathBuf,
    stamp: String,
    /// The settings of the user's crate that decide what its source means.
    settings: Vec<String>,
    /// This library, which gives the helper its derive.
    macros: PathBuf,
    /// It changes with any back end.
    pub macros_stamp: String,
    /// All that a helper depends on, beside its listing and what every cache key covers.
    pub identity: String,
}

/// What rustc said of a failed build, with a line for each error.
pub struct Refusal(pub String);

/// Whether the macro is run by a tool that never runs the code, and should not wait for it.
pub fn is_only_reading() -> bool {
    let name =
        env::current_exe().ok().and_then(|path| Some(path.file_name()?.to_str()?.to_owned()));
    name.is_some_and(|name| name == "rustdoc" || name.starts_with("rust-analyzer"))
}

fn own_library() -> Option<PathBuf> {
    // SAFETY: the address is in this library, whose name lives as long as it is loaded.
    unsafe {
        let mut info: libc::Dl_info = std::mem::zeroed();
        (libc::dladdr(own_library as *const _, &mut info) != 0).then_some(())?;
        std::path::absolute(OsStr::from_bytes(CStr::from_ptr(info.dli_fname).to_bytes())).ok()
    }
}

/// Those of rustc's `arguments` that change what source means, each as one argument.
fn settings(arguments: impl Iterator<Item = String>) -> Vec<String> {
    // Cargo moves a command line that is too long into a file.
    let mut arguments = arguments.flat_map(|argument| match argument.strip_prefix('@') {
        Some(file) => {
            fs::read_to_string(file).unwrap_or_default().lines().map(String::from).collect()
        }
        None => vec![argument],
    });
    let mut settings = Vec::new();
    while let Some(mut argument) = arguments.next() {
        match &*argument {
            "--cfg" | "--edition" => {
                argument.extend(["=".into()].into_iter().chain(arguments.next()))
            }
            "-C" => argument.extend(arguments.next()),
            _ => {}
        }
        match argument.split_once('=').unwrap_or((&argument, "")) {
            ("--cfg" | "--edition" | "-Cdebug-assertions" | "-Coverflow-checks", _) => {
                settings.push(argument)
            }
            // The helper is not optimised, which is quicker. A later setting overrides this.
            ("-Copt-level", level) if level != "0" => {
                settings.insert(0, "-Cdebug-assertions=off".into())
            }
            _ => {}
        }
    }
    settings
}

impl Rustc {
    pub fn find() -> Result<Self, String> {
        // The program is rustc itself or clippy's driver. Only the same rustc can load this library.
        let sibling = env::current_exe().map(|program| program.with_file_name("rustc"));
        let path = sibling
            .ok()
            .filter(|path| path.is_file())
            .or_else(|| env::var_os("RUSTC").map(PathBuf::from));
        let path =
            path.ok_or("`precompile` needs rustc, and cannot find it; name its path in RUSTC")?;
        let macros = own_library().ok_or("`precompile` cannot find its own library")?;
        let stamp_of = |path| {
            cache::stamp(path).map_err(|why| format!("`precompile` cannot read {path:?}: {why}"))
        };
        let (stamp, macros_stamp) = (stamp_of(&path)?, stamp_of(&macros)?);
        let settings = settings(env::args_os().map(|argument| argument.to_string_lossy().into()));
        let identity = [&stamp, &settings.join(" "), STAND_IN, DERIVE].join("\n");
        Ok(Self { path, stamp, settings, macros, macros_stamp, identity })
    }

    /// Builds `folder/file` into the program `folder/helper`.
    pub fn build(&self, folder: &Path, file: &str) -> io::Result<Result<(), Refusal>> {
        let library = ["--edition=2024", "--crate-type=rlib"];
        let language = cache::get_or_build(&cache::key("", &["language", &self.stamp]), || {
            // A site in a folder of this name is known to be nikola's own, and not the user's.
            for (path, text) in nikola_lang::SOURCE {
                let path = folder.join("nikola-lang").join(path);
                fs::create_dir_all(path.parent().expect("it is in a folder"))?;
                fs::write(path, text)?;
            }
            let source = ["--crate-name=nikola_lang", "nikola-lang/src/lib.rs"];
            self.run_on_our_own(self.command(folder).args(library).args(source))?;
            fs::read(folder.join("libnikola_lang.rlib"))
        })?;
        fs::write(folder.join("libnikola_lang.rlib"), language)?;
        fs::write(folder.join("nikola.rs"), STAND_IN)?;
        std::os::unix::fs::symlink(
            &self.macros,
            folder.join(self.macros.file_name().expect("it is a file")),
        )?;
        let mut macros = OsStr::new("--extern=nikola_macros=").to_owned();
        macros.push(&self.macros);
        let source = ["--extern=nikola_lang=libnikola_lang.rlib", "nikola.rs"];
        self.run_on_our_own(self.command(folder).args(library).arg(macros).args(source))?;
        run(self.command(folder).args(&self.settings).args([
            "--extern=nikola=libnikola.rlib",
            "-o",
            "helper",
            file,
        ]))
    }

    fn command(&self, folder: &Path) -> Command {
        let mut command = Command::new(&self.path);
        command.args([
            "--cap-lints=allow",
            "--error-format=short",
            "--color=never",
            "-Ldependency=.",
        ]);
        command.current_dir(folder).env("TMPDIR", folder).stdin(Stdio::null());
        // These name descriptors that it does not inherit.
        command.env_remove("CARGO_MAKEFLAGS").env_remove("MAKEFLAGS").env_remove("MFLAGS");
        command
    }

    fn run_on_our_own(&self, command: &mut Command) -> io::Result<()> {
        run(command)?.map_err(|Refusal(said)| {
            io::Error::other(format!("{:?} said: {said:.2000}", self.path))
        })
    }
}

fn run(command: &mut Command) -> io::Result<Result<(), Refusal>> {
    let output = command.output()?;
    let said =
        || Refusal(format!("{}[{}]", String::from_utf8_lossy(&output.stderr), output.status));
    Ok(output.status.success().then_some(()).ok_or_else(said))
}

#[cfg(test)]
mod tests {
    fn settings(arguments: &str) -> String {
        super::settings(arguments.split(' ').map(String::from)).join(" ")
    }

    #[test]
    fn settings_are_found_in_either_spelling() {
        let found =
            settings("rustc --edition 2021 --cfg a=\"b\" --check-cfg cfg(c) --cfg=d -Cdebuginfo=2");
        assert_eq!(found, "--edition=2021 --cfg=a=\"b\" --cfg=d");
    }

    #[test]
    fn optimising_turns_debug_assertions_off_unless_they_are_asked_for() {
        assert_eq!(settings("-C opt-level=0"), "");
        let found = settings("-C debug-assertions=on -Copt-level=3");
        assert_eq!(found, "-Cdebug-assertions=off -Cdebug-assertions=on");
    }
}
