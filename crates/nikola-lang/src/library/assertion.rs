//! Assertions. A check lives only as long as its use, so each value that a scope yields is made to
//! use those that were made in it.

use super::array::{load, shape, tabulate};
use super::control::branch;
use crate::table::{Check, Constant, OpKind, Sink};
use crate::trace::{Traced, Value, defer_check, inspect};

pub fn assert(condition: Value, message: &str) {
    insist(condition, Check::Assert(message.to_owned().into()), &[]);
}

/// Fails all that the current scope yields unless `condition` holds.
pub fn insist(condition: Value, check: Check, details: &[Value]) {
    defer_check(Value::from(Constant::bool(true)).require(condition, check, details));
}

/// `values`, which fail unless all of `checks` pass. Each check is true, or a failure.
pub(crate) fn after_checks(checks: &[Value], values: &[Value]) -> Traced<Vec<Value>> {
    let passed = super::view::all(checks.iter().copied());
    // This check cannot fail by itself; it only carries the failure of `passed`.
    let carry = |value: &Value| value.require(passed, Check::Assert(String::new().into()), &[]);
    let is_map = |value| {
        inspect(|trace| {
            let stores = |kind: &OpKind| matches!(kind, OpKind::Sweep { sinks, .. } if sinks.iter().all(|&sink| sink == Sink::Store));
            trace.producer(value).is_some_and(|node| stores(&node.kind))
        })
    };
    let guard = |&value: &Value| match value.ty().is_array() {
        false => Ok(carry(&value)),
        // A view fuses with a map. Any other array passes through a branch, which copies nothing.
        true if is_map(value) => {
            Ok(tabulate(&shape(&[value]).iter().map(carry).collect::<Vec<_>>(), &|at| {
                Ok(load(&[value], at))
            })?[0])
        }
        true => branch(passed, || Ok(value), || Ok(value)),
    };
    values.iter().map(guard).collect()
}
