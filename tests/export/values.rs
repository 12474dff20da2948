//! Every type and shape crosses the C interface.

use crate::common::caller::Call;
use crate::common::exported::Cc;
use crate::common::inputs::{array, scalar, vector};
use crate::subject::{Subject, assert_same, build};
use nikola::ErrorKind;
use nikola::prelude::*;

#[derive(Clone, Copy, Elem)]
struct Particle {
    mass: f64,
    is_live: bool,
}

type Scalars = (bool, i8, i16, i32, i64, u8, u16, u32, u64, f32, f64);
type Cube = Exp<Cpu, Array<i16, 3>>;
type Pairs = Vector<Cpu, (bool, f64)>;

const ODD_FLOATS: [f32; 6] = [-0.0, f32::NAN, f32::NEG_INFINITY, 1e-45, f32::MAX, 0.1];

fn mixed(
    scalars: Val<Cpu, Scalars>,
    particles: Vector<Cpu, Particle>,
    cube: Cube,
) -> (Val<Cpu, Scalars>, Pairs, Cube) {
    (scalars, particles.map(|particle| (!particle.is_live, particle.mass)), cube)
}

type Constants = (Vector<Cpu, (f32, i64, bool)>, Exp<Cpu, u64>, Exp<Cpu, f64>);

fn constants() -> Constants {
    let table = ODD_FLOATS.map(|x| (x, if x > 0.0 { i64::MIN } else { i64::MAX }, x > 1.0));
    let many: Vec<_> = (0..1000).map(|k| u64::MAX - k * k).collect();
    (Vector::constant(&table), Vector::constant(&many).sum(), Vector::constant(&[0.0; 0]).sum())
}

fn calls_agree(linker: Cc, main: &str) {
    let subjects = [Subject::new("mixed", mixed), Subject::new("constants", constants)];
    let scalars = [
        &[scalar(true), scalar(-2i8), scalar(-3i16), scalar(-4i32), scalar(i64::MIN)][..],
        &[scalar(255u8), scalar(65_535u16), scalar(u32::MAX), scalar(u64::MAX)],
        &[scalar(-0.0f32), scalar(1e-310f64)],
    ];
    let inputs = |masses: &[f64], flags: &[bool], shape: [i64; 3]| {
        let cube = array(&shape, (0..shape.iter().product()).map(|k| -k as i16));
        [&scalars.concat()[..], &[vector(masses), vector(flags), cube]].concat()
    };
    let calls = [
        Call::new(0, &inputs(&[1.5, -2.5, 0.0], &[true, false, true], [2, 3, 5])),
        Call::new(0, &inputs(&[], &[], [4, 0, 1 << 40])),
        Call { block_bytes: Some(0), ..Call::new(0, &inputs(&[], &[], [0, 0, 0])) },
        Call::new(1, &[]),
    ];
    let project = build(Cc::PLAIN, &subjects);
    let run = project.caller_by(linker, main);
    for (call, found) in calls.iter().zip(run(&calls)) {
        assert_same(&found, &subjects[call.program].interpreter.run(&call.inputs), main);
    }

    let error = run(&[Call::new(0, &inputs(&[1.0; 3], &[true; 2], [1; 3]))]).remove(0).unwrap_err();
    let message = "mixed, `parameter12`: shapes differ: [3] and [2]";
    assert_eq!((error.kind(), error.message()), (ErrorKind::Shape, message));
}

#[test]
fn scalars_structs_constants_and_empty_arrays_cross_from_c() {
    calls_agree(Cc::PLAIN, "main.c");
}

#[test]
#[ignore = "needs g++"]
fn they_cross_from_cpp_too() {
    calls_agree(Cc::native("g++ -std=c++11 -pedantic"), "main.cpp");
}
