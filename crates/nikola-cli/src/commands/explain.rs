//! `nikola explain`.

use super::misses::CacheArgs;
use crate::failure::Result;
use crate::inputs::{MadeUpArgs, Missing, ProgramArgs};
use crate::program::Slot;
use crate::report::Report;
use crate::targets::{Settings, Target};
use nikola_rtl::host::CardPlan;
use serde_json::Value;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  nikola explain model.onnx                   # its inputs, outputs and kernels
  nikola explain model.onnx --target cuda --arch 90
  nikola explain model.onnx --fix axes=[0,2]
  nikola explain model.onnx --dim batch=1 --cache 256KB,8,64 --cache 4MB,8,64   # and their misses
  nikola explain model.onnx x.npy --target fpga --card   # and the predicted clocks")]
#[command(mut_group("MadeUpArgs", |group| group.requires("cache")))]
pub struct Explain {
    #[command(flatten)]
    program: ProgramArgs,
    /// The target. It need not be at hand
    #[arg(short, long, value_enum, default_value = "cpu", ignore_case = true)]
    target: Target,
    #[command(flatten)]
    caches: CacheArgs,
    #[command(flatten)]
    made_up: MadeUpArgs,
    #[command(flatten)]
    settings: Settings,
}

impl Explain {
    pub fn run(&self, report: &mut Report) -> Result<()> {
        self.settings.check(&[self.target])?;
        self.caches.check(self.target)?;
        let replays = self.caches.is_given();
        let missing = if replays { Missing::MakeUp(&self.made_up) } else { Missing::AllOrNone };
        let loaded = self.program.load(missing)?;
        if replays {
            loaded.describe(&self.made_up, report);
        }
        let program = &loaded.program;
        let built = self.settings.translate(self.target, &program.function)?;
        built.add_note(report);
        for (role, slots) in [("input", &program.inputs), ("output", &program.outputs)] {
            slots.iter().for_each(|slot| report.line(format!("{role} {slot}")));
            report.field(&format!("{role}s"), slots.iter().map(Slot::to_json).collect::<Value>());
        }
        report.line(format!("\n{}", built.artifact.explanation));
        report.field("target", self.target.name());
        report.field("explanation", &*built.artifact.explanation);
        if let (Some(card), Some(inputs)) = (CardPlan::of(&built.artifact), &loaded.inputs) {
            let arguments: Vec<_> = inputs.iter().map(|input| input.as_argument()).collect();
            let prediction = card.predict(&arguments)?;
            report.line(format!("for these inputs:\n{}", prediction.text));
            report.field("clocks", prediction.clocks);
        }
        self.caches.replay(&loaded, &self.settings, report)
    }
}
