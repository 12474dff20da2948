//! A sparse matrix times a vector.

use super::prelude::*;

/// The product of a matrix in CSR form with `x`.
pub fn program(
    offsets: Vector<i32>,
    columns: Vector<i32>,
    values: Vector<f32>,
    x: Vector<f32>,
) -> Vector<f32> {
    (values * x.gather(columns)).reduce_segments(offsets, 0.0, |a, b| a + b)
}

pub(super) fn nikola(cpu: Device<Cpu>, data: &Data) -> Box<dyn Job> {
    let [offsets, columns] = [c"offsets", c"columns"].map(|name| data.vector(name));
    let [values, x] = [c"values", c"x"].map(|name| data.vector(name));
    let y = data.output([offsets.len() - 1]);
    staged(cpu, program, move |spmv| spmv.call_into(offsets, columns, values, x, &mut *y).map(drop))
}

pub(super) fn rayon(data: &Data) -> Box<dyn Job> {
    let [offsets, columns] = [c"offsets", c"columns"].map(|name| data.vector::<i32>(name));
    let [values, x] = [c"values", c"x"].map(|name| data.vector::<f32>(name));
    let y = data.output::<f32, 1>([offsets.len() - 1]);
    plain(move || {
        y.par_iter_mut().zip(offsets.par_windows(2)).with_min_len(1024).for_each(|(y, ends)| {
            let row = ends[0] as usize..ends[1] as usize;
            *y = columns[row.clone()]
                .iter()
                .zip(&values[row])
                .map(|(&column, value)| value * x[column as usize])
                .sum();
        });
    })
}
