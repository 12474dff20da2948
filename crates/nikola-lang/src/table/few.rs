//! Keeps the tables of a long program compact, so that its compile time stays linear.

use crate::host::advise_huge_pages;
use std::ops::Deref;

/// A list that is usually short, and then needs no allocation.
#[derive(Clone, Debug)]
pub enum Few<T> {
    Empty,
    Inline(u8, [T; 3]),
    Heap(Box<[T]>),
}

impl<T: Copy> From<Vec<T>> for Few<T> {
    fn from(items: Vec<T>) -> Self {
        match items.len() {
            0 => Self::Empty,
            len @ ..=3 => Self::Inline(len as u8, std::array::from_fn(|k| items[k.min(len - 1)])),
            _ => Self::Heap(items.into()),
        }
    }
}

impl<T> Deref for Few<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        match self {
            Self::Empty => &[],
            Self::Inline(len, items) => &items[..usize::from(*len)],
            Self::Heap(items) => items,
        }
    }
}

impl<'a, T> IntoIterator for &'a Few<T> {
    type Item = &'a T;
    type IntoIter = std::slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

/// Makes room for `more` entries. A large table gets huge pages: faulting small ones in would cost
/// as much as filling them.
pub fn reserve<T>(table: &mut Vec<T>, more: usize) {
    if table.capacity() - table.len() < more {
        // Room that is never used is never touched, so growing fourfold only saves copies.
        let mut larger = Vec::<T>::with_capacity((table.len() + more).max(4 * table.len()));
        advise_huge_pages(larger.as_mut_ptr().cast(), larger.capacity() * size_of::<T>());
        larger.append(table);
        *table = larger;
    }
}
