//! One round of k-means.

use super::prelude::*;
pub use kernels::program;

#[nikola::precompile(cpu)]
mod kernels {
    use nikola::prelude::*;

    /// The nearest centroid of each point, and the mean of each centroid's points.
    pub fn program<B: Target>(
        points: Matrix<B, f32>,
        centroids: Matrix<B, f32>,
    ) -> (Vector<B, i32>, Matrix<B, f32>) {
        let (k, dimensions) = centroids.shape();
        // The distance less the point's own square, which is the same for every centroid.
        let (squares, across) = ((centroids * centroids).sum_axis(1), -2.0 * centroids.transpose());
        let labels = points.rows().map(|point| {
            let distance = |c| {
                for_loop(dimensions, squares.at(c), |d, sum| {
                    point.at(d).mul_add(across.at((d, c)), sum)
                })
            };
            generate(k, distance).argmin()
        });
        let counts = labels.histogram(k).cast::<f32>().reshape((k, 1)).broadcast((k, dimensions));
        (labels.cast(), points.reduce_by_index(labels, k, 0.0, |a, b| a + b) / counts)
    }
}

pub(super) fn nikola(cpu: Way, data: &Data) -> Box<dyn Job> {
    let (points, centroids) = (data.array(c"points"), data.array(c"centroids"));
    let (labels, means) = (data.output([points.1[0]]), data.output(centroids.1));
    staged(cpu, program, kernels::cpu::program, move |round| {
        round.call_into(points, centroids, (&mut *labels, (&mut *means, centroids.1))).map(drop)
    })
}

/// The program, with its arrays on `device`.
pub fn resident(device: Device<AnyTarget>, inputs: &impl Inputs) -> Result<Box<dyn Job>> {
    let points = device.upload(inputs.matrix(c"points"))?;
    let centroids = device.upload(inputs.matrix(c"centroids"))?;
    let outputs = (device.zeros([points.shape()[0]])?, device.zeros(centroids.shape())?);
    Ok(keeping(device, program, outputs, move |round, (labels, means)| {
        round.call_into(&points, &centroids, (labels, means)).map(drop)
    }))
}

pub(super) fn rayon(data: &Data) -> Box<dyn Job> {
    const BLOCK: usize = 256;
    let ((points, [n, dimensions]), (centroids, [k, _])) =
        (data.array::<f32, 2>(c"points"), data.array::<f32, 2>(c"centroids"));
    let (labels, means) = (data.output::<i32, 1>([n]), data.output::<f32, 2>([k, dimensions]));
    plain(move || {
        let blocks = labels.par_chunks_mut(BLOCK).zip(points.par_chunks(BLOCK * dimensions));
        blocks.for_each(|(labels, block)| {
            // A transposed block lets the loops vectorise across points.
            let mut columns = vec![[0.0f32; BLOCK]; dimensions];
            block
                .iter()
                .enumerate()
                .for_each(|(at, &x)| columns[at % dimensions][at / dimensions] = x);
            let mut nearest = [f32::MAX; BLOCK];
            for (label, centroid) in (0..).zip(centroids.chunks(dimensions)) {
                let mut distances = [0.0f32; BLOCK];
                for (column, centre) in columns.iter().zip(centroid) {
                    distances
                        .iter_mut()
                        .zip(column)
                        .for_each(|(sum, x)| *sum += (x - centre) * (x - centre));
                }
                for ((best, own), distance) in
                    nearest.iter_mut().zip(labels.iter_mut()).zip(distances)
                {
                    (*best, *own) =
                        if distance < *best { (distance, label) } else { (*best, *own) };
                }
            }
        });
        let mut counts = vec![0.0f32; k];
        means.fill(0.0);
        for (&label, point) in labels.iter().zip(points.chunks(dimensions)) {
            counts[label as usize] += 1.0;
            means[label as usize * dimensions..]
                .iter_mut()
                .zip(point)
                .for_each(|(sum, x)| *sum += x);
        }
        means.iter_mut().enumerate().for_each(|(at, sum)| *sum /= counts[at / dimensions]);
    })
}
