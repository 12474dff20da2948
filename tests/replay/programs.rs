//! Programs with inputs, each of which uses a cache in its own way.

use nikola::{AnyArray, Result};
use nikola_core::backend::Options;
use nikola_core::cpu::CpuBackend;
use nikola_core::cpu::replay::{Geometry, Report};
use nikola_core::ir::Function;
use nikola_core::text::parse;

pub struct Program {
    pub name: &'static str,
    pub function: Function,
    pub inputs: Vec<AnyArray>,
}

impl Program {
    /// The function starts on line 1 of a file called `name`.
    pub fn new(name: &'static str, function: &str, inputs: impl Into<Vec<AnyArray>>) -> Self {
        let function = parse(&format!("nikola 1 {function}"), name).unwrap();
        Self { name, function, inputs: inputs.into() }
    }

    pub fn replay_on(
        &self,
        backend: &CpuBackend,
    ) -> impl FnMut(Geometry) -> Result<Report> + use<'_> {
        let mut replay = backend.replay(self.function.clone(), &Options::default()).unwrap();
        move |geometry| replay.run(&self.inputs.iter().collect::<Vec<_>>(), geometry)
    }
}

pub fn ones(shape: &[usize]) -> AnyArray {
    AnyArray::new(shape, &vec![1f32; shape.iter().product()]).unwrap()
}

pub fn count(count: i64) -> AnyArray {
    AnyArray::new(&[], &[count]).unwrap()
}

pub fn keys(count: usize, draw: impl Fn(&mut fastrand::Rng) -> u32) -> AnyArray {
    let mut rng = fastrand::Rng::with_seed(1);
    AnyArray::new(&[count], &(0..count).map(|_| draw(&mut rng)).collect::<Vec<_>>()).unwrap()
}

pub fn map(length: usize) -> Program {
    let text = "fn(xs: f32[], ys: f32[]) {
        zs = sweep i in extent(xs, 0) { yield 2 * xs[i] + ys[i] } -> store
        return zs }";
    Program::new("map", text, [ones(&[length]), ones(&[length])])
}

pub fn transpose() -> Program {
    let text = "fn(m: f32[][]) {
        t = sweep i in extent(m, 1), j in extent(m, 0) { yield m[j, i] } -> store
        return t }";
    Program::new("transpose", text, [ones(&[500, 1030])])
}

pub fn matmul() -> Program {
    let text = "fn(a: f32[][], b: f32[][]) {
        c = sweep i in extent(a, 0), j in extent(b, 1) {
          dot = for k in extent(a, 1) with sum = 0f32 { yield sum + a[i, k] * b[k, j] }
          yield dot
        } -> store
        return c }";
    Program::new("matmul", text, [ones(&[200, 512]), ones(&[512, 301])])
}

fn look_up(name: &'static str, keys: AnyArray) -> Program {
    let text = "fn(table: f32[], keys: u32[]) {
        found = sweep i in extent(keys, 0) { yield table[keys[i] as i64] } -> store
        return found }";
    Program::new(name, text, [ones(&[1_600_000]), keys])
}

/// It reaches a little more than the default cache holds.
pub fn gather() -> Program {
    look_up("gather", keys(400_000, |rng| rng.u32(..1_100_000)))
}

/// It keeps to seven short stretches that are a megabyte apart, and so share their sets.
pub fn conflicts() -> Program {
    look_up("conflicts", keys(200_000, |rng| rng.u32(..7) << 18 | rng.u32(..256)))
}

/// Each turn but the last writes a temporary array.
pub fn stencil() -> Program {
    let text = "fn(m: f32[][], turns: i64) {
        h = extent(m, 0)  w = extent(m, 1)
        last = for turn in turns with m = m {
          next = sweep i in h, j in w {
            yield m[max(i - 1, 0), j] + m[min(i + 1, h - 1), j] + m[i, max(j - 1, 0)] + m[i, min(j + 1, w - 1)]
          } -> store
          yield next
        }
        return last }";
    Program::new("stencil", text, [ones(&[150, 2040]), count(3)])
}

/// It is fixed C, and not generated.
pub fn sort() -> Program {
    let keys = keys(200_000, |rng| rng.u32(..));
    Program::new("sort", "fn(keys: u32[]) { return sort(keys) }", [keys])
}
