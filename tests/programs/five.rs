//! The five programs of `scripts/bench --only programs`. On each target they give the interpreter's
//! bits, which are checked against plain Rust.

#[path = "../../benches/rust/src/bin/programs/inputs.rs"]
mod inputs;
#[path = "../../benches/rust/src/bin/programs/plain.rs"]
mod plain;
#[path = "../../benches/rust/src/bin/programs/staged.rs"]
mod staged;

use nikola::prelude::*;
use nikola::{Array, Card, Complex, ErrorKind};
use staged::{edges, kernels};

type Signal<const R: usize> = Array<Complex<f32>, R>;
type Fft<const R: usize> = fn(Signal<R>, Signal<1>) -> Signal<R>;
type Sobel = fn(Array<u8, 2>, i32) -> Array<u8, 2>;
type Poisson = fn(Array<f64, 2>, f64) -> (Array<f64, 2>, i64);
type EditDistance = fn(Array<u8, 1>, Array<u8, 1>) -> i32;
type Logistic = fn(Array<f32, 2>, Array<f32, 1>, f32, i64) -> Array<f32, 1>;

fn interp() -> Device<Interp> {
    Interp::new().unwrap()
}

/// The roots of unity for length `n`, and the transform of each such stretch of `signals`.
fn spectra(signals: &[Complex<f32>], n: usize) -> (Vec<Complex<f32>>, Vec<Complex<f32>>) {
    let roots = interp().compile(kernels::twiddles).unwrap().call(n as i64).unwrap();
    let mut spectra = signals.to_vec();
    plain::FftPlan::new(&roots).run(signals, &mut spectra);
    (roots, spectra)
}

#[test]
fn the_plain_transform_is_fouriers() {
    let signal = inputs::signal(32);
    for (k, found) in spectra(&signal, 32).1.into_iter().enumerate() {
        let (mut re, mut im) = (0.0, 0.0);
        for (t, x) in signal.iter().enumerate() {
            let (sin, cos) = (-std::f32::consts::TAU * (k * t % 32) as f32 / 32.0).sin_cos();
            (re, im) = (re + x.re * cos - x.im * sin, im + x.re * sin + x.im * cos);
        }
        assert!((found.re - re).hypot(found.im - im) < 1e-4, "{k}");
    }
}

fn fft<B: Target>(fft: Compiled<B, Fft<1>>) {
    for n in [2, 256] {
        let signal = inputs::signal(n);
        let (roots, wanted) = spectra(&signal, n);
        assert_eq!(fft.call(&signal, &roots).unwrap(), wanted);
    }
    let error = fft.call(&inputs::signal(6), &inputs::signal(3)).unwrap_err();
    assert!(error.message().contains("the length must be a power of two"), "{error}");
}

fn fft_rows<B: Target>(fft: Compiled<B, Fft<2>>) {
    for shape in [[2, 64], [19, 16]] {
        let signals = inputs::signal(shape[0] * shape[1]);
        let (roots, wanted) = spectra(&signals, shape[1]);
        assert_eq!(fft.call((&signals[..], shape), &roots).unwrap().as_slice(), wanted);
    }
}

fn sobel<B: Target>(sobel: Compiled<B, Sobel>) {
    for shape in [[1, 1], [5, 150]] {
        let image = inputs::bytes(shape[0] * shape[1], 256, 1);
        let mut wanted = image.clone();
        plain::sobel(&image, shape[1], 300, &mut wanted);
        assert_eq!(sobel.call((&image[..], shape), 300).unwrap().as_slice(), wanted);
    }
}

fn poisson<B: Target>(solve: Compiled<B, Poisson>) {
    let (shape, b, mut wanted) = ([3, 41], inputs::charges(123), vec![0.0; 123]);
    let found = solve.call((&b[..], shape), 1e-3).unwrap();
    let defined = interp().compile(kernels::poisson).unwrap().call((&b[..], shape), 1e-3).unwrap();
    assert_eq!(found, defined);
    assert_eq!(found.1, plain::poisson(&b, shape[1], 1e-3, &mut wanted));
    assert!(inputs::is_near(found.0.as_slice(), &wanted, 1e-9));
}

fn edit_distance<B: Target>(distance: Compiled<B, EditDistance>) {
    assert_eq!(distance.call(b"kitten", b"sitting").unwrap(), 3);
    for (a, b) in [(0, 3), (3, 0), (12, 90)] {
        let (a, b) = (inputs::bytes(a, 4, 1), inputs::bytes(b, 4, 2));
        assert_eq!(distance.call(&a, &b).unwrap(), plain::edit_distance(&a, &b));
    }
}

fn logistic<B: Target>(fit: Compiled<B, Logistic>) {
    let (shape, (features, labels)) = ([37, 19], inputs::samples(37, 19));
    let found = fit.call((&features[..], shape), &labels, 1.0, 3).unwrap();
    let defined = interp().compile(kernels::logistic).unwrap();
    assert_eq!(found, defined.call((&features[..], shape), &labels, 1.0, 3).unwrap());
    assert!(inputs::is_near(&found, &plain::logistic(&features, &labels, 1.0, 3), 1e-5));
}

fn card() -> Device<Fpga> {
    Fpga::new().unwrap().with_card(Card::new())
}

macro_rules! programs {
    ($($module:ident::$name:ident $($on_a_card:ident)?;)*) => {$(
        mod $name {
            use super::*;

            #[test]
            fn interp() {
                $name(super::interp().compile($module::$name).unwrap());
            }

            #[test]
            fn cpu() {
                $name(Cpu::new().unwrap().compile($module::$name).unwrap());
            }

            #[test]
            fn precompiled() {
                $name($module::cpu::$name(&Cpu::new().unwrap()).unwrap());
            }

            #[test]
            #[ignore = "needs a GPU, or scripts/with-emulated-gpu"]
            fn cuda() {
                $name(Cuda::new().unwrap().compile($module::$name).unwrap());
            }

            $(#[test]
            #[ignore = "needs Verilator"]
            fn $on_a_card() {
                $name(card().compile($module::$name).unwrap());
            })?
        }
    )*};
}

programs! {
    kernels::fft in_verilator_on_a_card;
    kernels::fft_rows;
    edges::sobel in_verilator_on_a_card;
    kernels::poisson in_verilator_on_a_card;
    kernels::edit_distance in_verilator_on_a_card;
    kernels::logistic in_verilator_on_a_card;
}

#[test]
#[ignore = "needs Verilator"]
fn in_verilator_sobel_streams() {
    let fpga = Fpga::new().unwrap();
    sobel(fpga.clone().with_lanes(4).compile(edges::sobel).unwrap());
    sobel(edges::fpga::sobel(&fpga).unwrap());
}

#[test]
fn hardware_says_what_it_cannot_hold() {
    let core = Fpga::new().unwrap();
    let refusals = [
        core.compile(kernels::fft).err(),
        core.compile(kernels::poisson).err(),
        core.compile(kernels::edit_distance).err(),
        core.compile(kernels::logistic).err(),
        card().compile(kernels::fft_rows).err(),
    ];
    for error in refusals.map(Option::unwrap) {
        println!("{error}");
        assert_eq!(error.kind(), ErrorKind::Limit, "{error}");
        assert!(error.to_string().contains("staged.rs"), "{error}");
    }
}
