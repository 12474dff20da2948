//! Five programs, as one who has read only the manual would write them. `tests/programs` runs them
//! on every target. If one is slow or stops compiling, change nikola, and not this file.

#[cfg_attr(test, nikola::precompile(cpu))]
pub mod kernels {
    use nikola::prelude::*;
    use nikola::{Complex, ComplexExp};

    type Signal<B> = Vector<B, Complex<f32>>;

    /// The roots of unity that a transform of length `n` needs.
    pub fn twiddles<B: Target>(n: Ix<B>) -> Signal<B> {
        generate(n / 2, |k| {
            let angle = -std::f64::consts::TAU * k.cast::<f64>() / n.cast::<f64>();
            ComplexExp::new(angle.cos().cast::<f32>(), angle.sin().cast::<f32>())
        })
    }

    /// Stockham's radix-2 transform, which needs no reordering.
    pub fn fft<B: Target>(xs: Signal<B>, twiddles: Signal<B>) -> Signal<B> {
        let n = xs.len();
        nikola::assert(n.count_ones().eq(1), "the length must be a power of two");
        let half = n / 2;
        for_loop(n.trailing_zeros(), xs, |stage, xs| {
            let stride = half >> stage;
            generate(n, |i| {
                let pair = i % half;
                let block = pair - pair % stride;
                let even = xs.at(pair + block);
                let odd = xs.at(pair + block + stride) * twiddles.at(block);
                i.lt(half).select(even + odd, even - odd)
            })
        })
    }

    /// The transform of each row.
    pub fn fft_rows<B: Target>(
        signals: Matrix<B, Complex<f32>>,
        twiddles: Signal<B>,
    ) -> Matrix<B, Complex<f32>> {
        signals.rows().map(|row| fft(row, twiddles))
    }

    /// Solves Poisson's equation on a grid by conjugate gradients, and counts the steps.
    pub fn poisson<B: Target>(
        b: Matrix<B, f64>,
        tolerance: Exp<B, f64>,
    ) -> (Matrix<B, f64>, Ix<B>) {
        let laplacian = |u: Matrix<B, f64>| {
            u.stencil(Boundary::Zero, |u| {
                4.0 * u.at((0, 0)) - u.at((-1, 0)) - u.at((1, 0)) - u.at((0, -1)) - u.at((0, 1))
            })
        };
        let (x, _, _, _, steps) = while_loop(
            (b.map(|_| lit(0.0)), b, b, (b * b).sum(), lit(0i64)),
            |(_, _, _, squared, _)| squared.sqrt().gt(tolerance),
            |(x, r, p, squared, steps)| {
                let ap = laplacian(p);
                let alpha = squared / (p * ap).sum();
                let r = r - alpha * ap;
                let next = (r * r).sum();
                (x + alpha * p, r, r + next / squared * p, next, steps + 1)
            },
        );
        (x, steps)
    }

    /// Levenshtein's distance, a row at a time. Insertions along a row are a running minimum.
    pub fn edit_distance<B: Target>(a: Vector<B, u8>, b: Vector<B, u8>) -> Exp<B, i32> {
        let columns = iota(b.len() + 1).cast::<i32>();
        let last = a.fold(columns, |above, letter| {
            let best = generate(b.len() + 1, |j| {
                let deleted = above.at(j) + 1;
                let replaced = || above.at(j - 1) + letter.ne(b.at(j - 1)).cast::<i32>();
                cond(j.eq(0), || deleted, || deleted.min(replaced()))
            });
            (best - columns).scan(i32::MAX, |x, y| x.min(y)) + columns
        });
        last.at(b.len())
    }

    /// The weights of a logistic regression, after some steps of gradient descent from zero.
    pub fn logistic<B: Target>(
        features: Matrix<B, f32>,
        labels: Vector<B, f32>,
        rate: Exp<B, f32>,
        steps: Ix<B>,
    ) -> Vector<B, f32> {
        let (samples, width) = features.shape();
        for_loop(steps, generate(width, |_| lit(0.0f32)), |_, weights| {
            let predicted = 1.0 / (1.0 + (-features.matvec(weights)).exp());
            let gradient = features.transpose().matvec(predicted - labels);
            weights - rate / samples.cast::<f32>() * gradient
        })
    }
}

/// The one that also streams through hardware, with no memory.
#[cfg_attr(test, nikola::precompile(cpu, fpga))]
pub mod edges {
    use nikola::prelude::*;

    /// 255 where the gradient is steeper than `threshold`, and 0 elsewhere.
    pub fn sobel<B: Target>(image: Matrix<B, u8>, threshold: Exp<B, i32>) -> Matrix<B, u8> {
        image.stencil(Boundary::Clamp, |window| {
            let at = |y, x| window.at((y, x)).cast::<i32>();
            let gx = at(-1, 1) + 2 * at(0, 1) + at(1, 1) - at(-1, -1) - 2 * at(0, -1) - at(1, -1);
            let gy = at(1, -1) + 2 * at(1, 0) + at(1, 1) - at(-1, -1) - 2 * at(-1, 0) - at(-1, 1);
            (gx * gx + gy * gy).gt(threshold * threshold).select(lit(255u8), 0)
        })
    }
}
