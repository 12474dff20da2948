//! `update`, and a target that is chosen at run time.

use super::{ints, numbered, tabulate};
use crate::expect::{Mark, prefixes};
use nikola::prelude::*;
use nikola::{AnyTarget, ErrorKind};

on_every_target!(
    update_takes_every_kind_of_storage,
    update_never_reads_what_it_has_written,
    update_moves_a_tuple_at_once,
    update_resizes_only_a_vec,
);

type Ints<B> = Vector<B, i32>;

fn update_takes_every_kind_of_storage<B: Target>(device: &Device<B>) {
    // The first can work in place, and the second cannot.
    for flip in [false, true] {
        let step = |m: Matrix<B, i32>, k: Exp<B, i32>| if flip { m.reverse() + k } else { m + k };
        let (step, start) = (device.compile(step).unwrap(), numbered([3, 37]));
        let wanted = tabulate([3, 37], |[i, j]| start[[if flip { 2 - i } else { i }, j]] + 5);
        let (mut tensor, mut flat) = (start.clone(), start.clone().into_vec());
        let mut buffer = device.upload(&start).unwrap();
        let mut owned = ndarray::Array2::from_shape_vec((3, 37), flat.clone()).unwrap();
        let mut turned = ndarray::Array2::from_shape_fn((37, 3), |(j, i)| start[[i, j]]);
        step.update(&mut tensor, 5).unwrap();
        step.update((&mut flat[..], [3, 37]), 5).unwrap();
        step.update(&mut buffer, 5).unwrap();
        step.update(&mut owned, 5).unwrap();
        step.update(turned.view_mut().reversed_axes(), 5).unwrap();
        assert_eq!([&tensor, &buffer.download().unwrap()], [&wanted; 2]);
        assert!(flat == wanted.as_slice() && owned.iter().eq(&flat) && turned.t().iter().eq(&flat));
    }
    let step = |(n, xs): (Ix<B>, Vector<B, (u8, f64)>)| {
        (n + xs.len(), xs.zip(xs.reverse()).map(|((a, _), (b, x))| (a + 1, x + b.cast::<f64>())))
    };
    let (step, start) = (device.compile(step).unwrap(), [(1, 0.5), (2, 0.25)]);
    let (mut n, mut array, mut vec, mut slice) = (0, start, start.to_vec(), start);
    let mut buffer = device.upload(&start).unwrap();
    step.update((&mut n, &mut array)).unwrap();
    step.update((&mut n, &mut vec)).unwrap();
    step.update((&mut n, &mut slice[..])).unwrap();
    step.update((&mut n, &mut buffer)).unwrap();
    assert_eq!([&array[..], &vec, &slice, &buffer.download().unwrap()], [[(2, 2.25), (3, 1.5)]; 4]);
    assert_eq!(n, 8);
}

/// One program holds them all, but each has its own part of the state.
fn update_never_reads_what_it_has_written<B: Target>(device: &Device<B>) {
    let step = |[a, b, c, d, e, f, g, h, k]: [Ints<B>; 9]| {
        [
            a * 3 + 1,
            b.reverse(),
            c.stencil(Boundary::Clamp, |w| w.at(-1) + w.at(0)),
            d.map(|x| x + d.at(0)),
            e.scan(1, |x, y| x + y),
            f.sort(),
            g.set(0, g.at(g.len() - 1)).set(g.len() - 1, g.at(0)),
            for_loop(2, h, |_, now| now.reverse() + h),
            cond(k.at(0).ge(0), || k.reverse(), || k),
        ]
    };
    let step = device.compile(step).unwrap();
    for len in super::lengths::<B>().into_iter().skip(1) {
        let xs = ints(len, 0..100);
        let each = |f: &dyn Fn(usize) -> i32| (0..len).map(f).collect::<Vec<_>>();
        let (mut state, mut sorted, mut swapped) =
            ([(); 9].map(|()| xs.clone()), xs.clone(), xs.clone());
        sorted.sort_unstable();
        swapped.swap(0, len - 1);
        step.update(state.each_mut()).unwrap();
        let wanted = [
            each(&|i| xs[i] * 3 + 1),
            each(&|i| xs[len - 1 - i]),
            each(&|i| xs[i.saturating_sub(1)] + xs[i]),
            each(&|i| xs[i] + xs[0]),
            prefixes(&xs, 1, |x, y| x + y).split_off(1),
            sorted,
            swapped,
            each(&|i| 2 * xs[i] + xs[len - 1 - i]),
            each(&|i| xs[len - 1 - i]),
        ];
        (0..9).for_each(|part| assert!(state[part] == wanted[part], "part {part} of {len}"));
    }
}

fn update_moves_a_tuple_at_once<B: Target>(device: &Device<B>) {
    type Step<B> = fn([Ints<B>; 2]) -> [Ints<B>; 2];
    type Plain = fn(Vec<i32>, Vec<i32>) -> [Vec<i32>; 2];
    fn plus(xs: &[i32], k: i32) -> Vec<i32> {
        xs.iter().map(|x| x + k).collect()
    }
    let steps: [(Step<B>, Plain); 6] = [
        (|[a, b]| [b, a], |a, b| [b, a]),
        (|[a, b]| [b + 1, a + 2], |a, b| [plus(&b, 1), plus(&a, 2)]),
        (|[a, _]| [a + 1, a], |a, _| [plus(&a, 1), a]),
        (|[_, b]| [b + 1; 2], |_, b| [plus(&b, 1), plus(&b, 1)]),
        // The store shares a kernel with a sink that may pass over the input twice.
        (
            |[a, _]| [a + 1, a.scan_exclusive(0, |x, y| x + y)],
            |a, _| [plus(&a, 1), prefixes(&a, 0, |x, y| x + y)[..a.len()].to_vec()],
        ),
        (
            |[a, _]| [a + 1, a.filter(|x| x.lt(50))],
            |a, _| [plus(&a, 1), a.into_iter().filter(|&x| x < 50).collect()],
        ),
    ];
    for (number, (step, plain)) in steps.into_iter().enumerate() {
        let step = device.compile(step).unwrap();
        for len in [0, 37, super::lengths::<B>()[6]] {
            let (a, b) = (ints(len, 0..100), ints(len, -1000..0));
            let mut state = [a.clone(), b.clone()];
            step.update(state.each_mut()).unwrap();
            assert!(state == plain(a, b), "step {number}, length {len}");
        }
    }
}

fn update_resizes_only_a_vec<B: Target>(device: &Device<B>) {
    let here = Mark::default();
    let step = |xs: Ints<B>, n: Ix<B>| generate(n, |i| cond(i.lt(xs.len()), || xs.at(i) + 1, || 0));
    let (step, mut xs) = (device.compile(step).unwrap(), vec![1, 2, 3]);
    for (n, wanted) in
        [(2, &[2, 3][..]), (3, &[3, 4, 0]), (5, &[4, 5, 1, 0, 0]), (0, &[]), (1, &[0])]
    {
        step.update(&mut xs, n).unwrap();
        assert_eq!(xs, wanted);
    }
    let mut buffer = device.upload(&[1, 2, 3]).unwrap();
    for n in [4, 2] {
        let words = [&n.to_string(), "3"];
        here.fails(here.mark(step.update(&mut [1, 2, 3][..], n)), ErrorKind::Shape, &words);
        here.fails(here.mark(step.update(&mut buffer, n)), ErrorKind::Shape, &words);
    }
}

#[test]
fn a_target_is_chosen_by_name() {
    let here = Mark::default();
    for (name, source) in [("cpu", "nk_main"), (" Interp", "sweep")] {
        let device = AnyTarget::named(name).unwrap();
        let program = device.compile(|xs: Ints<AnyTarget>| xs + 1).unwrap();
        assert!(program.source().contains(source));
        assert_eq!(program.call(&device.upload(&[1, 2]).unwrap()).unwrap(), [2, 3]);
    }
    let design = AnyTarget::named("fpga").unwrap().compile(|xs: Ints<AnyTarget>| xs + 1).unwrap();
    assert!(design.source().contains("endmodule"));
    let words = ["\"tpu\"; choose cpu"];
    here.fails(here.mark(AnyTarget::named("tpu")), ErrorKind::Unavailable, &words);
}
