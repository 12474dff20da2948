//! The AXI4-Lite registers and the interrupt.

use crate::client::Request;
use crate::rig::{READERS, Rig, USUAL, WRITERS};
use nikola_rtl::card::Card;
use nikola_rtl::card::shell::Registers;

const ALL: u8 = 0xF;

fn registers() -> Registers {
    Registers::new(USUAL.card(), 2, 2)
}

/// Writes the start bit, and counts the pulses that follow.
fn start(rig: &mut Rig) -> usize {
    rig.host.write(Registers::CONTROL, Registers::START, ALL);
    let mut pulses = 0;
    while rig.host.answer().is_none() {
        rig.step();
        pulses += usize::from(rig.core.is_high(rig.pins.start));
    }
    pulses
}

fn finish(rig: &mut Rig) {
    rig.core.set_bit(rig.pins.done, true);
    rig.step();
    rig.core.set_bit(rig.pins.done, false);
    rig.wait(2);
}

#[test]
fn bases_come_first_then_arguments_then_results() {
    let registers = registers();
    let offsets =
        [registers.base(0), registers.base(3), registers.argument(0), registers.result(1)];
    assert_eq!(offsets, [0x10, 0x28, 0x30, 0x48]);
    Registers::new(&Card::new(), 8000, 185).check().unwrap();
    let error = Registers::new(&Card::new(), 8000, 186).check().unwrap_err();
    assert!(error.message().contains("has 8185 registers"), "{error}");
}

#[test]
#[ignore = "needs Verilator"]
fn a_job_goes_from_idle_to_done_and_holds_its_arguments() {
    let (mut rig, registers) = (Rig::new(USUAL, Some(1)), registers());
    assert_eq!(rig.read_register(Registers::CONTROL), Registers::IDLE);
    rig.write_register(registers.argument(0) + 4, 0x1122_3344, ALL);
    rig.write_register(registers.argument(0) + 4, 0xAABB_CCDD, 0b0101);
    rig.write_register(Registers::CONTROL, Registers::START, 0b1110);
    assert_eq!(rig.read_register(Registers::CONTROL), Registers::IDLE);

    assert_eq!((start(&mut rig), start(&mut rig)), (1, 0));
    assert_eq!(rig.read_register(Registers::CONTROL), Registers::START);
    rig.write_register(registers.argument(0) + 4, 7, ALL);
    finish(&mut rig);
    for offset in [registers.argument(0), registers.result(1)] {
        assert_eq!([offset, offset + 4].map(|at| rig.read_register(at)), [0, 0x11BB_33DD]);
    }
    let ended = Registers::DONE | Registers::IDLE | Registers::READY;
    assert_eq!([0; 2].map(|_| rig.read_register(Registers::CONTROL)), [ended, Registers::IDLE]);
    assert_eq!(rig.read_register(0x8000 + registers.argument(0) + 4), 0);
}

#[test]
#[ignore = "needs Verilator"]
fn the_interrupt_needs_both_enables_and_stays_until_it_is_toggled() {
    let mut rig = Rig::new(USUAL, Some(2));
    for (global, causes) in [(0, 0), (1, 0), (0, 1), (1, 1), (1, 2), (1, 3)] {
        rig.write_register(Registers::GLOBAL_INTERRUPT_ENABLE, global, ALL);
        rig.write_register(Registers::INTERRUPT_ENABLE, causes, ALL);
        start(&mut rig);
        assert!(!rig.core.is_high(rig.pins.interrupt));
        finish(&mut rig);
        assert_eq!([4, 8, 12].map(|offset| rig.read_register(offset)), [global, causes, causes]);
        assert_eq!(rig.core.is_high(rig.pins.interrupt), global * causes > 0);
        rig.write_register(Registers::INTERRUPT_STATUS, causes, ALL);
        assert_eq!(rig.read_register(Registers::INTERRUPT_STATUS), 0);
    }
}

#[test]
#[ignore = "needs Verilator"]
fn a_bad_response_is_held_until_the_next_start() {
    let mut rig = Rig::new(USUAL, Some(3));
    rig.channels.spoil(2, USUAL.weight_lines() + 5);
    let write = |line| (WRITERS[0], Request::Write { line, data: vec![0; 64], mask: 1 });
    let read = |line| (READERS[0], Request::Read { line, count: 4 });
    for ((client, request), is_bad) in
        [(read(1027), true), (read(1030), false), (write(1029), true), (write(1028), false)]
    {
        start(&mut rig);
        rig.clients[client].script.push_back(request);
        rig.run();
        rig.flush();
        finish(&mut rig);
        assert_eq!(rig.core.is_high(rig.pins.bus_error), is_bad);
    }
}
