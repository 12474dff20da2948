//! The prices, against DRAMsim3's clocks and against the timeline that the board keeps.

use nikola_rtl::card::{Ddr4, Timeline};
use serde_json::Value;

#[track_caller]
pub fn assert_within(percent: u64, ours: u64, theirs: u64) {
    assert!(100 * ours.abs_diff(theirs) <= percent * theirs, "{ours} is not {theirs} ± {percent}%");
}

fn last_read(lines: impl Iterator<Item = u64>) -> u64 {
    let mut timeline = Timeline::default();
    lines.fold(0, |_, line| timeline.serve(0, line, false))
}

#[test]
fn runs_are_priced_within_three_percent_of_dramsim3() {
    let measured: Value = serde_json::from_str(include_str!("ddr4.json")).unwrap();
    let rows = measured["runs"].as_array().unwrap().iter();
    let interleaved = rows.filter(|row| row["mapping"] == "rochrabacobg");
    let points: Vec<_> = interleaved.flat_map(|row| row["cycles"].as_object().unwrap()).collect();
    assert_eq!(points.len(), 12);
    for (lines, clocks) in points {
        let (lines, clocks) = (lines.parse().unwrap(), clocks.as_u64().unwrap());
        assert_within(3, Ddr4::price(lines), clocks);
        assert_within(3, last_read(0..lines), clocks);
    }
}

#[test]
fn the_timeline_keeps_to_both_prices() {
    for lines in [0, 1, 2, 5, 100, 1000, 3000, 20_000] {
        assert_within(1, last_read(7..7 + lines), Ddr4::price(lines));
        assert_within(1, last_read((0..lines).map(|k| 4099 * k)), Ddr4::scattered_price(lines));
    }
}

#[test]
fn a_read_after_a_write_waits_for_the_bus_to_turn() {
    let gap = |is_write| {
        let mut timeline = Timeline::default();
        timeline.serve(0, 0, is_write).abs_diff(timeline.serve(0, 1, false))
    };
    assert_eq!((gap(false), gap(true)), (4, 24));
}
