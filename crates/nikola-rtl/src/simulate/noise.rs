//! Seeded stalls and junk, which a correct core's results do not depend on.

/// Without a seed it never stalls, and its junk is zero.
pub struct Noise(Option<u64>);

impl Noise {
    pub fn new(seed: Option<u64>) -> Self {
        Self(seed)
    }

    pub fn is_on(&self) -> bool {
        self.0.is_some()
    }

    /// SplitMix64.
    pub fn junk(&mut self) -> u64 {
        let Some(state) = &mut self.0 else { return 0 };
        *state = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (*state ^ (*state >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }
}

/// When one port stalls. It changes its habit now and then, so that buffers both fill and drain.
#[derive(Default)]
pub struct Stalls {
    /// Of eight clocks, how many it stalls in.
    eighths: u64,
    /// As a receiver may, it is ready only once it has seen `valid`.
    waits_for_valid: bool,
    clocks_left: u64,
}

impl Stalls {
    /// Whether the port takes part in this clock.
    pub fn is_willing(&mut self, noise: &mut Noise) -> bool {
        if self.clocks_left == 0 {
            self.eighths = [0, 0, 1, 2, 4, 4, 7, 8][noise.junk() as usize % 8];
            self.waits_for_valid = noise.junk() % 4 == 1;
            self.clocks_left = 1 + noise.junk() % (4 << (noise.junk() % 7));
        }
        self.clocks_left -= 1;
        noise.junk() % 8 >= self.eighths
    }

    pub fn is_ready(&mut self, noise: &mut Noise, has_seen_valid: bool) -> bool {
        self.is_willing(noise) && (has_seen_valid || !self.waits_for_valid)
    }
}
