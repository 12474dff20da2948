//! `nikola emit`.

mod delivery;
mod dot;
mod ir;
mod source;
mod verilog;

use crate::failure::{Result, Status};
use crate::inputs::{Loaded, Missing, ProgramArgs};
use crate::report::Report;
use crate::saving::Saving;
use crate::targets::{Settings, Target};
use delivery::Emitted;
use std::path::{Path, PathBuf};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    /// IR text, which `nikola run` takes
    Ir,
    /// The flow of arrays, for Graphviz
    Dot,
    /// A header and C that needs no Rust
    C,
    /// A header and CUDA C++ for nvcc, with the code that launches its kernels
    Cuda,
    /// The kernels as PTX. It needs NVRTC
    Ptx,
    /// A design with its description or layout, and a testbench if inputs are given
    Verilog,
    /// The C as RISC-V assembly. It needs clang
    Riscv,
    /// The C as LLVM IR. It needs clang
    Llvm,
}

impl Format {
    fn ending(self) -> &'static str {
        ["nk", "dot", "c", "cu", "ptx", "v", "s", "ll"][self as usize]
    }
}

#[derive(clap::Args)]
#[command(after_help = "Examples:
  nikola emit c model.onnx -o generated          # model.c, model.h and the weights
  nikola emit ir model.onnx --passes             # lists the passes, in order
  nikola emit ir model.onnx --after fuse -o fused.nk
  nikola emit dot model.onnx --after last | dot -Tsvg > model.svg
  nikola emit verilog fir.nk samples.npy --lanes 4 -o hardware
  nikola emit riscv model.onnx --fix axes=[1] --clang-flag=-DNIKOLA_NO_MALLOC -o generated")]
pub struct Emit {
    #[arg(value_enum, ignore_case = true)]
    format: Format,
    #[command(flatten)]
    program: ProgramArgs,
    /// A folder for the files, or the main file's own path [default: only print that file]
    #[arg(short, long, value_name = "PLACE")]
    output: Option<PathBuf>,
    /// Lets an output replace a file that is read
    #[arg(long)]
    overwrite_inputs: bool,
    /// The name of the function or module, and of its files [default: after the file]
    #[arg(long)]
    name: Option<String>,
    /// ir, dot: stop after this pass. NAME:2 is its second turn, and `last` is after all
    #[arg(long, value_name = "PASS")]
    after: Option<String>,
    /// ir, dot: only list the passes that the target runs on this program
    #[arg(long, conflicts_with_all = ["after", "output"])]
    passes: bool,
    /// ir, dot: whose passes those are [default: cpu]
    #[arg(short, long, value_enum, ignore_case = true)]
    target: Option<Target>,
    /// c, riscv, llvm: write code only for vectors of this size [default: each]
    #[arg(long, value_name = "BYTES", value_parser = ["16", "32", "64"])]
    vector_bytes: Option<String>,
    /// riscv, llvm: a further flag for clang
    #[arg(long, value_name = "FLAG", allow_hyphen_values = true)]
    clang_flag: Vec<String>,
    #[command(flatten)]
    settings: Settings,
}

fn looks_like_file(path: &Path) -> bool {
    let is_folder = path.is_dir() || path.to_string_lossy().ends_with('/');
    !is_folder && (path.extension().is_some() || path.exists() || path == "-")
}

impl Emit {
    fn target(&self) -> Target {
        match self.format {
            Format::Ir | Format::Dot => self.target.unwrap_or(Target::Cpu),
            Format::C | Format::Riscv | Format::Llvm => Target::Cpu,
            Format::Cuda | Format::Ptx => Target::Cuda,
            Format::Verilog => Target::Fpga,
        }
    }

    /// Refuses what the format would not heed.
    fn check(&self) -> Result<()> {
        let is_ir = matches!(self.format, Format::Ir | Format::Dot);
        let has_clang = matches!(self.format, Format::Riscv | Format::Llvm);
        let has_other_target = self.target.is_some_and(|target| target != self.target());
        let why = if !is_ir && (self.after.is_some() || self.passes || has_other_target) {
            "`--after`, `--passes` and `--target` are for ir and dot"
        } else if self.vector_bytes.is_some() && !has_clang && self.format != Format::C {
            "`--vector-bytes` is for c, riscv and llvm"
        } else if !self.clang_flag.is_empty() && !has_clang {
            "`--clang-flag` is for riscv and llvm"
        } else if self.format == Format::Verilog
            && self.output.as_deref().is_some_and(looks_like_file)
        {
            "a design is several files, so `--output` is a folder; end it with `/`"
        } else if self.main_file().is_none() && self.output.as_deref().is_some_and(looks_like_file)
        {
            &format!(
                "`--output` is a file that ends in `.{}`, or a folder; end a new folder with `/` if \
                 its name has a dot",
                self.format.ending()
            )
        } else {
            return self.settings.check(&[self.target()]);
        };
        Err(Status::Usage.because(why))
    }

    fn main_file(&self) -> Option<&Path> {
        let has_ending =
            |path: &Path| path.extension().is_some_and(|own| own == self.format.ending());
        self.output.as_deref().filter(|path| looks_like_file(path) && has_ending(path))
    }

    /// What the program is called, in a language that allows only some names.
    fn name(&self, check: impl Fn(&str) -> nikola::Result<()>) -> Result<String> {
        if let Some(name) = &self.name {
            return check(name).map(|()| name.clone()).map_err(|why| Status::Usage.because(why));
        }
        let file = self.main_file().unwrap_or(&self.program.program);
        let stem = file.file_stem().unwrap_or_default().to_string_lossy();
        Ok(crate::names::identifier(&stem, |name| check(name).is_ok()))
    }

    /// The same, where it names only files.
    fn stem(&self) -> String {
        let file = self.main_file().unwrap_or(&self.program.program);
        let stem = file.file_stem().unwrap_or_default().to_string_lossy();
        crate::names::file_stems(&[self.name.as_deref().unwrap_or(&stem)]).remove(0)
    }

    fn ptx(&self, loaded: &Loaded) -> Result<Emitted> {
        let backend = nikola_cuda::CudaBackend::offline(self.settings.architecture()?)?;
        let nvrtc = backend.nvrtc()?;
        let source =
            self.settings.translate(Target::Cuda, &loaded.program.function)?.artifact.source;
        let ptx =
            crate::progress::during("running NVRTC", || nvrtc.ptx(&source, backend.architecture));
        Ok(Emitted::new(self.stem(), ptx?))
    }

    pub fn run(&self, report: &mut Report) -> Result<()> {
        self.check()?;
        let loaded = self.program.load(Missing::AllOrNone)?;
        if self.passes {
            return self.list_passes(&loaded.program, report);
        }
        let emitted = match self.format {
            Format::Ir => ir::emit(self.stem(), &self.after_pass(&loaded.program)?),
            Format::Dot => {
                Emitted::new(self.stem(), dot::graph(&self.after_pass(&loaded.program)?))
            }
            Format::Ptx => self.ptx(&loaded)?,
            Format::Verilog => self.verilog(&loaded, report)?,
            Format::C | Format::Cuda | Format::Riscv | Format::Llvm => {
                self.source(&loaded.program)?
            }
        };
        let Some(output) = &self.output else {
            emitted.print(report);
            return Ok(());
        };
        let saving = Saving::protecting(if self.overwrite_inputs { &[] } else { &loaded.files });
        let (folder, main) = match self.main_file() {
            Some(file) => (file.parent().unwrap_or(output), crate::saving::followed(file)),
            None => (&**output, output.join(format!("{}.{}", emitted.name, self.format.ending()))),
        };
        emitted.save(saving, folder, &main, report)
    }
}
