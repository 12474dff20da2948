//! The choices that wait for sizes: of grids, teams and heaps. None changes a result in `Math::Exact`.
//! Exported programs make the same ones, in `export/include/sizes.h`.

use crate::gpu::Gpu;
use crate::lower::{BLOCK, HUGE_LEVEL, WHOLE_GRID};

const BLOCK_LEVEL: i64 = BLOCK.ilog2() as i64;
/// The blocks that a multiprocessor can hold at once.
pub const RESIDENT: i64 = 8;
/// The scratch memory of one kernel takes at most this part of the device's.
pub const SCRATCH_PART: i64 = 4;
/// A heap counts units of 16 bytes in 32 bits.
pub const MAX_HEAP: i64 = u32::MAX as i64 * 16;

/// A size that is guessed. Each run of a call that outgrows it at least doubles it.
#[derive(Clone, Copy, Default)]
pub struct Demand {
    least: i64,
    given: i64,
}

impl Demand {
    fn size_for(&mut self, guess: i64) -> i64 {
        self.given = guess.max(self.least);
        self.given
    }

    /// False if `needed` is over `limit`.
    pub fn raise(&mut self, needed: i64, limit: i64) -> bool {
        self.least = needed.max(self.given.saturating_mul(2).min(limit));
        needed <= limit
    }
}

fn in_units(bytes: i64) -> i64 {
    (bytes + 15) / 16 * 16
}

fn bits_below(limit: i64) -> i64 {
    (limit.max(1) as u64).next_power_of_two().ilog2().into()
}

/// `reads_across` if neighbouring rows read neighbouring elements, as in a sum down columns.
fn team_width(gpu: &Gpu, rows: i64, length: i64, reads_across: bool) -> i64 {
    let fills_with = |width: i64| rows.saturating_mul(width) >= gpu.multiprocessors * BLOCK as i64;
    match length {
        ..=4 => 1,

        _ if 2 * rows <= gpu.multiprocessors && length >> HUGE_LEVEL >= rows => WHOLE_GRID as i64,
        _ if reads_across && fills_with(4) => 1,
        2048.. => BLOCK as i64,
        512.. if !fills_with(16) => BLOCK as i64,
        _ => 1 << bits_below(length / 4).clamp(1, 5),
    }
}

pub fn helper(gpu: &Gpu, demands: &mut [Demand], name: &str, arguments: &[i64]) -> Option<i64> {
    let scratch = gpu.bytes / SCRATCH_PART;
    Some(match (name, arguments) {
        ("bits_below", &[limit]) => bits_below(limit),
        ("guess_product" | "bytes", factors) => {
            factors.iter().fold(1, |product: i64, &factor| product.saturating_mul(factor.max(0)))
        }
        // A share has fewer than 2^32 elements, unless the grid would be too large for that.
        ("share_level", &[tiles, has_totals]) => {
            let few = bits_below(tiles / (2 * RESIDENT * gpu.multiprocessors) + 1).min(17);
            (few * has_totals).max(bits_below(tiles) - 30)
        }
        ("patch_level", &[across, down, widest]) => {
            bits_below(across).min(bits_below(widest).max(BLOCK_LEVEL - bits_below(down)))
        }
        ("fills_device", &[blocks]) => (blocks >= gpu.multiprocessors).into(),
        ("team_width", &[rows, length, reads_across]) => {
            team_width(gpu, rows, length, reads_across != 0)
        }
        ("heap_bytes", &[demand, ref arrays @ ..]) => {
            // The arrays may be in branches that never run, so a large guess is not trusted.
            let guess = arrays
                .iter()
                .map(|&bytes| in_units(bytes.min(scratch)))
                .sum::<i64>()
                .min(scratch / BLOCK as i64);
            in_units(demands[demand as usize].size_for(guess.max(16))).min(MAX_HEAP)
        }
        ("if_fits_shared", &[bytes]) => {
            if bytes <= gpu.dynamic_shared_bytes() {
                bytes
            } else {
                0
            }
        }
        ("fit_blocks", &[blocks, 0]) => blocks,
        ("fit_blocks", &[blocks, bytes]) => {
            blocks.min(RESIDENT * gpu.multiprocessors).min((scratch / bytes).max(1))
        }
        ("room", &[demand, count, bytes]) => {
            count.min(demands[demand as usize].size_for(scratch / bytes))
        }
        _ => return None,
    })
}
