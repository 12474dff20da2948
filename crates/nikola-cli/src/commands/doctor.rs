//! `nikola doctor`.

use crate::failure::{Result, Status};
use crate::program::Program;
use crate::report::Report;
use crate::targets::{Settings, Target};
use nikola::AnyArray;
use nikola_core::export::{self, Entry, Files, c};
use nikola_core::ir::Function;
use nikola_cuda::CudaBackend;
use serde_json::{Value, json};

#[derive(clap::Args)]
#[command(after_help = "It succeeds whatever is missing, unless that was asked for.

Examples:
  nikola doctor
  nikola doctor --target cuda   # fails unless a program runs on the GPU")]
pub struct Doctor {
    /// Tries only these targets, and fails unless each works
    #[arg(short, long, value_enum, value_delimiter = ',', ignore_case = true)]
    target: Vec<Target>,
}

const PROBE: &str = "nikola 1
fn(xs: i32[]) {
  ys = sweep i in extent(xs, 0) { yield xs[i] * 3 + 1 } -> store
  return ys
}";

/// Compiles and runs the probe, and says what it ran on.
fn try_target(target: Target, probe: &Function) -> Result<String> {
    let built = Settings::default().build(target, probe)?;
    let results = built.load()?.call(&[&AnyArray::new(&[3], &[1, -2, 7])?], None)?;
    if results[0].as_slice::<i32>()? != [4, -5, 22] {
        return Err(Status::Bug.because("it ran a program, and gave the wrong answer"));
    }
    let heading = built.artifact.explanation.lines().next().unwrap_or_default();
    Ok(match target {
        Target::Cpu => heading.trim_start_matches("CPU: ").trim_end_matches(", Exact math").into(),
        Target::Cuda => nikola::Cuda::new()?.name(),
        Target::Fpga => "simulated by Verilator".into(),
        Target::Interp => "needs no tool".into(),
    })
}

fn try_ptx(probe: &Function) -> Result<String> {
    let settings = Settings::default();
    let backend = CudaBackend::offline(settings.architecture()?)?;
    let source = settings.translate(Target::Cuda, probe)?.artifact.source;
    backend.nvrtc()?.ptx(&source, backend.architecture)?;
    Ok("by NVRTC".into())
}

fn try_clang(
    probe: &Function,
    translate: fn(&Files, &[&str]) -> nikola::Result<String>,
) -> Result<String> {
    let settings = export::Settings { name: "probe".into(), ..Default::default() };
    translate(&c::files(probe, &Entry::new(probe, &[], &settings)?, Some(16))?, &[])?;
    Ok("by clang".into())
}

fn describe(prefix: &str, name: &str, outcome: &Result<String>, report: &mut Report) -> Value {
    let (verdict, detail) = match outcome {
        Ok(detail) => ("works", detail),
        Err(why) => ("does not work", &why.message),
    };
    report.line(format!("{:11} {verdict}: {detail}", format!("{prefix}{name}")));
    json!({ "name": name, "works": outcome.is_ok(), "detail": detail })
}

impl Doctor {
    pub fn run(&self, report: &mut Report) -> Result<()> {
        let probe = &Program::parse(PROBE, "probe.nk")?.function;
        let mut targets = Vec::new();
        for &target in if self.target.is_empty() { &Target::ALL[..] } else { &self.target } {
            let outcome = try_target(target, probe);
            targets.push(describe("", target.name(), &outcome, report));
            if outcome.is_err() && !self.target.is_empty() {
                report
                    .fail(Status::Unavailable.because(format!("{} does not work", target.name())));
            }
        }
        report.field("targets", targets);
        if self.target.is_empty() {
            let tried = crate::progress::during("trying NVRTC and clang", || {
                let [riscv, llvm] = [c::riscv_assembly, c::llvm_ir].map(|f| try_clang(probe, f));
                [("ptx", try_ptx(probe)), ("riscv", riscv), ("llvm", llvm)]
            });
            let formats = tried.map(|(name, outcome)| describe("emit ", name, &outcome, report));
            report.field("formats", formats.to_vec());
            report.line("emit ir, dot, c, cuda and verilog need no tool");
        }
        Ok(())
    }
}
