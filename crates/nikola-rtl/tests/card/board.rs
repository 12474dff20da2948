//! Whole jobs on a board, with a kernel that copies lines and breaks a rule when it is told to.

use crate::Dice;
use crate::rig::source;
use nikola_rtl::card::shell::{self, Counts};
use nikola_rtl::card::{Card, Map, Shell};
use nikola_rtl::netlist::{Logic, Netlist};
use nikola_rtl::simulate::{Bench, Board, Channels};

const MAP: Map = Map::new(Card::new().with_channels(2).with_granule_lines(2), 3);

/// Each replaces text of the masters. `FLAW` is the kernel's last argument.
const EDITS: [(&str, &str); 4] = [
    ("  assign {arlen, araddr} =", "  wire offers, ends;\n  wire [71:0] asked ="),
    (".out_valid(arvalid)", ".out_valid(offers)"),
    (".out_data({wlast, wbeat})", ".out_data({ends, wbeat})"),
    (
        "  nk_pipe #(.WIDTH(LINE + 5)) ar (",
        "  reg stalled;
  always @(posedge clk) stalled <= arvalid && !arready;
  assign arvalid = offers && !(FLAW == 1 && stalled);
  assign araddr = asked[63:0] ^ (FLAW == 2 && stalled ? 128 : FLAW == 3 ? 8 : FLAW == 4 ? 64'd1 << 40 : 0);
  assign arlen = FLAW == 5 ? 64 : asked[71:64];
  assign wlast = ends && FLAW != 6;
  nk_pipe #(.WIDTH(LINE + 5)) ar (",
    ),
];
const ENDS_AT_ONCE: u64 = 7;
const NEVER_ENDS: u64 = 8;

/// Its arguments are two lines, a count and a flaw. Its results are its clocks and `bus_error`.
fn copier() -> String {
    let mut netlist = Netlist::default();
    let clock = shell::clock(&mut netlist);
    let counts = Counts { readers: 1, writers: 1, ..Counts::default() };
    let shell = Shell::new(&mut netlist, &clock, &MAP, counts, 4, 2);
    let [from, to, count, flaw] = &shell.arguments[..] else { unreachable!() };
    let (reader, writer, start) = (&shell.readers[0], &shell.writers[0], &shell.start);
    let equal = |left: &Logic, right: Logic| Logic::Compare("==", [left.clone(), right].into());
    let flaw = netlist.name_exactly("flaw", flaw.clone());
    let has_flaw = |number: u64| equal(&flaw, Logic::number(number.into(), 64));

    let [is_running, is_asking] = [&shell.done, &reader.request_ready].map(|until| {
        let flag = netlist.blank_register("flag", 1);
        let next = !clock.reset.clone() & (start.clone() | flag.clone() & !until.clone());
        netlist.clock(&flag, &Logic::TRUE, next);
        flag
    });
    let copies = writer.valid.clone() & writer.ready.clone();
    let [clocks, copied] = [is_running.clone(), copies].map(|counts| {
        let counter = netlist.blank_register("counter", 64);
        let next = counter.clone().infix("+", Logic::number(1, 64));
        netlist.clock(
            &counter,
            &(start.clone() | counts),
            start.clone().choose(Logic::number(0, 64), next),
        );
        counter
    });
    let is_early = has_flaw(ENDS_AT_ONCE) & is_running.clone() & reader.data_valid.clone();
    for (wire, value) in [
        (&reader.request_valid, is_asking),
        (&reader.line, from.slice(0, 40)),
        (&reader.count, count.slice(0, 16)),
        (&reader.data_ready, writer.ready.clone()),
        (&writer.valid, reader.data_valid.clone()),
        (&writer.line, to.slice(0, 40).infix("+", copied.slice(0, 40))),
        (&writer.data, reader.data.clone()),
        (&writer.mask, Logic::number(-1, 64)),
        (&shell.flush, is_running & equal(&copied, count.clone())),
        (&shell.done, shell.is_quiet.clone() & !has_flaw(NEVER_ENDS) | is_early),
        (&shell.results[0], clocks),
        (&shell.results[1], shell.bus_error.resize(64, false)),
    ] {
        netlist.assign(wire, value);
    }
    EDITS.iter().fold(source(&netlist), |source, (old, new)| {
        assert!(source.contains(old), "no {old:?}");
        source.replace(old, &new.replace("FLAW", "nikola_core.flaw"))
    })
}

fn board(stall_seed: Option<u64>) -> (Board, Bench) {
    let bench = Bench { stall_seed, max_idle_clocks: Some(2000), ..Bench::default() };
    (Board::new(&copier(), MAP.card(), 4, 2, bench.clone()).unwrap(), bench)
}

#[test]
#[ignore = "needs Verilator"]
fn jobs_follow_each_other_and_are_counted() {
    for seed in [None, Some(1), Some(2)] {
        let ((mut board, bench), mut channels) = (board(seed), Channels::new(MAP.card()));
        let bytes = Dice::new(0).bytes(64 * 256);
        channels.write_logical(&MAP, 0, &bytes);
        for (from, to, lines) in
            [(0, 1000, [128, 128]), (1000, 1 << 26, [3, 2]), (1 << 26, 2000, [1, 0])]
        {
            let count = lines[0] + lines[1];
            let report = board.run(&mut channels, &[from, to, count, 0]).unwrap();
            assert_eq!(report.results, [report.clocks, 0]);
            assert_eq!(bench.last_clocks(), report.clocks);
            assert_eq!([report.lines_read, report.lines_written], [lines; 2]);
            let mut copy = vec![0; 64 * count as usize];
            channels.read_logical(&MAP, 64 * to, &mut copy);
            assert!(bytes.starts_with(&copy));
        }
        channels.spoil(1, MAP.weight_lines());
        assert_eq!(board.run(&mut channels, &[0, 1000, 3, 0]).unwrap().results[1], 1);
    }
}

#[test]
#[ignore = "needs Verilator"]
fn each_broken_rule_is_named_and_the_board_recovers() {
    let (mut board, mut channels) = (board(Some(1)).0, Channels::new(MAP.card()));
    for (flaw, words) in [
        (1, "arvalid` fell before it was taken"),
        (2, "ar*` changed while it was stalled"),
        (3, "starts inside a line"),
        (4, "is outside its channel"),
        (5, "crosses 4 KiB"),
        (6, "wlast` is not with its burst's last beat"),
        (ENDS_AT_ONCE, "a burst in flight while no job runs"),
        (NEVER_ENDS, "a deadlock"),
    ] {
        let error = board.run(&mut channels, &[0, 1000, 256, flaw]).unwrap_err();
        assert!(error.message().contains(words), "flaw {flaw}: {error}");
    }
    assert_eq!(board.run(&mut channels, &[0, 1000, 4, 0]).unwrap().lines_written, [2, 2]);
}
