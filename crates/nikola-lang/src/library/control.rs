//! Branches and loops.

use super::Body;
use crate::table::{OpKind, Type};
use crate::trace::{Traced, Value, add_node, note_eager_operands, scope};

pub(super) fn types(values: &[Value]) -> Vec<Type> {
    values.iter().map(|value| value.ty()).collect()
}

/// Only the branch that is taken runs.
pub fn cond(condition: Value, yes: Body, no: Body) -> Traced<Vec<Value>> {
    let branches = vec![scope(&[], yes)?, scope(&[], no)?];
    Ok(add_node(OpKind::If, vec![condition], branches))
}

/// [`cond`] of one value.
pub fn branch(
    condition: Value,
    yes: impl Fn() -> Traced<Value>,
    no: impl Fn() -> Traced<Value>,
) -> Traced<Value> {
    Ok(cond(condition, &|_| Ok(vec![yes()?]), &|_| Ok(vec![no()?]))?[0])
}

/// Chooses between values that are already computed. An array is chosen whole, and not copied.
pub fn select(condition: Value, yes: &[Value], no: &[Value]) -> Traced<Vec<Value>> {
    note_eager_operands(&[yes, no].concat());
    let choose = |(&yes, &no): (&Value, &Value)| match yes.ty().is_array() {
        true => branch(condition, || Ok(yes), || Ok(no)),
        false => Ok(condition.select(yes, no)),
    };
    yes.iter().zip(no).map(choose).collect()
}

/// `body` takes the index, then the state.
pub fn for_loop(count: Value, state: &[Value], body: Body) -> Traced<Vec<Value>> {
    let operands = [&[count], state].concat();
    let body = scope(&types(&operands), body)?;
    Ok(add_node(OpKind::For, operands, vec![body]))
}

pub fn while_loop(state: &[Value], test: Body, body: Body) -> Traced<Vec<Value>> {
    let regions = vec![scope(&types(state), test)?, scope(&types(state), body)?];
    Ok(add_node(OpKind::While, state.to_vec(), regions))
}
