//! Bounds the work that one import does on constants and shapes. What is past it is left to the
//! program. Like the trace that it serves, it belongs to the thread.

use std::cell::Cell;
use std::thread::LocalKey;

const ELEMENTS: usize = 1 << 19;
const SPARE_BYTES: usize = 64 << 20;

thread_local! {
    static ELEMENTS_LEFT: Cell<usize> = const { Cell::new(0) };
    static BYTES_LEFT: Cell<usize> = const { Cell::new(0) };
}

/// Starts on a model whose weights have this many bytes.
pub fn renew(weight_bytes: usize) {
    ELEMENTS_LEFT.set(ELEMENTS);
    BYTES_LEFT.set(2 * weight_bytes + SPARE_BYTES);
}

fn spend(left: &'static LocalKey<Cell<usize>>, amount: usize) -> bool {
    left.get().checked_sub(amount).map(|rest| left.set(rest)).is_some()
}

/// Whether this many more elements may be worked out one by one.
pub fn may_fold(elements: usize) -> bool {
    spend(&ELEMENTS_LEFT, elements)
}

/// Whether a constant of this size may be copied into another order.
pub fn may_copy(bytes: usize) -> bool {
    spend(&BYTES_LEFT, bytes)
}
