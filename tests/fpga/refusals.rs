//! What cannot be streamed is refused, with its operation, its line and the reason.

use crate::devices::stalling;
use nikola::fpga::{Ix, Matrix, Vector};
use nikola::{Boundary, Error, ErrorKind, Fpga, for_loop, iota};
use std::panic::Location;

/// The error must be of the caller's own line.
#[track_caller]
fn is_refused<T: std::fmt::Debug>(outcome: Result<T, Error>, words: &str) {
    let error = outcome.unwrap_err();
    assert_eq!(
        (error.kind(), error.line()),
        (ErrorKind::Limit, Some(Location::caller().line())),
        "{error}"
    );
    assert!(error.message().contains(words), "{error}");
}

#[test]
#[rustfmt::skip]
fn an_operation_that_cannot_stream_is_named() {
    let fpga = Fpga::new().unwrap();
    is_refused(fpga.compile(|xs: Vector<u8>| xs.sort()), "`sort`");
    is_refused(fpga.compile(|xs: Vector<f32>| xs % 2.0), "`%` on floats");
    is_refused(fpga.compile(|xs: Vector<u8>, at: Vector<u8>| xs.scatter(at, at)), "`scatter`");
    is_refused(fpga.compile(|xs: Vector<u8>, n: Ix| for_loop(n, xs, |_, xs| xs * xs)), "an array in its state");
    is_refused(fpga.compile(|m: Matrix<u8>| m.rows().map(|row| row - row.sum())), "each row must be kept");
    is_refused(fpga.compile(|xs: Vector<f32>, at: Vector<u8>| xs.reduce_by_index(at, 9, 0.0, |a, b| a + b)), "these bins");
    is_refused(fpga.compile(|m: Matrix<i64>| m.rows().enumerate().map(|(i, row)| row.reduce(0, |a, b| a * 3 + b + i))), "its own row");
}

#[test]
#[rustfmt::skip]
fn a_fork_that_needs_an_endless_queue_needs_a_stated_length() {
    let fpga = Fpga::new().unwrap();
    is_refused(fpga.compile(|xs: Vector<f32>| xs / xs.sum()), "state its greatest length with `with_max_length`");
    is_refused(fpga.compile(|xs: Vector<u8>| xs.filter(|x| x.gt(3)) + xs.filter(|x| x.lt(9))), "`with_max_length`");
    is_refused(fpga.compile(|xs: Vector<u8>| xs.step_by([2]) + xs.slice(0, xs.len() / 2)), "at another rate");
    let bounded = fpga.with_max_length(100).compile(|xs: Vector<f32>| xs / xs.sum()).unwrap();
    assert!(bounded.explain().contains("keeps up to 100 elements in a table"), "{}", bounded.explain());
}

#[test]
#[rustfmt::skip]
fn a_setting_out_of_range_is_refused() {
    let same = |xs: Vector<u8>| xs;
    is_refused(Fpga::new().unwrap().with_lanes(3).compile(same), "not 3");
    is_refused(Fpga::new().unwrap().with_lanes(128).compile(same), "not 128");
    is_refused(Fpga::new().unwrap().with_max_width(0).compile(same), "greatest width");
    is_refused(Fpga::new().unwrap().with_max_length(usize::MAX).compile(same), "greatest length");
}

#[test]
#[ignore = "needs Verilator"]
fn a_job_past_a_stated_limit_fails_and_the_next_runs() {
    let program = |m: Matrix<u8>, xs: Vector<u8>, n: Ix| {
        (m.stencil(Boundary::Zero, |w| w.at((1, 0))), xs.gather(iota(n) & 1))
    };
    let design = stalling(1).with_max_width(4).with_max_length(3).compile(program).unwrap();
    for (width, length, count, words) in [
        (5, 3, 1, "`with_max_width`"),
        (4, 4, 1, "`with_max_length`"),
        (4, 3, 1 << 32, "counts to"),
    ] {
        let error =
            design.call((&[0; 5][..width], [1, width]), &[0; 4][..length], count).unwrap_err();
        assert!(error.kind() == ErrorKind::Limit && error.message().contains(words), "{error}");
    }
    let (moved, picked) =
        design.call((&[1, 2, 3, 4, 5, 6, 7, 8][..], [2, 4]), &[7, 8, 9], 3).unwrap();
    assert_eq!((moved.as_slice(), &picked[..]), (&[5, 6, 7, 8, 0, 0, 0, 0][..], &[7, 8, 7][..]));
}

#[test]
#[ignore = "needs Verilator"]
fn a_row_that_waits_and_a_table_that_branches_share_are_held_to_their_limits() {
    let program = |m: Matrix<u8>, xs: Vector<u8>, is_first: nikola::fpga::Exp<bool>| {
        let both = m.rows().map(|row| row.sum() + row.reduce_max());
        (both, nikola::cond(is_first, || xs.at(0), || xs.at(1)))
    };
    let design = stalling(2).with_max_width(40).with_max_length(3).compile(program).unwrap();
    for (width, length, words) in [(900, 3, "`with_max_width`"), (40, 4, "`with_max_length`")] {
        let error =
            design.call((&[1; 900][..width], [1, width]), &[0; 4][..length], false).unwrap_err();
        assert!(error.kind() == ErrorKind::Limit && error.message().contains(words), "{error}");
    }
    assert_eq!(design.call((&[1; 80][..], [2, 40]), &[7, 8, 9], false).unwrap(), (vec![41, 41], 8));
}
