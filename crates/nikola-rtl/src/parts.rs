//! The modules that move beats about. Each file says what its own does.

use crate::module;
use crate::module::Module;

pub static BINS: Module = module!("nk_bins");
pub static BIT_PACK: Module = module!("nk_bit_pack", SLICE);
pub static CARRY: Module = module!("nk_carry", FIFO);
pub static DELAY: Module = module!("nk_delay");
pub static FIFO: Module = module!("nk_fifo");
pub static FILL: Module = module!("nk_fill");
pub static INPUT: Module = module!("nk_input", SLICE);
pub static JOB: Module = module!("nk_job");
pub static LATCH: Module = module!("nk_latch");
pub static LINE: Module = module!("nk_line");
pub static LOOP: Module = module!("nk_loop", FIFO, SLICE);
pub static OUTPUT: Module = module!("nk_output", SLICE);
pub static PACK: Module = module!("nk_pack", SLICE);
pub static READER: Module = module!("nk_reader");
pub static REDUCE: Module = module!("nk_reduce", FIFO);
pub static SLICE: Module = module!("nk_slice");
pub static STATE: Module = module!("nk_state");
pub static SWEEP: Module = module!("nk_sweep");
pub static TIMER: Module = module!("nk_timer");
pub static UNPACK: Module = module!("nk_unpack", SLICE);
pub static WINDOW: Module = module!("nk_window", LINE);
