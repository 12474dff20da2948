//! NumPy's broadcasting. It costs nothing at run time, unless two symbolic extents are unrelated.

use super::{Layout, Tensor};
use crate::checks::check;
use crate::term::Term;
use nikola_lang::library::Traced;
use nikola_lang::table::Check;

/// Whether `extent` is only ever 1 where `whole` is, so that it never repeats.
fn spans(extent: Term, whole: Term) -> bool {
    extent == whole || extent.equals(1).is(0) || extent.equals(1) == whole.equals(1)
}

fn joined(a: Term, b: Term) -> Term {
    match (a, b) {
        _ if a.is(1) => b,
        _ if a == b || b.is(1) => a,
        (Term::Known(_), _) => a,
        (_, Term::Known(_)) => b,
        // They must be equal, and the older one is what the other tensors have.
        (Term::Staged(x), Term::Staged(y)) if spans(a, b) => {
            if x.index() < y.index() {
                a
            } else {
                b
            }
        }
        _ => a.equals(1).select(b, a),
    }
}

/// The shape that all of `shapes` broadcast to.
pub fn broadcast_shape(shapes: &[&[Term]]) -> Traced<Vec<Term>> {
    let mut whole = vec![Term::from(1); shapes.iter().map(|shape| shape.len()).max().unwrap_or(0)];
    for shape in shapes {
        whole
            .iter_mut()
            .rev()
            .zip(shape.iter().rev())
            .for_each(|(whole, &extent)| *whole = joined(*whole, extent));
    }
    shapes.iter().try_for_each(|shape| check_broadcast(shape, &whole))?;
    Ok(whole)
}

fn check_broadcast(shape: &[Term], whole: &[Term]) -> Traced<()> {
    let fits = |all: Term, (&extent, &whole): (&Term, &Term)| match spans(extent, whole) {
        true => all & extent.equals(whole),
        false => all & (extent.equals(whole) | extent.equals(1)),
    };
    let start = Term::from(shape.len() <= whole.len());
    let all_fit = shape.iter().rev().zip(whole.iter().rev()).fold(start, fits);
    check(all_fit, Check::Broadcast { rank: shape.len() as u8 }, &[shape, whole])
}

impl Tensor {
    /// Refuses it unless it broadcasts to `whole` as that is.
    pub fn check_broadcast(&self, whole: &[Term]) -> Traced<()> {
        check_broadcast(self.shape(), whole)
    }

    /// Its element at `at`, once it is broadcast to `whole`.
    pub fn broadcast_at(&self, whole: &[Term], at: &[Term]) -> Traced<Term> {
        let added = whole.len() - self.rank();
        let (whole, mut at) = (&whole[added..], at[added..].to_vec());
        let repeats = |axis: usize| !spans(self.shape()[axis], whole[axis]);
        let Some((&last, outer)) = self.layout.order.split_last() else { return self.at(&at) };
        for &axis in outer.iter().filter(|&&axis| repeats(axis)) {
            at[axis] = self.shape()[axis].equals(1).select(0, at[axis]);
        }
        if !repeats(last) {
            return self.at(&at);
        }
        // A branch, so that vector code reads either one element or a run, and never gathers.
        let mut first = at.clone();
        first[last] = 0.into();
        self.shape()[last].equals(1).branch(|| self.at(&first), || self.at(&at))
    }
}

/// `function` of the elements of `sources`, which broadcast. The result is stored in the order of
/// the first source that has the most axes.
pub fn pointwise(
    sources: &[&Tensor],
    function: &dyn Fn(&[Term]) -> Traced<Term>,
) -> Traced<Tensor> {
    let shape = broadcast_shape(&sources.iter().map(|source| source.shape()).collect::<Vec<_>>())?;
    let widest = sources.iter().rev().max_by_key(|source| source.layout.order.len());
    let widest = widest.expect("there is a source");
    let order = widest.layout.order.iter().map(|axis| axis + shape.len() - widest.rank()).collect();
    let layout = Layout { shape: Vec::new(), order }.with_shape(shape.clone());
    layout.tabulate(sources, &|at| {
        let elements = sources.iter().map(|source| source.broadcast_at(&shape, at));
        function(&elements.collect::<Traced<Vec<_>>>()?)
    })
}

impl Tensor {
    pub fn map(&self, function: impl Fn(Term) -> Term) -> Traced<Self> {
        pointwise(&[self], &|elements| Ok(function(elements[0])))
    }

    pub fn zip(&self, other: &Self, function: impl Fn(Term, Term) -> Term) -> Traced<Self> {
        pointwise(&[self, other], &|elements| Ok(function(elements[0], elements[1])))
    }
}
