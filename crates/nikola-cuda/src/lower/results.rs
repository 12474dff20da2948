//! The edges of a program: reading its arguments, and handing over its results.

use super::arrays::{Array, Destination, OWNER};
use super::{Binding, Level, Lowerer};
use nikola_core::ir::{Data, Function, SiteId, Type, ValueId};
use nikola_core::kernel::{Expr, Kind, Writer, call};
use std::sync::Arc;

impl Lowerer<'_> {
    /// Lowers the whole function. Gives the constant arrays, which it takes after its arguments.
    pub(super) fn program(&mut self) -> Vec<Arc<Data>> {
        let function = self.function;
        let (inputs, constants) = function.inputs();
        for (number, input) in inputs.into_iter().enumerate() {
            let argument = self.argument(number, function.ty(input));
            self.bind([input], [argument]);
        }
        for (number, &result) in function.body().yields.iter().enumerate().rev() {
            if self.can_write_anywhere(Function::BODY, result) {
                self.destinations.insert(result, Destination::Result(number));
            }
        }
        self.region_then(Function::BODY, |this, yields| {
            this.flush(&[]);
            let is_array = |value: &ValueId| function.ty(*value).is_array();
            let arrays: Vec<_> = yields.iter().copied().filter(is_array).collect();
            let numbers = (0..yields.len()).filter(|&number| is_array(&yields[number]));
            for (number, array) in numbers.zip(this.take(&arrays)) {
                this.give_array(number, yields[number], array.into_array());
            }
            for (number, &result) in yields.iter().enumerate().filter(|(_, value)| !is_array(value))
            {
                let value = this.scalar(result);
                this.run("give_scalar", [number.into(), value]);
            }
        });
        constants
    }

    fn argument(&mut self, number: usize, ty: Type) -> Binding {
        let kind = Kind::Scalar(ty.scalar);
        if !ty.is_array() {
            return Binding::Scalar(
                self.declare("x", kind, call("argument", &[kind], [number.into()])).into(),
            );
        }
        let data = self.declare(
            "input",
            Kind::Pointer(ty.scalar),
            call("argument_data", &[kind], [number.into(), ty.rank().into()]),
        );
        let extent = |axis: usize| {
            self.declare_index("extent", call("argument_extent", &[], [number.into(), axis.into()]))
                .into()
        };
        let extents = (0..ty.rank()).map(extent).collect();
        Binding::Array(Array { data, owner: Expr::zero(OWNER), extents, level: Level::Host })
    }

    /// Kernels store only canonical NaNs. An array that may hold an argument's is copied by one.
    fn give_array(&mut self, number: usize, value: ValueId, mut array: Array) {
        if array.ty().is_float() && !self.destinations.contains_key(&value) {
            let old = array.clone();
            let (data, owner) = (
                self.declare("array", old.data.kind, old.data),
                self.declare("owner", OWNER, &old.owner),
            );
            self.when(!call("is_canonical", &[], [owner.into()]), |this| {
                let site = this.function.producer(value).map_or(SiteId(0), |op| op.site);
                let copy = this.allocate_for(Some(number), old.ty(), old.len(), site);
                this.copy_elements(copy.data, &old);
                this.release(&old);
                this.assign(data, copy.data);
                this.assign(owner, copy.owner);
            });
            (array.data, array.owner) = (data, owner.into());
        }
        self.run(
            "give_array",
            [number.into(), array.owner, array.data.into()].into_iter().chain(array.extents),
        );
    }
}
