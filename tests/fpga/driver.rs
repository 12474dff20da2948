//! What a call does around a core, shown on the one that is written by hand.

use crate::devices::bench;
use crate::planted::{Divider, Flaw, HANDSHAKE_IN_RESET, divider};
use nikola::{ErrorKind, Result};
use nikola_rtl::Bench;

fn numbers(len: u16) -> Vec<u16> {
    (1..=len).map(|i| i.wrapping_mul(7919)).collect()
}

/// Whether a job gives the right result.
fn is_right(core: &Divider, len: u16, flaw: Flaw) -> Result<bool> {
    let (xs, by) = (numbers(len), 3 + 2 * len);
    let quotients: Vec<_> = xs.iter().map(|x| x / by).collect();
    Ok(core.call(&xs, by, flaw as u8)? == (quotients, len == 0))
}

#[test]
#[ignore = "needs Verilator"]
fn jobs_follow_each_other_on_many_threads() {
    for seed in [None, Some(1), Some(2)] {
        let core = divider(&bench(seed), None);
        std::thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| {
                    (0..60).for_each(|len| assert!(is_right(&core, len, Flaw::None).unwrap()))
                });
            }
        });
    }
}

#[test]
#[ignore = "needs Verilator"]
fn a_fault_is_the_call_s_error_and_the_next_job_runs() {
    let core = divider(&bench(Some(3)), None);
    let error = core.call(&numbers(9), 0, 0).unwrap_err();
    assert!(error.kind() != ErrorKind::Internal && error.message().contains("zero"), "{error}");
    assert!(is_right(&core, 9, Flaw::None).unwrap());
}

#[test]
#[ignore = "needs Verilator"]
fn clocks_are_counted_from_start_to_done() {
    let (steady, stalling) = (bench(None), bench(Some(4)));
    for bench in [&steady, &stalling] {
        assert!(is_right(&divider(bench, None), 2000, Flaw::None).unwrap());
    }
    assert_eq!(steady.last_clocks(), 1000 + 2);
    assert!(stalling.last_clocks() > 1500);
}

#[test]
#[ignore = "needs Verilator"]
fn each_breach_of_the_protocol_is_caught() {
    let bench = Bench { max_idle_clocks: Some(2000), ..bench(Some(5)) };
    for (flaw, words) in [
        (Flaw::LosesABeat, "`result0` changed a stalled beat"),
        (Flaw::DoublesABeat, "the wrong `tkeep`"),
        (Flaw::WithdrawsABeat, "`result0` withdrew a stalled beat"),
        (Flaw::NoLast, "the job lacks the `tlast` of `result0`"),
        (Flaw::FullKeep, "the wrong `tkeep` in beat 50 of 51"),
        (Flaw::BeatAfterLast, "a beat after its `tlast`"),
        (Flaw::LongShape, "the wrong `tkeep`"),
        (Flaw::EarlyDone, "`done_valid` is high before the `tlast` of `arg0`, `result0`"),
        (Flaw::LocksUp, "a deadlock"),
        (Flaw::DoneFalls, "`done_valid` fell"),
        (Flaw::ResultChanges, "a result changed"),
        (Flaw::BadBool, "neither 0 nor 1"),
        (Flaw::UnknownFault, "no fault 1"),
    ] {
        let core = divider(&bench, None);
        let error = (0..50).find_map(|_| is_right(&core, 101, flaw).err());
        let error = error.unwrap_or_else(|| panic!("{flaw:?} went unseen"));
        assert!(
            error.kind() == ErrorKind::Internal && error.message().contains(words),
            "{flaw:?}: {error}"
        );
        assert!(is_right(&core, 101, Flaw::None).unwrap(), "after {flaw:?}");
    }
}

#[test]
#[ignore = "needs Verilator"]
fn tlast_must_agree_with_the_shape() {
    let core = divider(&bench(Some(6)), None);
    for (flaw, words) in [(Flaw::LongShape, "is early"), (Flaw::DoublesABeat, "is late")] {
        let error = is_right(&core, 1000, flaw).unwrap_err();
        assert!(error.message().contains(words), "{error}");
    }
}

#[test]
#[ignore = "needs Verilator"]
fn junk_shows_a_core_that_looks_where_it_must_not() {
    let (steady, stalling) = (divider(&bench(None), None), divider(&bench(Some(7)), None));
    // Without stalls, bytes that are not kept stay as they were.
    steady.call(&[0, 0], 1, 0).unwrap();
    stalling.call(&[0, 0], 1, 0).unwrap();
    for flaw in [Flaw::UnlatchedScalar, Flaw::ReadsUnkeptBytes] {
        assert!(
            is_right(&steady, 1, flaw).unwrap() && !is_right(&stalling, 1, flaw).unwrap(),
            "{flaw:?}"
        );
    }
    assert!(!is_right(&steady, 2, Flaw::UnknownData).unwrap(), "registers start at random");
}

#[test]
#[ignore = "needs Verilator"]
fn a_handshake_in_reset_is_caught() {
    let error =
        is_right(&divider(&bench(None), Some(HANDSHAKE_IN_RESET)), 1, Flaw::None).unwrap_err();
    assert!(error.message().contains("`start_ready` is high in reset"), "{error}");
}
