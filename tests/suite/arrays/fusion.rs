//! What the optimised program looks like, and how often it does its work.

use crate::devices::cpu;
use crate::expect::{Mark, logged};
use nikola::Program;
use nikola::prelude::*;

type Ints = Vector<Cpu, i32>;

#[track_caller]
fn assert_shape<Args>(kernels: usize, temporaries: usize, program: impl Program<Cpu, Args>) {
    let text = cpu().compile(program).unwrap().explain();
    assert!(
        text.contains(&format!("kernels: {kernels}, temporary arrays: {temporaries}\n")),
        "{text}"
    );
}

#[test]
fn softmax_is_one_kernel() {
    let softmax = |m: Matrix<Cpu, f32>| {
        m.rows().map(|row| {
            let e = (row - row.reduce_max()).exp();
            e / e.sum()
        })
    };
    // The exponentials of one row are kept, since they are costly.
    assert_shape(1, 1, softmax);
}

#[test]
fn a_map_fuses_into_a_scan() {
    assert_shape(1, 0, |xs: Ints| (xs * 3 + 1).scan(0, |a, b| a + b));
}

#[test]
fn a_map_fuses_into_a_filter() {
    assert_shape(1, 0, |xs: Ints| (xs * 3 + 1).filter(|x| x.gt(5)));
}

#[test]
fn a_map_fuses_into_a_histogram() {
    // One kernel clears the bins, one fills them, and one reads them.
    assert_shape(3, 1, |xs: Ints| ((xs * 3) & 15).histogram(16).reduce_max());
}

#[test]
fn a_cheap_map_fuses_into_a_stencil() {
    assert_shape(1, 0, |xs: Ints| (xs + 1).stencil(Boundary::Clamp, |w| w.at(-1) + w.at(1)));
}

#[test]
fn a_cheap_map_fuses_into_a_gather() {
    assert_shape(1, 0, |xs: Ints, at: Ints| (xs + 1).gather(at * 2));
}

#[test]
fn siblings_share_a_kernel() {
    assert_shape(1, 0, |xs: Ints| (xs.sum(), xs.reduce_max(), (xs * xs).sum(), xs + 1));
}

#[test]
fn views_copy_nothing() {
    assert_shape(1, 0, |m: Matrix<Cpu, i32>| {
        let (h, w) = m.shape();
        let turned = m.reshape((w, h)).transpose().slice((1, 1), (h, w)).reverse();
        turned.step_by([2, 3]).concat(m.row(0).broadcast((2, w))).permute([1, 0]).sum()
    });
}

#[test]
fn costly_work_is_never_repeated() {
    type Floats = Vector<Interp, f32>;
    let readers: [fn(Floats) -> Exp<Interp, f32>; 12] = [
        |b| generate(300, |i| b.at(i % 3)).sum(),
        |b| b.stencil(Boundary::Wrap, |w| w.at(-1) + w.at(1)).sum(),
        |b| b.broadcast((50, 3)).sum(),
        |b| b.concat(b).sum(),
        |b| (b.reverse() + b).sum(),
        |b| (b / b.sum()).sum(),
        |b| b.filter(|x| x.gt(0.0)).sum(),
        |b| b.partition(|x| x.gt(0.5)).0.sum() + b.sum(),
        |b| b.sort_by_key(|x| x).sum(),
        |b| b.expand(|x| x.cast::<i32>() + 4, |x, _| x).sum(),
        |b| for_loop(9, lit(0.0), |i, s| (b * i.cast::<f32>() + s).sum()),
        |b| b.reshape((3, 1)).matmul(b.reshape((1, 3))).sum(),
    ];
    for (number, reader) in readers.into_iter().enumerate() {
        let (device, lines) = logged();
        let program = |xs: Floats| reader(xs.map(|x| x.sin().exp().inspect("costly")));
        device.compile(program).unwrap().call(&[1.0, 2.0, 3.0]).unwrap();
        assert_eq!(lines().len(), 3, "reader {number}");
        // An `inspect` may itself hold fusion back, so count the places of the work without it.
        let program = device.compile(|xs: Floats| reader(xs.map(|x| x.sin().exp()))).unwrap();
        assert_eq!(program.source().matches("sin(").count(), 1, "{}", program.source());
    }
}

on_every_target!(a_profile_names_lines_and_runs);

fn a_profile_names_lines_and_runs<B: Target>(device: &Device<B>) {
    let at: [Mark; 4] = Default::default();
    let program = |xs: Vector<B, f32>, turns: Ix<B>| {
        let sorted = at[0].mark(xs.map(|x| x.abs()).cast::<u32>().sort()).cast::<f32>();
        let smooth = |_, u: Vector<B, f32>| at[1].mark(u.stencil(Boundary::Wrap, |w| w.at(1)));
        let u = for_loop(turns, sorted, smooth);
        let inner = |x: Exp<B, f32>| (u * x).reduce_max();
        let unused = cond(turns.lt(0), || at[3].mark(u.product()), || 0.0);
        (at[2].mark(u.map(inner)), unused)
    };
    let profile = device.compile(program).unwrap().profile(&[1.0; 100], 7).unwrap();
    let runs = |mark: &Mark| -> u64 {
        let kernels = profile.kernels().iter();
        kernels
            .filter(|k| format!("{}:{}", k.file(), k.line().unwrap()) == mark.place())
            .map(|k| k.runs())
            .sum()
    };
    assert!(runs(&at[0]) > 0, "{profile}");
    assert_eq!([runs(&at[1]), runs(&at[2]), runs(&at[3])], [7, 1, 0], "{profile}");
    assert!(profile.kernels().is_sorted_by(|a, b| a.time() >= b.time()));
    assert!(
        profile.kernels().iter().map(|kernel| kernel.time()).sum::<std::time::Duration>()
            <= profile.total()
    );
    assert!(profile.to_string().contains(&at[1].place()), "{profile}");
}
