//! The modules that move beats about. Each file says what its own does.

use crate::module;
use crate::module::Module;

pub static BINS: Module = module!("nk_bins");
pub static BIT_PACK: Module = module!("nk_bit_pack", SLICE);
pub static CARRY: Module = module!("nk_carry", FIFO);
pub static CUT: Module = module!("nk_cut", SLICE);
pub static DELAY: Module = module!("nk_delay");
pub static FIFO: Module = module!("nk_fifo");
pub static FILL: Module = module!("nk_fill");
pub static GATHER: Module = module!("nk_gather", FIFO);
pub static INPUT: Module = module!("nk_input", SLICE);
pub static JOB: Module = module!("nk_job");
pub static LATCH: Module = module!("nk_latch");
pub static LINE: Module = module!("nk_line");
pub static LOOP: Module = module!("nk_loop", FIFO, SLICE);
pub static OUTPUT: Module = module!("nk_output", SLICE);
pub static PACK: Module = module!("nk_pack", SLICE);
pub static READER: Module = module!("nk_reader");
pub static REDUCE: Module = module!("nk_reduce", FIFO);
pub static RUN_READER: Module = module!("nk_run_reader", CUT, FIFO, SLICE);
pub static RUN_WRITER: Module = module!("nk_run_writer", BIT_PACK);
pub static SCATTER: Module = module!("nk_scatter");
pub static SLICE: Module = module!("nk_slice");
pub static STATE: Module = module!("nk_state");
pub static STEPS: Module = module!("nk_steps");
pub static SWEEP: Module = module!("nk_sweep");
pub static TIMER: Module = module!("nk_timer");
pub static UNPACK: Module = module!("nk_unpack", SLICE);
pub static WINDOW: Module = module!("nk_window", LINE);

// Stream graphs.
pub static COUNT: Module = module!("nk_count");
pub static STREAM_QUEUE: Module = module!("nk_stream_queue", FIFO);
pub static STREAM_SERIAL: Module = module!("nk_stream_serial", COUNT);
pub static STREAM_SHELL: Module = module!("nk_stream_shell", COUNT);
pub static STREAM_TURN: Module = module!("nk_stream_turn");
pub static STREAM_WINDOW: Module = module!("nk_stream_window", COUNT);

// The card's memory.
pub static AXI_MASTER: Module = module!("nk_axi_master", PIPE);
pub static CARD_PORT: Module =
    module!("nk_card_port", LINE_READS, LINE_WRITES, LOCATE, PIPE, TOKENS);
pub static CHANNEL_MUX: Module = module!("nk_channel_mux", FIFO, PIPE, TURNS);
pub static CONTROL: Module = module!("nk_control");
pub static FAST_PORT: Module =
    module!("nk_fast_port", BURSTS, LINE_READS, LINE_WRITES, LOCATE, PIECES, TOKENS);
pub static PIPE: Module = module!("nk_pipe");
pub static READ_CREDIT: Module = module!("nk_read_credit", FIFO, PIECES);
static BURSTS: Module = module!("nk_bursts", FIFO);
static LINE_READS: Module = module!("nk_line_reads", FIFO, PIPE, READ_CREDIT);
static LINE_WRITES: Module = module!("nk_line_writes", LOCATE, PIPE);
static LOCATE: Module = module!("nk_locate");
static PIECES: Module = module!("nk_pieces", PIPE);
static TOKENS: Module = module!("nk_tokens");
static TURNS: Module = module!("nk_turns");
