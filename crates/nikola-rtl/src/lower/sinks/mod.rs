//! A sweep: its walk, its body and its sinks.

mod bins;
mod reduce;
mod scan;
mod tree;

use super::access::has_load_along;
use super::streams::{Kept, close_up};
use super::walk::Walk;
use super::{Array, Lanes, Lowerer};
use crate::graph::{NodeId, Range};
use crate::rates::Relation;
use nikola_core::ir::{Op, OpId, OpKind, Sink, SinkLayout};
use nikola_lang::Result;

impl Lowerer<'_> {
    pub(super) fn sweep(&mut self, id: OpId) -> Result<()> {
        let op = &self.function[id];
        for layout in op.sinks() {
            match layout.sink {
                _ if self.memory.is_some() => {}
                Sink::Scatter { .. } => {
                    return self.refuse(
                        op,
                        "`scatter` or `set`",
                        "its writes are not in order, so it needs `with_card`",
                    );
                }
                Sink::Runs => {
                    return self.refuse(
                        op,
                        "`expand`",
                        "each element makes an array of its own, so it needs `with_card`",
                    );
                }
                Sink::Rows { .. } => {
                    let why = "each row must be kept while it is made; only a `map` or a stencil along the row, or a reduction of it, streams without `with_card`";
                    return self.refuse(op, "this `rows().map`", why);
                }
                _ => {}
            }
        }
        let extents = self.singles(op.extents());
        if self.context.stage.is_some() {
            let extents = self.checked_shape(&extents, op.site);
            return self.walk_sweep(id, &extents);
        }
        let what = match op.sinks().next().expect("a sweep has a sink").sink {
            Sink::Reduce { .. } => "a reduction",
            Sink::Scan { .. } => "a scan",
            Sink::Compact { .. } => "a filter",
            Sink::Bins { .. } => "a histogram",
            Sink::Scatter { .. } => "a scatter",
            _ => "a map",
        };
        if self.memory.is_some() {
            self.prepare_sinks(id)?;
        }
        self.stage(id, what, |this| {
            let extents = this.checked_shape(&extents, op.site);
            this.walk_sweep(id, &extents)
        })
    }

    /// Whether each element of the sweep has a walk of its own, so that it can have only one lane.
    fn has_inner_walk(&self, op: &Op) -> bool {
        let function = self.function;
        let outer = self
            .context
            .walks
            .iter()
            .flat_map(|walk| &walk.params)
            .chain(&function[op.regions[0]].params);
        let outer: Vec<_> = outer.copied().collect();
        let mut has_one =
            function[op.regions[0]].yields.iter().any(|&value| function.ty(value).is_array());
        function.walk(op.regions[0], &mut |_, inner| {
            let along = || [&outer[..], &function[inner.regions[0]].params[..1]].concat();
            has_one |= inner.is_sweep()
                || inner.kind == OpKind::For && has_load_along(function, inner, &along());
        });
        has_one
    }

    fn walk_sweep(&mut self, id: OpId, extents: &[NodeId]) -> Result<()> {
        let (op, active, is_outermost) =
            (&self.function[id], self.context.active.clone(), self.context.walks.is_empty());
        let inner = is_outermost.then(|| self.loop_to_turn_inside_out(op, extents)).flatten();
        let (walk, values) = match inner {
            Some(inner) => self.walk_by_turns(id, inner, extents)?,
            None => {
                let lanes = if self.has_inner_walk(op) { 1 } else { self.settings.lanes };
                let walk = self.walk_indices(id, extents, lanes)?;
                self.expect_rows(id, &walk)?;
                (walk, self.region(op.regions[0])?)
            }
        };
        let end = self.graph.current;
        for layout in op.sinks() {
            // The sinks of an inner sweep follow each other, since all must reach the outer element.
            if is_outermost {
                self.graph.current = end;
            }
            let fields = &values[layout.values.clone()];
            match layout.sink {
                Sink::Reduce { .. } => self.reduce(id, &layout, &walk, fields, is_outermost)?,
                Sink::Scan { inclusive, .. } => self.scan(op, &layout, &walk, fields, inclusive)?,
                Sink::Compact { .. } => {
                    self.compact(op, &layout, &walk, &values[layout.key.start], fields)?
                }
                Sink::Bins { .. } => {
                    self.bins(id, &layout, &walk, &values[layout.key.start], fields)?
                }
                Sink::Scatter { .. } => {
                    self.scatter(op, &layout, &walk, &values[layout.key.start], fields)
                }
                // The operation that makes each row has written it.
                Sink::Rows { .. } | Sink::Runs => {}
                Sink::Store => {
                    let result = op.result(layout.results.start);
                    let array = self.store(&walk, &fields[0], result);
                    self.bind_array(result, array);
                }
            }
        }
        if !is_outermost {
            self.end_inner_walk(&walk, active);
        }
        Ok(())
    }

    fn compact(
        &mut self,
        op: &Op,
        layout: &SinkLayout,
        walk: &Walk,
        keeps: &Lanes,
        fields: &[Lanes],
    ) -> Result<()> {
        let keeps = self.only_where(keeps, |this| this.context.active.clone());
        if self.memory.is_some() {
            return self.compact_on_card(
                layout.results.clone().map(|number| op.result(number)),
                walk,
                &keeps,
                fields,
            );
        }
        for (result, array) in layout.results.clone().zip(self.pack_together(walk, &keeps, fields)?)
        {
            self.bind_array(op.result(result), array);
        }
        Ok(())
    }

    /// Arrays of rank 1, of the elements that `keeps` holds for.
    fn pack_together(
        &mut self,
        walk: &Walk,
        keeps: &Lanes,
        fields: &[Lanes],
    ) -> Result<Vec<Array>> {
        let (fields, count) = close_up(&mut self.graph, keeps, fields);
        let (zero, extents) = (self.graph.constant(0), self.count_kept(walk, count)?);
        let domain = self.rates.domain(self.context.stage);
        self.rates.relate(walk.domain, domain, Relation::Own(domain));
        let array = |elements: &Lanes| {
            let stream =
                self.emit(&Kept { elements, count, flush: zero, last: walk.last }, domain, false);
            Array {
                extents: extents.clone(),
                stream: Some(stream),
                is_open_ended: true,
                ..Array::default()
            }
        };
        Ok(fields.iter().map(array).collect())
    }

    /// The sum of `count` over all beats, as the extents of an array of rank 1.
    pub(super) fn count_kept(&mut self, walk: &Walk, count: NodeId) -> Result<Vec<NodeId>> {
        let (zero, most) = (self.graph.constant(0), self.element_count(&walk.extents));
        let range = Range(0, self.graph[most].range.1.clamp(1, super::walk::MAX_EXTENT));
        let [_, total] = self.recur(walk, (&[zero], &[range]), true, |this, before| {
            let after = this.graph.add(before[0], count);
            Ok(vec![this.graph.assume(after, range)])
        })?;
        Ok(self.latch(&total, Some(walk.last)))
    }
}
