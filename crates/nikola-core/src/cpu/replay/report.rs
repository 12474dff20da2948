//! What a replay counted.

use super::Geometry;
use crate::cpu::Isa;
use crate::ir::Site;
use std::fmt;
use std::ops::AddAssign;

/// A read or a write is of one scalar or one vector. A miss is a line that had to be brought in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Traffic {
    pub reads: u64,
    pub writes: u64,
    pub read_misses: u64,
    pub write_misses: u64,
    /// Of those misses, the ones after the first of their access. Cachegrind leaves them out.
    pub further_misses: u64,
}

impl Traffic {
    pub fn accesses(self) -> u64 {
        self.reads + self.writes
    }

    pub fn misses(self) -> u64 {
        self.read_misses + self.write_misses
    }
}

impl AddAssign for Traffic {
    fn add_assign(&mut self, other: Self) {
        self.reads += other.reads;
        self.writes += other.writes;
        self.read_misses += other.read_misses;
        self.write_misses += other.write_misses;
        self.further_misses += other.further_misses;
    }
}

/// That of the kernels which came from one place in the source, as in a profile.
#[derive(Clone, Debug, PartialEq)]
pub struct KernelTraffic {
    pub site: Site,
    pub runs: u64,
    pub traffic: Traffic,
}

/// The traffic of one call. Printing it gives a table.
#[derive(Clone, Debug, PartialEq)]
pub struct Report {
    pub geometry: Geometry,
    /// The width of its vectors decides how many accesses there are, and the tiles.
    pub isa: Isa,
    /// Those with the most misses first.
    pub kernels: Vec<KernelTraffic>,
    /// It includes what happens between kernels.
    pub total: Traffic,
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { geometry, isa, kernels, total } = self;
        writeln!(f, "cache {geometry}, LRU, empty at the start; {isa} kernels on one thread")?;
        let [misses, rate, reads, writes] = ["misses", "rate", "reads", "writes"];
        writeln!(f, "{misses:>12} {rate:>7} {reads:>14} {writes:>14} {:>9}  kernel", "runs")?;
        let counts = |traffic: Traffic| {
            let rate = 100.0 * traffic.misses() as f64 / traffic.accesses().max(1) as f64;
            format!(
                "{:12} {rate:6.2}% {:14} {:14}",
                traffic.misses(),
                traffic.reads,
                traffic.writes
            )
        };
        for KernelTraffic { site, runs, traffic } in kernels {
            writeln!(f, "{} {runs:9}  {site}", counts(*traffic))?;
        }
        write!(f, "{} {:9}  in all", counts(*total), "")
    }
}
