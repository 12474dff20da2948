//! The time that one channel of DDR4-2400 takes, in DRAM clocks. Bank groups are interleaved, and
//! the controller is taken to hide every conflict between two rows of one bank.

// JEDEC's timings, under their own names.
const CL: u64 = 17;
const CWL: u64 = 12;
const T_RCD: u64 = 17;
const T_RP: u64 = 17;
const T_RFC: u64 = 420;
const T_REFI: u64 = 9360;
const T_CCD: u64 = 4;
const T_RRD: u64 = 4;
const T_FAW: u64 = 26;
const T_WTR: u64 = 3;
const T_RTRS: u64 = 1;

/// What the controller adds to each request.
const QUEUEING: u64 = 2;
const LATENCY: u64 = QUEUEING + T_RCD + CL;
/// A refresh closes the rows first, and they must be opened again after it.
const PAUSE: u64 = T_RP + T_RFC + T_RCD;

/// Prices for a channel that does nothing else.
pub struct Ddr4;

impl Ddr4 {
    /// The DRAM clocks in one of the kernel's, which is the time of one line.
    pub const CLOCK_RATIO: u64 = T_CCD;

    /// From the first request to the last line of a run.
    pub fn price(lines: u64) -> u64 {
        if lines == 0 { 0 } else { with_refreshes(LATENCY + lines * T_CCD) }
    }

    /// The same for lines that each open a row. Only four rows may be opened in `tFAW`.
    pub fn scattered_price(requests: u64) -> u64 {
        let Some(later) = requests.checked_sub(1) else { return 0 };
        with_refreshes(LATENCY + T_CCD + later / 4 * T_FAW + later % 4 * T_RRD)
    }
}

fn with_refreshes(work: u64) -> u64 {
    work + work.saturating_sub(T_REFI).div_ceil(T_REFI - PAUSE) * PAUSE
}

/// The first clock from `clock` on that is not among the first `pause` of a refresh.
fn clear_of_refresh(clock: u64, pause: u64) -> u64 {
    if clock < T_REFI { clock } else { clock.max(clock - clock % T_REFI + pause) }
}

/// A channel that serves lines in the order in which they are asked for.
#[derive(Clone, Default)]
pub struct Timeline {
    /// The line that would go on from the last one, and so needs no row to be opened.
    next_line: Option<u64>,
    /// The first clocks at which each of the next four rows may be opened.
    openings: [u64; 4],
    next_read: u64,
    next_write: u64,
}

impl Timeline {
    /// When a line that is asked for at `now` has been read or written.
    pub fn serve(&mut self, now: u64, line: u64, is_write: bool) -> u64 {
        let mut opened = now + QUEUEING;
        if self.next_line.replace(line + 1) != Some(line) {
            let [first, second, third, fourth] = self.openings;
            opened = clear_of_refresh(opened.max(first), PAUSE - T_RCD);
            self.openings = [second.max(opened + T_RRD), third, fourth, opened + T_FAW];
        }
        let free = if is_write { self.next_write } else { self.next_read };
        let command = clear_of_refresh(free.max(opened + T_RCD), PAUSE);
        let end = command + if is_write { CWL } else { CL } + T_CCD;
        (self.next_read, self.next_write) = match is_write {
            true => (end + T_WTR, command + T_CCD),
            false => (command + T_CCD, end + T_RTRS - CWL),
        };
        end
    }
}
