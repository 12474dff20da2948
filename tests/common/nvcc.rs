//! Builds exported CUDA programs with the real nvcc, for a GPU or for the emulated one.

use super::caller::{Signature, main_source};
use super::exported::output_of;
use rayon::prelude::*;
use std::env::var_os;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use tempfile::TempDir;

/// The library of the emulated GPU, if the tests run on that.
pub fn emulator() -> Option<OsString> {
    var_os("NIKOLA_EMULATED_GPU")
}

/// A folder of sources, and the objects that have been made of them.
pub struct Project {
    folder: TempDir,
    objects: Vec<PathBuf>,
}

impl Default for Project {
    fn default() -> Self {
        Self { folder: TempDir::new().unwrap(), objects: Vec::new() }
    }
}

impl Project {
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// That of the tests' own tools, or else of `CUDA_HOME`, its usual place, or the `PATH`.
    pub fn nvcc(&self) -> Command {
        let homes =
            [var_os("NIKOLA_CUDA_TOOLS"), var_os("CUDA_HOME"), Some("/usr/local/cuda".into())];
        let mut homes = homes.into_iter().flatten().map(PathBuf::from);
        let home = homes.find(|home| home.join("bin/nvcc").exists());
        let mut nvcc =
            Command::new(home.as_ref().map_or("nvcc".into(), |home| home.join("bin/nvcc")));
        // Python's packages have the libraries where nvcc does not look.
        nvcc.args(home.map(|home| format!("-L{}/lib", home.display())));
        nvcc.current_dir(self.folder());
        nvcc
    }

    /// Compiles files of the folder. With the pinned nvcc, any warning fails.
    pub fn compile(&mut self, files: &[impl AsRef<Path> + Sync]) {
        let flags: &[_] = match emulator() {
            Some(_) => {
                &["-arch=sm_90", "-no-compress", "-Werror=all-warnings", "-Xcompiler=-Wall,-Wextra"]
            }
            None => &["-arch=native"],
        };
        files.par_iter().for_each(|file| {
            output_of(self.nvcc().args(flags).arg("-c").arg(file.as_ref()));
        });
        self.objects.extend(files.iter().map(|file| file.as_ref().with_extension("o")));
    }

    pub fn add(&mut self, file: &str, text: &str) {
        std::fs::write(self.folder().join(file), text).unwrap();
        self.compile(&[file]);
    }

    fn link_as(&self, name: &str, runtime: &[OsString]) -> Command {
        let mut nvcc = self.nvcc();
        output_of(nvcc.args(["-nodlink", "-o", name]).args(&self.objects).args(runtime));
        let mut program = Command::new(self.folder().join(name));
        program.current_dir(self.folder());
        program
    }

    /// The command that runs it on NVIDIA's own runtime.
    pub fn link_for_hardware(&self) -> Command {
        self.link_as("on_hardware", &[])
    }

    /// The command that runs it on the GPU that the tests have.
    pub fn link(&self) -> Command {
        let on_hardware = self.link_for_hardware();
        let emulated = |library| {
            self.link_as("emulated", &["-cudart=none".into(), "-Xlinker".into(), library])
        };
        emulator().map_or(on_hardware, emulated)
    }

    /// Builds the `.cu` files of `programs`, with a C `main` for `caller::run`.
    pub fn link_caller(&mut self, programs: &[Signature]) -> Command {
        let files: Vec<_> = programs.iter().map(|program| format!("{}.cu", program.name)).collect();
        self.compile(&files);
        self.add("main.c", &main_source(programs));
        self.link()
    }
}
