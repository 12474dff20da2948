//! A layout as a C header.

use super::{Layout, VERSION};
use crate::card::LINE_BYTES;
use crate::card::shell::Registers;
use crate::fault::{Cause, Fault};
use crate::kernel::{BUS_ERROR, Place};
use nikola_core::export::string_literal;
use nikola_core::ir::{Check, Type};

struct Definitions {
    prefix: String,
    text: String,
}

impl Definitions {
    fn section(&mut self, title: &str) {
        self.text += &format!("\n/* {title} */\n");
    }

    fn add(&mut self, name: &str, value: u64) {
        self.text += &format!("#define {}_{name} UINT64_C({value})\n", self.prefix);
    }

    fn add_each(&mut self, stem: &str, values: &[u64]) {
        for (number, &value) in values.iter().enumerate() {
            self.add(&format!("{stem}{number}"), value);
        }
    }

    /// The registers of a flat argument or result.
    fn add_value(&mut self, name: &str, ty: Type, register: u64) {
        if !ty.is_array() {
            return self.add(&format!("{name}_REGISTER"), register);
        }
        self.add(&format!("{name}_ADDRESS_REGISTER"), register);
        let extents: Vec<_> = (1..=ty.rank() as u64).map(|axis| register + 8 * axis).collect();
        self.add_each(&format!("{name}_EXTENT_REGISTER"), &extents);
    }
}

fn fault_row(Fault { cause, details, site, .. }: &Fault) -> String {
    let message = match cause {
        Cause::Check(Check::Assert(message)) => string_literal(message),
        _ => "0".into(),
    };
    let (cause, file) = (cause.name(), string_literal(&site.file));
    format!("    {{\"{cause}\", {file}, {message}, {}, {}, {details}}},\n", site.line, site.column)
}

impl Layout {
    pub fn c_header(&self) -> String {
        let mut all = Definitions { prefix: self.top.to_ascii_uppercase(), text: String::new() };
        self.define_map(&mut all);
        self.define_constants(&mut all);
        self.define_registers(&mut all);
        // The faults hold users' text, so they go in last.
        include_str!("header.h.in")
            .replace("$name", &self.top)
            .replace("$NAME", &all.prefix)
            .replace("$definitions", all.text.trim_start())
            .replace("$faults", &self.faults.iter().map(fault_row).collect::<String>())
    }

    fn define_map(&self, all: &mut Definitions) {
        let card = self.map.card();
        all.add("LAYOUT_VERSION", VERSION);
        all.section("The card. Arrays may lie from FIRST_FREE up to CAPACITY.");
        all.add("CHANNELS", card.channels() as u64);
        all.add("CHANNEL_BYTES", card.channel_bytes());
        all.add("BEAT_BYTES", card.beat_bytes() as u64);
        all.add("LINE_BYTES", LINE_BYTES);
        all.add("GRANULE_BYTES", self.map.granule_bytes());
        all.add("WEIGHT_LINES", self.map.weight_lines());
        all.add("FIRST_FREE", self.room().start);
        all.add("CAPACITY", self.room().end);
        all.section("The image of each channel, which starts at its byte 0.");
        all.add_each("IMAGE_BYTES", &self.image_sizes());
    }

    fn define_constants(&self, all: &mut Definitions) {
        for (number, (constant, _, address)) in self.placed_constants().enumerate() {
            let name = |field: &str| format!("CONSTANT{number}_{field}");
            all.section(&format!("Constant {number}, of {}.", constant.ty));
            match constant.place {
                Place::Logical { .. } => all.add(&name("ADDRESS"), address),
                Place::Streamed { first_line, .. } => {
                    all.add(&name("FIRST_LINE"), first_line);
                    all.add(&name("ENTRY"), address);
                }
            }
            all.add(&name("BYTES"), constant.bytes());
            all.add_each(&name("EXTENT"), &constant.shape);
            all.add_each(&name("TILE"), &constant.tile());
        }
    }

    fn define_registers(&self, all: &mut Definitions) {
        let named = self.named_registers();
        all.section("The registers of 32 bits, and the flags of the first.");
        all.add("CONTROL_REGISTER", Registers::CONTROL);
        all.add("GLOBAL_INTERRUPT_ENABLE_REGISTER", Registers::GLOBAL_INTERRUPT_ENABLE);
        all.add("INTERRUPT_ENABLE_REGISTER", Registers::INTERRUPT_ENABLE);
        all.add("INTERRUPT_STATUS_REGISTER", Registers::INTERRUPT_STATUS);
        all.add("START_FLAG", Registers::START.into());
        all.add("DONE_FLAG", Registers::DONE.into());
        all.add("IDLE_FLAG", Registers::IDLE.into());
        all.section("The other registers have 64 bits, the low word first.");
        all.add_each("BASE_REGISTER", &named.bases);
        all.add("FREE_REGISTER", named.free);
        all.add("LIMIT_REGISTER", named.limit);
        all.add("FAULT_REGISTER", named.fault);
        all.add_each("DETAIL_REGISTER", &named.details);
        all.add("USED_REGISTER", named.used);
        all.add("BUS_ERROR", BUS_ERROR);
        for (number, (parameter, &register)) in
            self.arguments.iter().zip(&named.arguments).enumerate()
        {
            all.section(&format!("Argument {number}: {}.", parameter.ty));
            all.add_value(&format!("ARG{number}"), parameter.ty, register);
            if parameter.ty.is_array() {
                all.add(&format!("ARG{number}_IS_OVERWRITTEN"), parameter.is_overwritten.into());
            }
        }
        for (number, (&ty, &register)) in self.results.iter().zip(&named.results).enumerate() {
            all.section(&format!("Result {number}: {ty}."));
            all.add_value(&format!("RESULT{number}"), ty, register);
            if let Some(record) =
                self.records.iter().find(|record| record.results.contains(&number))
            {
                let bits = &record.fields[number - record.results.start].1;
                all.add(&format!("RESULT{number}_RECORD_BITS"), record.bits());
                all.add(&format!("RESULT{number}_FIRST_BIT"), bits.start);
                all.add(&format!("RESULT{number}_BITS"), bits.end - bits.start);
            }
        }
    }
}
