//! A precompiled design is the one that `compile` gives.

#![cfg(feature = "precompile")]

use crate::devices::stalling;
use crate::tools::Folder;
use nikola::prelude::*;

#[nikola::precompile(fpga, lanes = 4, max_length = 32)]
mod cores {
    use nikola::prelude::*;

    pub fn look_up<B: Target>(table: Vector<B, u16>, keys: Vector<B, u8>) -> Vector<B, u16> {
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
#[ignore = "needs Verilator"]
fn it_runs_and_fails_as_the_interpreter_does() -> nikola::Result<()> {
    let (design, judge) =
        (cores::fpga::look_up(&stalling(1))?, Interp::new()?.compile(cores::look_up)?);
    assert_eq!(design.call(&[7, 8, 9], &[2, 0])?, [9, 7]);
    let [found, wanted] = [design.call(&[7], &[0, 1]), judge.call(&[7], &[0, 1])];
    assert_eq!(found.unwrap_err().to_string(), wanted.unwrap_err().to_string());
    Ok(())
}
