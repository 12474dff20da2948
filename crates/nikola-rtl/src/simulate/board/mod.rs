//! A simulated card: a `host` on a kernel's control block, and a `slave` on each of its masters.

mod bus;
mod host;
mod reads;
mod slave;
mod writes;

pub use host::Host;
pub use slave::Slave;

use super::model::{Instance, Model};
use super::noise::Noise;
use super::{Bench, Breach, breach_error};
use crate::card::Card;
use crate::card::shell::{self, Registers};
use crate::ports::{INTERRUPT, Port, PortId};
use crate::simulate::Channels;
use bus::find;
use nikola_lang::Result;
use std::sync::atomic::Ordering::Relaxed;

/// What one job gave, and what it took.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Report {
    pub results: Vec<u64>,
    /// Those after `start`, up to and with `done`.
    pub clocks: u64,
    /// For each channel, the beats that passed on R.
    pub lines_read: Vec<u64>,
    /// The same on W.
    pub lines_written: Vec<u64>,
}

pub struct Board {
    model: &'static Model,
    card: Card,
    ports: Vec<Port>,
    arguments: usize,
    results: usize,
    bench: Bench,
    noise: Noise,
    /// The kernel, once it has been reset, and while it has broken no rule.
    core: Option<Instance>,
}

/// Channels lie far apart, and just under a carry out of the low half of an address.
fn base_of(channel: usize) -> u64 {
    ((channel as u64 + 1) << 57) + 0xFFFF_F000
}

impl Board {
    /// Builds the model of `source`, whose top module has a shell with these counts of registers.
    pub fn new(
        source: &str,
        card: &Card,
        arguments: usize,
        results: usize,
        bench: Bench,
    ) -> Result<Self> {
        card.check()?;
        Registers::new(card, arguments, results).check()?;
        let (ports, noise) = (shell::ports(card), Noise::new(bench.stall_seed));
        let model = Model::of(source, &ports)?;
        Ok(Self { model, card: *card, ports, arguments, results, bench, noise, core: None })
    }

    /// Runs one job on what `channels` hold.
    pub fn run(&mut self, channels: &mut Channels, arguments: &[u64]) -> Result<Report> {
        assert_eq!((channels.card(), arguments.len()), (&self.card, self.arguments));
        let mut core = match self.core.take() {
            Some(core) => core,
            None => {
                let seed = self.bench.stall_seed.unwrap_or(0);
                let mut core = self.model.instance(&self.ports, seed)?;
                reset(&mut core, &self.ports).map_err(breach_error)?;
                core
            }
        };
        let registers = Registers::new(&self.card, self.arguments, self.results);
        let report = Job::new(self, &mut core, channels).run(registers, arguments);
        let report = report.map_err(breach_error)?;
        self.core = Some(core);
        self.bench.clocks.store(report.clocks, Relaxed);
        Ok(report)
    }
}

/// Resets a kernel for one clock, while every input is as random as its registers are.
pub fn reset(core: &mut Instance, ports: &[Port]) -> Result<(), Breach> {
    let resetn = find(ports, "", "ap_rst_n");
    core.set(resetn, false);
    core.settle();
    core.tick();
    core.set(resetn, true);
    let is_offer =
        |name: &str| name == INTERRUPT || name.contains("_axi_") && name.ends_with("valid");
    let mut offers =
        ports.iter().enumerate().filter(|(_, port)| !port.is_input && is_offer(&port.name));
    match offers.find(|&(id, _)| core.is_high(id)) {
        Some((_, port)) => Err(format!("`{}` is high in reset", port.name)),
        None => Ok(()),
    }
}

struct Job<'a> {
    core: &'a mut Instance,
    channels: &'a mut Channels,
    noise: &'a mut Noise,
    host: Host,
    slaves: Vec<Slave>,
    interrupt: PortId,
    results: usize,
    max_idle_clocks: Option<u64>,
    idle_clocks: u64,
    /// The clocks since the host started the job, until the kernel has ended it.
    clock: Option<u64>,
}

impl<'a> Job<'a> {
    fn new(board: &'a mut Board, core: &'a mut Instance, channels: &'a mut Channels) -> Self {
        let slave = |channel| Slave::new(&board.ports, &board.card, channel, base_of(channel));
        Self {
            core,
            channels,
            slaves: (0..board.card.channels()).map(slave).collect(),
            noise: &mut board.noise,
            host: Host::new(&board.ports),
            interrupt: find(&board.ports, "", INTERRUPT),
            results: board.results,
            max_idle_clocks: board.bench.max_idle_clocks,
            idle_clocks: 0,
            clock: None,
        }
    }

    fn run(mut self, registers: Registers, arguments: &[u64]) -> Result<Report, Breach> {
        let bases = (0..self.slaves.len()).map(|k| (registers.base(k), base_of(k)));
        let arguments =
            arguments.iter().enumerate().map(|(k, &word)| (registers.argument(k), word));
        for (offset, word) in bases.chain(arguments) {
            self.write(offset, word as u32)?;
            self.write(offset + 4, (word >> 32) as u32)?;
        }
        self.write(Registers::GLOBAL_INTERRUPT_ENABLE, 1)?;
        self.write(Registers::INTERRUPT_ENABLE, 1)?;
        let clocks = self.start_and_wait()?;

        let status = self.read(Registers::CONTROL)?;
        if status != Registers::DONE | Registers::IDLE | Registers::READY {
            return Err(format!("its control register is {status:#x} after its interrupt"));
        }
        self.write(Registers::INTERRUPT_STATUS, 1)?;
        let mut results = Vec::new();
        for offset in (0..self.results).map(|k| registers.result(k)) {
            results.push(u64::from(self.read(offset)?) | u64::from(self.read(offset + 4)?) << 32);
        }
        Ok(Report {
            results,
            clocks,
            lines_read: self.slaves.iter().map(Slave::lines_read).collect(),
            lines_written: self.slaves.iter().map(Slave::lines_written).collect(),
        })
    }

    /// Gives the job's clocks.
    fn start_and_wait(&mut self) -> Result<u64, Breach> {
        /// The clock of `start`, and the one between `done` and the interrupt.
        const OVERHEAD: u64 = 2;

        self.host.write(Registers::CONTROL, Registers::START, 0xF);
        while !self.host.has_sent() {
            self.step()?;
        }
        self.clock = Some(0);
        while !self.core.is_high(self.interrupt) {
            self.step()?;
        }
        let clocks = self.clock.take().unwrap_or(0).saturating_sub(OVERHEAD);
        self.answer()?;
        Ok(clocks)
    }

    fn write(&mut self, offset: u64, value: u32) -> Result<(), Breach> {
        self.host.write(offset, value, 0xF);
        self.answer().map(drop)
    }

    fn read(&mut self, offset: u64) -> Result<u32, Breach> {
        self.host.read(offset);
        self.answer()
    }

    fn answer(&mut self) -> Result<u32, Breach> {
        loop {
            if let Some(answer) = self.host.answer() {
                return Ok(answer);
            }
            self.step()?;
        }
    }

    fn step(&mut self) -> Result<(), Breach> {
        let now = self.clock.unwrap_or(0);
        self.host.drive(self.core, self.noise);
        for slave in &mut self.slaves {
            slave.drive(self.core, self.channels, self.noise, now);
        }
        self.core.settle();
        let has_moved = self.observe(now).map_err(|breach| format!("{breach}, in clock {now}"))?;
        self.core.tick();
        self.clock = self.clock.map(|clock| clock + 1);
        self.idle_clocks = if has_moved { 0 } else { self.idle_clocks + 1 };
        match self.max_idle_clocks {
            Some(limit) if self.idle_clocks > limit => Err(format!(
                "a deadlock, with no port moving for {} clocks up to clock {now}",
                self.idle_clocks
            )),
            _ => Ok(()),
        }
    }

    /// Whether any port moves.
    fn observe(&mut self, now: u64) -> Result<bool, Breach> {
        let mut has_moved = self.host.observe(self.core)?;
        for (channel, slave) in self.slaves.iter_mut().enumerate() {
            if self.clock.is_none() && slave.is_busy(self.core) {
                return Err(format!("channel {channel} has a burst in flight while no job runs"));
            }
            has_moved |= slave.observe(self.core, self.channels, self.noise, now)?;
        }
        Ok(has_moved)
    }
}
