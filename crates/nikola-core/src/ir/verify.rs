//! The verifier. Its rules:
//!
//! 1. Each operation, region and value is defined once.
//! 2. A value is used only after its definition, in its own region or one inside that.
//! 3. Operands, regions and results have the types that `OpKind::result_types` gives.
//! 4. A parameter is marked as an index exactly if it is one, and with its own extent.
//! 5. Each site is in the table.

use super::{Def, Function, Op, RegionId, ValueId};

/// The first rule that `function` breaks.
pub fn verify(function: &Function) -> Result<(), String> {
    let mut verifier = Verifier {
        function,
        states: vec![State::Undefined; function.value_count()],
        seen_regions: vec![false; function.region_count()],
    };
    verifier.region(Function::BODY, &[])
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Undefined,
    InScope,
    OutOfScope,
}

struct Verifier<'f> {
    function: &'f Function,
    states: Vec<State>,
    seen_regions: Vec<bool>,
}

impl Verifier<'_> {
    fn region(&mut self, id: RegionId, extents: &[ValueId]) -> Result<(), String> {
        let function = self.function;
        let region = &function[id];
        if std::mem::replace(&mut self.seen_regions[id.index()], true) {
            return Err(format!("{id:?} has two owners"));
        }
        for (number, &param) in region.params.iter().enumerate() {
            let def = extents.get(number).map_or(Def::Param, |&extent| Def::Index { extent });
            self.define(param, def)?;
        }
        for &op_id in &region.ops {
            let op = &function[op_id];
            self.op(op)?;
            op.results().try_for_each(|result| self.define(result, Def::Result(op_id)))?;
        }
        self.check_uses(&region.yields)?;
        let results = region.ops.iter().flat_map(|&op| function[op].results());
        for value in results.chain(region.params.iter().copied()) {
            self.states[value.index()] = State::OutOfScope;
        }
        Ok(())
    }

    fn op(&mut self, op: &Op) -> Result<(), String> {
        let function = self.function;
        self.check_uses(&op.operands)?;
        let types = function.result_types(&op.kind, &op.operands, &op.regions)?;
        if !op.results().map(|result| function.ty(result)).eq(types) {
            return Err(format!("the results of a `{}` have the wrong types", op.kind.name()));
        }
        if op.site.index() >= function.sites.places.len() {
            return Err(format!("{:?} is not in the table", op.site));
        }
        for (number, &region) in op.regions.iter().enumerate() {
            self.region(region, &op.operands[..op.kind.index_count(number)])?;
        }
        Ok(())
    }

    fn define(&mut self, value: ValueId, def: Def) -> Result<(), String> {
        if self.function.def(value) != def {
            return Err(format!(
                "{value:?} is marked {:?}, but is {def:?}",
                self.function.def(value)
            ));
        }
        match std::mem::replace(&mut self.states[value.index()], State::InScope) {
            State::Undefined => Ok(()),
            _ => Err(format!("{value:?} is defined twice")),
        }
    }

    fn check_uses(&self, values: &[ValueId]) -> Result<(), String> {
        let is_usable = |value: ValueId| {
            self.states[value.index()] == State::InScope
                || self.function.as_constant(value).is_some()
        };
        match values.iter().find(|&&value| !is_usable(value)) {
            Some(value) => Err(format!("{value:?} is used where it is not defined")),
            None => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::OpId;

    const PROGRAM: &str = "nikola 1
        fn(n: i64, x: f32) {
          y = x + x
          s = for i in n with s = y { yield s * x }
          return s
        }";

    fn complaint_after(damage: impl FnOnce(&mut Function, [OpId; 2], RegionId)) -> String {
        let mut function = crate::text::parse(PROGRAM, "test.nk").unwrap();
        assert_eq!(verify(&function), Ok(()));
        let ops = [function.body().ops[0], function.body().ops[1]];
        let loop_body = function[ops[1]].regions[0];
        damage(&mut function, ops, loop_body);
        verify(&function).unwrap_err()
    }

    #[test]
    fn each_rule_is_enforced() {
        let swapped = complaint_after(|f, _, _| f[Function::BODY].ops.reverse());
        assert!(swapped.contains("used where it is not defined"), "{swapped}");
        let escaped =
            complaint_after(|f, _, body| f[Function::BODY].yields = f[body].yields.clone());
        assert!(escaped.contains("used where it is not defined"), "{escaped}");
        let repeated = complaint_after(|f, [add, _], _| f[Function::BODY].ops.push(add));
        assert!(repeated.contains("defined twice"), "{repeated}");
        let shared = complaint_after(|f, [_, repeat], _| f[Function::BODY].ops.push(repeat));
        assert!(shared.contains("two owners"), "{shared}");
        let mistyped = complaint_after(|f, _, body| f[body].yields[0] = f[body].params[0]);
        assert!(mistyped.contains("must be (f32), not (i64)"), "{mistyped}");
        let unbounded = complaint_after(|f, _, body| f[body].params[0] = f.body().params[0]);
        assert!(unbounded.contains("is marked Param"), "{unbounded}");
        let unplaced = complaint_after(|f, _, _| f.sites = Default::default());
        assert!(unplaced.contains("not in the table"), "{unplaced}");
    }
}
