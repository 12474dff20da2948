//! A sparse matrix times a vector.

use super::prelude::*;
pub use kernels::program;

#[nikola::precompile(cpu)]
mod kernels {
    use nikola::prelude::*;

    /// The product of a matrix in CSR form with `x`.
    pub fn program<B: Target>(
        offsets: Vector<B, i32>,
        columns: Vector<B, i32>,
        values: Vector<B, f32>,
        x: Vector<B, f32>,
    ) -> Vector<B, f32> {
        (values * x.gather(columns)).reduce_segments(offsets, 0.0, |a, b| a + b)
    }
}

pub(super) fn nikola(cpu: Way, data: &Data) -> Box<dyn Job> {
    let [offsets, columns] = [c"offsets", c"columns"].map(|name| data.vector(name));
    let [values, x] = [c"values", c"x"].map(|name| data.vector(name));
    let y = data.output([offsets.len() - 1]);
    staged(cpu, program, kernels::cpu::program, move |spmv| {
        spmv.call_into(offsets, columns, values, x, &mut *y).map(drop)
    })
}

/// The program, with its arrays on `device`.
pub fn resident(device: Device<AnyTarget>, inputs: &impl Inputs) -> Result<Box<dyn Job>> {
    let offsets = device.upload(inputs.vector(c"offsets"))?;
    let columns = device.upload(inputs.vector(c"columns"))?;
    let values = device.upload(inputs.vector(c"values"))?;
    let x = device.upload(inputs.vector(c"x"))?;
    let y = device.zeros([offsets.shape()[0] - 1])?;
    Ok(keeping(device, program, y, move |spmv, y| {
        spmv.call_into(&offsets, &columns, &values, &x, y).map(drop)
    }))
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
