//! Whether streams can keep in step with queues of a fixed size.
//!
//! A *domain* is a sequence of elements. Streams and walks that go through the same one are united.
//! A filter, a slice or an inner walk *relates* its domain to another, with a rate of its own. If
//! two ways between domains differ, one falls behind without limit. So does a stream that is read by
//! a stage which waits, however indirectly, for that stream's end.

use crate::graph::NodeId;
use nikola_core::ir::{Map, OpId, Set, ValueId};

nikola_lang::table_id!(DomainId);

/// The operation that reads, and the array.
pub type ReadKey = (OpId, ValueId);

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Relation {
    /// The start, step and count along each axis.
    Slice(Vec<(NodeId, i128, NodeId)>),
    /// From the rows that this stage walks to their elements.
    Rows(usize),
    /// Like no other.
    Own(DomainId),
}

#[derive(Default)]
pub struct Rates {
    /// The stage of each domain, unless it is a port's.
    stages: Vec<Option<usize>>,
    unions: Vec<[DomainId; 2]>,
    relations: Vec<([DomainId; 2], Relation)>,
    /// The unions that a table could replace.
    reads: Vec<(ReadKey, [DomainId; 2])>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Conflict {
    Rates,
    Waits,
}

/// Disjoint sets of numbers.
#[derive(Clone)]
pub struct Groups(Vec<usize>);

impl Groups {
    pub fn new(count: usize) -> Self {
        Self((0..count).collect())
    }

    pub fn find(&mut self, mut item: usize) -> usize {
        while self.0[item] != item {
            self.0[item] = self.0[self.0[item]];
            item = self.0[item];
        }
        item
    }

    /// Whether they were apart.
    pub fn unite(&mut self, a: usize, b: usize) -> bool {
        let (a, b) = (self.find(a), self.find(b));
        self.0[a] = b;
        a != b
    }
}

impl Rates {
    pub fn domain(&mut self, stage: Option<usize>) -> DomainId {
        self.stages.push(stage);
        DomainId::new(self.stages.len() - 1)
    }

    pub fn unite(&mut self, a: DomainId, b: DomainId) {
        self.unions.push([a, b]);
    }

    pub fn relate(&mut self, from: DomainId, to: DomainId, relation: Relation) {
        self.relations.push(([from, to], relation));
    }

    pub fn read(&mut self, key: ReadKey, stream: DomainId, walk: DomainId) {
        self.reads.push((key, [stream, walk]));
    }

    /// The first read that cannot be streamed beside those before it. Each of `waits` is a stage, and
    /// one that must end before it starts.
    pub fn first_conflict(&self, waits: &[[usize; 2]]) -> Option<(ReadKey, Conflict)> {
        self.conflict(self.reads.len(), waits)?;
        (1..=self.reads.len())
            .find_map(|count| Some((self.reads[count - 1].0, self.conflict(count, waits)?)))
    }

    fn conflict(&self, reads: usize, waits: &[[usize; 2]]) -> Option<Conflict> {
        let mut same = Groups::new(self.stages.len());
        let unions = self.unions.iter().chain(self.reads[..reads].iter().map(|read| &read.1));
        unions.for_each(|[a, b]| _ = same.unite(a.index(), b.index()));
        // The same relation leads from one domain to one other.
        let mut has_united = true;
        while std::mem::take(&mut has_united) {
            let mut ends = Map::default();
            for ([from, to], relation) in &self.relations {
                let known = *ends.entry((same.find(from.index()), relation)).or_insert(to.index());
                has_united |= same.unite(known, to.index());
            }
        }
        let ways = self.relations.iter().map(|([from, to], relation)| {
            (same.find(from.index()), same.find(to.index()), relation)
        });
        let (ways, mut joined) = (ways.collect::<Set<_>>(), same);
        if !ways.into_iter().all(|(from, to, _)| joined.unite(from, to)) {
            return Some(Conflict::Rates);
        }

        let mut group = |stage| {
            joined.find(
                self.stages
                    .iter()
                    .position(|&own| own == Some(stage))
                    .expect("a stage has a domain"),
            )
        };
        let mut waits: Vec<_> = waits.iter().map(|stages| stages.map(&mut group)).collect();
        loop {
            let (waiting, before) =
                (waits.iter().map(|wait| wait[0]).collect::<Set<_>>(), waits.len());
            waits.retain(|wait| waiting.contains(&wait[1]));
            if waits.len() == before {
                return (before > 0).then_some(Conflict::Waits);
            }
        }
    }
}
