//! A layout as `layout.json`.

use super::{Constant, Layout, Record, VERSION};
use crate::card::shell::{self, Registers};
use crate::card::{Compaction, LINE_BYTES};
use crate::json::Json::{self, Number, Object, Truth};
use crate::kernel::Place;
use nikola_core::ir::Type;

fn numbers(numbers: &[u64]) -> Json {
    Json::list(numbers.iter().copied().map(Number))
}

fn value(name: String, ty: Type, register: u64) -> Vec<(&'static str, Json)> {
    vec![
        ("name", Json::text(name)),
        ("type", Json::text(ty.scalar)),
        ("rank", Json::count(ty.rank())),
        ("register", Number(register)),
    ]
}

fn record(record: &Record) -> Json {
    let fields = record.results.clone().zip(&record.fields).map(|(result, (_, bits))| {
        Object(vec![
            ("result", Json::count(result)),
            ("first_bit", Number(bits.start)),
            ("bits", Number(bits.end - bits.start)),
        ])
    });
    Object(vec![("bits", Number(record.bits())), ("fields", Json::list(fields))])
}

impl Layout {
    pub fn to_json(&self) -> String {
        format!("{}\n", self.json())
    }

    pub(super) fn json(&self) -> Json {
        let (card, named) = (self.map.card(), self.named_registers());
        let arguments = self.arguments.iter().enumerate().map(|(number, parameter)| {
            let mut fields = value(format!("arg{number}"), parameter.ty, named.arguments[number]);
            fields.push(("is_overwritten", Truth(parameter.is_overwritten)));
            Object(fields)
        });
        let results = self.results.iter().enumerate().map(|(number, &ty)| {
            Object(value(format!("result{number}"), ty, named.results[number]))
        });
        let images = self.image_sizes().into_iter().enumerate().map(|(channel, bytes)| {
            Object(vec![("file", Json::text(self.image_file(channel))), ("bytes", Number(bytes))])
        });
        let constants = self.placed_constants();
        let faults = self.faults.iter().enumerate();
        Object(vec![
            ("version", Number(VERSION)),
            ("top", Json::text(&self.top)),
            ("files", Json::list(self.verilog_files().map(Json::text))),
            ("header", Json::text(self.header_file())),
            ("lanes", Json::count(self.lanes)),
            ("card", self.card_json()),
            ("map", self.map_json()),
            ("buses", buses(card.channels())),
            ("registers", self.registers_json()),
            ("images", Json::list(images)),
            ("constants", Json::list(constants.map(|each| self.constant_json(each)))),
            ("compaction", self.compaction_json()),
            ("arguments", Json::list(arguments)),
            ("results", Json::list(results)),
            ("records", Json::list(self.records.iter().map(record))),
            ("faults", Json::list(faults.map(|(number, fault)| fault.to_json(number)))),
        ])
    }

    fn card_json(&self) -> Json {
        let card = self.map.card();
        Object(vec![
            ("channels", Json::count(card.channels())),
            ("beat_bytes", Json::count(card.beat_bytes())),
            ("granule_lines", Json::count(card.granule_lines())),
            ("channel_bytes", Number(card.channel_bytes())),
        ])
    }

    fn map_json(&self) -> Json {
        Object(vec![
            ("line_bytes", Number(LINE_BYTES)),
            ("granule_bytes", Number(self.map.granule_bytes())),
            ("weight_lines", Number(self.map.weight_lines())),
            ("first_free", Number(self.room().start)),
            ("capacity", Number(self.room().end)),
        ])
    }

    fn registers_json(&self) -> Json {
        let named = self.named_registers();
        Object(vec![
            ("control", Number(Registers::CONTROL)),
            ("start_flag", Number(Registers::START.into())),
            ("done_flag", Number(Registers::DONE.into())),
            ("idle_flag", Number(Registers::IDLE.into())),
            ("global_interrupt_enable", Number(Registers::GLOBAL_INTERRUPT_ENABLE)),
            ("interrupt_enable", Number(Registers::INTERRUPT_ENABLE)),
            ("interrupt_status", Number(Registers::INTERRUPT_STATUS)),
            ("bases", numbers(&named.bases)),
            ("free", Number(named.free)),
            ("limit", Number(named.limit)),
            ("fault", Number(named.fault)),
            ("details", numbers(&named.details)),
            ("used", Number(named.used)),
        ])
    }

    fn constant_json(&self, (constant, flat, address): (&Constant, u64, u64)) -> Json {
        let mut fields = vec![
            ("type", Json::text(constant.ty)),
            ("shape", numbers(&constant.shape)),
            ("tile", numbers(&constant.tile())),
            ("bytes", Number(constant.bytes())),
            ("flat_address", Number(flat)),
            ("is_streamed", Truth(matches!(constant.place, Place::Streamed { .. }))),
        ];
        match constant.place {
            Place::Logical { .. } => fields.push(("address", Number(address))),
            Place::Streamed { first_line, by_columns } => fields.extend([
                ("first_line", Number(first_line)),
                ("lines", Number(self.map.card().weight_lines(constant.bytes()))),
                ("by_columns", Truth(by_columns)),
                ("entry", Number(address)),
            ]),
        }
        fields.extend(Json::site(&constant.site));
        Object(fields)
    }

    fn compaction_json(&self) -> Json {
        let cuts = self.compaction.cuts().iter().map(|cut| numbers(&[cut.start, cut.end]));
        Object(vec![
            ("cuts", Json::list(cuts)),
            ("entries", Number(self.compaction.entry(0))),
            ("entry_lines", Number(Compaction::ENTRY_LINES)),
            ("space_bytes", Number(self.compaction.space_bytes())),
        ])
    }
}

fn buses(channels: usize) -> Json {
    let master = |channel| Json::text(shell::master_prefix(channel).trim_end_matches('_'));
    Object(vec![
        ("clock", Json::text("ap_clk")),
        ("reset", Json::text("ap_rst_n")),
        ("interrupt", Json::text("interrupt")),
        ("control", Json::text(shell::CONTROL_PREFIX.trim_end_matches('_'))),
        ("channels", Json::list((0..channels).map(master))),
    ])
}
