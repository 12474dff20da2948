//! Other people's tools accept whole kernels.

use crate::cards::{PAIR, numbers, odd_layer, packed_hits};
use crate::tools::{Folder, assert_clean, assert_fails, assert_passes};
use nikola::prelude::*;
use nikola::{Array, Result};
use serde_json::json;
use std::fs;

#[test]
#[ignore = "needs Verilator and Yosys"]
fn kernels_pass_lint_and_have_no_latch_or_loop() {
    assert_clean(&odd_layer());
    assert_passes(Folder::with_design(&packed_hits()).lint());
}

const SHAPE: (usize, usize) = (20, 15);

/// Streamed weights, a gather, a second pass, a filter, records and a scalar.
fn classify<B: Target>(
    x: Vector<B, i32>,
    keys: Vector<B, u8>,
    floor: Exp<B, i32>,
) -> Val<B, (Array<(i16, bool), 1>, i32)> {
    let weights = Vector::constant(&numbers(SHAPE.0 * SHAPE.1)).reshape(SHAPE);
    let scores = weights.matvec(x).gather(keys);
    let kept = scores.filter(|score| score.gt(floor));
    (kept.map(|score| (score.cast::<i16>(), (score & 4).eq(0))), scores.sum())
}

#[test]
#[ignore = "needs Icarus and cocotb"]
fn cocotb_runs_whole_jobs_from_the_layout_alone() -> Result<()> {
    let (judge, x) = (Interp::new()?.compile(classify)?, numbers(SHAPE.1));
    let job = |keys: Vec<u8>, floor: i32| {
        let (kept, total) = judge.call(&x, &keys, floor).unwrap();
        let (scores, flags): (Vec<_>, Vec<_>) = kept.into_iter().unzip();
        json!({"arg0": x, "arg1": keys, "arg2": floor, "result0": scores, "result1": flags, "result2": total})
    };
    let failing =
        json!({"arg0": x, "arg1": [3, 20], "arg2": 0, "fault": "index", "details": [20, 20]});
    let jobs = [job((0..70).map(|key| key * 3 % 20).collect(), -1 << 30), failing, job(vec![], 0)];
    let kernel = Fpga::new()?.with_card(PAIR).with_packed_results().compile(classify)?;
    let folder = Folder::with_design(&kernel);
    assert_passes(folder.drive_with("tests/card/axi_card.py", &jobs));

    // The weights do come from the images.
    let image = folder.path(folder.description()["images"][1]["file"].as_str().unwrap());
    fs::write(&image, vec![0; fs::read(&image).unwrap().len()]).unwrap();
    assert_fails(folder.drive_with("tests/card/axi_card.py", &jobs[..1]), "result0 is wrong");
    Ok(())
}
