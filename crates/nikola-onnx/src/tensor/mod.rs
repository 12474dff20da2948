//! A value of the graph: a shape, and elements that lie in any order of its axes.
//!
//! An axis that is known to have the extent 1 is not stored. So a transpose, and a reshape that only
//! adds or drops such axes, cost nothing; and a convolution can keep its channels side by side
//! while the operators after it still see the axes that ONNX gives them.

mod broadcast;
pub mod budget;
mod layout;
mod views;

pub use broadcast::{broadcast_shape, pointwise};
pub use layout::Layout;

use crate::checks::unsupported;
use crate::stored::Weights;
use crate::term::{Term, product, terms, values};
use nikola_lang::library::{Traced, Value, array, view};
use nikola_lang::table::{Data, MAX_RANK, ScalarType};
use std::cell::{OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

/// The most elements that are worked on one by one, as those of a shape are.
const MAX_LISTED: usize = 64;

#[derive(Clone)]
pub struct Tensor {
    pub ty: ScalarType,
    pub layout: Layout,
    store: Store,
}

#[derive(Clone)]
enum Store {
    Listed(Rc<[Term]>),
    Constant(Arc<Data>, Rc<Derived>),
    Array(Value),
}

/// What has been made from a constant, for all the nodes that share it.
#[derive(Default)]
struct Derived {
    /// The array of rank 1 that stands for it in the trace.
    flat: OnceCell<Value>,
    /// Its copy in row-major order, for each layout that it has been seen under.
    row_major: RefCell<Vec<(Layout, Store)>>,
}

impl Store {
    fn of_data(data: Arc<Data>) -> Self {
        Self::Constant(data, Rc::default())
    }
}

/// The row-major position of `at`.
pub fn ravel(shape: &[Term], at: &[Term]) -> Term {
    let mut axes = shape.iter().zip(at);
    let first = axes.next().map_or(0.into(), |(_, &index)| index);
    axes.fold(first, |position, (&extent, &index)| position * extent + index)
}

/// The inverse of [`ravel`].
pub fn unravel(shape: &[Term], mut position: Term) -> Vec<Term> {
    let mut at = vec![Term::from(0); shape.len()];
    let first = shape.iter().position(|extent| !extent.is(1)).unwrap_or(0);
    for axis in (first + 1..shape.len()).rev().filter(|&axis| !shape[axis].is(1)) {
        (at[axis], position) = (position % shape[axis], position / shape[axis]);
    }
    at.iter_mut().skip(first).take(1).for_each(|index| *index = position);
    at
}

impl Tensor {
    pub fn constant(weights: &Weights) -> Self {
        let shape = weights.shape.iter().map(|&extent| extent.into()).collect();
        let store = Store::of_data(weights.data.clone());
        Self { ty: weights.data.ty(), layout: Layout::row_major(shape), store }
    }

    /// `elements` are in the order of `layout`.
    fn listed(ty: ScalarType, layout: Layout, elements: Vec<Term>) -> Self {
        let bits: Option<Vec<_>> =
            elements.iter().map(|term| Some(term.constant()?.bits())).collect();
        let store = match bits {
            Some(bits) => Store::of_data(Data::new(ty, &bits).into()),
            None => Store::Listed(elements.into()),
        };
        Self { ty, layout, store }
    }

    pub fn scalar(element: Term) -> Self {
        Self::listed(element.ty(), Layout::row_major(Vec::new()), vec![element])
    }

    pub fn vector(ty: ScalarType, elements: Vec<Term>) -> Self {
        Self::listed(ty, Layout::row_major(vec![(elements.len() as i64).into()]), elements)
    }

    /// A scalar, or an array of the IR whose elements are in the row-major order of `shape`.
    pub fn from_value(value: Value, shape: Vec<Term>) -> Traced<Self> {
        Self::stored(value, Layout::row_major(shape))
    }

    /// The same, in the order of `layout`.
    pub fn stored(value: Value, layout: Layout) -> Traced<Self> {
        let (ty, extents) = (value.scalar(), layout.checked_extents()?);
        if extents.is_empty() {
            let origin = values(&vec![0.into(); value.ty().rank()]);
            let only = if origin.is_empty() { value } else { array::load(&[value], &origin)[0] };
            return Ok(Self::listed(ty, layout, vec![only.into()]));
        }
        let is_ready = array::shape(&[value]) == extents;
        let array = if is_ready { value } else { view::relabel(&[value], &extents)[0] };
        Ok(Self { ty, layout, store: Store::Array(array) })
    }

    /// As a result of the program: row-major, and with all of its axes.
    pub fn to_value(&self) -> Traced<Value> {
        match self.rank() {
            0 => Ok(self.at(&[])?.value()),
            rank @ ..=MAX_RANK => match self.store {
                Store::Array(array) if self.layout.order.iter().copied().eq(0..rank) => Ok(array),
                _ => {
                    self.stage()?;
                    let element = |at: &[Value]| Ok(vec![self.at(&terms(at))?.value()]);
                    Ok(array::tabulate(&values(self.shape()), &element)?[0])
                }
            },
            rank => Err(unsupported(format!("it has rank {rank}; the limit is {MAX_RANK}"))),
        }
    }

    pub fn shape(&self) -> &[Term] {
        &self.layout.shape
    }

    pub fn rank(&self) -> usize {
        self.shape().len()
    }

    pub fn len(&self) -> Term {
        product(self.shape())
    }

    /// The element at `at`, which is in range on each axis of extent 1.
    pub fn at(&self, at: &[Term]) -> Traced<Term> {
        let (extents, at) = (self.layout.pick(self.shape()), self.layout.pick(at));
        let in_range = |(index, extent): (&Term, &Term)| {
            index
                .known()
                .zip(extent.known())
                .is_some_and(|(index, extent)| (0..extent).contains(&index))
        };
        let is_known = at.iter().zip(&extents).all(in_range);
        let position = || ravel(&extents, &at).known().expect("each index is known") as usize;
        Ok(match &self.store {
            Store::Listed(elements) if is_known => elements[position()],
            Store::Constant(data, _) if is_known => {
                Term::Known(data.get(position()).expect("it is in range"))
            }
            Store::Listed(elements) => {
                let position = ravel(&extents, &at);
                let choose =
                    |chosen, (number, &element)| position.equals(number).select(element, chosen);
                (1i64..).zip(&elements[1..]).fold(elements[0], choose)
            }
            _ => {
                let array = self.stage()?.expect("it has an axis, or its element is known");
                array::load(&[array], &values(&at))[0].into()
            }
        })
    }

    /// Its array in the trace, if it has one. Called outside a sweep, it serves all inside too.
    pub fn stage(&self) -> Traced<Option<Value>> {
        Ok(match &self.store {
            Store::Array(array) => Some(*array),
            Store::Constant(data, derived) if !self.layout.order.is_empty() => {
                let flat = *derived.flat.get_or_init(|| view::of_data(data.clone()));
                let extents = self.layout.checked_extents()?;
                Some(if extents.len() == 1 { flat } else { view::relabel(&[flat], &extents)[0] })
            }
            _ => None,
        })
    }

    /// Each element in row-major order, if there are few, as in a shape or a list of axes.
    pub fn elements(&self) -> Traced<Vec<Term>> {
        let limit = if self.is_constant() { layout::MAX_FOLDED } else { MAX_LISTED } as i64;
        let Some(len) = self.len().known().filter(|&len| len <= limit) else {
            return Err(unsupported(format!(
                "a list of sizes or axes must have a length that the model states, of {limit} at most"
            )));
        };
        (0..len).map(|position| self.at(&unravel(self.shape(), position.into()))).collect()
    }

    fn is_constant(&self) -> bool {
        matches!(self.store, Store::Constant(..))
    }
}
