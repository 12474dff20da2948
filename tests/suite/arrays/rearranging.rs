//! Views, and views of views, against ndarray's.

use super::{numbered, tabulate};
use ndarray::{Axis, s};
use nikola::prelude::*;
use nikola::stack;

on_every_target!(views_of_views, joining_and_gathering, ranks_5_and_6, constants_and_masks);

fn tensor<D: ndarray::Dimension, const R: usize>(a: ndarray::ArrayView<i32, D>) -> Tensor<i32, R> {
    Tensor::new(a.shape().try_into().unwrap(), a.iter().copied().collect()).unwrap()
}

fn views_of_views<B: Target>(device: &Device<B>) {
    let program = |a: Exp<B, Array<i32, 3>>| {
        let (p, q, r) = a.shape();
        let turned = a.permute([2, 0, 1]);
        let part = turned.slice((r / 3, 0, q / 2), (r, p, q)).reverse().step_by([2, 1, 3]);
        let flat = part.reshape(part.len());
        let spread = turned.reshape((r, 1, p * q)).broadcast((2, r, 3, p * q));
        let refolded = (a + 0).reshape(a.len()).reverse().reshape((q, r * p)).transpose();
        (part, flat.step_by([2]).reverse(), spread, refolded, a.step_by([usize::MAX, 1, 2]))
    };
    let program = device.compile(program).unwrap();
    for [p, q, r] in [[0, 2, 3], [2, 0, 3], [2, 3, 0], [1, 1, 1], [2, 3, 4], [3, 67, 20]] {
        let a = ndarray::Array::from_shape_vec([p, q, r], numbered([p, q, r]).into_vec()).unwrap();
        let found = program.call(&a).unwrap();
        let turned = a.view().permuted_axes([2, 0, 1]);
        let part = turned.slice(s![r / 3..;-1, .., q / 2..]).slice_move(s![..;2, .., ..;3]);
        assert_eq!(found.0, tensor(part));
        let every_other: Vec<_> = part.iter().copied().step_by(2).collect();
        assert!(found.1.iter().rev().eq(&every_other));
        assert_eq!(found.2, tabulate([2, r, 3, p * q], |[_, k, _, n]| a[[n / q, n % q, k]]));
        assert_eq!(found.3, tabulate([r * p, q], |[i, j]| (a.len() - j * r * p - i) as i32));
        assert_eq!(found.4, tensor(a.slice(s![..p.min(1), .., ..;2])));
    }
}

fn joining_and_gathering<B: Target>(device: &Device<B>) {
    let program = |a: Matrix<B, i32>, b: Matrix<B, i32>, at: Vector<B, u8>| {
        let (joined, flat) = (a.concat(b), b.reshape(b.len()));
        let sideways = a.transpose().concat(-a.transpose()).transpose();
        let places = at.reshape((at.len(), 1)).broadcast((at.len(), 2));
        let stacked = stack([a, a * 2, a.reverse()]);
        let mixed = stack([(a.sum(), flat), (b.sum(), flat.reverse())]);
        (joined, sideways, joined.gather(at), at.concat(at + 1).gather(places), stacked, mixed)
    };
    let program = device.compile(program).unwrap();
    for (h, g, w) in [(0, 0, 2), (0, 3, 2), (3, 0, 2), (2, 2, 0), (5, 4, 35), (35, 2, 1)] {
        let a = ndarray::Array2::from_shape_fn((h, w), |(i, j)| (100 * i + j) as i32);
        let b = ndarray::Array2::from_shape_fn((g, w), |(i, j)| -((100 * i + j) as i32));
        let at: Vec<_> = (0..h + g).map(|i| (i * 7 + 1) % (h + g)).collect();
        let bytes: Vec<_> = at.iter().map(|&i| i as u8).collect();
        let found = program.call(&a, &b, &bytes).unwrap();
        let joined = ndarray::concatenate![Axis(0), a, b];
        assert_eq!(found.0, tensor(joined.view()));
        assert_eq!(found.1, tensor(ndarray::concatenate![Axis(1), a, -&a].view()));
        assert_eq!(found.2, tabulate([h + g, w], |[i, j]| joined[[at[i], j]]));
        assert_eq!(found.3, tabulate([h + g, 2], |[i, _]| bytes[at[i]]));
        let stacked = ndarray::stack![Axis(0), a, &a * 2, a.slice(s![..;-1, ..])];
        assert_eq!(found.4, tensor(stacked.view()));
        let flat = b.as_slice().unwrap();
        let both = tabulate([2, g * w], |[i, j]| flat[if i == 0 { j } else { g * w - 1 - j }]);
        assert_eq!(found.5, (vec![a.sum(), b.sum()], both));
    }
}

fn ranks_5_and_6<B: Target>(device: &Device<B>) {
    let program = |a: Exp<B, Array<i32, 6>>| {
        let shifted = a.row(1).stencil(Boundary::Wrap, |w| w.at((1, 0, 0, 0, -1)));
        let doubled = a.rows().map(|five| five * 2).set((1, 0, 1, 0, 1, 0), -1);
        (a.permute([5, 3, 1, 0, 2, 4]), a.sum_axis(3), shifted, doubled)
    };
    let program = device.compile(program).unwrap();
    for shape @ [p, q, r, s, t, u] in [[2, 1, 2, 1, 2, 1], [2, 3, 2, 4, 3, 9]] {
        let a = numbered(shape);
        let (turned, sums, shifted, doubled) = program.call(&a).unwrap();
        let wanted = tabulate([u, s, q, p, r, t], |[n, l, j, i, k, m]| a[[i, j, k, l, m, n]]);
        assert_eq!(turned, wanted);
        let sum = |[i, j, k, m, n]: [usize; 5]| (0..s).map(|l| a[[i, j, k, l, m, n]]).sum::<i32>();
        assert_eq!(sums, tabulate([p, q, r, t, u], sum));
        let moved = |[j, k, l, m, n]: [usize; 5]| a[[1, (j + 1) % q, k, l, m, (n + u - 1) % u]];
        assert_eq!(shifted, tabulate([q, r, s, t, u], moved));
        let wanted = tabulate(shape, |at| if at == [1, 0, 1, 0, 1, 0] { -1 } else { 2 * a[at] });
        assert_eq!(doubled, wanted);
    }
}

fn constants_and_masks<B: Target>(device: &Device<B>) {
    let table: Vec<_> = (0..100_000).map(|i| (i as u8, f64::from(i) / 3.0, i % 3 == 0)).collect();
    let program = |at: Vector<B, i32>, v: Vector<B, f32>| {
        let small = || Vector::<B, i32>::constant(&[4, 5, 6]);
        let constants = [small(), small().set(1, 0), Vector::constant(&[]), small().reverse()];
        let inside = at.map(|i| small().set(i % 3, i).sum());
        let masked = [v.gt(1.5).select(0.0, v), v.gt(1.5).select(v, v.sum())];
        (Vector::constant(&table).gather(at), constants, inside, masked)
    };
    let program = device.compile(program).unwrap();
    // A second call would see a constant that the first had changed.
    for _ in 0..2 {
        let (picked, constants, inside, masked) = program.call(&[99_999, 1], &[1.0, 2.0]).unwrap();
        assert_eq!(picked, [table[99_999], table[1]]);
        assert_eq!(constants, [&[4, 5, 6][..], &[4, 0, 6], &[], &[6, 5, 4]]);
        assert_eq!((inside, masked), (vec![100_010, 11], [vec![1.0, 0.0], vec![3.0, 2.0]]));
    }
}
