//! The edges of a program: reading its arguments, and handing over its results.

use super::arrays::{Array, Destination};
use super::lanes::Lanes;
use super::{Binding, Lowerer};
use crate::analysis::loads_at_own_index;
use crate::ir::{
    Def, Function, Map, Op, OpKind, RegionId, ScalarType, Set, Sink, SinkLayout, SiteId, Type,
    ValueId, Values,
};
use crate::kernel::{Expr, Kind, Stmt, Writer, call};

/// Arranges that each array which has a place waiting for it, as a result or as a row of another,
/// is written there by an operation of its own. Where none would, it adds a sweep that copies.
pub fn give_arrays_their_own_writers(function: &Function) -> (Function, Map<ValueId, Destination>) {
    let mut regions = vec![(Function::BODY, SiteId(0))];
    function.walk(Function::BODY, &mut |_, op| {
        regions.extend(op.is_sweep().then(|| (op.regions[0], op.site)))
    });
    let mut function = function.clone();
    for (region, site) in regions {
        let mut claimed = Set::default();
        for (number, array) in function[region].yields.clone().into_iter().enumerate() {
            if function.ty(array).is_array()
                && !(can_write_anywhere(&function, region, array) && claimed.insert(array))
            {
                let site = function.producer(array).map_or(site, |op| op.site);
                function[region].yields[number] = copy(&mut function, region, array, site);
            }
        }
    }
    let results = function.body().yields.iter().enumerate();
    let destinations =
        results.map(|(number, &result)| (result, Destination::Result(number))).collect();
    (function, destinations)
}

fn can_write_anywhere(function: &Function, region: RegionId, array: ValueId) -> bool {
    let Def::Result(id) = function.def(array) else { return false };
    let op = &function[id];
    let is_new = |layout: SinkLayout| {
        layout.results.contains(&op.result_number(array)) && !layout.sink.updates()
    };
    (matches!(op.kind, OpKind::Sort { .. }) || op.sinks().any(is_new))
        && function[region].ops.contains(&id)
}

fn copy(function: &mut Function, region: RegionId, array: ValueId, site: SiteId) -> ValueId {
    let rank = function.ty(array).rank();
    let append =
        |function: &mut Function, region: RegionId, kind, operands: &[ValueId], regions: &[_]| {
            let op = function.add_op(kind, operands, regions, site);
            function[region].ops.push(op);
            function[op].result(0)
        };
    let extents: Values = (0..rank)
        .map(|axis| append(function, region, OpKind::Extent(axis), &[array], &[]))
        .collect();
    let body = function.add_region(&extents, &[]);
    let element =
        append(function, body, OpKind::Load, &[&[array], &function[body].params[..]].concat(), &[]);
    function[body].yields.push(element);
    append(function, region, OpKind::Sweep { rank, sinks: [Sink::Store].into() }, &extents, &[body])
}

impl Lowerer<'_> {
    /// Lowers the whole function.
    pub(super) fn program(&mut self) {
        let function = self.function;
        let (inputs, constants) = function.inputs();
        let (params, arrays) = inputs.split_at(function.body().params.len());
        for (number, &param) in params.iter().enumerate() {
            let argument = self.argument(number, function.ty(param));
            self.bind([param], [argument]);
        }
        for (&array, data) in arrays.iter().zip(constants) {
            let constant = self.constant_array(data);
            self.bind([array], [constant]);
        }
        for (number, result) in self.region(Function::BODY).into_iter().enumerate() {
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
        let data = self.declare("input", Kind::Pointer(ty.scalar), read("argument_data", None));
        let extent =
            |axis| self.declare_index("extent", read("argument_extent", Some(axis))).into();
        Binding::Array(Array::new(data, Expr::Null, (0..ty.rank()).map(extent).collect()))
    }

    /// Whether `sweep` may write over an array that it reads: a loop's state, or by `update`, an
    /// argument.
    pub(super) fn may_overwrite_an_input(&self, sweep: &Op) -> bool {
        let function = self.function;
        let is_read_in_step = |&param: &ValueId| {
            let mut loads = 0;
            function.walk(sweep.regions[0], &mut |_, op| {
                loads += usize::from(op.kind == OpKind::Load && op.operands[0] == param);
            });
            loads > 0 && loads == loads_at_own_index(function, sweep, param)
        };
        sweep.results().any(|result| match self.destinations.get(&result) {
            Some(&Destination::Result(number)) => {
                function.body().params.get(number).is_some_and(is_read_in_step)
            }
            other => matches!(other, Some(Destination::Over(_))),
        })
    }
}
