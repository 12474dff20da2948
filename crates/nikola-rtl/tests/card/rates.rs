//! Each port's speed when nothing stalls, against the DDR4 model and the forecast's constants.

use crate::client::Request;
use crate::ddr4::assert_within;
use crate::rig::{CARD_PORT, ODD, READERS, Rig, STREAMER, USUAL, WIDE, WRITERS};
use nikola_rtl::card::{Ddr4, Map, READ_CLOCKS, WRITE_CLOCKS};

/// The clock of each line that a client receives, counted from its first request.
fn read(map: Map, client: usize, runs: impl Iterator<Item = (u64, u64)>) -> Vec<u64> {
    let mut rig = Rig::new(map, None);
    rig.clients[client].script.extend(runs.map(|(line, count)| Request::Read { line, count }));
    rig.run();
    let client = &rig.clients[client];
    client.received_at.iter().map(|clock| clock - client.taken_at[0]).collect()
}

/// The clocks that a client's writes take to be accepted, then to be flushed, and their beats.
fn write(map: Map, client: usize, lines: impl Iterator<Item = u64>) -> [u64; 3] {
    let mut rig = Rig::new(map, None);
    let write = |line| Request::Write { line, data: vec![1; 64], mask: !0 };
    rig.clients[client].script.extend(lines.map(write));
    rig.run();
    [rig.now, rig.flush(), rig.slaves.iter().map(|slave| slave.lines_written()).sum()]
}

fn in_kernel_clocks(price: u64) -> u64 {
    price.div_ceil(Ddr4::CLOCK_RATIO)
}

#[test]
#[ignore = "needs Verilator"]
fn the_latencies_are_those_that_the_forecast_uses() {
    let first_line = |client| read(USUAL, client, [(0, 1)].into_iter())[0];
    assert_eq!(
        [READERS[0], CARD_PORT, STREAMER].map(first_line),
        [0, 0, 2].map(|k| READ_CLOCKS - k)
    );
    assert_eq!(write(USUAL, WRITERS[0], 0..1)[1], WRITE_CLOCKS);
    assert_eq!(write(USUAL, WRITERS[0], 0..20)[1], WRITE_CLOCKS + 19);
}

#[test]
#[ignore = "needs Verilator"]
fn a_streamer_takes_what_the_model_prices() {
    let beats = 28 * 256;
    let clocks = read(USUAL, STREAMER, (0..28).map(|k| (5 + 256 * k, 256)));
    let (ours, price) = (clocks[beats - 1], in_kernel_clocks(Ddr4::price(beats as u64)));
    println!("{beats} beats of four channels: {ours} clocks, priced at {price}");
    assert_within(1, ours, price);
}

#[test]
#[ignore = "needs Verilator"]
fn a_reader_gives_a_line_a_clock_across_requests_and_granules() {
    let gaps = |clocks: Vec<u64>| clocks[clocks.len() - 1] - clocks[0] + 1 - clocks.len() as u64;
    for count in [1, 7, 256] {
        let runs = (0..1024 / count).map(|k| (300 + k * count, count));
        assert_eq!(gaps(read(USUAL, READERS[2], runs)), 0, "with runs of {count}");
    }
    assert_eq!(gaps(read(USUAL, CARD_PORT, (300..900).map(|line| (line, 1)))), 0);
    // With 72-byte beats, a clock is lost where a request starts inside one.
    assert_eq!(gaps(read(WIDE, READERS[0], (0..4).map(|k| (256 * k, 256)))), 2);
}

#[test]
#[ignore = "needs Verilator"]
fn a_writer_takes_a_line_a_clock_and_shares_beats_of_72_bytes() {
    for (map, client, beats) in
        [(USUAL, WRITERS[0], 1024), (USUAL, CARD_PORT, 1024), (WIDE, WRITERS[1], 2 * 456)]
    {
        let [clocks, _, written] = write(map, client, 0..1024);
        assert!(clocks <= 1024 + 1 && written == beats, "{clocks} clocks for {written} beats");
    }
    // Each granule of five lines ends inside a beat, which then goes alone.
    assert!(write(ODD, WRITERS[0], 0..1000)[0] <= 1200);
}

#[test]
#[ignore = "needs Verilator"]
fn a_gather_takes_what_the_model_prices() {
    // All on one channel.
    let clocks = read(USUAL, CARD_PORT, (0..2000).map(|k| (k * 2048 * 5, 1)));
    let price = in_kernel_clocks(Ddr4::scattered_price(2000));
    println!("2000 scattered lines: {} clocks, priced at {price}", clocks[1999]);
    assert_within(1, clocks[1999], price);
}
