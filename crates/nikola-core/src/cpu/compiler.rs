//! Finding and running the C compiler.

use super::Isa;
use super::source::Source;
use crate::cache::{self, in_scratch_folder};
use nikola_lang::{Error, ErrorKind, Result};
use std::ffi::OsStr;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::Mutex;
use std::{env, fs, io, thread};

/// Contraction would change results. `errno` would keep `sqrt` from being one instruction.
pub const COMPILER_FLAGS: &[&str] =
    &["-O2", "-std=gnu11", "-ffp-contract=off", "-fno-math-errno", "-fPIC", "-fvisibility=hidden"];

/// The code is explicit, so most of gcc's passes find nothing in it. With only these, it runs as
/// fast as under `-O2`, and builds in little over half the time.
const QUICK_GCC_FLAGS: &[&str] = &[
    "-O1",
    "-fexpensive-optimizations",
    "-fcaller-saves",
    "-fstrict-aliasing",
    "-falign-loops=64",
    "-freorder-blocks-algorithm=stc",
    "-fno-tree-pta",
    "-fno-tree-dse",
    "-fno-dse",
    "-fno-tree-dominator-opts",
    "-fno-tree-bit-ccp",
    "-fno-tree-slsr",
    "-fno-thread-jumps",
    "-fno-ipa-modref",
    "-fno-ipa-pure-const",
    "-fno-ipa-reference",
    "-fno-use-linker-plugin",
    "--param=ggc-min-heapsize=131072",
];

const HOW_TO_GET_ONE: &str = "Install gcc or clang (`apt install build-essential`, `dnf install gcc`, or on macOS \
                              `xcode-select --install`), or name one in NIKOLA_CC. `Interp` needs none";

#[derive(Clone)]
pub struct Compiler {
    path: PathBuf,
    /// The file's place, size and age.
    stamp: String,
    version: String,
}

fn unavailable(message: String) -> Error {
    Error::new(ErrorKind::Unavailable, message)
}

fn locate(name: &OsStr) -> Option<PathBuf> {
    let is_program = |path: &PathBuf| {
        fs::metadata(path).is_ok_and(|file| file.is_file() && file.mode() & 0o111 != 0)
    };
    let found = match Path::new(name).components().count() {
        1 => {
            env::split_paths(&env::var_os("PATH")?).map(|folder| folder.join(name)).find(is_program)
        }
        _ => Some(name.into()).filter(is_program),
    };
    std::path::absolute(found?).ok()
}

fn run(command: &mut Command) -> io::Result<Output> {
    command.stdin(Stdio::null()).output()
}

impl Compiler {
    pub fn find(name: &OsStr) -> Result<Self> {
        static KNOWN: Mutex<Vec<Compiler>> = Mutex::new(Vec::new());
        let missing = |why: &str| {
            unavailable(format!(
                "`Cpu` needs a C compiler, and `{}` {why}. {HOW_TO_GET_ONE}",
                name.display()
            ))
        };
        let path = locate(name).ok_or_else(|| missing("was not found"))?;
        let stamp =
            cache::stamp(&path).map_err(|why| missing(&format!("cannot be read ({why})")))?;

        let mut known = KNOWN.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        if let Some(compiler) = known.iter().find(|compiler| compiler.stamp == stamp) {
            return Ok(compiler.clone());
        }
        // The file may be a wrapper that stays the same while the compiler behind it changes.
        let answer = run(Command::new(&path).arg("--version"))
            .map_err(|why| missing(&format!("does not run ({why})")))?;
        if !answer.status.success() {
            return Err(missing(&format!("does not work ({})", excerpt(&answer))));
        }
        let compiler =
            Self { path, stamp, version: String::from_utf8_lossy(&answer.stdout).into() };
        known.push(compiler.clone());
        Ok(compiler)
    }

    /// What tells it from any other compiler.
    pub fn identity(&self) -> [&str; 2] {
        [&self.stamp, &self.version]
    }

    /// The shared library that `source` compiles to.
    pub fn build(&self, source: &Source, isa: Isa) -> Result<Vec<u8>> {
        let units =
            source.units(thread::available_parallelism().map_or(1, |cores| cores.get().min(8)));
        let built = in_scratch_folder(|folder| self.build_in(folder, &units, isa));
        let name = self.path.display();
        let built = built.map_err(|why| {
            unavailable(format!("cannot run `{name}` in a temporary folder: {why}"))
        })?;
        built.map_err(|answer| {
            let advice = "It must be gcc or clang, with the C library's development files";
            unavailable(format!(
                "`{name}` could not build the generated C. {advice}. It said: {}",
                excerpt(&answer)
            ))
        })
    }

    /// The library, or the answer of the command that failed.
    fn build_in(
        &self,
        folder: &Path,
        units: &[String],
        isa: Isa,
    ) -> io::Result<Result<Vec<u8>, Output>> {
        let command = |kind: &str, output: &Path| {
            let mut command = Command::new(&self.path);
            command.args(COMPILER_FLAGS).args(isa.flags()).env("TMPDIR", folder);
            command.args(if self.version.contains("Free Software Foundation") {
                QUICK_GCC_FLAGS
            } else {
                &[]
            });
            command.args(["-pipe", kind, "-o"]).arg(output);
            command
        };
        let mut inputs: Vec<_> =
            (0..units.len()).map(|unit| folder.join(format!("program{unit}.c"))).collect();
        inputs.iter().zip(units).try_for_each(|(path, unit)| fs::write(path, unit))?;
        if units.len() > 1 {
            let start = |input: &PathBuf| {
                command("-c", &input.with_extension("o"))
                    .arg(input)
                    .stdin(Stdio::null())
                    .stdout(Stdio::null())
                    .stderr(Stdio::piped())
                    .spawn()
            };
            let children: Vec<_> = inputs.iter().map(start).collect();
            // All must end before the folder goes.
            let answers: Vec<_> =
                children.into_iter().map(|child| child?.wait_with_output()).collect();
            for answer in answers {
                let answer = answer?;
                if !answer.status.success() {
                    return Ok(Err(answer));
                }
            }
            inputs.iter_mut().for_each(|input| _ = input.set_extension("o"));
        }
        let library = folder.join("program.so");
        let answer =
            run(command("-shared", &library).args(inputs).arg(library_flag(&units[0], isa)))?;
        Ok(if answer.status.success() { Ok(fs::read(library)?) } else { Err(answer) })
    }
}

/// Reading the C library's symbols doubles the time of a small build. On Linux, code that needs no
/// more than `memcpy` and its kin finds those in the process.
fn library_flag(source: &str, isa: Isa) -> &'static str {
    let needs_little = isa.has_fma() && !source.contains("__builtin_fmod");
    if cfg!(target_os = "linux") && needs_little { "-nostdlib" } else { "-lm" }
}

fn excerpt(answer: &Output) -> String {
    format!("{:.2000} [{}]", String::from_utf8_lossy(&answer.stderr).trim(), answer.status)
}
