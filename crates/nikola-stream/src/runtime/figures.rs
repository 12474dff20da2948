//! From the times of a run's tasks to the figures of each actor and edge.

use super::plan::Plan;
use super::task::Account;
use crate::outline::{ActorFigures, EdgeFigures, Measurement};
use crate::work::element_bytes;
use std::time::Duration;

/// What a run counted. The figures of several ranks add up.
pub(super) struct Figures {
    /// The input's length, and then the nanoseconds of each group and of each edge.
    pub counts: Vec<u64>,
}

impl Figures {
    pub fn new(plan: &Plan, input: u64, times: &[(Account, Duration)]) -> Self {
        let mut counts = vec![0; 1 + plan.units.len() + plan.network.fields.len()];
        counts[0] = input;
        for &(account, time) in times {
            let place = match account {
                Account::Group(group) => 1 + group,
                Account::Edge(edge) => 1 + plan.units.len() + edge,
            };
            counts[place] += time.as_nanos() as u64;
        }
        Self { counts }
    }

    /// Those of every rank together.
    pub fn sum(all: &[Vec<u64>]) -> Self {
        Self {
            counts: (0..all[0].len()).map(|k| all.iter().map(|counts| counts[k]).sum()).collect(),
        }
    }

    /// Firings and bytes follow from the input's length. Merged actors share their group's time as
    /// their operations do.
    pub fn measurement(&self, plan: &Plan, elapsed: Duration) -> Measurement {
        let (network, seconds) = (&plan.network, |nanoseconds: u64| nanoseconds as f64 * 1e-9);
        let (groups, edges) = self.counts[1..].split_at(plan.units.len());
        let mut lengths = vec![0; edges.len()];
        lengths[0] = self.counts[0];
        let mut actors = Vec::new();
        for (unit, &time) in plan.units.iter().zip(groups) {
            let total: f64 = unit.actors.clone().map(|actor| network.operations(actor)).sum();
            actors.extend(unit.actors.clone().map(|actor| ActorFigures {
                seconds: seconds(time) * network.operations(actor) / total,
                firings: network.drain(actor, &mut lengths),
            }));
        }
        let edge = |((&time, length), fields): ((&u64, u64), &Vec<_>)| EdgeFigures {
            seconds: seconds(time),
            bytes: length * element_bytes(fields) as u64,
        };
        let edges = edges.iter().zip(lengths).zip(&network.fields).map(edge).collect();
        Measurement { seconds: elapsed.as_secs_f64(), actors, edges }
    }
}
