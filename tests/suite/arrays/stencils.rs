//! Every boundary, in ranks 1 to 3.

use super::{numbered, tabulate};
use nikola::prelude::*;
use nikola::{Dims, Fill, Rank, Window};

on_every_width!(boundaries_in_rank_2);
on_every_target!(boundaries_in_rank_1, boundaries_in_rank_3, stencils_of_stencils_and_of_tuples);

/// `None` stands for `Fill(-7)`.
const EDGES: [Option<Boundary>; 5] = {
    use Boundary::*;
    [Some(Zero), Some(Clamp), Some(Wrap), Some(Mirror), None]
};

fn read<const R: usize>(
    a: &Tensor<i32, R>,
    at: [usize; R],
    offset: [i64; R],
    edge: Option<Boundary>,
) -> i32 {
    let mut place = at;
    for axis in 0..R {
        let (mut i, n) = (at[axis] as i64 + offset[axis], a.shape()[axis] as i64);
        while !(0..n).contains(&i) {
            i = match edge {
                None => return -7,
                Some(Boundary::Zero) => return 0,
                Some(Boundary::Wrap) => i - n * i.signum(),
                Some(Boundary::Mirror) if n > 1 && i < 0 => -i,
                Some(Boundary::Mirror) if n > 1 => 2 * (n - 1) - i,
                _ => i.clamp(0, n - 1),
            };
        }
        place[axis] = i as usize;
    }
    a[place]
}

/// A sum that tells its taps apart.
fn weigh(taps: impl Iterator<Item = i32>) -> i32 {
    taps.fold(0, |sum, tap| sum.wrapping_mul(1009).wrapping_add(tap))
}

fn each_edge<B: Target, const R: usize>(
    a: Exp<B, Array<i32, R>>,
    offsets: &[[i64; R]],
    offset: fn([i64; R]) -> <Rank<R> as Dims<R>>::Offset,
) -> [Exp<B, Array<i32, R>>; 5]
where
    Rank<R>: Dims<R>,
{
    let weigh = |w: &Window<B, i32, R>| {
        offsets.iter().fold(lit::<B, i32>(0), |sum, &at| sum * 1009 + w.at(offset(at)))
    };
    EDGES.map(|edge| edge.map_or_else(|| a.stencil(Fill(-7), weigh), |edge| a.stencil(edge, weigh)))
}

fn plain<const R: usize>(a: &Tensor<i32, R>, offsets: &[[i64; R]]) -> [Tensor<i32, R>; 5] {
    EDGES.map(|edge| tabulate(a.shape(), |at| weigh(offsets.iter().map(|&o| read(a, at, o, edge)))))
}

fn boundaries_in_rank_1<B: Target>(device: &Device<B>) {
    for offsets in [&[[-2], [0], [1], [3]][..], &[[-70], [41]]] {
        let program = device.compile(|a| each_edge::<B, 1>(a, offsets, |[i]| i)).unwrap();
        for len in [0, 1, 2, 3, 5, 6, 37, 111, 112, 300, super::lengths::<B>()[6] / 3] {
            let a = numbered([len]);
            let wanted = plain(&a, offsets).map(Tensor::into_vec);
            assert!(program.call(a.as_slice()).unwrap() == wanted, "{len}");
        }
    }
}

fn boundaries_in_rank_2<B: Target>(device: &Device<B>) {
    let offsets = [[-1, 0], [0, 2], [2, -1]];
    let program = device.compile(|a| each_edge::<B, 2>(a, &offsets, Into::into)).unwrap();
    for shape in [[0, 4], [4, 0], [1, 1], [2, 2], [1, 40], [40, 1], [5, 67], [101, 130]] {
        let a = numbered(shape);
        assert!(program.call(&a).unwrap() == plain(&a, &offsets), "{shape:?}");
    }
}

fn boundaries_in_rank_3<B: Target>(device: &Device<B>) {
    let offsets = [[-1, 0, 1], [2, -2, 0], [0, 1, -3]];
    let program = device.compile(|a| each_edge::<B, 3>(a, &offsets, Into::into)).unwrap();
    for shape in [[2, 0, 2], [1, 1, 1], [2, 3, 2], [5, 6, 43]] {
        let a = numbered(shape);
        assert!(program.call(&a).unwrap() == plain(&a, &offsets), "{shape:?}");
    }
}

/// The edge of a computed array is its own: the fill does not pass through what made it.
fn stencils_of_stencils_and_of_tuples<B: Target>(device: &Device<B>) {
    let program = |xs: Vector<B, i32>, fill: Exp<B, i32>| {
        let once = (xs + 100).stencil(Boundary::Zero, |w| w.at(-1) + w.at(1));
        let twice = once.stencil(Boundary::Mirror, |w| w.at(2) - w.at(-1));
        let part = xs.slice(1, xs.len() - 1).reverse().stencil(Boundary::Wrap, |w| w.at(1));
        let pairs = xs.zip(xs.gt(2)).stencil(Fill((fill, true)), |w| (w.at(1), w.index()));
        (twice, twice.sum(), part, pairs)
    };
    let program = device.compile(program).unwrap();
    for len in [2, 3, 4, 77] {
        let xs = numbered([len]);
        let raised = tabulate([len], |at| xs[at] + 100);
        let (zero, mirror) = (Some(Boundary::Zero), Some(Boundary::Mirror));
        let once =
            tabulate([len], |at| read(&raised, at, [-1], zero) + read(&raised, at, [1], zero));
        let twice =
            tabulate([len], |at| read(&once, at, [2], mirror) - read(&once, at, [-1], mirror));
        let mut part: Vec<_> = (2..len as i32).rev().collect();
        part.rotate_left(usize::from(len > 2));
        let next = |i| xs.as_slice().get(i + 1).map_or((-5, true), |&x| (x, x > 2));
        let pairs = (0..len).map(|i| (next(i), i as i64)).collect();
        let total = twice.as_slice().iter().sum();
        let found = program.call(xs.as_slice(), -5).unwrap();
        assert_eq!(found, (twice.into_vec(), total, part, pairs));
    }
}
