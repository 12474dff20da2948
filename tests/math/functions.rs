//! The functions under test, what each promises, and how to run one.

use crate::measure::Real;
use crate::precise::Precise;
use crate::reference;
use nikola::prelude::*;
use nikola_core::cpu::{CpuBackend, Isa};

/// How `f(-x)` follows from `f(x)`.
#[derive(Clone, Copy, PartialEq)]
pub enum Symmetry {
    Odd,
    Even,
    Neither,
}

/// A function of one argument ignores its second.
pub struct Function {
    pub name: &'static str,
    pub arity: usize,
    /// Every error is below this many ulps.
    pub bound: f64,
    pub symmetry: Symmetry,
    /// Right for special values, and otherwise within a few ulps of `f64`.
    pub host: fn(f64, f64) -> f64,
    pub precise: fn(Precise, Precise) -> Precise,
}

macro_rules! functions {
    ($($name:ident($x:ident $(, $y:ident)?) $bound:literal $symmetry:ident $host:path;)*) => {
        const ALL: &[Function] = &[$(Function {
            name: stringify!($name),
            arity: [stringify!($x) $(, stringify!($y))?].len(),
            bound: $bound,
            symmetry: Symmetry::$symmetry,
            host: |$x, _second| { $(let $y = _second;)? $host($x $(, $y)?) },
            precise: |$x, _second| { $(let $y = _second;)? reference::$name($x $(, $y)?) },
        }),*];

        fn stage<B: Target, T: Real>(name: &str, x: Exp<B, T>, y: Exp<B, T>) -> Exp<B, T> {
            match name {
                $(stringify!($name) => { $(let $y = y;)? x.$name($($y)?) })*
                _ => unreachable!("every function is in the table"),
            }
        }
    };
}

functions! {
    exp(x) 1.0 Neither f64::exp;
    exp2(x) 1.0 Neither f64::exp2;
    exp_m1(x) 2.0 Neither f64::exp_m1;
    ln(x) 1.0 Neither f64::ln;
    log2(x) 2.0 Neither f64::log2;
    log10(x) 2.0 Neither f64::log10;
    ln_1p(x) 2.0 Neither f64::ln_1p;
    log(x, base) 1.0 Neither f64::log;
    powf(x, y) 2.0 Neither libm::pow;
    cbrt(x) 1.0 Odd f64::cbrt;
    hypot(x, y) 2.0 Even libm::hypot;
    sin(x) 1.0 Odd f64::sin;
    cos(x) 1.0 Even f64::cos;
    tan(x) 2.0 Odd f64::tan;
    asin(x) 2.0 Odd f64::asin;
    acos(x) 2.0 Neither f64::acos;
    atan(x) 2.0 Odd f64::atan;
    atan2(y, x) 2.0 Odd f64::atan2;
    sinh(x) 2.0 Odd f64::sinh;
    cosh(x) 2.0 Even f64::cosh;
    tanh(x) 2.0 Odd f64::tanh;
    asinh(x) 2.0 Odd libm::asinh;
    acosh(x) 2.0 Neither acosh;
    atanh(x) 2.0 Odd libm::atanh;
    erf(x) 2.0 Odd libm::erf;
}

/// The `libm` crate's gives a number for some negative arguments.
fn acosh(x: f64) -> f64 {
    if x < 1.0 { f64::NAN } else { libm::acosh(x) }
}

pub fn named(name: &str) -> &'static Function {
    let function = ALL.iter().find(|function| function.name == name);
    function.unwrap_or_else(|| panic!("there is no math function `{name}`"))
}

/// Those that `NIKOLA_MATH` lists, or else all.
pub fn chosen() -> Vec<&'static Function> {
    match std::env::var("NIKOLA_MATH") {
        Ok(names) => names.split(',').map(named).collect(),
        Err(_) => ALL.iter().collect(),
    }
}

pub struct Kernel<B, T>(Compiled<B, Binary<T>>);
type Binary<T> = fn(Array<T, 1>, Array<T, 1>) -> Array<T, 1>;

impl<B: Target, T: Real> Kernel<B, T> {
    pub fn new(device: &Device<B>, function: &Function) -> Self {
        let program = |xs: Vector<B, T>, ys: Vector<B, T>| {
            zip((xs, ys)).map(|(x, y): (Exp<B, T>, Exp<B, T>)| stage(function.name, x, y))
        };
        Self(device.compile(program).unwrap())
    }

    pub fn run(&self, xs: &[T], ys: &[T]) -> Vec<T> {
        self.0.call(xs, ys).unwrap()
    }

    pub fn run_pairs(&self, inputs: &[(T, T)]) -> Vec<T> {
        let (xs, ys): (Vec<T>, Vec<T>) = inputs.iter().copied().unzip();
        self.run(&xs, &ys)
    }
}

/// Panics at the first input whose two results differ in any bit.
#[track_caller]
pub fn assert_same<T: Real>(what: &str, inputs: &[(T, T)], left: &[T], right: &[T]) {
    assert_eq!((left.len(), right.len()), (inputs.len(), inputs.len()));
    for ((input, left), right) in inputs.iter().zip(left).zip(right) {
        assert!(left.encoding() == right.encoding(), "{what} at {input:?}: {left:?}, {right:?}");
    }
}

/// The results, once `Interp` and `Cpu` have agreed on them: in a soak, at every vector width.
pub fn run_everywhere<T: Real>(function: &Function, inputs: &[(T, T)]) -> Vec<T> {
    let interpreted = Kernel::new(&Interp::new().unwrap(), function).run_pairs(inputs);
    for isa in if crate::common::is_soak() { Isa::runnable() } else { vec![Isa::native()] } {
        let cpu = Device::<Cpu>::new(CpuBackend::new(isa));
        let compiled = Kernel::new(&cpu, function).run_pairs(inputs);
        let what = format!("{} on Interp and {isa:?}", function.name);
        assert_same(&what, inputs, &interpreted, &compiled);
    }
    interpreted
}
