//! Arguments for programs that are called below the typed layer.

use super::data::Data;
use nikola::Scalar;

pub fn array<T: Scalar>(shape: &[i64], elements: impl IntoIterator<Item = T>) -> Data {
    let words: Vec<_> = elements.into_iter().map(T::to_word).collect();
    assert_eq!(words.len() as i64, shape.iter().product::<i64>());
    Data { scalar: T::TYPE, shape: shape.into(), words }
}

pub fn vector<T: Scalar>(elements: &[T]) -> Data {
    array(&[elements.len() as i64], elements.iter().copied())
}

pub fn scalar<T: Scalar>(value: T) -> Data {
    array(&[], [value])
}

/// Floats from `low` to `high`, the same each time.
pub fn floats(shape: &[i64], seed: u64, low: f32, high: f32) -> Data {
    let mut rng = fastrand::Rng::with_seed(seed);
    array(shape, (0..shape.iter().product()).map(|_| low + (high - low) * rng.f32()))
}

fn sparse(rows: i64, rng: &mut fastrand::Rng) -> Vec<Data> {
    let mut offsets = vec![0];
    for row in 0..rows as usize {
        offsets.push(offsets[row] + rng.i32(0..if row % 256 == 9 { 3000 } else { 24 }));
    }
    let cells = [offsets[rows as usize].into()];
    let columns = array(&cells, (0..cells[0]).map(|_| rng.i32(0..rows as i32)));
    vec![vector(&offsets), columns, floats(&cells, 1, 0.0, 1.0), floats(&[rows], 2, 0.0, 1.0)]
}

/// For one of the benchmark's workloads. No extent is a whole number of vectors, and most have work enough for
/// several tasks.
pub fn of_workload(name: &str) -> Vec<Data> {
    let (rng, long) = (&mut fastrand::Rng::with_seed(0), 150_003);
    let unit = |shape: &[i64], seed| floats(shape, seed, 0.0, 1.0);
    let options = |count| {
        let [spot, strike] = [1, 2].map(|seed| floats(&[count], seed, 50.0, 150.0));
        vec![spot, strike, floats(&[count], 3, 0.25, 5.0)]
    };
    match name {
        "saxpy" => vec![unit(&[long], 1), unit(&[long], 2)],
        "dot" => vec![unit(&[long], 1), unit(&[long], 2)],
        "black_scholes" => options(10_003),
        "mandelbrot" => vec![floats(&[67], 1, -2.0, 0.5), floats(&[35], 2, -1.25, 1.25)],
        "american" => options(3),
        "nbody" => vec![unit(&[3, 259], 1), unit(&[259], 2)],
        "blur" => vec![unit(&[131, 259], 1)],
        "heat" => vec![unit(&[35, 131], 1)],
        "scan" => vec![array(&[long], (0..long).map(|_| rng.i32(-100..100)))],
        "filter" => vec![unit(&[long], 1)],
        "histogram" => vec![array(&[long], (0..long).map(|_| rng.u8(..)))],
        "softmax" => vec![floats(&[35, 515], 1, -8.0, 8.0)],
        "kmeans" => vec![unit(&[1027, 16], 1), unit(&[19, 16], 2)],
        "spmv" => sparse(4099, rng),
        "matmul" => vec![unit(&[99, 67], 1), unit(&[67, 83], 2)],
        "sort" => vec![array(&[long], (0..long).map(|_| rng.u32(..)))],
        _ => panic!("there is no workload {name}"),
    }
}

/// The name of each workload, with what `$make` gives for that name and the workload's program.
#[macro_export]
macro_rules! each_workload {
    ($make:path) => {
        $crate::each_workload!($make; saxpy dot black_scholes mandelbrot american nbody blur heat
            scan filter histogram softmax kmeans spmv matmul sort)
    };
    ($make:path; $($name:ident)*) => {
        [$((stringify!($name), $make(stringify!($name), nikola_bench::workloads::$name::program))),*]
    };
}
