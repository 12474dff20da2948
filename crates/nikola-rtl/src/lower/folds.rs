//! Recurrences: loops that walk a stream, with a state that each beat hands to the next.

use super::Lowerer;
use super::card::Work;
use super::walk::Walk;
use crate::graph::{NodeId, Range};
use crate::parts::STATE;
use nikola_core::analysis::{ops_fed_by, unchecked};
use nikola_core::ir::{Check, Op, OpId, OpKind, Sink, ValueId};
use nikola_lang::Result;

/// An array in a loop's state, of which each turn sets its own element: the output of a `fold_map`.
struct Output<'f> {
    number: usize,
    setter: OpId,
    element: ValueId,
    extent: &'f [ValueId],
}

impl<'f> Lowerer<'f> {
    /// Goes on in a segment that takes each beat only when the last has left. `step` gets the state
    /// before the beat, and gives it after. Gives both.
    pub(super) fn recur(
        &mut self,
        walk: &Walk,
        (seeds, ranges): (&[NodeId], &[Range]),
        is_one_clock: bool,
        step: impl FnOnce(&mut Self, &[NodeId]) -> Result<Vec<NodeId>>,
    ) -> Result<[Vec<NodeId>; 2]> {
        self.next_segment("its recurrence", None);
        self.graph.segment().is_one_clock = is_one_clock;
        let (first_segment, turn) = (self.this_stage().segments.len() - 1, self.graph.join(None));
        let state: Vec<_> = ranges.iter().map(|&range| self.graph.input(range)).collect();
        let before = self.graph.choose_each(walk.first, seeds, &state);
        let after = step(self, &before)?;
        let (put, next, state) = (
            self.graph.leaves(None),
            self.graph.takes_like(&after, &state),
            self.graph.gives(&state),
        );
        let unit = self
            .graph
            .unit(&STATE)
            .width_of("WIDTH", "next")
            .drives("is_free", &turn.valid)
            .reads("take", &turn.ready);
        unit.port("state", state).reads("put", &put).port("next", next);
        let segments = self.this_stage().segments[first_segment..].to_vec();
        self.record(Work::Recurrence(segments.clone()));
        self.this_stage().recurrence.extend(segments);
        Ok([before, after])
    }

    /// Whether `op` makes an array of constants, which a `fold_map` starts from.
    pub(super) fn is_blank(&self, op: &Op) -> bool {
        let is_constant = |&value: &ValueId| self.function.as_constant(value).is_some();
        op.is_sweep()
            && op.sinks().all(|layout| layout.sink == Sink::Store)
            && self.function[op.regions[0]].yields.iter().all(is_constant)
    }

    /// The blank that makes `array`. One that was hoisted out of a row is under a guard, without
    /// which the array is empty.
    fn blank_behind(&self, array: ValueId) -> Option<&'f Op> {
        let (function, maker) = (self.function, self.function.producer(array)?);
        if maker.kind != OpKind::If || self.memory.is_none() {
            return self.is_blank(maker).then_some(maker);
        }
        let of_arm = |arm: usize| {
            let blank =
                function.producer(function[maker.regions[arm]].yields[maker.result_number(array)]);
            blank.filter(|blank| self.is_blank(blank))
        };
        function.as_constant(of_arm(1)?.extents()[0])?.is(0).then(|| of_arm(0))?
    }

    /// The loop's output number `number`, if that is what this array in its state is.
    fn output(&self, op: &'f Op, number: usize) -> Option<Output<'f>> {
        let (function, body) = (self.function, &self.function[op.regions[0]]);
        let (param, result) = (body.params[1 + number], body.yields[number]);
        let nikola_core::ir::Def::Result(setter) = function.def(result) else { return None };
        let (set, field) = (&function[setter], function[setter].result_number(result));
        let layout = set.sinks().next().filter(|layout| {
            matches!(layout.sink, Sink::Scatter { .. }) && set.sinks().count() == 1
        })?;
        let (values, blank) =
            (&function[set.regions[0]].yields, self.blank_behind(op.operands[1 + number])?);
        let is_output = body.ops.contains(&setter)
            && function.as_constant(set.operands[0])?.is(1)
            && set.operands[layout.operands.start + field] == param
            && values[0] == body.params[0]
            && [param, result].iter().all(|value| self.uses[value.index()] == 1)
            && unchecked(function, blank.extents()[0]) == unchecked(function, op.extents()[0]);
        is_output.then(|| Output {
            number,
            setter,
            element: values[1 + field],
            extent: op.extents(),
        })
    }

    /// The sweeps that set the outputs of the loop `op`, if all the arrays in its state are outputs.
    pub(super) fn setters(&self, op: &'f Op) -> Option<Vec<OpId>> {
        let arrays =
            op.results().enumerate().filter(|&(_, result)| self.function.ty(result).is_array());
        let setter =
            |(number, _)| Some((op.kind == OpKind::For).then(|| self.output(op, number))??.setter);
        arrays.map(setter).collect()
    }

    /// Lowers the `for` loop `id` as a walk of one lane, in the open stage.
    pub(super) fn fold(&mut self, id: OpId, count: NodeId) -> Result<()> {
        let (function, op) = (self.function, &self.function[id]);
        let (body, active) = (&function[op.regions[0]], self.context.active.clone());
        let (arrays, scalars): (Vec<_>, Vec<_>) =
            (0..body.yields.len()).partition(|&number| function.ty(op.result(number)).is_array());
        let Some(outputs) =
            arrays.iter().map(|&number| self.output(op, number)).collect::<Option<Vec<_>>>()
        else {
            return self.refuse_array_state(op);
        };
        let part =
            |values: &[ValueId]| scalars.iter().map(|&number| values[number]).collect::<Vec<_>>();
        let (params, is_outermost) = (part(&body.params[1..]), self.context.walks.is_empty());
        let seeds = self.singles(&part(&op.operands[1..]));
        let ranges: Vec<_> =
            params.iter().map(|&param| Range::of(function.ty(param).scalar)).collect();

        // What does not depend on the state runs ahead of the recurrence, at full rate.
        let (ahead, fed) = ops_fed_by(function, op.regions[0], &body.params[1..]);
        let mut within = Vec::new();
        for &inner in &fed {
            match outputs.iter().any(|output| output.setter == inner) {
                true => {
                    let (setter, zero) =
                        (&function[function[inner].regions[0]], self.graph.constant(0));
                    self.bind(setter.params[0], vec![zero]);
                    within.extend(&setter.ops);
                }
                false => within.push(inner),
            }
        }
        let walk = self.walk_indices(id, &[count], 1)?;
        for &Output { number, setter, .. } in &outputs {
            let first = op.operands[1 + number];
            if function.producer(first).is_some_and(|maker| maker.kind == OpKind::If) {
                let details = [walk.indices[0].clone(), self.extents(first)];
                let ok = self.graph.less(details[0][0], details[1][0]);
                self.check(&[ok], &Check::index(0, 1), function[setter].site, &details);
            }
        }
        self.ops(&ahead)?;
        let step = |this: &mut Self, before: &[NodeId]| {
            this.bind_singles(params.iter().copied(), before);
            this.ops(&within)?;
            let after = this.singles(&part(&body.yields));
            Ok(this.graph.choose_each(this.context.active[0], &after, before))
        };
        let mut state = match params.is_empty() {
            true => step(self, &[])?,
            false => self.recur(&walk, (&seeds, &ranges), false, step).map(|[_, after]| after)?,
        };
        for Output { number, element, extent, .. } in outputs {
            let (element, extents) = (self.scalar(element), self.singles(extent));
            let stored = self.store(&walk, &element, op.result(number));
            self.equals.extend(
                Some((stored.extents[0], self.first_equal(extents[0])))
                    .filter(|(own, earlier)| own > earlier),
            );
            self.bind_array(op.result(number), stored);
        }
        match is_outermost {
            true => state = self.latch(&state, Some(walk.last)),
            false => self.end_inner_walk(&walk, active),
        }
        self.bind_singles(scalars.iter().map(|&number| op.result(number)), &state);
        Ok(())
    }

    pub(super) fn refuse_array_state(&self, op: &Op) -> Result<()> {
        let what = if op.kind == OpKind::For {
            "a `for_loop` with an array in its state"
        } else {
            "a `while_loop` with an array in its state"
        };
        self.refuse(op, what, "each turn would be a pass through memory")
    }
}
