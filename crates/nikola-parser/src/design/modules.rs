//! The fixed Verilog. Each file says what its own module does.

use nikola_rtl::module;
use nikola_rtl::module::Module;
use nikola_rtl::parts::{BIT_PACK, SLICE, UNPACK};

pub static LR_PARSER: Module = module!("nk_lr_parser");
pub static TOKEN_READER: Module = module!("nk_token_reader", UNPACK);
pub static TREE_SERIALIZER: Module = module!("nk_tree_serializer", SLICE, BIT_PACK);
pub static TREE_WRITER: Module = module!("nk_tree_writer");
