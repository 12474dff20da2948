//! The same elements under other axes.

use super::{Layout, Store, Tensor, budget, ravel};
use crate::term::{Term, product};
use nikola_lang::library::Traced;
use nikola_lang::table::{Data, Run};

impl Tensor {
    /// Axis `k` of the result is axis `axes[k]` of this. Nothing moves.
    pub fn permuted(&self, axes: &[usize]) -> Self {
        let shape = axes.iter().map(|&axis| self.shape()[axis]).collect();
        let renamed =
            |old: &usize| axes.iter().position(|axis| axis == old).expect("each is named");
        let order = self.layout.order.iter().map(renamed).collect();
        Self { layout: Layout { shape, order }, ..self.clone() }
    }

    /// The same, stored in the row-major order of its own axes.
    pub fn in_row_major(&self) -> Traced<Self> {
        let layout = Layout::row_major(self.shape().into());
        if layout.order == self.layout.order {
            return Ok(self.clone());
        }
        match self.constant_copy(&layout) {
            Some(store) => Ok(Self { ty: self.ty, layout, store }),
            None => layout.tabulate(&[self], &|at| self.at(at)),
        }
    }

    fn constant_copy(&self, row_major: &Layout) -> Option<Store> {
        let Store::Constant(data, derived) = &self.store else { return None };
        let mut copies = derived.row_major.borrow_mut();
        if let Some((_, copy)) = copies.iter().find(|(layout, _)| *layout == self.layout) {
            return Some(copy.clone());
        }
        budget::may_copy(data.as_bytes().len()).then_some(())?;
        let copy = Store::of_data(reordered(data, &self.layout, row_major).into());
        copies.push((self.layout.clone(), copy.clone()));
        Some(copy)
    }

    /// Its elements in row-major order, under a `shape` that has as many.
    pub fn reshaped(&self, shape: Vec<Term>) -> Traced<Self> {
        let (old, new) = (Layout::row_major(self.shape().into()), Layout::row_major(shape));
        if old.pick(&old.shape) == new.pick(&new.shape) {
            let renamed = |axis| new.order[old.order.binary_search(axis).expect("it is stored")];
            let order = self.layout.order.iter().map(renamed).collect();
            return Ok(Self { layout: Layout { shape: new.shape, order }, ..self.clone() });
        }
        let source = self.in_row_major()?;
        let is_known = new.shape.iter().all(|extent| extent.known().is_some());
        match source.store {
            Store::Array(array) => Self::stored(array, new),
            _ if is_known && source.len() == product(&new.shape) => {
                Ok(Self { layout: new, ..source })
            }
            _ => {
                let flat = source.reshaped(vec![source.len()])?;
                let shape = new.shape.clone();
                new.sweep(&[&flat], &|at| flat.at(&[ravel(&shape, at)]))
            }
        }
    }
}

/// `data`, which lies as `from` says, as `to` does. Both have one known shape, with a stored axis.
fn reordered(data: &Data, from: &Layout, to: &Layout) -> Data {
    let extent =
        |axis: usize| from.shape[axis].known().expect("a constant has a known shape") as usize;
    let mut strides = vec![0; from.shape.len()];
    let len = from.order.iter().rev().fold(1, |stride, &axis| {
        strides[axis] = stride;
        stride * extent(axis)
    });
    let (&last, outer) = to.order.split_last().expect("the orders differ");
    let (count, stride) = (extent(last), strides[last]);
    let run = |row: usize| {
        let step = |(start, rest), &axis| {
            (start + rest % extent(axis) * strides[axis], rest / extent(axis))
        };
        Run { from: outer.iter().rev().fold((0, row), step).0, stride, to: row * count, count }
    };
    data.rearranged(len, (0..len / count.max(1)).map(run))
}
