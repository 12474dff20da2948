//! The printed plan against the interpreted one: the same bits, messages, launches and grids.

use crate::common::caller::{self, Call, Signature};
use crate::common::data::Data;
use crate::common::engine::{Engine, THREADS, Verdict};
use crate::common::inputs::{floats, scalar, vector};
use crate::common::nvcc::{Project, emulator};
use crate::common::process::alone;
use crate::emulated::count;
use crate::keys;
use nikola::prelude::*;
use nikola::{ErrorKind, Export, Program};
use nikola_core::reify::reify;
use nikola_cuda::Tuning;
use std::panic::Location;

type Floats = Vector<Cuda, f32>;
type Ints = Vector<Cuda, i32>;
type Grid = Matrix<Cuda, f32>;

/// Calls `program` on each case, exported and from Rust. Gives the kinds of its failures.
#[track_caller]
fn agree<Args>(program: impl Program<Cuda, Args> + Copy, cases: &[Vec<Data>]) -> Vec<ErrorKind> {
    let function = reify(&program.trace(Location::caller().into()).unwrap());
    let (mut project, signatures) = (Project::default(), [Signature::of("sample", &function)]);
    Export::new("sample").cuda(program).unwrap().write_to(project.folder()).unwrap();
    if emulator().is_some() {
        project.add("counts.c", include_str!("counts.c"));
    }
    let calls: Vec<_> = cases.iter().map(|inputs| Call::new(0, inputs)).collect();
    let answers = caller::run(&mut project.link_caller(&signatures), &signatures, &calls);

    let built = Engine::cuda(Tuning::default()).build(&function).unwrap();
    let in_rust = built.load(&THREADS[0]).unwrap();
    for (number, (inputs, answer)) in cases.iter().zip(&answers).enumerate() {
        match (answer, in_rust.run(inputs)) {
            (Err(found), Err(wanted)) => {
                assert_eq!((found.kind(), found.message()), (wanted.kind(), &*wanted.to_string()))
            }
            _ => {
                assert_eq!(Verdict::of(&function, inputs).objection(answer), None, "case {number}")
            }
        }
    }
    if emulator().is_some() {
        let wanted =
            [c"launches", c"blocks", c"shared_bytes"].map(|what| format!("{}\n", count(what)));
        assert_eq!(
            std::fs::read_to_string(project.folder().join("counts")).unwrap(),
            wanted.concat()
        );
    }
    answers.iter().filter_map(|answer| Some(answer.as_ref().err()?.kind())).collect()
}

fn array(shape: &[i64]) -> Data {
    floats(shape, 1, -100.0, 100.0)
}

#[test]
#[ignore = "needs nvcc, and a GPU or scripts/with-emulated-gpu"]
fn sorts_scans_filters_and_bins() {
    let program = |xs: Floats, keys: Ints, bins: Ix<Cuda>| {
        let kept = xs.filter(|x| x.gt(0.0)).sort().scan(0.5, |a, b| a + b);
        (kept, keys.histogram(bins), xs.scatter(keys, xs * 2.0), xs)
    };
    let case = |(len, bins): (usize, i32)| {
        let mut xs = array(&[len as i64]);
        xs.words.iter_mut().step_by(97).for_each(|word| *word = 0xffc0_0123);
        vec![xs, vector(&keys(len, bins.min(len as i32))), scalar(i64::from(bins))]
    };
    let cases = [(0, 3), (1, 1), (20_000, 7), (9000, 6000), (300, 70_000)];
    alone(|| assert_eq!(agree(program, &cases.map(case)), []));
}

#[test]
#[ignore = "needs nvcc, and a GPU or scripts/with-emulated-gpu"]
fn teams_and_patches_are_chosen_by_the_shape() {
    let program = |m: Grid| {
        let smooth = m.stencil(Boundary::Clamp, |w| w.at((-1, 0)) * w.at((0, 1)) + 1.0);
        (m.rows().map(|row| row.scan(0.0, |a, b| a + b).reverse().sum()), m.sum_axis(0), smooth)
    };
    let shapes = [[300, 4], [300, 9], [70, 512], [40, 512], [3, 9000], [1, 66_000], [0, 7], [4, 0]];
    alone(|| assert_eq!(agree(program, &shapes.map(|shape| vec![array(&shape)])), []));
}

#[test]
#[ignore = "needs nvcc, and a GPU or scripts/with-emulated-gpu"]
fn heaps_are_outgrown_and_remembered() {
    let program = |lengths: Vector<Cuda, i64>| {
        lengths.map(|n| iota(n).scan(0, |a, b| a + b).reverse().at(n / 2))
    };
    let case = |longest| vec![vector(&[1i64, 4, longest, 2])];
    let cases = [5, 3000, 3000, 100_000, 1 << 50, 7].map(case);
    alone(|| assert_eq!(agree(program, &cases), [ErrorKind::Memory]));
}

#[test]
#[ignore = "needs nvcc, and a GPU or scripts/with-emulated-gpu"]
fn a_kernel_takes_more_values_than_fit_its_parameters() {
    let program = |xs: Floats, k: Exp<Cuda, f32>| {
        let factors: Vec<_> = (0..490).map(|step| k + step as f32).collect();
        xs.map(|x| factors.iter().fold(x, |sum, &factor| sum + factor))
    };
    assert!(Export::new("sample").cuda(program).unwrap().source().contains("more[5]"));
    let case = |len| vec![array(&[len]), scalar(0.3f32)];
    alone(|| assert_eq!(agree(program, &[0, 300].map(case)), []));
}

#[test]
#[ignore = "needs nvcc, and a GPU or scripts/with-emulated-gpu"]
fn the_host_loops_and_computes_scalars() {
    let program = |xs: Floats, x: Exp<Cuda, f64>, n: Ix<Cuda>| {
        let small = while_loop(xs.abs(), |xs| xs.sum().gt(100.0), |xs| xs * 0.25);
        let turned = for_loop(n, small, |turn, xs| xs.reverse() + turn.cast::<f32>());
        let on_host = ((x * x + x).sqrt().exp() % 0.7, x.cast::<i8>(), x.to_bits(), !x.ge(1.0));
        let offsets = Ints::constant(&[0, 300, 300, 700]);
        (turned.scan_segments(offsets, 0.0, |a, b| a + b), on_host, lit(-5i64))
    };
    let case = |(x, n): (f64, i64)| vec![array(&[700]), scalar(x), scalar(n)];
    let cases = [(0.1, 3), (-1e300, 0), (-f64::NAN, 1), (5e-324, 2)];
    alone(|| assert_eq!(agree(program, &cases.map(case)), []));
}

#[test]
#[ignore = "needs nvcc, and a GPU or scripts/with-emulated-gpu"]
fn failures_have_the_words_of_rust() {
    use ErrorKind::*;
    let program = |xs: Floats, at: Ints, n: Ix<Cuda>| (xs.gather(at) + xs, iota(n), 100 / n);
    let case = |(at, n): (&[i32], i64)| vec![array(&[3]), vector(at), scalar(n)];
    let good = &[2, 1, 0][..];
    let cases =
        [(&[0, -7, 1][..], 2), (&good[..2], 2), (good, 0), (good, -1), (good, 1 << 61), (good, 2)];
    alone(|| {
        assert_eq!(agree(program, &cases.map(case)), [Index, Shape, DivisionByZero, Size, Memory])
    });
}

#[test]
#[ignore = "needs nvcc, and a GPU or scripts/with-emulated-gpu"]
fn fast_math_adds_by_atomics_and_still_gives_one_nan() {
    let program = |xs: Floats, keys: Ints| xs.reduce_by_index(keys, 2, 0.0, |a, b| a + b);
    let function = reify(&program.trace(Location::caller().into()).unwrap());
    let (mut project, signatures) = (Project::default(), [Signature::of("sample", &function)]);
    let exported = Export::new("sample").with_math(Math::Fast).cuda(program).unwrap();
    assert!(exported.source().contains("nk_atomic_add<f32>"));
    exported.write_to(project.folder()).unwrap();
    let call = Call::new(0, &[vector(&[0.5, -f32::NAN, 2.0]), vector(&[0, 1, 0])]);
    let answers = caller::run(&mut project.link_caller(&signatures), &signatures, &[call]);
    assert_eq!(answers[0].as_ref().unwrap(), &[vector(&[2.5, f32::NAN])]);
}
