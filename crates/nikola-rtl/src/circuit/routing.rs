//! Splits and joins.

use super::builder::{Builder, End, all, any};
use crate::netlist::Logic;
use crate::parts::STREAM_TURN;

impl Builder {
    pub fn duplicate(&mut self, from: &End, branches: &[End]) {
        let links: Vec<_> = branches.iter().map(|to| to.link.clone()).collect();
        self.spread(&from.link, &links, |_| from.link.data.clone());
        branches.iter().for_each(|to| self.netlist.assign(&to.has_ended, from.has_ended.clone()));
    }

    pub fn deal(&mut self, from: &End, branches: &[End], weights: &[usize]) {
        let turns = self.turns(weights, &from.link.passes());
        let has_room =
            turns.iter().zip(branches).map(|(turn, to)| turn.clone() & to.link.ready.clone());
        self.netlist.assign(&from.link.ready, any(has_room));
        for (turn, to) in turns.into_iter().zip(branches) {
            self.netlist.assign(&to.link.valid, turn & from.link.valid.clone());
            self.netlist.assign(&to.link.data, from.link.data.clone());
            self.netlist.assign(&to.has_ended, from.has_ended.clone());
        }
    }

    /// A branch that has ended gives zeros, as long as another still has an element.
    pub fn join(&mut self, branches: &[End], to: &End, weights: &[usize]) {
        let turns = self.turns(weights, &to.link.passes());
        let goes_on = any(branches.iter().map(|from| from.link.valid.clone()));
        let goes_on = self.netlist.name("goes_on", goes_on);
        let (mut offers, mut data) = (Vec::new(), Logic::number(0, to.link.data.width()));
        for (turn, End { link, has_ended }) in turns.into_iter().zip(branches) {
            let has_own = turn.clone() & link.valid.clone();
            data = self.netlist.name("data", has_own.clone().choose(link.data.clone(), data));
            offers.push(has_own | (turn.clone() & has_ended.clone() & goes_on.clone()));
            self.netlist.assign(&link.ready, turn & to.link.ready.clone());
        }
        self.netlist.assign(&to.link.valid, any(offers));
        self.netlist.assign(&to.link.data, data);
        self.netlist.assign(&to.has_ended, all(branches.iter().map(|from| from.has_ended.clone())));
    }

    /// For each branch, whether it is its turn.
    fn turns(&mut self, weights: &[usize], step: &Logic) -> Vec<Logic> {
        let (count, bits) =
            (weights.len() as u32, weights.iter().fold(1, |a, b| a | b).ilog2() + 1);
        let weights = Logic::join(weights.iter().map(|&it| Logic::number(it as i128, bits)));
        let turn = self.netlist.wire("turn", count);
        let inputs = [("weights", &weights), ("step", step)];
        self.part(&STREAM_TURN, &[("COUNT", count), ("BITS", bits)], &inputs, &[("turn", &turn)]);
        (0..count).map(|branch| turn.slice(branch, 1)).collect()
    }
}
