//! Rearranging arrays. These fuse into what reads them, and so copy nothing.

use super::stage;
use crate::library::{nest, view};
use crate::table::Type;
use crate::{Array, Elem, Exp, Index, Int, Matrix, Num, Target, Vector};

impl<B: Target, T: Elem, const R: usize> Exp<B, Array<T, R>> {
    /// The part from `start` up to `end` on each axis. It fails unless `0 <= start <= end <= extent`.
    #[track_caller]
    pub fn slice(self, start: impl Index<B, R>, end: impl Index<B, R>) -> Self {
        stage(|| view::slice(&self.columns()?, &start.axes()?, &end.axes()?))
    }

    /// Every `steps[axis]`-th element along each axis, from the first.
    #[track_caller]
    pub fn step_by(self, steps: [usize; R]) -> Self {
        stage(|| view::step_by(&self.columns()?, &steps))
    }

    /// The same elements, in row-major order, under a shape that must have as many. An array of rank
    /// 2 or more that is computed, or is itself a view, is stored first.
    #[track_caller]
    pub fn reshape<const Q: usize>(self, shape: impl Index<B, Q>) -> Exp<B, Array<T, Q>> {
        stage(|| view::reshape(&self.columns()?, &shape.axes()?))
    }

    /// Repeats it to fill `shape`, as NumPy does: axes line up from the last, and each must match
    /// or have extent 1.
    #[track_caller]
    pub fn broadcast<const Q: usize>(self, shape: impl Index<B, Q>) -> Exp<B, Array<T, Q>> {
        stage(|| view::broadcast(&self.columns()?, &shape.axes()?))
    }

    /// Reorders the axes: axis `k` of the result is axis `axes[k]` of this array.
    #[track_caller]
    pub fn permute(self, axes: [usize; R]) -> Self {
        stage(|| view::permute(&self.columns()?, &axes))
    }

    /// The outer axis in reverse order.
    #[track_caller]
    pub fn reverse(self) -> Self {
        stage(|| view::reverse(&self.columns()?))
    }

    /// This array and then `other`, along the outer axis. The other axes must match.
    #[track_caller]
    pub fn concat(self, other: Self) -> Self {
        stage(|| view::concat(&self.columns()?, &other.columns()?))
    }
}

impl<B: Target, T: Elem> Vector<B, T> {
    /// Embeds host data. It is kept as a buffer, so its size does not slow the compiler.
    #[track_caller]
    pub fn constant(data: &[T]) -> Self {
        stage(|| {
            let mut types = Vec::<Type>::new();
            T::append_types(0, &mut types);
            let mut columns = vec![Vec::with_capacity(data.len()); types.len()];
            for element in data {
                let mut columns = columns.iter_mut();
                element.split(&mut |_, bits| columns.next().expect("a column a field").push(bits));
            }
            let embed = |(ty, bits): (&Type, &Vec<u64>)| view::constant(ty.scalar, bits);
            Ok(types.iter().zip(&columns).map(embed).collect())
        })
    }

    /// The element at each of `indices`. It fails if one is out of range.
    #[track_caller]
    pub fn gather<I: Int, const R: usize>(
        self,
        indices: Exp<B, Array<I, R>>,
    ) -> Exp<B, Array<T, R>> {
        stage(|| view::gather(&self.columns()?, indices.value()?))
    }
}

impl<B: Target, T: Elem> Matrix<B, T> {
    /// Swaps rows and columns.
    #[track_caller]
    pub fn transpose(self) -> Self {
        self.permute([1, 0])
    }
}

impl<B: Target, T: Num> Matrix<B, T> {
    /// The matrix product. Each element is a chain of `mul_add` along the inner axis, from zero.
    #[track_caller]
    pub fn matmul(self, other: Self) -> Self {
        Exp::stage(|| nest::matmul(self.value()?, other.value()?))
    }

    /// The product with a vector, which rounds as [`matmul`](Self::matmul) does.
    #[track_caller]
    pub fn matvec(self, vector: Vector<B, T>) -> Vector<B, T> {
        Exp::stage(|| nest::matmul(self.value()?, vector.value()?))
    }
}
