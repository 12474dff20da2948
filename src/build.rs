//! Compiles programs from a build script, where they may use other crates and read files.
//!
//! ```no_run
//! // build.rs
//! use nikola::prelude::*;
//!
//! fn main() -> Result<(), Box<dyn std::error::Error>> {
//!     println!("cargo::rerun-if-changed=gain.txt");
//!     let gain: f32 = std::fs::read_to_string("gain.txt")?.trim().parse()?;
//!     nikola::build::Module::new("kernels").cpu("amplify", |xs: Vector<_, f32>| xs * gain)?.write()?;
//!     Ok(())
//! }
//! ```
//!
//! The crate then has `include!(concat!(env!("OUT_DIR"), "/kernels.rs"));`, and loads the program
//! with `kernels::cpu::amplify(&Cpu::new()?)?`.

use crate::{Cpu, Cuda, Device, Error, ErrorKind, Fpga, Math, Program, Result, Target};
use nikola_core::ahead::{USUAL_ARCHITECTURE, refusal_of_other_platforms, store};
use nikola_core::backend::Options;
use nikola_core::reify::reify;
use nikola_lang::at_caller;
use std::panic::Location;
use std::path::Path;
use std::{env, fmt, fs};

/// A Rust module of precompiled programs, laid out as `precompile` lays out its own.
///
/// A derived struct in a program's signature must be in scope, under its own name, where the module
/// is included.
#[must_use = "nothing is written until `write`"]
pub struct Module {
    name: String,
    options: Options,
    architecture: Option<u32>,
    entries: Vec<Entry>,
}

struct Entry {
    /// The name of its target's tag.
    target: &'static str,
    name: String,
    signature: String,
    stored: Vec<u8>,
}

impl Module {
    /// An empty module, whose file will be `name.rs`.
    pub fn new(name: &str) -> Self {
        Self {
            name: name.into(),
            options: Options::default(),
            architecture: None,
            entries: Vec::new(),
        }
    }

    /// Sets the math mode of the programs that are added from now on.
    pub fn with_math(mut self, math: Math) -> Self {
        self.options.math = math;
        self
    }

    /// Sets the oldest GPU that the programs which are added from now on will run on: 75, for
    /// compute capability 7.5, unless this says otherwise.
    pub fn with_architecture(self, architecture: u32) -> Self {
        Self { architecture: Some(architecture), ..self }
    }

    /// As [`Device::with_lanes`], for the designs that are added from now on.
    pub fn with_lanes(mut self, lanes: usize) -> Self {
        self.options.lanes = lanes;
        self
    }

    /// As [`Device::with_max_width`], for the designs that are added from now on.
    pub fn with_max_width(mut self, elements: usize) -> Self {
        self.options.max_width = Some(elements);
        self
    }

    /// As [`Device::with_max_length`], for the designs that are added from now on.
    pub fn with_max_length(mut self, elements: usize) -> Self {
        self.options.max_length = Some(elements);
        self
    }

    /// Compiles `program` as `cpu::name`. This needs a C compiler.
    #[track_caller]
    pub fn cpu<Args>(self, name: &str, program: impl Program<Cpu, Args>) -> Result<Self> {
        self.add("Cpu", &Cpu::new()?, name, program)
    }

    /// Compiles `program` as `cuda::name`. This needs NVRTC, but no GPU.
    #[track_caller]
    pub fn cuda<Args>(self, name: &str, program: impl Program<Cuda, Args>) -> Result<Self> {
        let device = Cuda::offline(self.architecture.unwrap_or(USUAL_ARCHITECTURE))?;
        self.add("Cuda", &device, name, program)
    }

    /// Compiles `program` as `fpga::name`. This needs no tool.
    #[track_caller]
    pub fn fpga<Args>(self, name: &str, program: impl Program<Fpga, Args>) -> Result<Self> {
        self.add("Fpga", &Fpga::new()?, name, program)
    }

    #[track_caller]
    fn add<B: Target, Args, P: Program<B, Args>>(
        mut self,
        target: &'static str,
        device: &Device<B>,
        name: &str,
        program: P,
    ) -> Result<Self> {
        let site = Location::caller().into();
        at_caller(|| {
            check_name(name)?;
            if self.entries.iter().any(|entry| (entry.target, &*entry.name) == (target, name)) {
                let message = format!("the module already has a program `{name}` for `{target}`");
                return Err(Error::new(ErrorKind::Program, message));
            }
            let backend = device.backend.ahead_of_time().expect("this target stores programs");
            let stored = store(backend, reify(&program.trace(site)?), &self.options)?;
            let signature = spell(std::any::type_name::<P::Sig>());
            self.entries.push(Entry { target, name: name.into(), signature, stored });
            Ok(self)
        })
    }

    /// Writes `name.rs`, and the code that it includes, to the build script's `OUT_DIR`.
    #[track_caller]
    pub fn write(self) -> Result<()> {
        at_caller(|| {
            check_name(&self.name)?;
            let message = "OUT_DIR is not set: `nikola::build` is for build scripts";
            let folder = env::var_os("OUT_DIR")
                .ok_or_else(|| Error::new(ErrorKind::Unavailable, message))?;
            let write = |file: String, bytes: &[u8]| {
                let path = Path::new(&folder).join(file);
                fs::write(&path, bytes).map_err(|why| {
                    Error::new(ErrorKind::Io, format!("cannot write {path:?}: {why}"))
                })
            };
            for (number, entry) in self.entries.iter().enumerate() {
                write(self.code_file(number), &entry.stored)?;
            }
            write(format!("{}.rs", self.name), self.rust().as_bytes())
        })
    }

    fn code_file(&self, number: usize) -> String {
        format!("{}.{number}.bin", self.name)
    }

    fn rust(&self) -> String {
        let glob = "#[allow(unused_imports, clippy::wildcard_imports)]\nuse super::*;\n";
        let mut text =
            format!("/// Programs that nikola compiled.\npub mod r#{} {{\n{glob}", self.name);
        for target in ["Cpu", "Cuda", "Fpga"] {
            let preamble =
                if target == "Cpu" { refusal_of_other_platforms() } else { String::new() };
            let entries =
                self.entries.iter().enumerate().filter(|(_, entry)| entry.target == target);
            let loader = |(number, Entry { name, signature, .. }): (usize, &Entry)| {
                format!(
                    "::nikola::__loader!(#[doc = \"Loads `{name}` on `device`.\"] r#{name}, {target}, \
                     {signature}, ::core::include_bytes!({:?}));\n",
                    self.code_file(number)
                )
            };
            let (module, loaders) =
                (target.to_lowercase(), entries.map(loader).collect::<String>());
            if !loaders.is_empty() {
                text += &format!(
                    "/// For `{target}`.\npub mod {module} {{\n{glob}{preamble}{loaders}}}\n"
                );
            }
        }
        text + "}\n"
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Module").field("name", &self.name).finish_non_exhaustive()
    }
}

fn check_name(name: &str) -> Result<()> {
    let is_word = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        && name.starts_with(|c: char| !c.is_ascii_digit());
    if is_word && !["_", "crate", "self", "Self", "super"].contains(&name) {
        return Ok(());
    }
    let message = format!("{name:?} cannot name a Rust item: use ASCII letters, digits and `_`");
    Err(Error::new(ErrorKind::Program, message))
}

/// A type's name as the crate can write it, where the build script's paths mean nothing.
fn spell(type_name: &str) -> String {
    let is_in_path = |c: char| c.is_alphanumeric() || "_:{}".contains(c);
    let shorten = |piece: &str| match piece.rsplit_once("::") {
        Some((path, name)) if path.starts_with("nikola_lang::") => format!("::nikola::{name}"),
        Some((_, name)) => name.into(),
        None => piece.into(),
    };
    type_name.split_inclusive(|c| !is_in_path(c)).map(shorten).collect()
}
