//! Finds the steady state: the fewest firings after which every edge has given what it got.

use super::{Actor, Edge, Link, MAX_ELEMENTS};
use nikola_lang::{Error, ErrorKind, Result};
use std::ops::Rem;

/// Fills in each actor's firings and each edge's elements.
pub(super) fn balance(chain: &[Link], actors: &mut [Actor], edges: &mut [Edge]) -> Result<()> {
    // An actor's firings for each firing of the first. Its inputs come from earlier actors.
    let mut ratios: Vec<Ratio> = Vec::with_capacity(actors.len());
    let mut scale = 1;
    for (index, actor) in actors.iter().enumerate() {
        let ratio_by = |&edge: &usize| {
            let Edge { from, gives, takes, .. } = edges[edge];
            from.map_or(Ratio(1, 1), |from| ratios[from].times(gives, takes))
        };
        let ratio = ratio_by(&actor.inputs[0]);
        if let Some(branch) = actor.inputs.iter().position(|edge| ratio_by(edge) != ratio) {
            let link = split_join(chain, index);
            return Err(unbalanced(link, branch, &ratios, actors, edges));
        }
        scale = scale / gcd(scale, ratio.1) * ratio.1;
        if scale.max(ratio.0) > MAX_ELEMENTS as u128 {
            return Err(too_long(actor));
        }
        ratios.push(ratio);
    }
    for (actor, ratio) in actors.iter_mut().zip(ratios) {
        let firings = ratio.0 * (scale / ratio.1);
        let inputs = actor.inputs.iter().map(|&edge| (edge, edges[edge].takes));
        let outputs = actor.outputs.iter().map(|&edge| (edge, edges[edge].gives));
        for (edge, rate) in inputs.chain(outputs).collect::<Vec<_>>() {
            let elements = firings * rate as u128;
            if elements > MAX_ELEMENTS as u128 {
                return Err(too_long(actor));
            }
            edges[edge].elements = elements as usize;
        }
        actor.firings = firings as usize;
    }
    Ok(())
}

/// A fraction in its lowest terms.
#[derive(Clone, Copy, PartialEq)]
struct Ratio(u128, u128);

impl Ratio {
    fn new(over: u128, under: u128) -> Self {
        let common = gcd(over, under);
        Self(over / common, under / common)
    }

    fn times(self, over: usize, under: usize) -> Self {
        Self::new(self.0 * over as u128, self.1 * under as u128)
    }
}

/// The greatest common divisor, of unsigned integers.
pub(crate) fn gcd<N: Copy + Default + PartialEq + Rem<Output = N>>(a: N, b: N) -> N {
    if b == N::default() { a } else { gcd(b, a % b) }
}

/// The split-join that ends in the actor `join`.
fn split_join(chain: &[Link], join: usize) -> &Link {
    let holds = |link: &&Link| link.actors.contains(&join);
    let mut link = chain.iter().find(holds).expect("every actor is in a step");
    while link.actors.end != join + 1 {
        link = link.branches.iter().flatten().find(holds).expect("every actor is in a step");
    }
    link
}

/// Says how the branch `other` of a split-join disagrees with its first.
fn unbalanced(
    link: &Link,
    other: usize,
    ratios: &[Ratio],
    actors: &[Actor],
    edges: &[Edge],
) -> Error {
    let (split, join) = (link.actors.start, &actors[link.actors.end - 1]);
    let [first, second] = [0, other].map(|branch| {
        let steps = &link.branches[branch];
        let inside = &actors[steps[0].actors.start..steps[steps.len() - 1].actors.end];
        let filters = inside.iter().filter(|actor| actor.filter().is_some());
        let names: Vec<_> = filters.map(|actor| format!("`{}`", actor.name)).collect();
        let Edge { from, gives, takes, .. } = edges[join.inputs[branch]];
        let last = ratios[from.expect("a branch ends in an actor")];
        let given = Ratio::new(last.0 * ratios[split].1, last.1 * ratios[split].0).times(gives, 1);
        let given = match given {
            Ratio(whole, 1) => whole.to_string(),
            Ratio(over, under) => format!("{over}/{under}"),
        };
        format!("the branch of {} gives {given} where the join takes {takes}", names.join(", "))
    });
    let message = format!(
        "the rates into `{}` can't balance: in each round of the split, {first}, but {second}",
        join.name
    );
    Error::new(ErrorKind::Shape, message)
}

fn too_long(actor: &Actor) -> Error {
    let message = format!(
        "the rates up to `{}` balance only after more than {MAX_ELEMENTS} elements",
        actor.name
    );
    Error::new(ErrorKind::Limit, message)
}
