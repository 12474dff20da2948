//! Builds the model of a design as a shared library, through the disk cache.

use super::lock;
use crate::design::TOP;
use crate::ports::{INTERRUPT, Port};
use nikola_core::cache::{self, in_scratch_folder};
use nikola_core::tool::{self, Tool, excerpt};
use nikola_lang::{Error, ErrorKind, Result};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::{fs, io};

const MODEL: &str = include_str!("model.cpp");
const RUNTIME: &str = include_str!("runtime.cpp");
const HEADER: &str = "#include \"verilated.h\"\n";

/// Precompiling the header takes as long as three small models, and then saves most of each one's time.
const MODELS_BEFORE_PRECOMPILING: usize = 2;

/// What is unknown in the Verilog is random in the model. Warnings vary with Verilator's version.
const VERILATOR_FLAGS: &[&str] = &[
    "--cc",
    "--prefix",
    "Vcore",
    "--x-assign",
    "unique",
    "--x-initial",
    "unique",
    "-Wno-fatal",
    "-Wno-lint",
    "-Wno-style",
    // These are for users' own modules.
    "--no-timing",
    "-Werror-MODDUP",
    "-Werror-INFINITELOOP",
];

/// Lines of memory are copied by a call, not word by word. That halves the time to build a shell.
const KERNEL_FLAGS: &[&str] = &["--expand-limit", "15"];

/// `-O1` takes nearly twice as long to build a large model, which then runs several times as fast.
const OPTIMISATION: &str = if cfg!(debug_assertions) { "-O0" } else { "-O1" };

const COMPILER_FLAGS: &[&str] = &[
    "-std=gnu++17",
    OPTIMISATION,
    "-w",
    "-pipe",
    "-fPIC",
    "-fvisibility=hidden",
    "-pthread",
    "-DVL_TIME_CONTEXT",
];

const HOW_TO_GET_VERILATOR: &str = "Install version 5 (`apt install verilator`, `dnf install verilator` \
                                    or `brew install verilator`), or name one in NIKOLA_VERILATOR";
const HOW_TO_GET_A_COMPILER: &str = "Install g++ or clang++ (`apt install g++`, `dnf install gcc-c++`, or \
                                     on macOS `xcode-select --install`), or name one in NIKOLA_CXX";

pub type Key = [u8; 32];

pub struct Verilator {
    verilator: Tool,
    compiler: Tool,
}

/// All that goes into one model.
pub struct Recipe<'a> {
    tools: &'a Verilator,
    verilog: &'a str,
    wrapper: String,
    more_flags: &'static [&'static str],
}

fn unavailable(message: String) -> Error {
    Error::new(ErrorKind::Unavailable, message)
}

/// What a command prints, or else its complaint.
type Answer<T> = io::Result<Result<T, String>>;

fn answer_of(command: &mut Command) -> Answer<Vec<u8>> {
    let answer = tool::run(command)?;
    Ok(if answer.status.success() { Ok(answer.stdout) } else { Err(excerpt(&answer)) })
}

fn in_folder<T>(task: impl FnMut(&Path) -> io::Result<Result<T>>) -> Result<T> {
    in_scratch_folder(task)
        .map_err(|why| unavailable(format!("cannot build a model in a temporary folder: {why}")))?
}

impl Verilator {
    pub fn find() -> Result<Self> {
        let missing = |what: &str, why: String, advice: &str| {
            unavailable(format!("calling an `Fpga` program needs {what}, and {why}. {advice}"))
        };
        let verilator = Tool::find(&tool::chosen("NIKOLA_VERILATOR", "verilator"))
            .and_then(check_version)
            .map_err(|why| missing("Verilator", why, HOW_TO_GET_VERILATOR))?;
        let compiler = Tool::find(&tool::chosen("NIKOLA_CXX", "c++"))
            .map_err(|why| missing("a C++ compiler", why, HOW_TO_GET_A_COMPILER))?;
        Ok(Self { verilator, compiler })
    }

    pub fn recipe<'a>(&'a self, verilog: &'a str, ports: &[Port]) -> Recipe<'a> {
        let member = |Port { name, .. }: &Port| {
            format!(" PORT({}{name})", if name == INTERRUPT { "__SYM__" } else { "" })
        };
        let list: String = ports.iter().map(member).collect();
        let wrapper = format!("#define NIKOLA_PORTS{list}\n{MODEL}");
        let is_kernel = ports.iter().any(|port| port.name == INTERRUPT);
        Recipe {
            tools: self,
            verilog,
            wrapper,
            more_flags: if is_kernel { KERNEL_FLAGS } else { &[] },
        }
    }

    /// The ports of `module` with these parameters, or else Verilator's complaint.
    pub fn ports_of(
        &self,
        verilog: &str,
        module: &str,
        parameters: &[(String, i32)],
    ) -> Result<Result<Vec<Port>, String>> {
        in_folder(|folder| {
            fs::write(folder.join("core.v"), verilog)?;
            let mut command = Command::new(&self.verilator.path);
            command.current_dir(folder).args(VERILATOR_FLAGS);
            command.args(parameters.iter().map(|(name, value)| format!("-G{name}={value}")));
            command.args(["--top-module", module, "--Mdir", ".", "core.v"]);
            if let Err(complaint) = answer_of(&mut command)? {
                return Ok(Ok(Err(complaint)));
            }
            let header = fs::read_to_string(folder.join("Vcore.h"))?;
            Ok(Ok(Ok(header.lines().filter_map(declared_port).collect())))
        })
    }

    fn identity(&self) -> Vec<&str> {
        [&self.verilator.identity(), &self.compiler.identity(), VERILATOR_FLAGS, COMPILER_FLAGS]
            .concat()
    }

    /// The folder of Verilator's headers and runtime.
    fn include_folder(&self) -> io::Result<PathBuf> {
        let answer =
            answer_of(Command::new(&self.verilator.path).args(["--getenv", "VERILATOR_ROOT"]))?;
        Ok(Path::new(String::from_utf8_lossy(&answer.map_err(io::Error::other)?).trim())
            .join("include"))
    }

    /// Compiles `text` as `unit.cpp` in `folder`, and gives what comes out.
    fn compile(&self, folder: &Path, text: &str, flags: &[&str]) -> io::Result<Result<Vec<u8>>> {
        fs::write(folder.join("unit.cpp"), text)?;
        let (mut command, include) = (Command::new(&self.compiler.path), self.include_folder()?);
        command.current_dir(folder).env("TMPDIR", folder).args(COMPILER_FLAGS);
        command.arg("-I").arg(&include).arg("-I").arg(include.join("vltstd"));
        Ok(match answer_of(command.args(["-o", "built"]).args(flags))? {
            Ok(_) => Ok(fs::read(folder.join("built"))?),
            Err(complaint) => Err(unavailable(format!(
                "`{}` could not build Verilator's C++. It must be g++ or clang++, with the C++ \
                 library's development files. It said: {complaint}",
                self.compiler.path.display()
            ))),
        })
    }

    /// The object file of the runtime.
    fn runtime(&self) -> Result<Arc<[u8]>> {
        static OBJECT: Memo = Memo(Mutex::new(None));
        let key = cache::key(RUNTIME, &self.identity());
        let build = || in_folder(|folder| self.compile(folder, RUNTIME, &["-c", "unit.cpp"]));
        OBJECT.get(key.into(), || cache::get_or_build(&key, build))
    }

    /// g++'s digest of [`HEADER`], for a process that builds many models. It is too large for the cache.
    fn precompiled_header(&self) -> Option<Arc<[u8]>> {
        static MODELS: AtomicUsize = AtomicUsize::new(0);
        static DIGEST: Memo = Memo(Mutex::new(None));
        if !self.compiler.is_gcc() || MODELS.fetch_add(1, Relaxed) < MODELS_BEFORE_PRECOMPILING {
            return None;
        }
        let build =
            || in_folder(|folder| self.compile(folder, HEADER, &["-x", "c++-header", "unit.cpp"]));
        DIGEST.get(cache::key(HEADER, &self.identity()).into(), build).ok()
    }
}

/// The last thing that was built. Threads wait for each other, since building takes seconds.
struct Memo(Mutex<Option<(Key, Arc<[u8]>)>>);

impl Memo {
    fn get(&self, key: Key, build: impl FnOnce() -> Result<Vec<u8>>) -> Result<Arc<[u8]>> {
        let mut last = lock(&self.0);
        match &*last {
            Some((known, bytes)) if *known == key => Ok(bytes.clone()),
            _ => Ok(last.insert((key, build()?.into())).1.clone()),
        }
    }
}

/// The port that a line such as `VL_IN16(&name,11,0);` declares.
fn declared_port(line: &str) -> Option<Port> {
    let (kind, rest) = line.trim().strip_prefix("VL_")?.split_once('(')?;
    let mut parts = rest.trim_end_matches([')', ';']).split(',');
    let name = parts.next()?.trim_start_matches('&').trim_start_matches("__SYM__").into();
    let [high, low] = [parts.next()?, parts.next()?].map(|bound| bound.parse::<i64>().ok());
    Some(Port { name, bits: high?.abs_diff(low?) as usize + 1, is_input: kind.starts_with("IN") })
}

fn check_version(verilator: Tool) -> Result<Tool, String> {
    let major = verilator.version.strip_prefix("Verilator ").and_then(|rest| rest.split_once('.'));
    match major.and_then(|(major, _)| major.parse::<u32>().ok()) {
        Some(5..) => Ok(verilator),
        _ => Err(format!(
            "`{}` says that it is {:?}",
            verilator.path.display(),
            verilator.version.lines().next().unwrap_or("")
        )),
    }
}

impl Recipe<'_> {
    pub fn key(&self) -> Key {
        let own = [&[&self.wrapper, RUNTIME], self.more_flags].concat();
        cache::key(self.verilog, &[self.tools.identity(), own].concat()).into()
    }

    pub fn library(&self) -> Result<Vec<u8>> {
        cache::get_or_build(&self.key().into(), || {
            let runtime = self.tools.runtime()?;
            in_folder(|folder| self.build_in(folder, &runtime))
        })
    }

    fn build_in(&self, folder: &Path, runtime: &[u8]) -> io::Result<Result<Vec<u8>>> {
        fs::write(folder.join("core.v"), self.verilog)?;
        fs::write(folder.join("runtime.o"), runtime)?;
        let mut command = Command::new(&self.tools.verilator.path);
        command.current_dir(folder).args(VERILATOR_FLAGS).args(self.more_flags);
        command.args(["--top-module", TOP, "--Mdir", ".", "core.v"]);
        if let Err(complaint) = answer_of(&mut command)? {
            let message = format!("Verilator refused the design: {complaint}");
            return Ok(Err(Error::new(ErrorKind::Internal, message)));
        }
        fs::write(folder.join("header.h"), HEADER)?;
        if let Some(digest) = self.tools.precompiled_header() {
            fs::write(folder.join("header.h.gch"), digest)?;
        }
        // One translation unit reads Verilator's headers once, and needs no `make`.
        let mut unit = String::from("#include \"header.h\"\n");
        for entry in fs::read_dir(folder)? {
            let name = entry?.file_name().to_string_lossy().into_owned();
            if name.ends_with(".cpp") {
                unit += &format!("#include \"{name}\"\n");
            }
        }
        let mut flags = vec!["-shared", "-s", "unit.cpp", "runtime.o"];
        if cfg!(target_os = "linux") {
            // A missing symbol would otherwise end the process when it is first used.
            flags.push("-Wl,-z,defs");
            flags.extend((!self.tools.compiler.is_gcc()).then_some("-latomic"));
        }
        self.tools.compile(folder, &(unit + &self.wrapper), &flags)
    }
}
