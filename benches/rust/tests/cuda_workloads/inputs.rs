//! Small inputs for each workload.

use nikola_bench::{Dtype, Inputs};
use std::any::Any;
use std::ffi::CStr;

/// The extents are whole numbers of tiles, or are not even whole numbers of vectors.
#[derive(Clone, Copy)]
pub enum Edges {
    Even = 0,
    Ragged = 3,
}

pub const BLUR_SHAPE: [usize; 2] = [256, 1024];
pub const HEAT_SHAPE: [usize; 2] = [128, 1024];
pub const MATMUL_SIDE: usize = 256;

#[derive(Default)]
pub struct Arrays {
    arrays: Vec<(&'static CStr, Vec<usize>, Box<dyn Any>)>,
    state: u64,
    pub bytes: usize,
}

impl Arrays {
    pub fn of(workload: &str, edges: Edges) -> Self {
        let (new, more) = (Self::default(), edges as usize);
        let long = [(1 << 17) + more];
        let options = |new: Self, shape: [usize; 1]| {
            let new = new.floats(c"spot", shape, 50.0, 150.0).floats(c"strike", shape, 50.0, 150.0);
            new.floats(c"years", shape, 0.25, 5.0)
        };
        match workload {
            "saxpy" | "dot" => new.unit(c"x", long).unit(c"y", long),
            "black_scholes" => options(new, long),
            "mandelbrot" => {
                new.floats(c"re", [128 + more], -2.0, 0.5).floats(c"im", [64 + more], -1.25, 1.25)
            }
            "american" => options(new, [8 + more]),
            "nbody" => new.unit(c"pos", [3, 512 + more]).unit(c"mass", [512 + more]),
            "blur" => new.unit(c"image", BLUR_SHAPE.map(|extent| extent + more)),
            "heat" => new.unit(c"grid", HEAT_SHAPE.map(|extent| extent + more)),
            "scan" => new.with(c"x", long, |bits| (bits % 201) as i32 - 100),
            "filter" => new.unit(c"x", long),
            "histogram" => new.with(c"x", [(1 << 20) + more], |bits| bits as u8),
            "softmax" => new.floats(c"x", [64 + more, 2048 + more], -8.0, 8.0),
            "kmeans" => new.unit(c"points", [8192 + more, 16]).unit(c"centroids", [16 + more, 16]),
            "spmv" => new.sparse(4096 + more),
            "matmul" => new.unit(c"a", [MATMUL_SIDE + more; 2]).unit(c"b", [MATMUL_SIDE + more; 2]),
            "sort" => new.with(c"keys", long, |bits| bits),
            _ => panic!("there is no workload {workload}"),
        }
    }

    fn with<T: Dtype, const R: usize>(
        mut self,
        name: &'static CStr,
        shape: [usize; R],
        mut of_random_bits: impl FnMut(u32) -> T,
    ) -> Self {
        let element = |_| {
            self.state = self.state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            of_random_bits((self.state >> 32) as u32)
        };
        let values: Vec<T> = (0..shape.iter().product::<usize>()).map(element).collect();
        self.bytes += size_of_val(&*values);
        self.arrays.push((name, shape.into(), Box::new(values)));
        self
    }

    fn floats<const R: usize>(
        self,
        name: &'static CStr,
        shape: [usize; R],
        low: f32,
        high: f32,
    ) -> Self {
        self.with(name, shape, |bits| low + (high - low) * (bits as f32 / u32::MAX as f32))
    }

    fn unit<const R: usize>(self, name: &'static CStr, shape: [usize; R]) -> Self {
        self.floats(name, shape, 0.0, 1.0)
    }

    /// Most rows are short, some are empty, and a few are long.
    fn sparse(self, rows: usize) -> Self {
        let (mut start, mut end) = (0, 0);
        let arrays = self.with(c"offsets", [rows + 1], |bits| {
            start = end;
            end += (bits >> 8) % if bits % 256 == 0 { 3000 } else { 24 };
            start as i32
        });
        let cells = [start as usize];
        let arrays = arrays.with(c"columns", cells, |bits| (bits as usize % rows) as i32);
        arrays.unit(c"values", cells).unit(c"x", [rows])
    }

    fn find<T: Dtype>(&self, name: &CStr) -> (&[T], &[usize]) {
        let (_, shape, values) = self.arrays.iter().find(|array| array.0 == name).unwrap();
        (values.downcast_ref::<Vec<T>>().unwrap(), shape)
    }
}

impl Inputs for Arrays {
    fn vector<T: Dtype>(&self, name: &CStr) -> &[T] {
        self.find(name).0
    }

    fn matrix<T: Dtype>(&self, name: &CStr) -> (&[T], [usize; 2]) {
        let (values, shape) = self.find(name);
        (values, shape.try_into().unwrap())
    }
}
