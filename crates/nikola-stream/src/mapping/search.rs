//! Looks for the placement whose busiest node or link has least to do.
//!
//! It starts from cuts of the graph's order into stages, which keep neighbours together, and then
//! moves runs of actors to other nodes for as long as that helps.

use super::layout::Layout;
use super::load::{Basis, Load};
use super::report::Resource;
use super::traffic::traffic;
use super::{NodeKind, tally};
use crate::outline::Link;
use std::collections::BTreeMap;
use std::ops::Range;

/// How many actors and nodes the search may look at, over all the placements that it tries.
const FUEL: usize = 3_000_000;
/// How much faster a placement must look to be worth a second node, whose waits no figure shows.
const MARGIN: f64 = 0.02;

/// Moves the actors that are on `threads` among them.
pub fn improve(layout: &mut Layout, threads: &[usize]) {
    let actors = layout.outline.actors().len();
    let present: Vec<_> = (0..actors).map(|actor| layout.placement.node_of(actor)).collect();
    let free: Vec<_> = (0..actors).filter(|&actor| layout.host(actor).is_cpu()).collect();
    let mut search =
        Search { load: Load::of(layout), cores: cores(layout), layout, threads, free, fuel: FUEL };
    let most = threads.len().min(search.free.len());
    let counts =
        (1..=most).filter(|&count| count <= 16 || count.is_power_of_two() || count == most);
    let starts: Vec<_> =
        counts.map(|count| search.stages(&present, count)).chain([present.clone()]).collect();
    let mut starts: Vec<_> =
        starts.into_iter().map(|homes| (search.score(&homes, None), homes)).collect();
    starts.sort_by(|a, b| a.0.partial_cmp(&b.0).unwrap_or(std::cmp::Ordering::Equal));
    let ends = starts.into_iter().map(|(score, homes)| search.descend(score, homes));
    let (_, best) = ends
        .reduce(|best, next| if next.0 < best.0 { next } else { best })
        .expect("there is a start");
    layout.placement.move_to(layout.outline, &best);
}

/// Lower is better, field by field.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Score {
    /// How far the placement is from being allowed.
    faults: f64,
    /// The time of the busiest core or link.
    longest: f64,
    /// The sum of the squares of all their times. It falls when one of two equally busy is relieved.
    spread: f64,
}

struct Search<'s, 'a> {
    layout: &'s mut Layout<'a>,
    load: Load,
    /// For each node, the first that is on the same hardware thread.
    cores: Vec<usize>,
    threads: &'s [usize],
    /// The actors that may move.
    free: Vec<usize>,
    fuel: usize,
}

impl Search<'_, '_> {
    /// The free actors in `count` runs, each with about its node's share of the work.
    fn stages(&self, present: &[usize], count: usize) -> Vec<usize> {
        let hosts = &self.layout.platform.nodes;
        let speed = |node: usize| {
            if self.load.basis == Basis::Declared { hosts[node].speed() } else { 1.0 }
        };
        let mut nodes = self.threads.to_vec();
        nodes.sort_by(|&a, &b| {
            (self.cores[a] != a).cmp(&(self.cores[b] != b)).then(speed(b).total_cmp(&speed(a)))
        });
        let work: f64 = self.free.iter().map(|&actor| self.load.work[actor]).sum();
        let share = work / nodes[..count].iter().map(|&node| speed(node)).sum::<f64>();
        let (mut homes, mut stage, mut room) = (present.to_vec(), 0, share * speed(nodes[0]));
        for &actor in &self.free {
            if room < self.load.work[actor] / 2.0 && stage + 1 < count {
                stage += 1;
                room += share * speed(nodes[stage]);
            }
            room -= self.load.work[actor];
            homes[actor] = nodes[stage];
        }
        homes
    }

    /// Makes each move that helps, until none does or the fuel is spent.
    fn descend(&mut self, mut score: Score, mut homes: Vec<usize>) -> (Score, Vec<usize>) {
        let mut runs = Vec::new();
        parts(self.layout.outline.chain(), &mut runs);
        loop {
            let before = score;
            for run in runs.iter().cloned().chain(ends_of_stretches(&homes)) {
                let moved: Vec<_> =
                    run.filter(|actor| self.free.binary_search(actor).is_ok()).collect();
                for &node in self.threads {
                    if self.fuel == 0 {
                        return (score, homes);
                    }
                    self.fuel = self.fuel.saturating_sub(moved.len());
                    if moved.iter().any(|&actor| homes[actor] != node) {
                        let mut tried = homes.clone();
                        moved.iter().for_each(|&actor| tried[actor] = node);
                        self.keep_if_better(tried, &mut score, &mut homes);
                    }
                }
            }
            if score == before {
                self.swap(&mut score, &mut homes);
            }
            if score == before {
                return (score, homes);
            }
        }
    }

    /// Lets pairs of actors change places, which can help where neither's move alone does.
    fn swap(&mut self, score: &mut Score, homes: &mut Vec<usize>) {
        for first in 0..self.free.len() {
            for second in 0..first {
                let (a, b) = (self.free[first], self.free[second]);
                if self.fuel > 0 && homes[a] != homes[b] {
                    let mut tried = homes.clone();
                    tried.swap(a, b);
                    self.keep_if_better(tried, score, homes);
                }
            }
        }
    }

    fn keep_if_better(&mut self, tried: Vec<usize>, score: &mut Score, homes: &mut Vec<usize>) {
        let new = self.score(&tried, Some(*score));
        if new < *score {
            (*score, *homes) = (new, tried);
        }
    }

    /// The score of `homes`. Budgets are slow to add up, so they are left out if it loses to `rival` anyway.
    fn score(&mut self, homes: &[usize], rival: Option<Score>) -> Score {
        self.layout.placement.move_to(self.layout.outline, homes);
        let (layout, size) = (&*self.layout, homes.len() + self.cores.len());
        let mut times = vec![0.0; self.cores.len()];
        self.load
            .seconds(layout)
            .iter()
            .zip(&self.cores)
            .for_each(|(seconds, &core)| times[core] += seconds);
        let used = times.iter().filter(|&&time| time > 0.0).count();
        if self.load.basis != Basis::Estimated
            && !(layout.platform.links.is_empty() && layout.platform.ddr.is_empty())
        {
            let sums = traffic(layout, &self.load.bytes);
            times.extend(
                sums.iter()
                    .filter(|usage| usage.resource == Resource::Bandwidth)
                    .filter_map(|usage| usage.share()),
            );
            self.fuel = self.fuel.saturating_sub(3 * size);
        }
        let longest = times.iter().copied().fold(0.0, f64::max)
            * (1.0 + MARGIN * (used.max(1) as f64).log2());
        let mut score =
            Score { faults: 0.0, longest, spread: times.iter().map(|time| time * time).sum() };
        self.fuel = self.fuel.saturating_sub(size);
        if rival.is_none_or(|rival| score < rival) {
            let misfits =
                (0..homes.len()).filter(|&actor| layout.misfit(actor, homes[actor]).is_some());
            let exceeded = tally::tally(layout).into_iter().filter(|usage| usage.is_exceeded());
            let excess: f64 =
                exceeded.filter_map(|usage| usage.share()).map(|share| 1.0 - 1.0 / share).sum();
            score.faults = excess + (misfits.count() + layout.unmerged().len()) as f64;
            self.fuel = self.fuel.saturating_sub(10 * size);
        }
        score
    }
}

fn cores(layout: &Layout) -> Vec<usize> {
    let mut firsts = BTreeMap::new();
    let nodes = layout.placement.nodes().iter().enumerate();
    let first = |(index, node): (usize, &super::Node)| match node.kind {
        NodeKind::Cpu { core: Some(core), thread } => {
            *firsts.entry((node.rank, core, thread)).or_insert(index)
        }
        _ => index,
    };
    nodes.map(first).collect()
}

/// Adds the actors of each filter, split, join, branch and split-join.
fn parts(chain: &[Link], runs: &mut Vec<Range<usize>>) {
    for Link { actors, branches } in chain {
        runs.push(actors.clone());
        if !branches.is_empty() {
            runs.extend([actors.start..actors.start + 1, actors.end - 1..actors.end]);
        }
        for branch in branches {
            if let [first, .., last] = &branch[..] {
                runs.push(first.actors.start..last.actors.end);
            }
            parts(branch, runs);
        }
    }
}

/// Each start and each end of the stretches of actors that share a node.
fn ends_of_stretches(homes: &[usize]) -> Vec<Range<usize>> {
    let (mut runs, mut start) = (Vec::new(), 0);
    for stretch in homes.chunk_by(|a, b| a == b) {
        let end = start + stretch.len();
        runs.extend((start + 2..=end).map(|cut| start..cut));
        runs.extend((start + 1..end - 1).map(|cut| cut..end));
        start = end;
    }
    runs
}
