//! A constant array.

use super::{Constant, ScalarType};
use crate::host::{advise_huge_pages, read_word, write_word};
use std::fmt;
use std::hash::{Hash, Hasher};

/// Elements as they lie in memory. A back end hands them to its code as a buffer, never as text.
#[derive(PartialEq, Eq)]
pub struct Data {
    ty: ScalarType,
    len: usize,
    lines: Vec<Line>,
}

/// A cache line, so that no aligned vector of the elements straddles two.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(align(64))]
struct Line([u64; 8]);

impl Data {
    /// The elements with these bits.
    pub fn new(ty: ScalarType, elements: &[u64]) -> Self {
        let mut data = Self::zeroed(ty, elements.len());
        let start = data.lines.as_mut_ptr().cast();
        for (index, &bits) in elements.iter().enumerate() {
            // SAFETY: there is room for every element.
            unsafe { write_word(start, ty, index, Constant::from_bits(ty, bits).bits()) };
        }
        data
    }

    /// The inverse of [`as_bytes`](Self::as_bytes).
    pub fn from_bytes(ty: ScalarType, bytes: &[u8]) -> Self {
        let mut data = Self::zeroed(ty, bytes.len() / ty.size());
        let (start, length) = (data.lines.as_mut_ptr().cast::<u8>(), data.len * ty.size());
        // SAFETY: there is room for them.
        unsafe { start.copy_from_nonoverlapping(bytes.as_ptr(), length) };
        data
    }

    fn zeroed(ty: ScalarType, len: usize) -> Self {
        let count = (len * ty.size()).div_ceil(size_of::<Line>());
        let mut lines = Vec::<Line>::with_capacity(count);
        advise_huge_pages(lines.as_mut_ptr().cast(), count * size_of::<Line>());
        // SAFETY: there is room for `count` lines, and zeros are valid ones.
        unsafe {
            lines.as_mut_ptr().write_bytes(0, count);
            lines.set_len(count);
        }
        Self { ty, len, lines }
    }

    /// An array of `len` elements, of which those of each of `runs` are copied from here, and the
    /// rest are zero.
    ///
    /// # Panics
    /// If a run leaves either array.
    pub fn rearranged(&self, len: usize, runs: impl IntoIterator<Item = Run>) -> Self {
        let mut data = Self::zeroed(self.ty, len);
        let (source, target) = (self.as_ptr(), data.lines.as_mut_ptr().cast());
        for Run { from, stride, to, count } in runs.into_iter().filter(|run| run.count > 0) {
            assert!(from + stride * (count - 1) < self.len && to + count <= len);
            // SAFETY: both runs are inside their arrays, which have this type.
            unsafe {
                match self.ty.size() {
                    1 => copy_run::<u8>(source, from, stride, target, to, count),
                    2 => copy_run::<u16>(source, from, stride, target, to, count),
                    4 => copy_run::<u32>(source, from, stride, target, to, count),
                    _ => copy_run::<u64>(source, from, stride, target, to, count),
                }
            }
        }
        data
    }

    pub fn get(&self, index: usize) -> Option<Constant> {
        // SAFETY: the lines hold `len` elements of this type.
        let word = || unsafe { read_word(self.as_ptr(), self.ty, index) };
        (index < self.len).then(|| Constant::from_bits(self.ty, word()))
    }

    pub fn as_bytes(&self) -> &[u8] {
        // SAFETY: the lines hold `len` elements of this type.
        unsafe { std::slice::from_raw_parts(self.as_ptr(), self.len * self.ty.size()) }
    }

    pub fn ty(&self) -> ScalarType {
        self.ty
    }

    pub fn as_ptr(&self) -> *const u8 {
        self.lines.as_ptr().cast()
    }

    pub fn elements(&self) -> impl ExactSizeIterator<Item = Constant> {
        (0..self.len).map(|index| self.get(index).expect("it is in range"))
    }
}

/// `count` elements that lie `stride` apart from the position `from`, and go side by side to `to`.
pub struct Run {
    pub from: usize,
    pub stride: usize,
    pub to: usize,
    pub count: usize,
}

/// # Safety
/// Both runs are inside arrays of `T`, which do not overlap.
unsafe fn copy_run<T>(
    source: *const u8,
    from: usize,
    stride: usize,
    target: *mut u8,
    to: usize,
    count: usize,
) {
    // SAFETY: the caller's promise.
    unsafe {
        let (source, target) = (source.cast::<T>().add(from), target.cast::<T>().add(to));
        if stride == 1 {
            return target.copy_from_nonoverlapping(source, count);
        }
        let mut step = 0;
        while step < count {
            *target.add(step) = source.add(step * stride).read();
            step += 1;
        }
    }
}

/// Of a few lines only: passes hash each operation many times, and a model's weights are large.
impl Hash for Data {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.ty, self.len).hash(state);
        self.lines.iter().step_by(self.lines.len() / 16 + 1).for_each(|line| line.hash(state));
    }
}

impl fmt::Debug for Data {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "[{}; {}]", self.ty, self.len)
    }
}
