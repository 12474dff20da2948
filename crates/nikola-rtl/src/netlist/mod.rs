//! One Verilog module, as a small syntax tree.

mod logic;
mod print;

pub use logic::{Logic, WireId};

use crate::module::Module;

#[derive(Default)]
pub struct Netlist {
    wires: Vec<Wire>,
    items: Vec<Item>,
}

struct Wire {
    name: String,
    width: u32,
    kind: Kind,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Input,
    Output,
    Net,
    Register,
    /// Of this many words.
    Memory(usize),
}

enum Item {
    Comment(String),
    Assign(Logic, Logic),
    /// `target` takes `value` at the clock's edge, if `enable`.
    Clocked {
        target: Logic,
        enable: Logic,
        value: Logic,
    },
    Contents(WireId, Vec<Logic>),
    Instance(Instance),
    Named(Named),
}

pub struct Instance<M = &'static Module, N = &'static str, V = u32> {
    pub module: M,
    pub parameters: Vec<(N, V)>,
    pub inputs: Vec<(N, Logic)>,
    pub outputs: Vec<(N, Logic)>,
}

/// An instance of a module that is not a fixed one: a generated core, or a user's own.
pub type Named = Instance<String, String, i32>;

impl Netlist {
    fn declare(&mut self, name: String, width: u32, kind: Kind) -> Logic {
        self.wires.push(Wire { name, width, kind });
        Logic::Bits { wire: WireId::new(self.wires.len() - 1), low: 0, width }
    }

    fn fresh(&mut self, role: &str, width: u32, kind: Kind) -> Logic {
        self.declare(format!("{role}_{}", self.wires.len()), width, kind)
    }

    pub fn input(&mut self, name: impl Into<String>, width: u32) -> Logic {
        self.declare(name.into(), width, Kind::Input)
    }

    pub fn output(&mut self, name: impl Into<String>, width: u32) -> Logic {
        self.declare(name.into(), width, Kind::Output)
    }

    /// A wire that something will drive.
    pub fn wire(&mut self, role: &str, width: u32) -> Logic {
        self.fresh(role, width, Kind::Net)
    }

    pub fn assign(&mut self, wire: &Logic, value: Logic) {
        assert_eq!(wire.width(), value.width());
        self.items.push(Item::Assign(wire.clone(), value));
    }

    /// A wire with this value.
    pub fn name(&mut self, role: &str, value: Logic) -> Logic {
        let wire = self.wire(role, value.width());
        self.assign(&wire, value);
        wire
    }

    /// The same, with no number after its name.
    pub fn name_exactly(&mut self, name: &str, value: Logic) -> Logic {
        let wire = self.declare(name.into(), value.width(), Kind::Net);
        self.assign(&wire, value);
        wire
    }

    pub fn register(&mut self, role: &str, enable: &Logic, value: Logic) -> Logic {
        let register = self.blank_register(role, value.width());
        self.clock(&register, enable, value);
        register
    }

    /// A register for `clock` to set.
    pub fn blank_register(&mut self, role: &str, width: u32) -> Logic {
        self.fresh(role, width, Kind::Register)
    }

    pub fn clock(&mut self, target: &Logic, enable: &Logic, value: Logic) {
        assert_eq!(target.width(), value.width());
        self.items.push(Item::Clocked { target: target.clone(), enable: enable.clone(), value });
    }

    pub fn memory(&mut self, role: &str, width: u32, words: usize) -> WireId {
        self.fresh(role, width, Kind::Memory(words));
        WireId::new(self.wires.len() - 1)
    }

    pub fn word(&self, memory: WireId, address: Logic) -> Logic {
        Logic::Word { memory, address: address.into(), width: self.wires[memory.index()].width }
    }

    pub fn fill(&mut self, memory: WireId, words: Vec<Logic>) {
        self.items.push(Item::Contents(memory, words));
    }

    pub fn instance(&mut self, instance: Instance) {
        self.items.push(Item::Instance(instance));
    }

    pub fn named(&mut self, instance: Named) {
        self.items.push(Item::Named(instance));
    }

    pub fn comment(&mut self, text: &str) {
        self.items.push(Item::Comment(text.into()));
    }

    pub fn instances(&self) -> impl Iterator<Item = &Instance> {
        self.items.iter().filter_map(|item| {
            if let Item::Instance(instance) = item { Some(instance) } else { None }
        })
    }

    /// The bits of its own registers, and of its own memories.
    pub fn stored_bits(&self) -> (u64, u64) {
        self.wires.iter().fold((0, 0), |(registers, memory), wire| match wire.kind {
            Kind::Register => (registers + u64::from(wire.width), memory),
            Kind::Memory(words) => (registers, memory + u64::from(wire.width) * words as u64),
            _ => (registers, memory),
        })
    }
}
