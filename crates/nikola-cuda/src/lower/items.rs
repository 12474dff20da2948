//! Closures, and the items that they pass: the fields of an element, as 32-bit words.

use super::{Binding, Level, Lowerer, size_of_region};
use nikola_core::Math;
use nikola_core::analysis::{is_straight, keeps_first_best};
use nikola_core::ir::{RegionId, ScalarOp, ScalarType, ValueId};
use nikola_core::kernel::{Expr, Kind, Stmt, Var, Writer, call, instance};
use nikola_lang::library::array::identity;

/// The headers call an operator in dozens of places. One that is longer than this is not copied there.
pub const SHORT_CLOSURE: usize = 24;

#[derive(Clone)]
pub struct Fields {
    /// The type of each, and its first word.
    places: Vec<(ScalarType, usize)>,
    pub words: usize,
}

impl Fields {
    pub fn get(&self, item: impl Into<Expr>) -> Vec<Expr> {
        let item = item.into();
        let get = |&(ty, at): &(_, usize)| {
            instance("get", &[Kind::Scalar(ty)], &[], [item.clone(), at.into()])
        };
        self.places.iter().map(get).collect()
    }

    pub fn types(&self) -> impl Iterator<Item = ScalarType> {
        self.places.iter().map(|&(ty, _)| ty)
    }
}

impl Lowerer<'_> {
    pub(super) fn fields(&self, values: &[ValueId]) -> Fields {
        let mut words = 0;
        let place = |&value: &ValueId| {
            let ty = self.function.ty(value).scalar;
            words += ty.size().div_ceil(4);
            (ty, words - ty.size().div_ceil(4))
        };
        Fields { places: values.iter().map(place).collect(), words }
    }

    pub(super) fn put(
        &mut self,
        fields: &Fields,
        item: impl Into<Expr>,
        values: impl IntoIterator<Item = Expr>,
    ) {
        let item = item.into();
        for (&(ty, at), value) in fields.places.iter().zip(values) {
            self.emit(Stmt::Do(instance(
                "put",
                &[Kind::Scalar(ty)],
                &[],
                [item.clone(), at.into(), value],
            )));
        }
    }

    pub(super) fn item(&mut self, fields: &Fields, values: impl IntoIterator<Item = Expr>) -> Var {
        let item = self.declare("item", Kind::Inferred, instance("item", &[], &[fields.words], []));
        self.put(fields, item, values);
        item
    }

    /// The fields of an item, each in a variable.
    pub(super) fn unpack(&mut self, fields: &Fields, item: impl Into<Expr>) -> Vec<Expr> {
        let values = fields.types().zip(fields.get(item));
        values.map(|(ty, value)| self.declare("x", Kind::Scalar(ty), value).into()).collect()
    }

    /// A closure that one thread runs. It gives true if it fails.
    pub(super) fn closure<const N: usize>(
        &mut self,
        role: &'static str,
        kinds: [Kind; N],
        is_inlined: bool,
        write: impl FnOnce(&mut Self, [Var; N]),
    ) -> Var {
        let name = self.fresh(role, Kind::Inferred);
        let params = kinds
            .map(|kind| self.fresh(if kind == Kind::Reference { "item" } else { "index" }, kind));
        let body = self.nested(|this| this.at_level(Level::Thread, |this| write(this, params)));
        self.emit(Stmt::Closure { name, params: params.to_vec(), body, is_inlined });
        name
    }

    /// Runs code that may fail, unless this thread already has.
    pub(super) fn attempt(&mut self, failed: Var, write: impl FnOnce(&mut Self)) {
        let work = self.closure("work", [], true, |this, []| write(this));
        self.run("attempt", [failed.into(), work.into()]);
    }

    pub(super) fn apply(
        &mut self,
        operator: RegionId,
        operands: impl IntoIterator<Item = Expr>,
    ) -> Vec<Expr> {
        self.bind_scalars(&self.function[operator].params, operands);
        self.region(operator).into_iter().map(Binding::into_scalar).collect()
    }

    /// An operator as the headers take it.
    pub(super) fn operator(&mut self, operator: RegionId, failed: Var) -> Var {
        let (fields, is_straight) =
            (self.fields(&self.function[operator].yields), is_straight(self.function, operator));
        let is_inlined = is_straight && size_of_region(self.function, operator) <= SHORT_CLOSURE;
        let code = self.closure(
            "combine",
            [Kind::Reference; 3],
            is_inlined,
            |this, [left, right, combined]| {
                if !is_straight {
                    // After a failure its operands are junk, on which a loop might never end.
                    this.emit(Stmt::Try(call("has_failed", &[], [Expr::Worker])));
                    this.check_count += 1;
                }
                let operands = [this.unpack(&fields, left), this.unpack(&fields, right)];
                let values = this.apply(operator, operands.concat());
                this.put(&fields, combined, values);
            },
        );
        self.declare("op", Kind::Inferred, call("as_operator", &[], [code.into(), failed.into()]))
    }

    /// The one operation that `operator` applies, if it may do so in any order.
    pub(super) fn any_order(&self, operator: RegionId) -> Option<ScalarOp> {
        let op = self.function.plain_operator(operator)?;
        let ty = self.function.ty(self.function[operator].yields[0]).scalar;
        let rounds = ty.is_float() && matches!(op, ScalarOp::Add | ScalarOp::Mul);
        identity(op, ty).filter(|_| !rounds || self.math == Math::Fast).map(|_| op)
    }

    /// Whether `operator` may be grouped in any way.
    pub(super) fn regroups(&self, operator: RegionId) -> bool {
        self.any_order(operator).is_some() || keeps_first_best(self.function, operator)
    }
}
