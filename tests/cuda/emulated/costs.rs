//! What calls copy, wait for and keep.

use super::{count, counted};
use crate::common::process::alone;
use crate::gpu;
use nikola::cuda::{Ix, Vector};
use nikola::{Cuda, ErrorKind, for_loop, iota, while_loop};

#[test]
#[ignore = "needs scripts/with-emulated-gpu"]
fn a_loop_waits_for_the_host_only_if_its_test_needs_to() {
    alone(|| {
        let (device, step) = (gpu(), |xs: Vector<f32>| xs / xs.sum() * xs.at(1));
        let xs = device.upload(&vec![1.0; 100]).unwrap();
        let counting = device
            .compile(|xs, turns: Ix| {
                for_loop(turns, (xs, nikola::lit(0.0f32)), |_, (xs, sum)| {
                    (step(xs), sum + xs.at(0))
                })
            })
            .unwrap();
        let waits = |turns| counted(c"waits", || counting.call_resident(&xs, turns));
        assert_eq!(waits(40), waits(2));
        let testing = device
            .compile(|xs: Vector<f32>, limit: nikola::cuda::Exp<f32>| {
                while_loop(xs, |xs| xs.sum().lt(limit), |xs| xs + 1.0)
            })
            .unwrap();
        let waits = |limit| counted(c"waits", || testing.call_resident(&xs, limit));
        assert_eq!(waits(1200.0) - waits(200.0), 10);
    });
}

#[test]
#[ignore = "needs scripts/with-emulated-gpu"]
fn a_loop_of_sets_is_one_launch() {
    alone(|| {
        let program = gpu()
            .compile(|xs: Vector<i64>| for_loop(xs.len() - 1, xs, |i, a| a.set(i + 1, a.at(i) + 1)))
            .unwrap();
        assert_eq!(
            counted(c"launches", || program
                .call(&[0; 5000])
                .inspect(|xs| assert_eq!(xs[4999], 4999))),
            1
        );
    });
}

#[test]
#[ignore = "needs scripts/with-emulated-gpu"]
fn resident_arrays_are_not_copied_and_others_go_through_pinned_memory() {
    alone(|| {
        let (device, xs) = (gpu(), vec![1.0f32; 1000]);
        let program = device.compile(|xs: Vector<f32>| xs + 1.0).unwrap();
        let (resident, mut out) = (device.upload(&xs).unwrap(), device.zeros([1000]).unwrap());
        for what in [c"bytes_in", c"bytes_out", c"bytes_copied"] {
            assert_eq!(counted(what, || program.call_resident(&resident)), 0);
            assert_eq!(counted(what, || program.call_into(&resident, &mut out)), 0);
            assert_eq!(counted(what, || program.update(&mut out)), 0);
        }
        assert_eq!(counted(c"bytes_in", || program.call(&xs)), 4000);
        assert_eq!(count(c"pageable_bytes"), 0);
    });
}

#[test]
#[ignore = "needs scripts/with-emulated-gpu"]
fn no_call_keeps_memory_even_if_it_fails() {
    alone(|| {
        let program =
            |xs: Vector<i32>, n: Ix| (xs.sort(), iota(n).scan(0, |a, b| a + b).gather(xs));
        let program = gpu().compile(program).unwrap();
        for (n, wanted) in
            [(9, None), (2, Some(ErrorKind::Index)), (1 << 29, Some(ErrorKind::Memory)), (9, None)]
        {
            let outcome = program.call_resident(&[5, 1, 3], n);
            assert_eq!(count(c"live_blocks"), if wanted.is_none() { 2 } else { 0 });
            assert_eq!(outcome.err().map(|error| error.kind()), wanted);
        }
    });
}

#[test]
#[ignore = "needs scripts/with-emulated-gpu"]
fn a_small_device_fills_up_and_recovers() {
    use crate::common::process::{assert_passed, role, this_test_again};
    if role().is_none() {
        return assert_passed(
            this_test_again("small").env("NIKOLA_EMULATOR_MEMORY", "2000000").output().unwrap(),
        );
    }
    let device = gpu();
    let most = device.zeros::<u8, 1>([1_500_000]).unwrap();
    assert_eq!(device.zeros::<u8, 1>([1_500_000]).unwrap_err().kind(), ErrorKind::Memory);
    drop(most);
    // All the elements would not fit, and those that are kept outgrow the first guess.
    let thirds = device.compile(|n: Ix| iota(n).filter(|i| (i % 3).eq(0))).unwrap();
    assert!(thirds.call(300_000).unwrap().into_iter().eq((0..300_000).step_by(3)));
}

#[test]
#[ignore = "needs scripts/with-emulated-gpu"]
fn each_device_has_its_own_memory() {
    alone(|| {
        let (first, second) = (gpu(), Cuda::numbered(1).unwrap());
        let program = second.compile(|xs: Vector<i32>| xs.sum()).unwrap();
        assert_eq!(program.call(&second.upload(&[1, 2]).unwrap()).unwrap(), 3);
        let error = program.call(&first.upload(&[1, 2]).unwrap()).unwrap_err();
        assert!(error.message().contains("on GPU 0, but is used on GPU 1"), "{error}");
        assert!(Cuda::numbered(2).unwrap_err().message().contains("this machine has 2"));
    });
}

#[test]
#[ignore = "needs scripts/with-emulated-gpu"]
fn a_few_long_rows_each_get_the_whole_grid() {
    alone(|| {
        let (program, xs) = (
            gpu().compile(|m: nikola::cuda::Matrix<i32>| m.sum_axis(1)).unwrap(),
            vec![1; 1 << 18],
        );
        let count =
            |what, rows: usize| counted(what, || program.call((&xs[..], [rows, xs.len() / rows])));
        assert_eq!([count(c"launches", 64), count(c"launches", 2)], [1, 4]);
        assert_eq!(count(c"waits", 1), count(c"waits", 2));

        let fixed =
            gpu().compile(|rows: Ix| iota(rows).map(|i| (iota(1 << 18) ^ i).sum())).unwrap();
        assert_eq!(counted(c"launches", || fixed.call(2)), 4);
        let looping = |n: Ix| {
            iota(2)
                .map(|i| for_loop(50, iota(20), |_, a| a.reverse() + i).sum() + (iota(n) ^ i).sum())
        };
        let looping = gpu().compile(looping).unwrap();
        // One makes the first state, which is the same in each row.
        assert_eq!(counted(c"launches", || looping.call(1 << 18)), 2);
    });
}
