//! How programs become passes: their ways of reading, their use of memory, and their predicted clocks.

use crate::cards::{PAIR, bench, numbers};
use crate::common::data::Data;
use crate::trial::{Trial, index, integers};
use nikola::prelude::*;
use nikola::{Card, ErrorKind};
use nikola_core::ir::ScalarType;
use nikola_rtl::{Bench, RtlBackend};

type Numbers = Vector<Fpga, i32>;

fn device(bench: Bench, card: Card, lanes: usize) -> Device<Fpga> {
    Device::<Fpga>::new(RtlBackend { bench }).with_card(card).with_lanes(lanes)
}

fn matrix(rows: i64, columns: i64) -> Data {
    let words = numbers((rows * columns) as usize).into_iter().map(|x| (x as u32).into()).collect();
    Data { scalar: ScalarType::I32, shape: vec![rows, columns], words }
}

#[test]
fn each_load_gets_the_quickest_way() {
    let card = device(Bench::default(), PAIR, 4);
    let weights = numbers(64 * 32);
    let matvec = |x: Numbers| Vector::constant(&weights).reshape((64, 32)).matvec(x);
    let rows_so_far = |cache: Numbers, p: Ix<Fpga>| {
        cache.slice(0, (p + 1) * 64).reshape((p + 1, 64)).rows().map(|row| row.sum())
    };
    let inner_part = |m: Matrix<Fpga, i32>| m.rows().map(|row| row.slice(1, 9).sum());
    let set_row =
        |cache: Numbers, p: Ix<Fpga>, row: Numbers| cache.scatter(iota(row.len()) + p, row);
    for (text, ports) in [
        (card.compile(matvec).unwrap().explain(), [0, 1, 1, 1]),
        (card.compile(rows_so_far).unwrap().explain(), [1, 1, 0, 0]),
        (card.compile(inner_part).unwrap().explain(), [1, 1, 0, 0]),
        (card.compile(set_row).unwrap().explain(), [1, 1, 0, 0]),
        (card.compile(|xs: Numbers, at: Numbers| xs.gather(at)).unwrap().explain(), [1, 1, 0, 1]),
    ] {
        let [readers, writers, streamers, card_ports] = ports;
        let wanted = format!(
            "passes: 1; ports: {readers} reader(s), {writers} writer(s), {streamers} streamer(s), {card_ports} card port(s)"
        );
        assert!(text.contains(&wanted) && text.contains("clocks per element: 0.25"), "{text}");
    }
}

#[test]
#[ignore = "needs Verilator"]
fn products_and_rows_of_any_length() {
    let trial = Trial::new(PAIR, 4, |a: Matrix<_, i32>, b: Matrix<_, i32>| {
        let tails =
            b.rows().map(|row| row.slice(row.len().min(1), row.len()).scan(0, |x, y| x + y));
        (a.matmul(b), tails)
    });
    for [m, k, n] in [[3, 5, 7], [1, 1, 1], [2, 0, 3], [0, 2, 2], [2, 3, 0], [2, 9, 130]] {
        trial.succeeds(&[matrix(m, k), matrix(k, n)]);
    }
    trial.fails(ErrorKind::Shape, &[matrix(2, 3), matrix(2, 3)]);
}

/// A row of more lines than a reader may ask for at once.
#[test]
#[ignore = "needs Verilator"]
fn a_long_row_does_not_wait_for_itself() {
    let trial = Trial::new(PAIR, 8, |xs: Numbers, starts: Numbers| {
        starts.map(|start| xs.slice(start, xs.len()).sum())
    });
    trial.succeeds(&[integers(numbers(13_000)), integers([3, 12_999, 13_000])]);
}

#[test]
#[ignore = "needs Verilator"]
fn a_loop_uses_its_room_again() {
    fn wave<B: Target>(xs: Vector<B, i32>, steps: Ix<B>) -> (Vector<B, i32>, Vector<B, i32>) {
        for_loop(steps, (xs, xs), |turn, (before, now)| {
            let marked = now.set(turn % now.len(), turn.cast::<i32>());
            (now, marked.scan(0, |a, b| a + b) - before)
        })
    }
    // 8 KiB hold eight of these arrays, and the job makes three in each turn.
    let small = Card::new().with_channels(2).with_channel_bytes(4096).with_granule_lines(1);
    let kernel = device(bench(1), small, 8).compile(wave).unwrap();
    let judge = Interp::new().unwrap().compile(wave).unwrap();
    let xs = numbers(250);
    for steps in [0, 1, 30] {
        assert_eq!(kernel.call(&xs, steps).unwrap(), judge.call(&xs, steps).unwrap());
    }
    let error = kernel.call(&numbers(800), 3).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Memory, "{error}");
}

#[test]
#[ignore = "needs Verilator"]
fn arrays_grow_and_branch_in_a_loop() {
    let trial = Trial::new(PAIR, 2, |xs: Numbers, most: Ix<Fpga>| {
        let grow = |xs: Numbers| {
            let doubled = || xs.expand(|_| lit::<Fpga, i64>(2), |x, j| x + j.cast::<i32>());
            cond((xs.at(0) & 1).eq(0), doubled, || xs.concat(xs.slice(0, 1)).map(|x| x + 1))
        };
        while_loop(xs, |xs| xs.len().lt(most), grow)
    });
    trial.succeeds(&[integers([1, 2, 3]), index(40)]);
    trial.succeeds(&[integers([]), index(0)]);
    trial.fails(ErrorKind::Index, &[integers([]), index(1)]);
}

#[test]
#[ignore = "needs Verilator"]
fn loops_and_rows_start_from_arrays_of_constants() {
    let trial = Trial::new(PAIR, 2, |m: Matrix<_, i32>, xs: Numbers, n: Ix<Fpga>| {
        let sums = for_loop(n, generate(xs.len(), |_| lit(0)), |_, sums: Numbers| sums + xs);
        let before =
            m.rows().map(|row| row.fold_map(lit::<Fpga, i32>(0), |sum, x| (sum + x, sum)).1);
        (
            sums,
            before,
            m.rows().map(|_| xs + 1),
            m.rows().map(|row| row.map(|_| lit::<Fpga, i32>(7))),
        )
    });
    for (rows, columns, turns) in [(3, 5, 3), (0, 2, 0), (2, 0, 1)] {
        trial.succeeds(&[matrix(rows, columns), integers(numbers(19)), index(turns)]);
    }
}

#[test]
#[ignore = "needs Verilator"]
fn a_run_may_start_below_address_zero_and_a_size_may_not_wrap() {
    let trial =
        Trial::new(PAIR.with_granule_lines(3), 1, |xs: Numbers, by: Ix<Fpga>, n: Ix<Fpga>| {
            let is_inside = |i: Ix<Fpga>| i.ge(0) & i.lt(xs.len());
            let moved = generate(xs.len(), |i| cond(is_inside(i + by), || xs.at(i + by), || 0));
            (moved, xs.reshape((xs.len(), 1)).rows().map(|row| generate((n, n), |_| row.at(0))))
        });
    for by in [-3, -40, 9] {
        trial.succeeds(&[integers(1..=60), index(by), index(1)]);
    }
    trial.fails(ErrorKind::Size, &[integers(1..=64), index(0), index(1 << 29)]);
}

#[test]
fn a_prediction_says_when_it_guesses() {
    let (card, xs) = (device(Bench::default(), PAIR, 2), numbers(12));
    let whole = card.compile(|m: Matrix<_, i32>| m.reduce(1, |a, b| a * b)).unwrap();
    assert!(!whole.predict((&xs[..], [3, 4])).unwrap().is_guess());
    let kept = card.compile(|xs: Numbers| xs.filter(|x| x.gt(0)).sum()).unwrap();
    assert!(kept.predict(&xs).unwrap().is_guess());
}

#[test]
#[ignore = "needs Verilator"]
fn predictions_are_within_a_tenth() {
    let smooth = |plate: Matrix<Fpga, i32>, steps: Ix<Fpga>| {
        for_loop(steps, plate, |_, plate| {
            let blurred = plate.stencil(Boundary::Clamp, |w| w.at((-1, 0)) + w.at((0, 1)));
            blurred - blurred.sum()
        })
    };
    let kernel = device(Bench::default(), PAIR, 4).compile(smooth).unwrap();
    for (shape, steps) in [([64, 100], 1), ([16, 64], 5)] {
        let plate = numbers(shape[0] * shape[1]);
        kernel.call((&plate[..], shape), steps).unwrap();
        let counted = kernel.last_job().unwrap().clocks();
        let predicted = kernel.predict((&plate[..], shape), steps).unwrap();
        assert!(
            10 * counted.abs_diff(predicted.clocks()) <= counted,
            "{counted} counted, {predicted}"
        );
    }
}
