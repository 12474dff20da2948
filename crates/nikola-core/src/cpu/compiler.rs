//! Finding and running the C compiler.

use super::Isa;
use super::source::Source;
use crate::cache::in_scratch_folder;
use crate::tool::{Tool, excerpt, run};
use nikola_lang::{Error, ErrorKind, Result};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::{fs, io, thread};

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
pub struct Compiler(Tool);

/// Flags that make a program call out, and the C that it then calls, which is built without them.
#[derive(Clone, Copy)]
pub struct Instrumentation<'a> {
    pub flags: &'a [&'a str],
    pub library: &'a str,
}

fn unavailable(message: String) -> Error {
    Error::new(ErrorKind::Unavailable, message)
}

impl Compiler {
    pub fn find(name: &OsStr) -> Result<Self> {
        let missing =
            |why| unavailable(format!("`Cpu` needs a C compiler, and {why}. {HOW_TO_GET_ONE}"));
        Tool::find(name).map(Self).map_err(missing)
    }

    /// What tells it from any other compiler.
    pub fn identity(&self) -> [&str; 2] {
        self.0.identity()
    }

    pub fn is_gcc(&self) -> bool {
        self.0.is_gcc()
    }

    /// The shared library that `source` compiles to.
    pub fn build(
        &self,
        source: &Source,
        isa: Isa,
        instrumentation: Option<Instrumentation>,
    ) -> Result<Vec<u8>> {
        let units =
            source.units(thread::available_parallelism().map_or(1, |cores| cores.get().min(8)));
        let built = in_scratch_folder(|folder| self.build_in(folder, &units, isa, instrumentation));
        let name = self.0.path.display();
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
        instrumentation: Option<Instrumentation>,
    ) -> io::Result<Result<Vec<u8>, Output>> {
        let command = |kind: &str, output: &Path| {
            let mut command = Command::new(&self.0.path);
            command.args(COMPILER_FLAGS).args(isa.flags()).env("TMPDIR", folder);
            command.args(if self.0.is_gcc() { QUICK_GCC_FLAGS } else { &[] });
            command.args(["-pipe", kind, "-o"]).arg(output);
            command
        };
        let mut inputs: Vec<_> =
            (0..units.len()).map(|unit| folder.join(format!("program{unit}.c"))).collect();
        inputs.iter().zip(units).try_for_each(|(path, unit)| fs::write(path, unit))?;
        if units.len() > 1 || instrumentation.is_some() {
            let start = |input: &PathBuf| {
                command("-c", &input.with_extension("o"))
                    .args(instrumentation.map_or(&[][..], |it| it.flags))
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
        if let Some(Instrumentation { library, .. }) = instrumentation {
            fs::write(inputs.push_mut(folder.join("library.c")), library)?;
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
