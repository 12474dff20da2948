//! A host in Rust that has only the files which `write_design` wrote.

use crate::cards::{FindHits, Layer, WEIGHTS, bench, layer, numbers, odd_layer, packed_hits};
use crate::tools::Folder;
use nikola::card::{Job, Layout, Run};
use nikola::prelude::*;
use nikola::{ErrorKind, Result};
use nikola_rtl::card::Place;
use nikola_rtl::simulate::{Board, Channels};
use serde_json::Value;
use std::{fs, io};

/// A simulated card that knows nothing of `call`.
pub struct Bare {
    pub layout: Layout,
    pub json: Value,
    channels: Channels,
    source: String,
}

impl Bare {
    pub fn new<Sig>(kernel: &Compiled<Fpga, Sig>) -> Result<Self> {
        let folder = Folder::with_design(kernel);
        let (layout, json) =
            (Layout::from_json(&folder.read("layout.json"))?, folder.description());
        let mut channels = Channels::new(&layout.card());
        for (channel, image) in json["images"].as_array().unwrap().iter().enumerate() {
            let bytes = fs::read(folder.path(image["file"].as_str().unwrap())).unwrap();
            assert_eq!(image["bytes"], bytes.len());
            channels.write(Place { channel, byte: 0 }, &bytes);
        }
        Ok(Self { layout, json, channels, source: kernel.source().into() })
    }

    /// Gives the result registers.
    pub fn run(&mut self, job: &Job) -> Result<Vec<u64>> {
        for (run, bytes) in job.runs() {
            self.channels.write(Place { channel: run.channel(), byte: run.bytes().start }, bytes);
        }
        let (offsets, arguments): (Vec<_>, Vec<_>) = job.registers().unzip();
        let last = self.json["results"].as_array().unwrap().last().unwrap();
        let end = last["register"].as_u64().unwrap() / 8 + last["rank"].as_u64().unwrap();
        let results = (end - offsets.last().unwrap() / 8) as usize;
        let card = self.layout.card();
        let mut board = Board::new(&self.source, &card, arguments.len(), results, bench(9))?;
        Ok(board.run(&mut self.channels, &arguments)?.results)
    }

    pub fn read(&self, run: Run, bytes: &mut [u8]) -> io::Result<()> {
        self.channels.read(Place { channel: run.channel(), byte: run.bytes().start }, bytes);
        Ok(())
    }

    pub fn channel_byte(&self, channel: usize, byte: u64) -> u8 {
        let mut held = [0];
        self.channels.read(Place { channel, byte }, &mut held);
        held[0]
    }

    pub fn logical_byte(&self, address: u64) -> u8 {
        let (channel, byte) = self.layout.locate(address).unwrap();
        self.channel_byte(channel, byte)
    }
}

#[test]
#[ignore = "needs Verilator"]
fn a_loaded_layout_packs_a_job_and_unpacks_its_results_or_its_fault() -> Result<()> {
    let (mut bare, judge) = (Bare::new(&odd_layer())?, Interp::new()?.compile(layer)?);
    let (packer, x) = (bare.layout.packer::<Layer>()?, numbers(WEIGHTS[1]));
    for keys in [(0..300).map(|key| 16 * key).collect(), vec![1, 5000], vec![]] {
        let registers = bare.run(&packer.pack(&x, &keys)?)?;
        let found = packer.unpack(&registers, |run, bytes| bare.read(run, bytes));
        assert_eq!(format!("{found:?}"), format!("{:?}", judge.call(&x, &keys)));
        assert_eq!(found.is_err(), keys.contains(&5000));
    }
    Ok(())
}

#[test]
fn packed_runs_hold_each_byte_where_locate_says() -> Result<()> {
    let layout = odd_layer().layout()?;
    let (x, keys) = (numbers(333), [7; 100]);
    let job = layout.packer::<Layer>()?.pack(&x, &keys)?;
    let (start, end) = (layout.room().start, layout.room().end);
    let registers: Vec<_> = job.registers().map(|(_, value)| value).collect();
    assert_eq!(registers, [start + 1344 + 256, end, start, 333, start + 1344, 100]);
    for (address, wanted) in (start..).zip(x.iter().flat_map(|x| x.to_le_bytes())) {
        let (channel, byte) = layout.locate(address).unwrap();
        let holds = |(run, _): &(Run, _)| run.channel() == channel && run.bytes().contains(&byte);
        let (run, bytes) = job.runs().find(holds).unwrap();
        assert_eq!(bytes[(byte - run.bytes().start) as usize], wanted);
    }
    let runs: Vec<_> = job.runs().map(|(run, _)| run).take(3).collect();
    assert_eq!(layout.runs(start..start + 4 * 333), Some(runs));
    assert_eq!((layout.locate(end), layout.runs(start..end + 1)), (None, None));
    Ok(())
}

#[test]
fn a_packer_refuses_what_makes_no_sense() -> Result<()> {
    let layout = packed_hits().layout()?;
    let error = layout.packer::<fn(f32) -> f32>().unwrap_err();
    assert_eq!((error.kind(), error.line()), (ErrorKind::Program, Some(line!() - 1)));
    assert!(error.message().starts_with("the kernel is (i32[], i32) -> (bool[], "), "{error}");

    let packer = layout.packer::<FindHits>()?;
    let count = packer.result_registers().len();
    // From the end: the sum, and the address and the length of each array.
    let unpack = |changes: &[(usize, u64)]| {
        let mut registers = vec![0; count];
        changes.iter().for_each(|&(back, value)| registers[count - back] = value);
        packer.unpack(&registers, |_, _| Err(io::Error::other("unplugged")))
    };
    assert_eq!(unpack(&[(1, 7)])?.4, 7);
    for (changes, kind, words) in [
        (&[(2, 1)][..], ErrorKind::Io, "cannot read channel 0: unplugged"),
        (&[(count, u64::MAX)], ErrorKind::Unavailable, "memory answered the kernel with an error"),
        (&[(count, 999)], ErrorKind::Malformed, "no fault 998"),
        (&[(2, 1 << 40)], ErrorKind::Malformed, "result 6 has shape [1099511627776] at 0"),
        (&[(2, u64::MAX)], ErrorKind::Malformed, "result 6"),
        (&[(2, 1), (3, u64::MAX - 63)], ErrorKind::Malformed, "result 6"),
        (&[(2, 1), (3, 4)], ErrorKind::Malformed, "result 6"),
        (&[(4, 1)], ErrorKind::Malformed, "result 4"),
    ] {
        let error = unpack(changes).unwrap_err();
        assert!(error.kind() == kind && error.message().contains(words), "{changes:?}: {error}");
    }
    let error = packer.unpack(&[0], |_, _| Ok(())).unwrap_err();
    assert_eq!(error.message(), format!("the kernel has {count} result registers, not 1"));
    Ok(())
}
