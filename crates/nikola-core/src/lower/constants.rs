//! The constant arrays that a program takes after its arguments.

use super::arrays::Array;
use super::{Binding, Lowerer};
use crate::analysis::ConstantPanel;
use crate::ir::{Data, Op, Set, Sink, ValueId};
use crate::kernel::{Block, Expr, Kind, Var, Writer, call};
use std::sync::Arc;

/// When the panels of a product are packed, if they come from a constant.
#[derive(Clone, Copy, PartialEq)]
pub enum Packing {
    /// Once. The constants then depend on the width of a vector.
    WhileCompiling,
    InEachCall,
}

impl Lowerer<'_> {
    /// Adds `data` to the constants. Only the host plan can do so.
    fn constant_pointer(&mut self, data: Arc<Data>) -> Var {
        let number = self.function.body().params.len() + self.constants.len();
        let read = call("argument_data", &[], [Expr::Worker, number.into()]);
        let pointer = self.declare("constant", Kind::Pointer(data.ty()), read);
        self.constants.push((pointer, data));
        pointer
    }

    pub(super) fn constant_array(&mut self, data: Arc<Data>) -> Binding {
        let extents = vec![data.elements().len().into()];
        Binding::Array(Array::new(self.constant_pointer(data), Expr::Null, extents))
    }

    /// Packs the constant panels of `product`, for tiles of `width` columns.
    pub(super) fn pack_constant_panels(&mut self, product: &Op, width: usize) {
        if self.packing == Packing::InEachCall || self.kernel_start.is_some() {
            return;
        }
        let function = self.function;
        let outer = &function[product.regions[0]];
        let column = outer.params[outer.params.len() - 1];
        for op in outer.ops.iter().map(|&id| &function[id]) {
            if !op.is_sweep() || op.sinks().any(|layout| layout.sink != Sink::Store) {
                continue;
            }
            let body = &function[op.regions[0]];
            let (&[turn], &[count]) = (&body.params[..], op.extents()) else { continue };
            let panel = |&value: &ValueId| ConstantPanel::of(function, value, turn, column);
            let panels: Option<Vec<_>> = body.yields.iter().map(panel).collect();
            for (result, panel) in op
                .results()
                .zip(panels.filter(|_| function.as_constant(count).is_some()).unwrap_or_default())
            {
                let extents = vec![panel.turns().into()];
                let copy = self.packed_copies.entry((panel, width));
                let copy = copy.or_insert_with_key(|(panel, _)| panel.packed(width).into()).clone();
                let first = Array::new(self.constant_pointer(copy), Expr::Null, extents);
                self.packed_panels.insert(result, Array { lanes: width, ..first });
            }
        }
    }
}

/// The constants in order. One that `main` never reads, since it has been packed, is left empty.
pub fn still_read(
    constants: Vec<(Var, Arc<Data>)>,
    main: &Block,
    packing: Packing,
) -> Vec<Arc<Data>> {
    let mut declared = Set::default();
    main.iter().for_each(|stmt| stmt.walk(&mut |stmt| declared.extend(stmt.declares())));
    let kept = |(pointer, data): (Var, Arc<Data>)| match packing == Packing::InEachCall
        || declared.contains(&pointer)
    {
        true => data,
        false => Data::new(data.ty(), &[]).into(),
    };
    constants.into_iter().map(kept).collect()
}
