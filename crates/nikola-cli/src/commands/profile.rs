//! `nikola profile`.

use super::misses::CacheArgs;
use crate::failure::Result;
use crate::inputs::{MadeUpArgs, Missing, ProgramArgs};
use crate::report::Report;
use crate::targets::{Settings, Target};
use nikola::{KernelTime, Profile};
use nikola_core::profile::Stopwatch;
use nikola_rtl::host::CardPlan;
use serde_json::{Value, json};
use std::time::Instant;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  nikola profile model.onnx inputs.npz
  nikola profile model.onnx --dim batch=8 --threads 1   # with inputs that are made up
  nikola profile blur.nk --shape image=1080,1920 --runs 20 --json
  nikola profile model.onnx inputs.npz --cache 1MB,16,64   # and each kernel's misses")]
pub struct ProfileCommand {
    #[command(flatten)]
    program: ProgramArgs,
    /// Where it runs
    #[arg(short, long, value_enum, default_value = "cpu", ignore_case = true)]
    target: Target,
    /// How many runs to time. It shows the median one [default: 5; on fpga and interp, 1]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=100_000))]
    runs: Option<u32>,
    #[command(flatten)]
    caches: CacheArgs,
    #[command(flatten)]
    made_up: MadeUpArgs,
    #[command(flatten)]
    settings: Settings,
}

fn kernel_json(kernel: &KernelTime) -> Value {
    let (line, seconds) = (kernel.line(), kernel.time().as_secs_f64());
    json!({ "file": kernel.file(), "line": line, "runs": kernel.runs(), "seconds": seconds })
}

impl ProfileCommand {
    pub fn run(&self, report: &mut Report) -> Result<()> {
        self.settings.check(&[self.target])?;
        self.caches.check(self.target)?;
        let loaded = self.program.load(Missing::MakeUp(&self.made_up))?;
        loaded.describe(&self.made_up, report);
        let started = Instant::now();
        let built = self.settings.build(self.target, &loaded.program.function)?;
        let (runner, inputs) = (built.load()?, loaded.arguments());
        let compile_seconds = started.elapsed().as_secs_f64();
        built.add_note(report);

        // A first call pays for cold caches, for starting threads, or for building a simulator.
        if self.target != Target::Interp {
            runner.call(&inputs, None)?;
        }
        let is_slow = matches!(self.target, Target::Fpga | Target::Interp);
        let runs = self.runs.unwrap_or(if is_slow { 1 } else { 5 });
        let time = |_| {
            let mut stopwatch = Stopwatch::start();
            let results = runner.call(&inputs, Some(&mut stopwatch));
            let profile = stopwatch.stop(&built.artifact.interface.sites);
            results.map(|_| profile)
        };
        let mut profiles = (0..runs).map(time).collect::<Result<Vec<_>>>()?;
        profiles.sort_by_key(Profile::total);
        let median = &profiles[(profiles.len() - 1) / 2];

        let name = self.target.name();
        report
            .line(format!("{name}: ready in {compile_seconds:.3} s; the median of {runs} run(s):"));
        report.line(median);
        report.field("target", name);
        report.field("compile_seconds", compile_seconds);
        report.field("runs", runs);
        report.field("seconds", median.total().as_secs_f64());
        report.field("kernels", median.kernels().iter().map(kernel_json).collect::<Value>());
        if self.target == Target::Fpga {
            report.note("these are the times of a simulation, and not of hardware");
        }
        if let Some(job) = CardPlan::of(&built.artifact).and_then(CardPlan::last_job) {
            report.line(format!("the kernel took {} clocks", job.report.clocks));
            report.field("clocks", job.report.clocks);
        }
        self.caches.replay(&loaded, &self.settings, report)
    }
}
