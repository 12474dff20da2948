//! The edges of a program: reading its arguments, and handing over its results.

use super::arrays::{Array, Destination};
use super::lanes::Lanes;
use super::{Binding, Lowerer};
use crate::ir::{
    Def, Function, Map, OpKind, RegionId, ScalarType, Sink, SiteId, Type, ValueId, Values,
};
use crate::kernel::{Expr, Kind, Stmt, call};

/// Arranges that a sweep of the function's own body writes each array result, and only that one,
/// straight to the caller's storage. Where none does, it adds one that copies.
pub fn give_results_their_own_sweeps(function: &Function) -> (Function, Map<ValueId, Destination>) {
    let (mut function, mut destinations) = (function.clone(), Map::default());
    for (number, mut result) in function.body().yields.clone().into_iter().enumerate() {
        if function.ty(result).is_array() {
            let is_swept =
                matches!(function.def(result), Def::Result(op) if function[op].is_sweep());
            if !is_swept || destinations.contains_key(&result) {
                result = copy(&mut function, result);
            }
            destinations.insert(result, Destination::Result(number));
            function[Function::BODY].yields[number] = result;
        }
    }
    (function, destinations)
}

fn copy(function: &mut Function, array: ValueId) -> ValueId {
    let (rank, site) =
        (function.ty(array).rank(), function.producer(array).map_or(SiteId(0), |op| op.site));
    let append =
        |function: &mut Function, region: RegionId, kind, operands: &[ValueId], regions: &[_]| {
            let op = function.add_op(kind, operands, regions, site);
            function[region].ops.push(op);
            function[op].result(0)
        };
    let extents: Values = (0..rank)
        .map(|axis| append(function, Function::BODY, OpKind::Extent(axis), &[array], &[]))
        .collect();
    let body = function.add_region(&extents, &[]);
    let element =
        append(function, body, OpKind::Load, &[&[array], &function[body].params[..]].concat(), &[]);
    function[body].yields.push(element);
    append(
        function,
        Function::BODY,
        OpKind::Sweep { rank, sinks: vec![Sink::Store] },
        &extents,
        &[body],
    )
}

impl Lowerer<'_> {
    pub(super) fn program(&mut self) {
        let function = self.function;
        for (number, &param) in function.body().params.iter().enumerate() {
            let argument = self.argument(number, function.ty(param));
            self.bind([param], [argument]);
        }
        for (number, result) in self.region(Function::BODY, &[]).into_iter().enumerate() {
            if let Binding::Lanes(value) = result {
                let value = self.canonical(&value);
                let bits = self.reinterpret(&value, value.ty.unsigned()).scalar();
                self.emit(Stmt::Do(call("set_result", &[], [Expr::Worker, number.into(), bits])));
            }
        }
    }

    fn argument(&mut self, number: usize, ty: Type) -> Binding {
        let read = |helper, axis: Option<usize>| {
            call(helper, &[], [Expr::Worker, number.into()].into_iter().chain(axis.map(Expr::from)))
        };
        if !ty.is_array() {
            let bits = self.convert(
                &Lanes::uniform(ScalarType::U64, read("argument_bits", None)),
                ty.scalar.unsigned(),
            );
            return Binding::Lanes(self.reinterpret(&bits, ty.scalar));
        }
        Binding::Array(Array {
            data: self.declare("input", Kind::Pointer(ty.scalar), read("argument_data", None)),
            owner: Expr::Null,
            extents: (0..ty.rank())
                .map(|axis| {
                    self.declare_index("extent", read("argument_extent", Some(axis))).into()
                })
                .collect(),
        })
    }
}
