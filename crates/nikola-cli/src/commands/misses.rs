//! `--cache`, of `explain` and `profile`.

use crate::failure::{Result, Status};
use crate::inputs::Loaded;
use crate::progress;
use crate::report::Report;
use crate::targets::{Settings, Target};
use nikola_core::backend::Options;
use nikola_core::cpu::replay::{self, Geometry, KernelTraffic, Traffic};
use nikola_core::cpu::{CpuBackend, Isa};
use serde_json::{Value, json};

#[derive(clap::Args)]
pub struct CacheArgs {
    /// cpu: counts each kernel's misses in an LRU cache of this shape. It may be repeated
    /// [with no value: 4MB,8,64]
    #[arg(long, value_name = "SIZE,WAYS,LINE", num_args = 0..=1, default_missing_value = "4MB,8,64")]
    cache: Vec<Geometry>,
}

impl CacheArgs {
    pub fn is_given(&self) -> bool {
        !self.cache.is_empty()
    }

    pub fn check(&self, target: Target) -> Result<()> {
        if self.is_given() && target != Target::Cpu {
            return Err(Status::Usage.because("`--cache` is for the target `cpu`"));
        }
        Ok(())
    }

    /// Replays the program through each cache, and adds what that counted to `report`.
    pub fn replay(&self, loaded: &Loaded, settings: &Settings, report: &mut Report) -> Result<()> {
        if !self.is_given() {
            return Ok(());
        }
        let options = Options { math: settings.math(), ..Options::default() };
        let build =
            || CpuBackend::new(Isa::native()).replay(loaded.program.function.clone(), &options);
        let (mut replay, mut caches) = (progress::during("compiling a replay", build)?, Vec::new());
        for &cache in &self.cache {
            let label = format!("replaying through {cache}");
            let counts = progress::during(&label, || replay.run(&loaded.arguments(), cache))?;
            report.line(format!("\n{counts}"));
            caches.push(cache_json(&counts));
        }
        report.field("caches", caches);
        Ok(())
    }
}

fn cache_json(replay::Report { geometry, isa, kernels, total }: &replay::Report) -> Value {
    let kernel = |KernelTraffic { site, runs, traffic }: &KernelTraffic| {
        let line = Some(site.line).filter(|&line| line > 0);
        with_counts(json!({ "file": site.file, "line": line, "runs": runs }), *traffic)
    };
    let cache = json!({
        "bytes": geometry.bytes(),
        "ways": geometry.ways(),
        "line_bytes": geometry.line(),
        "vector_bytes": isa.width(),
        "kernels": kernels.iter().map(kernel).collect::<Value>(),
    });
    with_counts(cache, *total)
}

fn with_counts(mut object: Value, traffic: Traffic) -> Value {
    object["reads"] = traffic.reads.into();
    object["writes"] = traffic.writes.into();
    object["misses"] = traffic.misses().into();
    object["write_misses"] = traffic.write_misses.into();
    object
}
