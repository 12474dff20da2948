//! What the interpreter prints: inspected values, and warnings of operators that do not associate.

use super::{Affine, affine_maps, compose, ints};
use crate::common::process::{role, this_test_again};
use crate::expect::{Mark, floats, logged};
use nikola::AnyTarget;
use nikola::interp::{Exp, Vector};
use nikola::{cond, lit};

#[test]
fn inspect_prints_each_value_with_its_line() {
    let (here, (device, lines)) = (Mark::default(), logged());
    let program = |xs: Vector<i32>| {
        xs.map(|x| cond(x.gt(1), || here.mark((x * 11).inspect("big")), || lit(0))).inspect("all")
    };
    assert_eq!(device.compile(program).unwrap().call(&[1, 2, 3]).unwrap(), [0, 22, 33]);
    let lines = lines();
    assert_eq!(lines.len(), 3, "{lines:?}");
    for (line, value) in lines.iter().zip(["22", "33"]) {
        assert!([&here.place(), "big", value].iter().all(|word| line.contains(word)), "{line}");
    }
    assert!(lines[2].contains("all") && lines[2].contains("0, 22, 33"), "{lines:?}");
}

#[test]
fn inspect_prints_on_the_interpreter_alone() {
    if let Some(name) = role() {
        let program = |xs: nikola::Vector<AnyTarget, i32>| xs.inspect("peek").sum().inspect("peek");
        let program = AnyTarget::named(&name).unwrap().compile(program).unwrap();
        return assert_eq!(program.call(&[1, 2]).unwrap(), 3);
    }
    for (name, count) in [("interp", 2), ("cpu", 0)] {
        let output = this_test_again(name).output().unwrap();
        let printed = [&output.stdout[..], &output.stderr].concat();
        assert_eq!(String::from_utf8_lossy(&printed).matches("peek").count(), count);
        crate::common::process::assert_passed(output);
    }
}

#[test]
fn an_operator_that_is_not_associative_is_reported_once() {
    let here = Mark::default();
    let programs: [&dyn Fn(Vector<f32>) -> Exp<f32>; 5] = [
        &|xs| here.mark(xs.reduce(0.0, |a, b| a - b)),
        &|xs| here.mark(xs.scan(0.0, |y, x| 0.9 * y + x)).sum(),
        &|xs| here.mark(xs.reduce(0.0, |sum, x| sum + x * x)),
        &|xs| here.mark(xs.cast::<i32>().reduce(0, |count, _| count + 1)).cast::<f32>(),
        &|xs| here.mark(xs.reshape((10, 10)).reduce_axis(1, 0.0, |a, b| (a + b) / 2.0)).sum(),
    ];
    for (number, program) in programs.into_iter().enumerate() {
        let (device, lines) = logged();
        device.compile(program).unwrap().call(&floats(100, 1)).unwrap();
        let [line] = &lines()[..] else { panic!("program {number} printed {:?}", lines()) };
        let words = [&here.place(), "not associative", "fold_map"];
        assert!(words.iter().all(|word| line.contains(word)), "{line}");
    }
}

#[test]
fn sound_operators_are_not_reported() {
    let (device, lines) = logged();
    let program = |xs: Vector<f32>, maps: Vector<Affine>, ks: Vector<i32>| {
        let best = ks.map(|x| [x.max(0), x.max(0), x.max(0), x]).reduce([0; 4], |l, r| {
            let ends = [l[1].max(l[3] + r[1]), r[2].max(l[2] + r[3])];
            [l[0].max(r[0]).max(l[2] + r[1]), ends[0], ends[1], l[3] + r[3]]
        });
        let filtered =
            xs.map(|x| (x.sin(), x)).scan((1.0, 0.0), |(a, b), (c, d)| (a * c, b * c + d));
        let sums =
            (xs.sum(), xs.scan(0.0, |a, b| a + b), xs.product(), xs.reduce_max(), xs.argmin());
        let lengths = ks.expand(|k| k.abs(), |k, _| k);
        (sums, maps.scan((1, 0), compose), best, filtered, lengths)
    };
    let program = device.compile(program).unwrap();
    let hard = [1e20, -1e20, 1.0, f32::MAX, f32::MAX, -f32::MAX, f32::NAN, 1e-30, 1e-30, 1e30, 0.0];
    for xs in [floats(100, 1), hard.to_vec(), vec![1e-25, 1e-25, 1e25, 1e25]] {
        program.call(&xs, &affine_maps(100), &ints(100, -9..9)).unwrap();
    }
    assert_eq!(lines(), [""; 0]);
}
