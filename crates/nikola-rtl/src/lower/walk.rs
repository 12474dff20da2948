//! Walks: the beats of a sweep or a fold, in row-major order. An empty one is one beat with no lane.

use super::card::Work;
use super::{Lanes, Lowerer, StreamId};
use crate::design::Limit;
use crate::graph::{Channel, NodeId, Port, Range, STEADY, SegmentId};
use crate::parts::SWEEP;
use crate::rates::{DomainId, Relation};
use nikola_core::ir::{Check, OpId, SiteId, ValueId};

pub const MAX_EXTENT: i128 = u32::MAX as i128;

#[derive(Clone)]
pub struct Walk {
    pub extents: Vec<NodeId>,
    /// The IR's names for its indices, where it has any.
    pub params: Vec<ValueId>,
    pub indices: Vec<Lanes>,
    pub lanes: usize,
    /// The number of the beat in its row, and of the elements in it.
    pub beat: NodeId,
    pub count: NodeId,
    pub first: NodeId,
    pub row_end: NodeId,
    pub last: NodeId,
    /// Whether the beat takes nothing from the streams.
    pub is_empty: Option<NodeId>,
    /// Where its beats begin, which is where streams join them.
    pub segment: SegmentId,
    pub domain: DomainId,
    /// Whether it and those round it come to every index once.
    pub is_regular: bool,
    /// The stream that says when it ends, if its length is not known before, and its elements.
    pub leader: Option<(StreamId, Lanes)>,
    /// The rings that its beats are in, and so out of order, each with its count if it has one.
    pub rings: Vec<Option<NodeId>>,
}

impl Lowerer<'_> {
    /// `shape`, checked as the CPU does, and against what a design can count.
    pub(super) fn checked_shape(&mut self, shape: &[NodeId], site: SiteId) -> Vec<NodeId> {
        let signs: Vec<_> = shape.iter().map(|&extent| self.graph.is_at_least(extent, 0)).collect();
        let (ok, details) =
            (self.graph.all(&signs), shape.iter().map(|&extent| vec![extent]).collect::<Vec<_>>());
        self.check(&[ok], &Check::Size, site, &details);
        shape.iter().for_each(|&extent| self.limit(extent, MAX_EXTENT, Limit::Extent, site));
        let checked = |&extent| {
            let (checked, same) =
                (self.graph.assume(extent, Range(0, MAX_EXTENT)), self.first_equal(extent));
            self.equals.extend((checked > same).then_some((checked, same)));
            checked
        };
        shape.iter().map(checked).collect()
    }

    /// `ceil(extent / lanes) - 1`, which is junk for an empty extent.
    pub(super) fn last_beat(&mut self, extent: NodeId, lanes: usize) -> NodeId {
        let (last, most) = (self.graph.plus(extent, -1), self.graph[extent].range.1.max(1) - 1);
        let last = self.graph.assume(last, Range(0, most));
        self.graph.shift(last, -(lanes.ilog2() as i32))
    }

    /// Starts a walk over checked `extents`, once for the job or for each element of the open walk.
    /// With a `leader` it ends when that stream does.
    pub(super) fn walk(
        &mut self,
        id: OpId,
        extents: &[NodeId],
        lanes: usize,
        leader: Option<StreamId>,
    ) -> Walk {
        let (is_outermost, rank) = (self.graph.current == STEADY, extents.len());
        let mut lasts: Vec<_> = extents.iter().map(|&extent| self.last_beat(extent, 1)).collect();
        let tail = self.graph.bits(lasts[rank - 1], 0, lanes.ilog2());
        lasts[rank - 1] = self.last_beat(extents[rank - 1], lanes);
        let ranges: Vec<_> =
            lasts.iter().map(|&last| Range(0, self.graph[last].range.1.max(1))).collect();
        let mut lacks: Vec<_> = extents.iter().map(|&extent| self.graph.is(extent, 0)).collect();
        lacks.push(self.graph.not(self.context.active[0]));
        let (mut is_empty, tail) = (self.graph.any(&lacks), self.graph.plus(tail, 1));
        let bits = ranges.iter().map(|range| range.bits()).max().expect("a walk has an axis");
        if leader.is_some() {
            (lasts[0], is_empty) = (self.graph.constant((1 << bits) - 1), self.graph.constant(0));
        }

        let waiting = self.graph.channel();
        let outer = (!is_outermost).then(|| self.graph.exit(None));
        let entry = self.graph.begin_segment("its elements");
        let segment = self.graph.current;
        outer.inspect(|outer| {
            self.graph.queue(
                2,
                (outer, Port::Collects(segment)),
                (&waiting, Port::Delivers(segment)),
            )
        });
        self.own_segment(u32::from(!is_outermost));
        self.this_stage().lanes = lanes;

        let graph = &mut self.graph;
        let counters: Vec<_> = ranges.iter().map(|&range| graph.input(range)).collect();
        let ([first, row_end, mut last], is_empty) =
            ([(); 3].map(|()| graph.input(Range::BIT)), graph.here(is_empty));
        let lasts = lasts.iter().rev().map(|&last| (graph.here(last), bits)).collect();
        let unit = graph.unit(&SWEEP).set("RANK", rank).set("BITS", bits).set("ONCE", is_outermost);
        unit.fed_by(&waiting)
            .port("last_index", Port::Sees(lasts))
            .port("is_empty", Port::Sees(vec![(is_empty, 1)]));
        unit.feeds(&entry).port(
            "index",
            Port::Gives(counters.iter().rev().map(|&counter| (counter, bits)).collect()),
        );
        for (name, flag) in [("first", first), ("row_end", row_end), ("last", last)] {
            unit.port(name, Port::Gives(vec![(flag, 1)]));
        }

        let (beat, domain) = (counters[rank - 1], self.rates.domain(self.context.stage));
        if let Some(outer) = self.context.walks.last() {
            self.rates.relate(outer.domain, domain, Relation::Rows(self.stage_number()));
        }
        let base = self.graph.shift(beat, lanes.ilog2() as i32);
        let mut indices: Vec<_> =
            counters[..rank - 1].iter().map(|&counter| vec![counter]).collect();
        let places = (0..lanes).map(|lane| self.graph.constant(lane as i128)).collect::<Vec<_>>();
        indices.push(places.into_iter().map(|place| self.graph.or(base, place)).collect());
        let is_regular =
            self.context.conditions == 0 && self.context.walks.iter().all(|outer| outer.is_regular);
        let is_empty = Some(is_empty).filter(|&is_empty| self.graph.value_of(is_empty) != Some(0));
        let mut walk = Walk {
            extents: extents.to_vec(),
            params: self.function[id].regions.first().map_or(Vec::new(), |&body| {
                self.function[body]
                    .params
                    .iter()
                    .take(self.function[id].extents().len())
                    .copied()
                    .collect()
            }),
            indices,
            lanes,
            beat,
            count: beat,
            first,
            row_end,
            last,
            is_empty,
            segment,
            domain,
            is_regular,
            leader: None,
            rings: Vec::new(),
        };

        let mut may_start = self.this_stage().started.clone();
        let (zero, full) = (self.graph.constant(0), self.graph.constant(lanes as i128));
        if let Some(stream) = leader {
            let (elements, count, ends, ended) = self.follow(id, stream, &walk);
            let is_left_out = self.graph.not(self.context.active[0]);
            (walk.count, last, walk.leader) =
                (self.graph.choose(is_left_out, zero, count), ends, Some((stream, elements)));
            (walk.last, walk.row_end, may_start) = (last, last, may_start & !ended);
        } else {
            let count = self.graph.choose(row_end, tail, full);
            walk.count =
                is_empty.map_or(count, |is_empty| self.graph.choose(is_empty, zero, count));
        }
        if is_outermost {
            let Channel { valid, .. } = waiting;
            self.graph.connect(Port::Reads(may_start), Port::Drives(valid));
        }
        self.context.active =
            (0..lanes).map(|lane| self.graph.is_at_least(walk.count, lane as i128 + 1)).collect();
        self.context.walks.push(walk.clone());
        self.record(Work::Beats);
        walk
    }

    /// Lowers with a walk open over the indices of the sweep or loop `id`, whose loads it plans.
    pub(super) fn walk_indices(
        &mut self,
        id: OpId,
        extents: &[NodeId],
        lanes: usize,
    ) -> nikola_lang::Result<Walk> {
        let leader = self.leader_of(id, extents);
        let walk = self.walk(id, extents, lanes, leader);
        walk.params
            .iter()
            .zip(&walk.indices)
            .for_each(|(&param, index)| self.bind(param, index.clone()));
        self.plan_loads(id, &walk)?;
        Ok(walk)
    }

    pub(super) fn innermost_walk(&mut self) -> &mut Walk {
        self.context.walks.last_mut().expect("a walk is open")
    }

    /// Ends an inner walk, and goes on with its last beat, which stands for the outer element.
    pub(super) fn end_inner_walk(&mut self, walk: &Walk, active: Lanes) {
        self.next_segment("after an inner loop", Some(walk.last));
        self.context.walks.pop();
        self.context.active = active;
    }
}
