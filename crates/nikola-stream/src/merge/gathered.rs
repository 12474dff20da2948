//! Blocks that are made of scalars, one from each branch of a join.
//!
//! Fusion would store such a block for each firing. So where a filter loads from it at a constant
//! index, it is given the scalar, and mostly the block is then never made.

use super::constant;
use nikola_lang::library::Traced;
use nikola_lang::library::array::tabulate;
use nikola_lang::library::view::stack;
use nikola_lang::table::{Few, OpKind};
use nikola_lang::trace::{Origin, Trace, Value};
use std::cell::RefCell;
use std::collections::HashMap;

/// The elements of each such array in the open trace.
#[derive(Default)]
pub(super) struct Gathered(RefCell<HashMap<Value, Vec<Value>>>);

impl Gathered {
    pub fn array(&self, elements: Vec<Value>) -> Traced<Value> {
        let array = match elements[..] {
            [only] => tabulate(&[constant(1)], &|_| Ok(vec![only]))?[0],
            _ => stack(&elements)?,
        };
        self.0.borrow_mut().insert(array, elements);
        Ok(array)
    }

    /// The finished trace, with each use of such a load replaced.
    pub fn forward(&self, mut trace: Trace) -> Trace {
        let (arrays, mut scalars) = (self.0.borrow(), HashMap::new());
        let replaced = |values: &[Value], scalars: &HashMap<usize, Value>| -> Few<Value> {
            values
                .iter()
                .map(|old| *scalars.get(&old.index()).unwrap_or(old))
                .collect::<Vec<_>>()
                .into()
        };
        for node in &mut trace.nodes {
            node.operands = replaced(&node.operands, &scalars);
            if let (OpKind::Load, [array, index]) = (&node.kind, &*node.operands)
                && let Origin::Constant(index) = trace.values[index.index()].1
                && let Some(&scalar) =
                    arrays.get(array).and_then(|it| it.get(index.bits() as usize))
            {
                scalars.insert(node.results.start, scalar);
            }
        }
        trace.scopes.iter_mut().for_each(|scope| scope.yields = replaced(&scope.yields, &scalars));
        trace
    }
}
