//! ndarray's arrays and views, in every layout, as inputs and outputs.

use crate::expect::Mark;
use ndarray::{Array1, Array2, Array3, ShapeBuilder, s};
use nikola::ErrorKind;
use nikola::prelude::*;

on_every_target!(views_are_read_in_their_own_order, views_are_written_in_their_own_order);

/// Each element with its own index worked in, so that no other order gives the same.
fn stamp<B: Target>(m: Matrix<B, i64>) -> Matrix<B, i64> {
    generate(m.shape(), |(i, j)| m.at((i, j)) * 100 + i * 10 + j)
}

fn plain_stamp(m: ndarray::ArrayView2<i64>) -> Array2<i64> {
    Array2::from_shape_fn(m.dim(), |(i, j)| m[(i, j)] * 100 + (i * 10 + j) as i64)
}

fn numbered() -> Array2<i64> {
    Array2::from_shape_fn((4, 6), |(i, j)| (6 * i + j) as i64)
}

fn views_are_read_in_their_own_order<B: Target>(device: &Device<B>) {
    let (program, m) = (device.compile(stamp).unwrap(), numbered());
    let row = m.row(1);
    let parts = [s![1..3, ..], s![.., 1..4], s![..;2, ..;3], s![..;-1, ..;-1], s![2..2, ..]];
    let whole = [m.view(), m.t(), row.broadcast((3, 6)).unwrap()];
    for view in parts.map(|part| m.slice(part)).into_iter().chain(whole) {
        let found = program.call(view).unwrap();
        assert_eq!(found.shape(), view.shape());
        assert!(found.as_slice().iter().eq(&plain_stamp(view)), "{view}");
    }
    assert_eq!(program.call(&m).unwrap(), program.call(&m.to_shared()).unwrap());

    let pairs =
        Array3::from_shape_fn((2, 2, 3).f(), |(i, j, k)| ((6 * i + 3 * j + k) as u8, 0.5f32));
    let program = |row: Vector<B, i64>, pairs: Exp<B, Array<(u8, f32), 3>>| (row, pairs.unzip().0);
    let (column, bytes) = device.compile(program).unwrap().call(m.column(2), &pairs).unwrap();
    assert_eq!((column, bytes.into_vec()), (vec![2, 8, 14, 20], (0..12).collect()));
}

fn views_are_written_in_their_own_order<B: Target>(device: &Device<B>) {
    let (here, program, m) = (Mark::default(), device.compile(stamp).unwrap(), numbered());
    let wanted = plain_stamp(m.view());
    for mut out in [Array2::zeros((4, 6)), Array2::zeros((4, 6).f())] {
        assert_eq!(program.call_into(&m, &mut out).unwrap(), [4, 6]);
        assert_eq!(out, wanted);
    }

    let (mut canvas, part) = (Array2::from_elem((9, 7), -1), s![1..;2, 1..;-1]);
    let mut painted = canvas.clone();
    painted.slice_mut(part).assign(&wanted);
    program.call_into(&m, canvas.slice_mut(part)).unwrap();
    assert_eq!(canvas, painted);
    let outcome = here.mark(program.call_into(&m, &mut canvas));
    here.fails(outcome, ErrorKind::Shape, &["[4, 6]", "[9, 7]"]);

    // An array that shares its elements must get its own first.
    let original = Array2::zeros((4, 6)).into_shared();
    let mut copy = original.clone();
    program.call_into(&m, &mut copy).unwrap();
    assert_eq!((copy.to_owned(), original.sum()), (wanted, 0));

    let mut strided = Array1::from_elem(7, -1);
    device.compile(|n: Ix<B>| iota(n)).unwrap().call_into(3, strided.slice_mut(s![..;2])).unwrap();
    assert_eq!(strided.to_vec(), [0, -1, 1, -1, 2, -1, -1]);
}
