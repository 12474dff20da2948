//! The order of a tensor's axes in memory, and the making of a tensor in that order.

use super::{MAX_LISTED, Store, Tensor, budget, unravel};
use crate::checks::{check, unsupported};
use crate::term::{Term, product, terms, values};
use nikola_lang::library::{Traced, Value, array};
use nikola_lang::table::{Check, MAX_RANK, element_count};

/// The most elements that are computed from constants while importing.
pub(super) const MAX_FOLDED: usize = 4096;

/// A tensor's element, from its index.
pub type Element<'a> = &'a dyn Fn(&[Term]) -> Traced<Term>;

#[derive(Clone, PartialEq)]
pub struct Layout {
    pub shape: Vec<Term>,
    /// The axes that are not known to have the extent 1, the outermost first.
    pub order: Vec<usize>,
}

impl Layout {
    /// Axes that `order` leaves out go outermost.
    pub fn new(shape: Vec<Term>, order: &[usize]) -> Self {
        let others = (0..shape.len()).filter(|axis| !order.contains(axis));
        let order =
            others.chain(order.iter().copied()).filter(|&axis| !shape[axis].is(1)).collect();
        Self { shape, order }
    }

    pub fn row_major(shape: Vec<Term>) -> Self {
        Self::new(shape, &[])
    }

    /// The same order for another shape of the same rank.
    pub fn with_shape(&self, shape: Vec<Term>) -> Self {
        match (0..shape.len()).all(|axis| shape[axis].is(1) || self.order.contains(&axis)) {
            true => Self::new(shape, &self.order),
            false => Self::row_major(shape),
        }
    }

    /// Those of `all` that belong to stored axes, in their order.
    pub fn pick(&self, all: &[Term]) -> Vec<Term> {
        self.order.iter().map(|&axis| all[axis]).collect()
    }

    /// The inverse of [`pick`](Self::pick) for an index.
    pub fn spread(&self, stored: &[Term]) -> Vec<Term> {
        let mut at = vec![Term::from(0); self.shape.len()];
        self.order.iter().zip(stored).for_each(|(&axis, &index)| at[axis] = index);
        at
    }

    /// The shape of its array, which must be one that the IR can have.
    pub fn checked_extents(&self) -> Traced<Vec<Value>> {
        let extents = self.pick(&self.shape);
        if extents.len() > MAX_RANK {
            let count = extents.len();
            return Err(unsupported(format!(
                "a tensor has {count} axes longer than 1; the limit is {MAX_RANK}"
            )));
        }
        let known: Vec<_> = extents.iter().filter_map(|extent| extent.known()).collect();
        check(element_count(&known).is_some().into(), Check::Size, &[&self.shape])?;
        Ok(values(&extents))
    }

    /// The tensor of `element` at each index, as a sweep of the program. It reads `sources`.
    pub fn sweep(self, sources: &[&Tensor], element: Element) -> Traced<Tensor> {
        let extents = self.checked_extents()?;
        sources.iter().try_for_each(|source| source.stage().map(drop))?;
        if extents.is_empty() {
            let only = element(&self.spread(&[]))?;
            return Ok(Tensor::listed(only.ty(), self, vec![only]));
        }
        let body = |at: &[Value]| Ok(vec![element(&self.spread(&terms(at)))?.value()]);
        let array = array::tabulate(&extents, &body)?[0];
        Ok(Tensor { ty: array.scalar(), layout: self, store: Store::Array(array) })
    }

    /// The same for an `element` that has no loop. It is worked out here and now if its sources are
    /// at hand, and it is as small as a shape, or is constant and no larger than they are.
    pub fn tabulate(self, sources: &[&Tensor], element: Element) -> Traced<Tensor> {
        self.checked_extents()?;
        let extents = self.pick(&self.shape);
        let is_at_hand =
            |source: &&Tensor| !matches!(source.store, Store::Array(_)) || source.len().is(0);
        let len =
            product(&extents).known().filter(|&len| len > 0 && sources.iter().all(is_at_hand));
        let is_small = len.is_some_and(|len| len <= MAX_LISTED as i64);
        let may_fold = |&len: &i64| {
            len <= MAX_FOLDED as i64
                && sources.iter().any(|source| source.len().known() >= Some(len))
        };
        // An element of a list may be picked by comparing its position with each.
        let steps =
            |source: &&Tensor| if let Store::Listed(list) = &source.store { list.len() } else { 0 };
        let each = 1 + sources.iter().map(steps).max().unwrap_or(0);
        let is_affordable = |&len: &i64| budget::may_fold(len as usize * each);
        let Some(len) = len.filter(|len| is_small || may_fold(len)).filter(is_affordable) else {
            return self.sweep(sources, element);
        };
        let mut elements = Vec::new();
        for position in 0..len {
            let found = element(&self.spread(&unravel(&extents, position.into())))?;
            // Only sizes are worth following one by one.
            if found.constant().is_none() && (!is_small || found.ty().is_float() && len > 1) {
                return self.sweep(sources, element);
            }
            elements.push(found);
        }
        Ok(Tensor::listed(elements[0].ty(), self, elements))
    }
}
