//! Other people's tools accept generated cores, and refuse the planted flaws.

use crate::devices::bench;
use crate::planted::{Edit, Flaw, HANDSHAKE_IN_RESET, STALE_AFTER_RESET, divider};
use crate::tools::{Folder, Verdict, assert_clean, assert_fails, assert_passes};
use nikola::prelude::*;
use serde_json::json;

fn numbers(len: usize) -> Vec<i16> {
    (1..=len).map(|i| (i * 7919) as i16).collect()
}

/// Two streams in, and a stream, a shorter stream and a scalar out.
fn fork<B: Target>(
    xs: Vector<B, i16>,
    ys: Vector<B, i16>,
    floor: Exp<B, i16>,
) -> (Vector<B, i16>, Vector<B, i16>, Exp<B, i16>) {
    (xs + ys, xs.filter(|x| x.gt(floor)), ys.sum())
}

fn brighten<B: Target>(picture: Matrix<B, u8>, by: Exp<B, u8>) -> Matrix<B, u8> {
    picture.map(|pixel| pixel * 3 + by)
}

#[test]
#[ignore = "needs Icarus and cocotb"]
fn cocotb_drives_a_generated_core() -> nikola::Result<()> {
    let judge = Interp::new()?.compile(fork)?;
    let job = |(len, floor): (usize, i16)| {
        let (xs, ys) = (numbers(len), numbers(2 * len).split_off(len));
        let (sums, kept, total) = judge.call(&xs, &ys, floor).unwrap();
        json!({"arg0": xs, "arg1": ys, "arg2": floor, "result0": sums, "result1": kept, "result2": total})
    };
    let mut jobs = [(1, 0), (203, -9), (0, 0), (8, i16::MAX), (5, i16::MIN)].map(job).to_vec();
    jobs.insert(3, json!({"arg0": numbers(9), "arg1": numbers(2), "arg2": 0, "fault": "shapes"}));
    let design = Fpga::new()?.with_lanes(4).compile(fork)?;
    assert_passes(Folder::with_design(&design).drive_with_cocotb(&jobs));
    Ok(())
}

#[test]
#[ignore = "needs Icarus and cocotb"]
fn each_row_starts_a_beat() -> nikola::Result<()> {
    let job = |(height, width): (u8, u8)| {
        let picture = |pixel: fn(u8) -> u8| -> Vec<Vec<u8>> {
            (0..height).map(|y| (0..width).map(|x| pixel(9 * y + x)).collect()).collect()
        };
        json!({"arg0": picture(|x| x), "arg1": 2, "result0": picture(|x| 3 * x + 2)})
    };
    let folder = Folder::with_design(&Fpga::new()?.with_lanes(4).compile(brighten)?);
    assert_passes(folder.drive_with_cocotb(&[(3, 5), (2, 0), (6, 9), (4, 1), (2, 8)].map(job)));
    Ok(())
}

fn cocotb_on_the_planted_core(edit: Option<Edit>, flaw: Flaw) -> Verdict {
    let job = |len: u16| {
        let (xs, thirds): (Vec<_>, Vec<_>) = (0..len).map(|x| (3 * x, x)).unzip();
        json!({"arg0": xs, "arg1": 3, "arg2": flaw as u8, "result0": thirds, "result1": u8::from(len == 0)})
    };
    Folder::with_design(&divider(&bench(None), edit)).drive_with_cocotb(&[1, 0, 61].map(job))
}

#[test]
#[ignore = "needs Icarus and cocotb"]
fn cocotb_catches_what_crosses_a_reset_or_is_lost_in_a_stall() {
    assert_passes(cocotb_on_the_planted_core(None, Flaw::None));
    for (edit, flaw, words) in [
        (Some(HANDSHAKE_IN_RESET), Flaw::None, "start_ready is high in reset"),
        (Some(STALE_AFTER_RESET), Flaw::None, "result0 has the wrong beats"),
        (None, Flaw::LosesABeat, "result0 has the wrong beats"),
    ] {
        assert_fails(cocotb_on_the_planted_core(edit, flaw), words);
    }
}

#[test]
#[ignore = "needs Verilator and Yosys"]
fn generated_cores_pass_lint_and_have_no_latch_or_loop() -> nikola::Result<()> {
    assert_clean(&Fpga::new()?.with_lanes(4).compile(fork)?);
    assert_clean(&Fpga::new()?.compile(brighten)?);
    Ok(())
}

#[test]
#[ignore = "needs Verilator and Yosys"]
fn lint_and_yosys_find_a_planted_latch_and_loop() {
    let planted =
        |new| Folder::with_design(&divider(&bench(None), Some(("wire live = aresetn;", new))));
    let clean = planted("wire live = aresetn;");
    assert_passes(clean.lint().and(clean.check_structure()));
    let latch = planted("reg live; always @* if (aresetn) live = arg0_tvalid;");
    assert_fails(latch.lint(), "LATCH");
    assert_fails(latch.check_structure(), "selection is not empty");
    assert_fails(planted("wire live = aresetn ^ start_ready;").check_structure(), "logic loop");
}

#[test]
#[ignore = "needs Icarus"]
fn a_written_testbench_passes_until_a_vector_is_wrong() -> nikola::Result<()> {
    let design = Fpga::new()?.with_lanes(4).compile(fork)?;
    let written = |len| {
        let xs = numbers(len);
        Folder::with(|path, name| design.write_testbench(path, name, &xs, &xs, 100))
    };
    // A lone beat after a pause is where unknown values come out.
    for len in [0, 1, 101] {
        assert_passes(written(len).run_testbench());
    }
    for (file, old, new, words) in [
        ("testbench/core_under_test_result0.hex", "3dde", "3ddf", "result0.hex: beat 0 is"),
        ("testbench/core_under_test_tb.v", "!== 16'h5ccd", "!== 16'h5ccc", "result2 is 5ccd"),
    ] {
        let folder = written(2);
        std::fs::write(folder.path(file), folder.read(file).replace(old, new)).unwrap();
        assert_fails(folder.run_testbench(), words);
    }
    Ok(())
}

#[test]
#[ignore = "needs Icarus"]
fn a_written_testbench_catches_each_fault_of_the_ports() {
    let core = divider(&bench(None), None);
    let run = |flaw: Flaw, len: u16| {
        let xs: Vec<_> = (1..=len).map(|x| 300 * x).collect();
        Folder::with(|path, name| core.write_testbench(path, name, &xs, 3, flaw as u8))
            .run_testbench()
    };
    assert!(run(Flaw::None, 101).unwrap().contains("took 53 clocks"));
    for (flaw, len, words) in [
        (Flaw::LosesABeat, 101, "result0.hex: beat"),
        (Flaw::DoublesABeat, 101, "result0.hex: beat"),
        (Flaw::WithdrawsABeat, 101, "was withdrawn"),
        (Flaw::UnknownData, 1, "beat 0 is 13xxxxxxxx"),
        (Flaw::NoLast, 2, "beat 0 is 0f00c80064, not 1f00c80064"),
        (Flaw::FullKeep, 1, "beat 0 is 1f"),
        (Flaw::BeatAfterLast, 1, "a beat outside the packet"),
        (Flaw::LongShape, 1, "result0_shape0 is 3, not 1"),
        (Flaw::EarlyDone, 1, "done before the last beat"),
        (Flaw::LocksUp, 101, "no beat for 5000 clocks"),
        (Flaw::UnknownFault, 1, "fault 1"),
    ] {
        assert_fails(run(flaw, len), words);
    }
}

#[test]
#[ignore = "needs Verilator and Icarus"]
fn fast_math_takes_its_vectors_from_the_design() -> nikola::Result<()> {
    let design = Fpga::new()?.with_math(Math::Fast).compile(|xs: Vector<_, f32>| xs * xs + 0.1)?;
    let folder =
        Folder::with(|path, name| design.write_testbench(path, name, &[0.3, 1.7, f32::NAN]));
    assert!(folder.read("testbench/core_under_test_tb.v").contains("this design in Verilator"));
    assert_passes(folder.run_testbench());
    Ok(())
}
