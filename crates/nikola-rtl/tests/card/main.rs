//! The card's memory: its formulas, its Verilog under random traffic, and the simulated board.
//!
//! `NIKOLA_SOAK=1` tries more cards, with more seeds.

mod board;
mod client;
mod control;
mod ddr4;
mod map;
mod outside;
mod rates;
mod rig;
mod traffic;

use nikola_rtl::simulate::noise::Noise;

fn is_soak() -> bool {
    std::env::var_os("NIKOLA_SOAK").is_some_and(|value| value != "0")
}

struct Dice(Noise);

impl Dice {
    fn new(seed: u64) -> Self {
        Self(Noise::new(Some(seed)))
    }

    fn word(&mut self) -> u64 {
        self.0.junk()
    }

    fn below(&mut self, end: u64) -> u64 {
        self.word() % end
    }

    fn bytes(&mut self, count: u64) -> Vec<u8> {
        let mut bytes = vec![0; count as usize];
        for chunk in bytes.chunks_mut(8) {
            chunk.copy_from_slice(&self.word().to_le_bytes()[..chunk.len()]);
        }
        bytes
    }
}
