//! Each row of the tables in `docs/numpy.md`, in nikola and in ndarray.

use crate::page::Page;
use ndarray::{
    Array1, Array2, ArrayBase, Axis, Data, Dimension, Zip, array, concatenate, s, stack,
};
use nikola::prelude::*;
use std::error::Error;

/// A result of either library, as its shape and its elements.
trait Flat {
    fn flat(&self) -> (Vec<usize>, Vec<f64>);
}

macro_rules! scalars {
    ($($T:ty)*) => {$(
        impl Flat for $T {
            fn flat(&self) -> (Vec<usize>, Vec<f64>) {
                (vec![], vec![*self as f64])
            }
        }
    )*};
}
scalars!(f64 i32 i64 usize);

impl Flat for bool {
    fn flat(&self) -> (Vec<usize>, Vec<f64>) {
        i32::from(*self).flat()
    }
}

fn flat<'a, T: Flat + 'a>(
    shape: &[usize],
    all: impl Iterator<Item = &'a T>,
) -> (Vec<usize>, Vec<f64>) {
    (shape.to_vec(), all.flat_map(|element| element.flat().1).collect())
}

impl<T: Flat> Flat for Vec<T> {
    fn flat(&self) -> (Vec<usize>, Vec<f64>) {
        flat(&[self.len()], self.iter())
    }
}

impl<T: Flat> Flat for Tensor<T, 2> {
    fn flat(&self) -> (Vec<usize>, Vec<f64>) {
        flat(&self.shape(), self.as_slice().iter())
    }
}

impl<S: Data<Elem: Flat>, D: Dimension> Flat for ArrayBase<S, D> {
    fn flat(&self) -> (Vec<usize>, Vec<f64>) {
        flat(self.shape(), self.iter())
    }
}

fn assert_close(code: &str, found: &dyn Flat, expected: &dyn Flat) {
    let (found, expected) = (found.flat(), expected.flat());
    // The system's `exp` may differ from nikola's in the last place.
    let is_close = found.1.iter().zip(&expected.1).all(|(a, b)| (a - b).abs() < 1e-13);
    assert!(found.0 == expected.0 && is_close, "`{code}` gave {found:?}, not {expected:?}");
}

/// Checks each row, and gives the text that its cells for ndarray and nikola must have. A nikola
/// expression `equals` one of ndarray's, or what one that `changes` `x` leaves there, or just `gives` a value.
macro_rules! rows {
    ($x:ident $y:ident $m:ident $k:ident: $($ours:expr => $how:ident $theirs:expr;)*) => {{
        let ($x, $y) = (array![1.5f64, -2.0, 4.0, 2.0], array![3.0f64, 0.5, -1.0, 8.0]);
        let ($m, $k) = (array![[1.0f64, 7.0, 3.0, -4.0], [5.0, 6.0, -7.0, 9.0]], [3, 0, 3, 1]);
        let (interp, indices) = (Interp::new()?, $k.map(|index: usize| index as i64));
        [$({
            #[allow(unused_variables)]
            let program = interp.compile(
                |$x: Vector<_, f64>, $y: Vector<_, f64>, $m: Matrix<_, f64>, $k: Vector<_, i64>| $ours,
            )?;
            let found = program.call(&$x, &$y, &$m, &indices)?;
            assert_close(stringify!($ours), &found, &rows!(@$how $x $theirs));
            [if stringify!($how) == "gives" { "" } else { stringify!($theirs) }, stringify!($ours)]
        }),*]
    }};
    (@changes $x:ident $theirs:expr) => {{
        let mut $x = $x.clone();
        $theirs;
        $x
    }};
    (@$how:ident $x:ident $theirs:expr) => { $theirs };
}

#[test]
fn each_row_of_the_tables_holds() -> Result<(), Box<dyn Error>> {
    let checked = rows! { x y m k:
        Vector::constant(&[1.0, 2.0]) => equals array![1.0, 2.0];
        generate((2, 3), |_| lit(0.0)) => equals Array2::<f64>::zeros((2, 3));
        iota(5) => equals Array1::from_iter(0..5);
        iota(5).cast::<f64>() / 4.0 => equals Array1::linspace(0.0, 1.0, 5);
        generate((3, 3), |(i, j)| i.eq(j).cast::<f64>()) => equals Array2::<f64>::eye(3);
        m.len() => equals m.len();
        m.shape().1 => equals m.dim().1;
        m.at((1, 2)) => equals m[[1, 2]];
        x.at(x.len() - 1) => equals x[x.len() - 1];
        x.gather(k) => equals x.select(Axis(0), &k);
        x.slice(1, 3) => equals x.slice(s![1..3]);
        m.slice((0, 1), (m.shape().0, 3)) => equals m.slice(s![.., 1..3]);
        x.step_by([2]) => equals x.slice(s![..;2]);
        x.reverse() => equals x.slice(s![..;-1]);
        m.row(1) => equals m.row(1);
        m.transpose().row(1) => equals m.column(1);
        m.transpose() => equals m.t();
        m.permute([1, 0]) => equals m.view().permuted_axes([1, 0]);
        m.reshape((4, 2)) => equals m.to_shape((4, 2))?;
        m.reshape(m.len()) => equals m.flatten();
        x.concat(y) => equals concatenate![Axis(0), x, y];
        nikola::stack([x, y]) => equals stack![Axis(0), x, y];
        x.stencil(Boundary::Wrap, |near| near.at(-1)) => gives array![2.0, 1.5, -2.0, 4.0];
        2.0 * x + y => equals 2.0 * &x + &y;
        x.powi(2) => equals x.powi(2);
        x.exp() => equals x.exp();
        x.clamp(0.0, 2.0) => equals x.clamp(0.0, 2.0);
        x.max(y) => equals Zip::from(&x).and(&y).map_collect(|a, b| a.max(*b));
        x.cast::<i32>() => equals x.mapv(|a| a as i32);
        m + x.broadcast(m.shape()) => equals &m + &x;
        m.rows().map(|row| row - row.sum()) => equals &m - m.sum_axis(Axis(1)).insert_axis(Axis(1));
        x.dot(y) => equals x.dot(&y);
        m.matvec(x) => equals m.dot(&x);
        m.matmul(m.transpose()) => equals m.dot(&m.t());
        generate((4, 4), |(i, j)| x.at(i) * y.at(j)) => equals Array2::from_shape_fn((4, 4), |(i, j)| x[i] * y[j]);
        x.stencil(Boundary::Zero, |near| near.at(-1) + 2.0 * near.at(0) + near.at(1)) => gives array![1.0, 1.5, 8.0, 8.0];
        m.sum() => equals m.sum();
        x.product() => equals x.product();
        x.sum() / x.len().cast::<f64>() => equals x.mean().unwrap();
        x.reduce_max() => equals x.fold(f64::NAN, |a, b| a.max(*b));
        x.argmax() => gives 2;
        m.sum_axis(0) => equals m.sum_axis(Axis(0));
        m.reduce_axis(1, f64::NAN, |a, b| a.max(b)) => equals m.fold_axis(Axis(1), f64::NAN, |a, b| a.max(*b));
        x.scan(0.0, |a, b| a + b) => changes x.accumulate_axis_inplace(Axis(0), |a, b| *b += a);
        x.sort() => gives array![-2.0, 1.5, 2.0, 4.0];
        x.argsort() => gives array![1, 0, 3, 2];
        k.histogram(4) => gives array![1, 1, 0, 2];
        x.reduce_by_index(k, 4, 0.0, |a, b| a + b) => gives array![-2.0, 2.0, 0.0, 5.5];
        x.gt(0.0) => equals x.mapv(|a| a > 0.0);
        x.gt(0.0).any() => equals x.iter().any(|&a| a > 0.0);
        x.gt(0.0).cast::<i64>().sum() => equals x.iter().filter(|&&a| a > 0.0).count();
        x.gt(0.0).select(x, y) => gives array![1.5, 0.5, 4.0, 2.0];
        x.filter(|a| a.gt(0.0)) => gives array![1.5, 4.0, 2.0];
        iota(x.len()).filter(|i| x.at(i).gt(0.0)) => gives array![0, 2, 3];
        x.set(1, 9.0) => changes x[1] = 9.0;
        x.lt(0.0).select(0.0, x) => changes x.mapv_inplace(|a| if a < 0.0 { 0.0 } else { a });
        x.scatter(k, y) => gives array![0.5, 8.0, 4.0, -1.0];
        x.scatter_with(k, y, |a, b| a + b) => gives array![2.0, 6.0, 4.0, 4.0];
    };
    let squeeze = |code: &str| code.replace([' ', '\n', '`'], "");
    let page = Page::open("docs/numpy.md");
    let rows = page.rows().filter(|cells| cells[0].starts_with('`'));
    let written: Vec<_> = rows.map(|cells| [squeeze(&cells[1]), squeeze(&cells[2])]).collect();
    assert_eq!(written, checked.map(|cells| cells.map(squeeze)));
    Ok(())
}
