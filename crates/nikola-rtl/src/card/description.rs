//! What the compiler knows of a card.

use super::{LINE_BYTES, PAGE_BYTES};
use nikola_lang::{Error, ErrorKind, Result};

const MAX_CHANNELS: usize = 8;
const MAX_GRANULE_LINES: usize = 1 << 20;
/// A line's number then fits a Verilog parameter.
const MAX_CHANNEL_BYTES: u64 = 64 << 30;

/// The memory of an FPGA card: channels of DDR4, each behind an AXI4 master.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Card {
    channels: usize,
    beat_bytes: usize,
    granule_lines: usize,
    channel_bytes: u64,
}

impl Default for Card {
    fn default() -> Self {
        Self::new()
    }
}

impl Card {
    /// Four channels of 4 GiB, with beats of 64 bytes and granules of 512 lines.
    pub const fn new() -> Self {
        Self { channels: 4, beat_bytes: 64, granule_lines: 512, channel_bytes: 4 << 30 }
    }

    /// Sets the number of channels, from 1 to 8.
    #[must_use]
    pub const fn with_channels(self, channels: usize) -> Self {
        Self { channels, ..self }
    }

    /// Sets the data bytes in a channel's beat: 64, or 72 where the ECC lanes carry data.
    #[must_use]
    pub const fn with_beat_bytes(self, beat_bytes: usize) -> Self {
        Self { beat_bytes, ..self }
    }

    /// Sets how many lines of 64 bytes lie on one channel before the next takes over, up to 2^20.
    #[must_use]
    pub const fn with_granule_lines(self, granule_lines: usize) -> Self {
        Self { granule_lines, ..self }
    }

    /// Sets a channel's size without its ECC lanes: a multiple of 4 KiB, up to 64 GiB.
    #[must_use]
    pub const fn with_channel_bytes(self, channel_bytes: u64) -> Self {
        Self { channel_bytes, ..self }
    }

    /// The number of channels.
    pub const fn channels(&self) -> usize {
        self.channels
    }

    /// The data bytes in a channel's beat.
    pub const fn beat_bytes(&self) -> usize {
        self.beat_bytes
    }

    /// The lines in a granule.
    pub const fn granule_lines(&self) -> usize {
        self.granule_lines
    }

    /// A channel's size without its ECC lanes.
    pub const fn channel_bytes(&self) -> u64 {
        self.channel_bytes
    }

    /// The beats that a channel holds.
    #[doc(hidden)]
    pub const fn channel_lines(&self) -> u64 {
        self.channel_bytes / LINE_BYTES
    }

    /// The lines of every channel that a streamed tensor takes.
    #[doc(hidden)]
    pub const fn weight_lines(&self, bytes: u64) -> u64 {
        bytes.div_ceil((self.channels * self.beat_bytes) as u64)
    }

    /// Gives an error of the kind `Limit` if a setting is out of its range.
    #[doc(hidden)]
    pub fn check(&self) -> Result<()> {
        let Self { channels, beat_bytes, granule_lines, channel_bytes } = *self;
        let message = if !(1..=MAX_CHANNELS).contains(&channels) {
            format!("a card has from 1 to {MAX_CHANNELS} channels, not {channels}")
        } else if !matches!(beat_bytes, 64 | 72) {
            format!("a card's beat has 64 or 72 bytes, not {beat_bytes}")
        } else if !(1..=MAX_GRANULE_LINES).contains(&granule_lines) {
            format!("a card's granule has from 1 to {MAX_GRANULE_LINES} lines, not {granule_lines}")
        } else if !(1..=MAX_CHANNEL_BYTES).contains(&channel_bytes)
            || !channel_bytes.is_multiple_of(PAGE_BYTES)
        {
            format!(
                "a card's channel has a multiple of {PAGE_BYTES} bytes, from that to \
                 {MAX_CHANNEL_BYTES}, not {channel_bytes}"
            )
        } else {
            return Ok(());
        };
        Err(Error::new(ErrorKind::Limit, message))
    }
}
