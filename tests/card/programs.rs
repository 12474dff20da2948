//! Programs of several passes give the interpreter's bits, and its errors.

use crate::cards::{ODD, PAIR, WEIGHTS, layer, numbers};
use crate::common::data::Data;
use crate::trial::{Trial, floats, index, integers};
use fastrand::Rng;
use nikola::prelude::*;
use nikola::{Card, ErrorKind};
use nikola_core::ir::ScalarType;

fn softmax<B: Target>(xs: Vector<B, f32>) -> Vector<B, f32> {
    let e = (xs - xs.reduce_max()).exp();
    e / e.sum()
}

#[test]
#[ignore = "needs Verilator"]
fn softmax_of_a_vector_and_of_each_row() {
    let trial = Trial::new(PAIR, 1, |xs: Vector<_, f32>, m: Matrix<_, f32>| {
        (softmax(xs), m.rows().map(softmax))
    });
    for (len, shape) in [(100, [3, 37]), (0, [0, 5]), (1, [2, 0]), (16, [1, 1]), (33, [4, 16])] {
        trial.succeeds(&[floats(&[len]), floats(&shape)]);
    }
    let (mut xs, mut m) = (floats(&[9]), floats(&[3, 5]));
    (xs.words[4], m.words[2], m.words[7]) = (0xff80_0000, 0xffc1_2345, 0x7f80_0000);
    trial.succeeds(&[xs, m]);
}

#[test]
#[ignore = "needs Verilator"]
fn a_stencil_in_a_time_loop() {
    let heat = |plate: Matrix<Fpga, f32>, steps: Ix<Fpga>| {
        for_loop(steps, plate, |_, plate| {
            plate.stencil(Boundary::Clamp, |w| {
                0.25 * (w.at((-1, 0)) + w.at((1, 0)) + w.at((0, -1)) + w.at((0, 1)))
            })
        })
    };
    let trial = Trial::new(Card::new().with_granule_lines(1), 2, heat);
    for (shape, steps) in [([7, 19], 4), ([5, 32], 3), ([1, 1], 2), ([0, 4], 2), ([3, 0], 1)] {
        trial.succeeds(&[floats(&shape), index(steps)]);
    }
    // With no step, the result is the argument, NaN and all.
    let mut plate = floats(&[2, 3]);
    plate.words[1] = 0xffc1_2345;
    for steps in [0, -1, 1] {
        trial.succeeds(&[plate.clone(), index(steps)]);
    }
}

#[test]
#[ignore = "needs Verilator"]
fn a_matrix_of_constant_floats_times_a_vector() {
    let trial = Trial::new(ODD, 1, layer);
    let job = |len| [integers(numbers(len)), Data::vector(ScalarType::U16, vec![4999, 0, 17])];
    trial.fails(ErrorKind::Shape, &job(WEIGHTS[1] - 1));
    trial.succeeds(&job(WEIGHTS[1]));
    trial.fails(ErrorKind::Shape, &job(0));
}

fn spmv<B: Target>(
    offsets: Vector<B, i32>,
    columns: Vector<B, i32>,
    values: Vector<B, f32>,
    x: Vector<B, f32>,
) -> Vector<B, f32> {
    generate(offsets.len() - 1, |row| {
        let entries = columns.zip(values).slice(offsets.at(row), offsets.at(row + 1));
        entries.map(|(column, value)| value * x.at(column)).sum()
    })
}

fn keys(count: usize, below: i32) -> Vec<i32> {
    let mut rng = Rng::with_seed(count as u64);
    (0..count).map(|_| rng.i32(0..below)).collect()
}

#[test]
#[ignore = "needs Verilator"]
fn a_sparse_matrix_times_a_vector() {
    let trial = Trial::new(PAIR, 2, spmv);
    let job = |offsets: &[i32], columns: Vec<i32>, width| {
        let values = floats(&[columns.len() as i64]);
        [integers(offsets.to_vec()), integers(columns), values, floats(&[width])]
    };
    trial.succeeds(&job(&[0, 3, 3, 4, 41, 57, 57, 90], keys(90, 200), 200));
    trial.succeeds(&job(&[0], vec![], 0));
    trial.fails(ErrorKind::Index, &job(&[0, 2, 3], vec![0, 5, 1], 5));
    trial.fails(ErrorKind::Index, &job(&[0, 2, 4], vec![0, 4, 1], 5));
    trial.succeeds(&job(&[0, 0, 0], vec![], 3));
    trial.fails(ErrorKind::Size, &job(&[], vec![], 3));
}

#[test]
#[ignore = "needs Verilator"]
fn gather_scatter_and_filter() {
    type Numbers = Vector<Fpga, i32>;
    let program = |table: Numbers, from: Numbers, to: Numbers, values: Numbers| {
        let kept = table.filter(|x| (x & 3).ne(0));
        (table.gather(from), table.scatter(to, values), kept, kept.len())
    };
    let trial = Trial::new(ODD, 4, program);
    let job = |table: Vec<i32>, from: Vec<i32>, to: Vec<i32>| -> [Data; 4] {
        let values = (0..to.len() as i32).map(|value| !value).collect();
        [table, from, to, values].map(integers)
    };
    trial.succeeds(&job(numbers(300), keys(131, 300), keys(77, 300)));
    // Of many writes to one place, the last wins.
    trial.succeeds(&job(numbers(3), keys(40, 3), keys(90, 3)));
    trial.fails(ErrorKind::Index, &job(numbers(50), vec![3, 49, 50, 1], keys(9, 50)));
    trial.succeeds(&job(vec![], vec![], vec![]));
    trial.fails(ErrorKind::Index, &job(numbers(50), keys(9, 50), vec![0, i32::MIN]));
    trial.fails(ErrorKind::Index, &job(vec![], vec![0], vec![]));
    trial.succeeds(&job(vec![4; 65], vec![64], vec![64]));
    trial.succeeds(&job(vec![5; 64], vec![], vec![]));
}
