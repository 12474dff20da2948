//! Where the time of one call went.

use crate::ir::{Map, Site, SiteId, Sites};
use std::fmt;
use std::time::{Duration, Instant};

/// The time that each kernel of one call took. Printing it gives a table, the slowest first.
#[derive(Clone, Debug)]
pub struct Profile {
    kernels: Vec<KernelTime>,
    total: Duration,
}

/// The time of the kernels that came from one place in the source. A fused kernel counts for its
/// last operation; `explain()` lists the other lines in it.
#[derive(Clone, Debug)]
pub struct KernelTime {
    site: Site,
    runs: u64,
    time: Duration,
}

impl Profile {
    /// The kernels, the slowest first.
    pub fn kernels(&self) -> &[KernelTime] {
        &self.kernels
    }

    /// The time of the whole run, which includes what happens between kernels.
    pub fn total(&self) -> Duration {
        self.total
    }
}

impl KernelTime {
    /// The source file. For a model, that names the node too.
    pub fn file(&self) -> &str {
        &self.site.file
    }

    /// The line of [`file`](Self::file), counted from 1. A model has no lines.
    pub fn line(&self) -> Option<u32> {
        Some(self.site.line).filter(|&line| line > 0)
    }

    /// How many times it ran.
    pub fn runs(&self) -> u64 {
        self.runs
    }

    /// The wall-clock time of all its runs.
    pub fn time(&self) -> Duration {
        self.time
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let milliseconds = |time: Duration| time.as_secs_f64() * 1e3;
        writeln!(f, "{:>12} {:>6} {:>9}  kernel", "ms", "share", "runs")?;
        for KernelTime { site, runs, time } in &self.kernels {
            let share = 100.0 * time.div_duration_f64(self.total.max(Duration::from_nanos(1)));
            writeln!(f, "{:12.3} {share:5.1}% {runs:9}  {site}", milliseconds(*time))?;
        }
        write!(f, "{:12.3} {:16}  in all", milliseconds(self.total), "")
    }
}

/// Gathers a [`Profile`] while a program runs.
pub struct Stopwatch {
    started: Instant,
    /// When each open kernel began. One inside another counts for the outer one.
    open: Vec<Instant>,
    times: Map<SiteId, (u64, Duration)>,
}

impl Stopwatch {
    pub fn start() -> Self {
        Self { started: Instant::now(), open: Vec::new(), times: Map::default() }
    }

    pub fn begin_kernel(&mut self) {
        self.open.push(Instant::now());
    }

    pub fn end_kernel(&mut self, site: SiteId) {
        if let Some(began) = self.open.pop().filter(|_| self.open.is_empty()) {
            let (runs, time) = self.times.entry(site).or_default();
            *runs += 1;
            *time += began.elapsed();
        }
    }

    pub fn stop(self, sites: &Sites) -> Profile {
        let total = self.started.elapsed();
        let kernel =
            |(site, (runs, time))| KernelTime { site: sites.get(site).clone(), runs, time };
        let mut kernels: Vec<_> = self.times.into_iter().map(kernel).collect();
        kernels.sort_by_key(|kernel| std::cmp::Reverse(kernel.time));
        Profile { kernels, total }
    }
}
