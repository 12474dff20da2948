//! The targets and their settings.

mod built;

use crate::failure::{Result, Status};
use nikola::{AnyTarget, Card, Cpu, Cuda, Device, Fpga, Interp, Math};
use nikola_core::ahead::USUAL_ARCHITECTURE;

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Target {
    /// This machine's processor
    Cpu,
    /// An NVIDIA GPU
    Cuda,
    /// A hardware design, simulated by Verilator
    Fpga,
    /// The interpreter, which is slow, and defines the results
    Interp,
}

impl Target {
    pub const ALL: [Self; 4] = [Self::Interp, Self::Cpu, Self::Cuda, Self::Fpga];

    pub fn name(self) -> &'static str {
        ["cpu", "cuda", "fpga", "interp"][self as usize]
    }
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum MathMode {
    /// The same bits on every target
    #[default]
    Exact,
    /// Multiplies and adds may be fused, and sums regrouped
    Fast,
}

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Settings of the targets")]
pub struct Settings {
    /// How much freedom the compiler has with floats
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    math: MathMode,
    /// cpu: the number of threads [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// cuda: which GPU, from 0
    #[arg(long, value_name = "N")]
    gpu: Option<usize>,
    /// cuda: generate code for this architecture, such as 90, with no GPU
    #[arg(long, value_name = "N", conflicts_with = "gpu")]
    arch: Option<u32>,
    /// fpga: elements a clock: 1, 2, 4 … 64 [default: 1]
    #[arg(long, value_name = "N", value_parser = lanes)]
    lanes: Option<usize>,
    /// fpga: the longest row that a line buffer holds [default: 2048]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1 << 24))]
    max_width: Option<u32>,
    /// fpga: the most elements of an array that is kept on the chip [default: 4096]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1 << 24))]
    max_length: Option<u32>,
    /// fpga: only a streaming core [default: a core, or else a kernel for a card]
    #[arg(long, conflicts_with = "CardArgs")]
    core: bool,
    #[command(flatten)]
    card: CardArgs,
}

#[derive(clap::Args, Default, PartialEq)]
struct CardArgs {
    /// fpga: a whole kernel, for a card with memory. The next four imply it
    #[arg(long)]
    card: bool,
    /// The card's channels of DDR4, from 1 to 8 [default: 4]
    #[arg(long, value_name = "N")]
    channels: Option<usize>,
    /// The bytes of a channel [default: 4 GiB]
    #[arg(long, value_name = "N")]
    channel_bytes: Option<u64>,
    /// The data bytes in a beat: 64 or 72 [default: 64]
    #[arg(long, value_name = "N")]
    beat_bytes: Option<usize>,
    /// The lines of 64 bytes on one channel before the next takes over [default: 512]
    #[arg(long, value_name = "N")]
    granule_lines: Option<usize>,
}

fn lanes(text: &str) -> Result<usize, &'static str> {
    let lanes = text.parse().ok().filter(|lanes: &usize| lanes.is_power_of_two() && *lanes <= 64);
    lanes.ok_or("a design has 1, 2, 4, 8, 16, 32 or 64 lanes")
}

impl CardArgs {
    fn is_given(&self) -> bool {
        *self != Self::default()
    }

    fn card(&self) -> Card {
        let usual = Card::new();
        usual
            .with_channels(self.channels.unwrap_or(usual.channels()))
            .with_channel_bytes(self.channel_bytes.unwrap_or(usual.channel_bytes()))
            .with_beat_bytes(self.beat_bytes.unwrap_or(usual.beat_bytes()))
            .with_granule_lines(self.granule_lines.unwrap_or(usual.granule_lines()))
    }
}

impl Settings {
    pub fn math(&self) -> Math {
        if self.math == MathMode::Fast { Math::Fast } else { Math::Exact }
    }

    /// Refuses a setting that none of `targets` would heed.
    pub fn check(&self, targets: &[Target]) -> Result<()> {
        let settings = [
            ("--threads", Target::Cpu, self.threads.is_some()),
            ("--gpu", Target::Cuda, self.gpu.is_some()),
            ("--arch", Target::Cuda, self.arch.is_some()),
            ("--lanes", Target::Fpga, self.lanes.is_some()),
            ("--max-width", Target::Fpga, self.max_width.is_some()),
            ("--max-length", Target::Fpga, self.max_length.is_some()),
            ("--core", Target::Fpga, self.core),
            ("--card", Target::Fpga, self.card.is_given()),
        ];
        match settings.iter().find(|(_, target, is_set)| *is_set && !targets.contains(target)) {
            Some((flag, target, _)) => {
                Err(Status::Usage
                    .because(format!("`{flag}` is for the target `{}`", target.name())))
            }
            None => self.card.card().check().map_err(|why| Status::Usage.because(why)),
        }
    }

    fn device(&self, target: Target, has_card: bool) -> Result<Device<AnyTarget>> {
        let device = match (target, self.arch) {
            (Target::Cpu, _) => {
                Cpu::new()?.with_threads(self.threads.unwrap_or(0).into()).into_any()
            }
            (Target::Cuda, Some(architecture)) => Cuda::offline(architecture)?.into_any(),
            (Target::Cuda, None) => Cuda::numbered(self.gpu.unwrap_or(0))?.into_any(),
            (Target::Interp, _) => Interp::new()?.into_any(),
            (Target::Fpga, _) => {
                let mut fpga = Fpga::new()?.with_lanes(self.lanes.unwrap_or(1));
                if let Some(width) = self.max_width {
                    fpga = fpga.with_max_width(width as usize);
                }
                if let Some(length) = self.max_length {
                    fpga = fpga.with_max_length(length as usize);
                }
                if has_card { fpga.with_card(self.card.card()) } else { fpga }.into_any()
            }
        };
        Ok(device.with_math(self.math()))
    }

    /// Whether a design is for a card, if the user has said.
    fn has_card(&self) -> Option<bool> {
        (self.core || self.card.is_given()).then_some(!self.core)
    }

    /// The one that was asked for, or that of the GPU at hand, or else an old one.
    pub fn architecture(&self) -> Result<u32> {
        let of_gpu = |number| nikola_cuda::CudaBackend::on_device(number).map(|it| it.architecture);
        Ok(match (self.arch, self.gpu) {
            (Some(architecture), _) => architecture,
            (None, Some(number)) => of_gpu(number)?,
            (None, None) => of_gpu(0).unwrap_or(USUAL_ARCHITECTURE),
        })
    }
}
