//! Programs that are compiled while the crate is built. The binary runs with no compiler at hand:
//!
//! ```sh
//! cargo build --release --example precompiled
//! env -i target/release/examples/precompiled
//! ```

use nikola::prelude::*;
use std::f32::consts::TAU;

#[nikola::precompile(cpu)]
mod kernels {
    use nikola::prelude::*;
    use std::f32::consts::PI;

    /// How loud a signal is.
    #[derive(Clone, Copy, Elem)]
    pub struct Level {
        pub peak: f32,
        pub rms: f32,
    }

    /// A windowed sinc. This is plain Rust, and runs in the build: the binary has only its numbers.
    fn taps(count: usize, cutoff: f32) -> Vec<f32> {
        let tap = |k: usize| {
            let (x, turn) = (k as f32 - (count - 1) as f32 / 2.0, k as f32 / (count - 1) as f32);
            let sinc =
                if x == 0.0 { 2.0 * cutoff } else { (2.0 * PI * cutoff * x).sin() / (PI * x) };
            sinc * (0.54 - 0.46 * (2.0 * PI * turn).cos())
        };
        let total: f32 = (0..count).map(tap).sum();
        (0..count).map(|k| tap(k) / total).collect()
    }

    /// Keeps what is below a tenth of the sample rate.
    pub fn low_pass<B: Target>(signal: Vector<B, f32>) -> Vector<B, f32> {
        let taps = taps(31, 0.1);
        generate((signal.len() - (taps.len() as i64 - 1)).max(0), |i| {
            (0..).zip(&taps).fold(lit(0.0), |sum, (k, &tap)| signal.at(i + k).mul_add(tap, sum))
        })
    }

    pub fn level<B: Target>(signal: Vector<B, f32>) -> LevelExp<B> {
        let power = (signal * signal).sum() / signal.len().cast::<f32>();
        LevelExp { peak: signal.abs().reduce_max(), rms: power.sqrt() }
    }
}

fn main() -> nikola::Result<()> {
    let cpu = Cpu::new()?;
    let (low_pass, level) = (kernels::cpu::low_pass(&cpu)?, kernels::cpu::level(&cpu)?);
    println!("{}", low_pass.explain().lines().next().unwrap_or_default());
    println!("frequency    peak     rms");
    for frequency in [0.01, 0.1, 0.3] {
        let tone: Vec<f32> = (0..4000).map(|t| (TAU * frequency * t as f32).sin()).collect();
        let kernels::Level { peak, rms } = level.call(&low_pass.call(&tone)?)?;
        println!("{frequency:9.2} {peak:7.3} {rms:7.3}");
    }
    Ok(())
}
