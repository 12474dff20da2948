//! A reduction's operator, and the canonical tree over the lanes of one beat.

use crate::graph::{NodeId, Range};
use crate::lower::walk::Walk;
use crate::lower::{Lanes, Lowerer, lane};
use nikola_core::ir::{Constant, Op, OpKind, RegionId, ScalarOp, SinkLayout, SiteId};
use nikola_lang::Result;
use nikola_lang::library::array::identity;

/// A node for each field.
pub type Element = Vec<NodeId>;

pub struct Operator {
    region: RegionId,
    pub site: SiteId,
    pub seeds: Element,
    pub ranges: Vec<Range>,
    /// What it applies and the value that changes nothing, where any order gives the same bits and
    /// a step fits one clock.
    pub plain: Option<(ScalarOp, Constant)>,
}

impl Lowerer<'_> {
    pub(super) fn operator(&mut self, op: &Op, layout: &SinkLayout) -> Result<Operator> {
        let (function, region) = (self.function, op.regions[layout.regions.start]);
        let mut is_straight = true;
        function.walk(region, &mut |_, inner| {
            is_straight &= inner.regions.is_empty() || inner.kind == OpKind::If
        });
        if !is_straight {
            return self.refuse(
                op,
                "an operator with a loop in it",
                "each step of a reduction must take a fixed time",
            );
        }
        let mut reads_memory = false;
        function.walk(region, &mut |_, inner| {
            reads_memory |= inner.kind == OpKind::Load && self.is_on_card(inner.operands[0])
        });
        if reads_memory {
            let what = "an operator that reads an array in the card's memory";
            return self.refuse(op, what, "each step of a reduction must take a fixed time");
        }
        let types: Vec<_> =
            function[region].yields.iter().map(|&value| function.ty(value).scalar).collect();
        let is_quick = |op: &ScalarOp| {
            matches!(op, ScalarOp::Min | ScalarOp::Max)
                || !types[0].is_float() && *op != ScalarOp::Mul
        };
        let plain = function
            .plain_operator(region)
            .filter(is_quick)
            .and_then(|op| Some((op, identity(op, types[0])?)));
        let seeds = if layout.sink.updates() {
            Vec::new()
        } else {
            self.singles(&op.operands[layout.operands.clone()])
        };
        Ok(Operator {
            region,
            site: op.site,
            seeds,
            ranges: types.into_iter().map(Range::of).collect(),
            plain,
        })
    }

    /// `left ⊕ right`, whose checks count only `when` that holds.
    pub(super) fn combine(
        &mut self,
        operator: &Operator,
        left: &[NodeId],
        right: &[NodeId],
        when: NodeId,
    ) -> Result<Element> {
        let params = &self.function[operator.region].params;
        self.bind_singles(params.iter().copied(), &[left, right].concat());
        let active = std::mem::replace(&mut self.context.active, vec![when]);
        let combined = self.only_where(&vec![when], |this| this.region(operator.region));
        self.context.active = active;
        Ok(combined?.into_iter().map(|lanes| lanes[0]).collect())
    }

    /// `left ⊕ right` where `when` holds, and otherwise `otherwise`.
    pub(super) fn combine_if(
        &mut self,
        operator: &Operator,
        [left, right, otherwise]: [&[NodeId]; 3],
        when: NodeId,
    ) -> Result<Element> {
        let combined = self.combine(operator, left, right, when)?;
        Ok(self.graph.choose_each(when, &combined, otherwise))
    }

    /// For each level, the total of each aligned block of lanes. One that is not all active is junk,
    /// unless the operator is plain.
    pub(super) fn blocks(
        &mut self,
        operator: &Operator,
        walk: &Walk,
        fields: &[Lanes],
    ) -> Result<Vec<Vec<Element>>> {
        let active = self.context.active.clone();
        let mut leaves: Vec<Element> = (0..walk.lanes)
            .map(|number| fields.iter().map(|field| lane(field, number)).collect())
            .collect();
        if let Some((_, identity)) = operator.plain {
            let identity = self.literal(identity);
            leaves
                .iter_mut()
                .zip(&active)
                .for_each(|(leaf, &active)| leaf[0] = self.graph.choose(active, leaf[0], identity));
        }
        let mut levels = vec![leaves];
        for level in 1..=walk.lanes.ilog2() {
            let pairs = levels[levels.len() - 1].chunks(2).enumerate();
            let combined = pairs.map(|(block, pair)| {
                self.combine(operator, &pair[0], &pair[1], active[((block + 1) << level) - 1])
            });
            let combined = combined.collect::<Result<_>>()?;
            levels.push(combined);
        }
        Ok(levels)
    }

    /// The prefixes before and after each beat, by a plain operator.
    pub(super) fn accumulate(
        &mut self,
        operator: &Operator,
        walk: &Walk,
        total: &[NodeId],
    ) -> Result<[Element; 2]> {
        let always = self.graph.constant(1);
        self.recur(walk, (&operator.seeds, &operator.ranges), true, |this, before| {
            this.combine(operator, before, total, always)
        })
    }
}
