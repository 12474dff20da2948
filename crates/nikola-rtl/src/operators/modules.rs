//! The operators' Verilog files, and which uses which.

use crate::module;
use crate::module::Module;

pub static ADD: Module = module!("nk_float_add", FIELDS, SHIFT_RIGHT, PACK);
pub static MULTIPLY: Module = module!("nk_float_multiply", FIELDS, PRODUCT, LEADING_ZEROS, SCALE);
pub static MULTIPLY_ADD: Module =
    module!("nk_float_multiply_add", FIELDS, PRODUCT, SHIFT_RIGHT, DELAY, PACK);
pub static DIVIDE: Module = module!("nk_float_divide", UNPACK, LONG_DIVISION, DELAY, SCALE);
pub static SQRT: Module = module!("nk_float_sqrt", UNPACK, DELAY, ROUND);
pub static INTEGRAL: Module = module!("nk_float_integral");
pub static WIDEN: Module = module!("nk_float_widen", UNPACK);
pub static NARROW: Module = module!("nk_float_narrow", FIELDS, DELAY, SCALE);
pub static TO_INT: Module = module!("nk_float_to_int", FIELDS);
pub static FROM_INT: Module = module!("nk_float_from_int", PACK);
pub static DIVIDE_INTS: Module = module!("nk_divide", LONG_DIVISION);

static UNPACK: Module = module!("nk_float_unpack", FIELDS, LEADING_ZEROS);
static PACK: Module = module!("nk_float_pack", LEADING_ZEROS, ROUND);
static SCALE: Module = module!("nk_float_scale", SHIFT_RIGHT, ROUND);
static ROUND: Module = module!("nk_float_round");
static FIELDS: Module = module!("nk_float_fields");
static PRODUCT: Module = module!("nk_float_product");
static LONG_DIVISION: Module = module!("nk_long_division");
static LEADING_ZEROS: Module = module!("nk_float_leading_zeros");
static SHIFT_RIGHT: Module = module!("nk_float_shift_right");
static DELAY: Module = module!("nk_float_delay");
