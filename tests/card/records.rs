//! Results that are stored at their exact widths.

use crate::cards::{FindHits, hits, numbers, packed_hits};
use crate::packer::Bare;
use nikola::Result;
use nikola::prelude::*;

#[test]
fn each_array_that_is_not_of_one_number_has_a_record() -> Result<()> {
    let records = packed_hits().layout()?.records();
    let found: Vec<_> = records.iter().map(|r| (r.results(), r.bits(), r.fields())).collect();
    let lone = std::iter::once(0..1).collect();
    assert_eq!(
        found,
        [(0..3, 49, vec![0..1, 1..17, 17..49]), (3..4, 1, lone), (4..6, 65, vec![0..64, 64..65])]
    );
    let pair = |xs: Vector<Fpga, u8>| (xs + 1, xs + 2);
    let device = Fpga::new()?.with_packed_results().with_card(nikola::Card::new());
    assert_eq!(device.compile(pair)?.layout()?.records().len(), 0);
    assert_eq!(device.compile(|xs| zip(pair(xs)))?.layout()?.records()[0].bits(), 16);
    Ok(())
}

#[test]
#[ignore = "needs Verilator"]
fn packed_results_are_the_interpreter_s() -> Result<()> {
    let (kernel, judge) = (packed_hits(), Interp::new()?.compile(hits)?);
    for (len, floor) in [(203, 0), (0, 0), (1, i32::MIN), (512, i32::MIN), (9, i32::MAX)] {
        assert_eq!(kernel.call(&numbers(len), floor)?, judge.call(&numbers(len), floor)?);
    }
    let [found, wanted] = [kernel.call(&[1], 13), judge.call(&[1], 13)];
    assert_eq!(found.unwrap_err().to_string(), wanted.unwrap_err().to_string());

    let (structs, truths, kept, plain, sum) = kernel.call_resident(&numbers(70), 5)?;
    let found = (structs.download()?, truths.download()?, kept.download()?, plain.download()?, sum);
    assert_eq!(found, judge.call(&numbers(70), 5)?);
    Ok(())
}

/// Each field's bits in turn, the least significant first, and zeros to the end of a line.
fn packed(fields: impl Iterator<Item = (u64, u32)>) -> Vec<u8> {
    let bits = fields.flat_map(|(value, bits)| (0..bits).map(move |bit| (value >> bit & 1) as u8));
    let mut bits: Vec<_> = bits.collect();
    bits.resize(bits.len().next_multiple_of(512), 0);
    bits.chunks(8).map(|byte| byte.iter().rev().fold(0, |byte, bit| byte << 1 | bit)).collect()
}

#[test]
#[ignore = "needs Verilator"]
fn the_card_holds_the_bits_that_the_layout_describes() -> Result<()> {
    let (mut bare, xs) = (Bare::new(&packed_hits())?, numbers(77));
    let packer = bare.layout.packer::<FindHits>()?;
    let registers = bare.run(&packer.pack(&xs, 0)?)?;
    let (structs, truths, kept, ..) = Interp::new()?.compile(hits)?.call(&xs, 0)?;
    assert!((20..60).contains(&kept.len()));
    let struct_fields = structs.iter().flat_map(|hit| {
        [(hit.is_odd.into(), 1), (hit.place.into(), 16), (hit.energy.to_bits().into(), 32)]
    });
    let stored = [
        (0, packed(struct_fields)),
        (3, packed(truths.iter().map(|&truth| (truth.into(), 1)))),
        (4, packed(kept.iter().flat_map(|&(x, truth)| [(x as u64, 64), (truth.into(), 1)]))),
    ];
    for (result, wanted) in stored {
        let register = bare.json["results"][result]["register"].as_u64().unwrap();
        let number = packer.result_registers().iter().position(|&offset| offset == register);
        let addresses = (registers[number.unwrap()]..).take(wanted.len());
        let found: Vec<_> = addresses.map(|address| bare.logical_byte(address)).collect();
        assert_eq!(found, wanted, "result {result}");
    }
    Ok(())
}
