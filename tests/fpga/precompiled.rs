//! A precompiled design is the one that `compile` gives.

#![cfg(feature = "precompile")]

use crate::devices::stalling;
use crate::tools::Folder;
use nikola::Program;
use nikola::prelude::*;
use nikola_core::backend::{Backend, Options};
use nikola_core::reify::reify;
use nikola_rtl::{Plan, RtlBackend};
use std::panic::Location;

#[nikola::precompile(fpga, lanes = 4, max_length = 32)]
mod cores {
    use nikola::prelude::*;

    pub fn look_up<B: Target>(table: Vector<B, u16>, keys: Vector<B, u8>) -> Vector<B, u16> {
        keys.map(|key| table.at(key.cast::<i64>()))
    }
}

#[nikola::precompile(fpga)]
mod weighted {
    use nikola::prelude::*;

    pub fn triple<B: Target>(keys: Vector<B, u8>) -> Vector<B, u64> {
        let table: Vec<u64> = (0..256).map(|key| 3 * key + 7_000_000).collect();
        let table = Vector::<B, u64>::constant(&table);
        keys.map(|key| table.at(key.cast::<i64>()))
    }
}

#[test]
fn it_writes_the_same_files() -> nikola::Result<()> {
    let late = Fpga::new()?.with_lanes(4).with_max_length(32).compile(cores::look_up)?;
    let early = cores::fpga::look_up(&Fpga::new()?)?;
    assert_eq!((early.source(), early.explain()), (late.source(), late.explain()));
    let [early, late] = [early, late].map(|design| {
        Folder::with(|path, name| design.write_testbench(path, name, &[7, 8, 9], &[2, 0]))
    });
    assert_eq!(early.description(), late.description());
    assert_eq!(early.read("testbench/core_under_test_result0.hex"), "10f_xxxxxxxx00070009\n");
    Ok(())
}

#[test]
fn weights_are_kept_as_bytes_and_still_reach_the_testbench() -> nikola::Result<()> {
    let function = reify(&Program::<Fpga, _>::trace(weighted::triple, Location::caller().into())?);
    let plan = RtlBackend::default().build(function, &Options::default())?.plan::<Plan>();
    let text = &plan.reference.as_ref().unwrap().text;
    assert!(!text.contains("7000003"), "{text}");

    let fpga = Fpga::new()?;
    for design in [fpga.compile(weighted::triple)?, weighted::fpga::triple(&fpga)?] {
        let folder = Folder::with(|path, name| design.write_testbench(path, name, &[255]));
        let wanted = format!("1ff_{:016x}\n", 7_000_765);
        assert_eq!(folder.read("testbench/core_under_test_result0.hex"), wanted);
    }
    Ok(())
}

#[test]
#[ignore = "needs Verilator"]
fn it_runs_and_fails_as_the_interpreter_does() -> nikola::Result<()> {
    let (design, judge) =
        (cores::fpga::look_up(&stalling(1))?, Interp::new()?.compile(cores::look_up)?);
    assert_eq!(design.call(&[7, 8, 9], &[2, 0])?, [9, 7]);
    let [found, wanted] = [design.call(&[7], &[0, 1]), judge.call(&[7], &[0, 1])];
    assert_eq!(found.unwrap_err().to_string(), wanted.unwrap_err().to_string());
    Ok(())
}
