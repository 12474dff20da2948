//! The text form of the IR, `.nk`. `docs/ir.md` is its manual.

mod expression;
mod lexer;
mod parser;
mod printer;
mod sinks;

use crate::ir::ScalarOp::{self, *};
pub use parser::{parse, parse_with_names};
pub use printer::{can_name_parameter, print, print_with_names, print_without_sites};
pub use sinks::sink_name;

/// The version that is printed. Every earlier one must still parse.
pub const VERSION: u32 = 1;

/// The infix operators, with Rust's precedence: a higher one binds tighter.
const INFIX: [(&str, ScalarOp, u8); 16] = [
    ("*", Mul, 7),
    ("/", Div, 7),
    ("%", Rem, 7),
    ("+", Add, 6),
    ("-", Sub, 6),
    ("<<", Shl, 5),
    (">>", Shr, 5),
    ("&", And, 4),
    ("^", Xor, 3),
    ("|", Or, 2),
    ("<", Lt, 1),
    ("<=", Le, 1),
    (">", Gt, 1),
    (">=", Ge, 1),
    ("==", Eq, 1),
    ("!=", Ne, 1),
];
