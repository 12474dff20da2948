//! Settings, and what a kernel does not offer.

use crate::cards::{Layer, ODD, layer, numbers, odd_layer};
use nikola::prelude::*;
use nikola::{Card, ErrorKind, Result};
use std::fs;
use tempfile::TempDir;

fn double<B: Target>(xs: Vector<B, i32>) -> Vector<B, i32> {
    xs * 2
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(outcome: Result<T>, kind: ErrorKind, words: &str) {
    let error = outcome.unwrap_err();
    assert!(error.kind() == kind && error.message().contains(words), "{error}");
    assert!(error.file().is_some_and(|file| file.starts_with("tests/card/")), "{error}");
}

#[test]
fn a_card_keeps_the_other_settings_in_any_order() -> Result<()> {
    let first =
        Fpga::new()?.with_card(ODD).with_lanes(4).with_math(Math::Fast).with_packed_results();
    let last = Fpga::new()?.with_packed_results().with_math(Math::Fast).with_lanes(4);
    let signs = |xs: Vector<Fpga, i32>| xs.map(|x| x.lt(0));
    let [first, last] =
        [first, last.with_card(Card::new()).with_card(ODD)].map(|d| d.compile(signs));
    let (first, last) = (first?, last?);
    assert_eq!((first.source(), first.layout()?), (last.source(), last.layout()?));
    assert_eq!((first.layout()?.card(), first.layout()?.records().len()), (ODD, 1));
    assert!(first.explain().contains("4 lane(s), Fast"), "{}", first.explain());
    Ok(())
}

#[test]
fn a_card_that_cannot_be_is_refused() -> Result<()> {
    let device = Fpga::new()?.with_card(Card::new().with_channels(usize::MAX));
    assert_refused(device.compile(double), ErrorKind::Limit, "from 1 to 8 channels");
    assert_refused(device.upload(&[1]), ErrorKind::Limit, "from 1 to 8 channels");
    let tiny = Fpga::new()?.with_card(ODD.with_channel_bytes(4096));
    assert_refused(tiny.compile(layer), ErrorKind::Memory, "do not fit");
    let cardless = Fpga::new()?.with_packed_results();
    assert_refused(cardless.compile(double), ErrorKind::Limit, "add `with_card`");
    Ok(())
}

#[test]
fn a_core_has_no_layout_and_a_kernel_no_testbench() -> Result<()> {
    let core = Fpga::new()?.compile(double)?;
    assert_refused(core.layout(), ErrorKind::Unavailable, "`with_card`");
    assert_refused(core.predict(&[1]), ErrorKind::Unavailable, "`with_card`");
    let (kernel, folder): (Compiled<Fpga, Layer>, _) = (odd_layer(), TempDir::new().unwrap());
    assert!(core.last_job().is_none() && kernel.last_job().is_none());
    assert_refused(
        kernel.write_testbench(&folder, "a", &[1], &[1]),
        ErrorKind::Limit,
        "no testbench",
    );
    assert_refused(kernel.write_design(&folder, "ap_clk"), ErrorKind::Program, "one of its ports");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
    assert_refused(kernel.predict(&numbers(30_000), &[1]), ErrorKind::Memory, "120000 bytes");
    Ok(())
}

#[test]
fn a_prediction_has_the_runs_of_each_array() -> Result<()> {
    let kernel = Fpga::new()?.with_card(Card::new()).with_lanes(4).compile(double)?;
    let prediction = kernel.predict(&numbers(40_000))?;
    assert!((10_000..11_000).contains(&prediction.clocks()), "{prediction}");
    assert!(!prediction.is_guess() && prediction.to_string().contains(prediction.bottleneck()));
    let layout = kernel.layout()?;
    let transfers = prediction.transfers().iter();
    let found: Vec<_> =
        transfers.map(|t| (t.pass(), t.is_write(), Some(t.runs().into()))).collect();
    let wanted = [(1, false, layout.runs(0..160_000)), (1, true, layout.runs(160_000..320_000))];
    assert_eq!(found, wanted);
    Ok(())
}

#[cfg(feature = "precompile")]
#[nikola::precompile(fpga)]
mod cores {
    use nikola::prelude::*;

    pub fn next<B: Target>(xs: Vector<B, u8>) -> Vector<B, u8> {
        xs + 1
    }
}

#[test]
#[cfg(feature = "precompile")]
fn a_precompiled_core_does_not_pass_for_a_kernel() -> Result<()> {
    let device = Fpga::new()?.with_card(ODD);
    assert_refused(cores::fpga::next(&device), ErrorKind::Unavailable, "cannot load it");
    Ok(())
}
