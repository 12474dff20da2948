//! Writes a netlist as Verilog. Each wire is declared just before it is first named.

use super::{Instance, Item, Kind, Logic, Netlist, Wire, WireId};
use crate::ports::INTERRUPT;
use nikola_core::kernel::comment_text;
use std::fmt::{self, Display, Formatter};

struct Shown<'n>(&'n Netlist, &'n Logic);

impl Shown<'_> {
    fn operand(&self, f: &mut Formatter, logic: &Logic) -> fmt::Result {
        match logic {
            Logic::Infix(..) | Logic::Compare(..) | Logic::Choose(_) => {
                write!(f, "({})", Shown(self.0, logic))
            }
            _ => Shown(self.0, logic).fmt(f),
        }
    }
}

impl Display for Shown<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Self(netlist, logic) = *self;
        match logic {
            &Logic::Bits { wire, low, width } => match &netlist.wires[wire.index()] {
                Wire { name, width: whole, .. } if width == *whole => f.write_str(name),
                Wire { name, .. } if width == 1 => write!(f, "{name}[{low}]"),
                Wire { name, .. } => write!(f, "{name}[{}:{low}]", low + width - 1),
            },
            Logic::Number { value: value @ ..0x10000, width } => write!(f, "{width}'d{value}"),
            Logic::Number { value, width } => write!(f, "{width}'h{value:x}"),
            Logic::Join(parts) => {
                // Verilator refuses a line of very many tokens.
                let gap = |k: usize| {
                    if k == 0 {
                        "{"
                    } else if k.is_multiple_of(8) {
                        ",\n      "
                    } else {
                        ", "
                    }
                };
                let mut parts = parts.iter().rev().enumerate();
                parts.try_for_each(|(k, part)| write!(f, "{}{}", gap(k), Shown(netlist, part)))?;
                f.write_str("}")
            }
            Logic::Repeat(1, bit) => Shown(netlist, bit).fmt(f),
            Logic::Repeat(count, bit) => write!(f, "{{{count}{{{}}}}}", Shown(netlist, bit)),
            Logic::Not(inner) => f.write_str("!").and_then(|()| self.operand(f, inner)),
            Logic::Infix(symbol, pair) | Logic::Compare(symbol, pair) => {
                match &pair[0] {
                    Logic::Infix(same, _) if same == symbol => Shown(netlist, &pair[0]).fmt(f)?,
                    left => self.operand(f, left)?,
                }
                write!(f, " {symbol} ").and_then(|()| self.operand(f, &pair[1]))
            }
            Logic::Choose(parts) => {
                let mut parts = parts.iter().zip([" ? ", " : ", ""]);
                parts.try_for_each(|(part, after)| {
                    self.operand(f, part).and_then(|()| f.write_str(after))
                })
            }
            Logic::Signed(inner) => write!(f, "$signed({})", Shown(netlist, inner)),
            Logic::Word { memory, address, .. } => {
                write!(f, "{}[{}]", netlist.wires[memory.index()].name, Shown(netlist, address))
            }
        }
    }
}

impl Display for Wire {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        if self.name == INTERRUPT {
            f.write_str("/* verilator lint_off SYMRSVDWORD */ ")?;
        }
        f.write_str(match self.kind {
            Kind::Input => "input ",
            Kind::Output => "output ",
            Kind::Net => "wire ",
            Kind::Register | Kind::Memory(_) => "reg ",
        })?;
        if self.width > 1 {
            write!(f, "[{}:0] ", self.width - 1)?;
        }
        f.write_str(&self.name)?;
        if let Kind::Memory(words) = self.kind { write!(f, "[0:{}]", words - 1) } else { Ok(()) }
    }
}

impl Item {
    /// What it drives, and what it reads.
    fn sides(&self) -> (Vec<&Logic>, Vec<&Logic>) {
        match self {
            Self::Comment(_) | Self::Contents(..) => Default::default(),
            Self::Assign(wire, value) => (vec![wire], vec![value]),
            Self::Clocked { target: target @ Logic::Word { .. }, enable, value } => {
                (vec![], vec![target, enable, value])
            }
            Self::Clocked { target, enable, value } => (vec![target], vec![enable, value]),
            Self::Instance(instance) => instance.sides(),
            Self::Named(instance) => instance.sides(),
        }
    }
}

impl<M, N: Display, V: Display> Instance<M, N, V> {
    fn sides(&self) -> (Vec<&Logic>, Vec<&Logic>) {
        let sides = [&self.outputs, &self.inputs];
        sides.map(|ports| ports.iter().map(|(_, logic)| logic).collect()).into()
    }

    fn print(
        &self,
        f: &mut Formatter,
        netlist: &Netlist,
        number: usize,
        name: &str,
    ) -> fmt::Result {
        let parameters: Vec<_> =
            self.parameters.iter().map(|(name, value)| format!(".{name}({value})")).collect();
        let parameters = if parameters.is_empty() {
            String::new()
        } else {
            format!(" #({})", parameters.join(", "))
        };
        let ports = |ports: &[(N, Logic)]| {
            let ports =
                ports.iter().map(|(name, logic)| format!(".{name}({})", Shown(netlist, logic)));
            ports.collect::<Vec<_>>().chunks(4).map(|line| line.join(", ")).collect::<Vec<_>>()
        };
        let lines = [ports(&self.inputs), ports(&self.outputs)].concat().join(",\n    ");
        let role = name.trim_start_matches("nk_");
        writeln!(f, "  {name}{parameters} u{number}_{role} (\n    {lines}\n  );")
    }
}

impl Netlist {
    /// The bits that nothing reads. Naming them tells a linter that this is meant.
    fn unread(&self) -> Vec<Logic> {
        let mut is_read: Vec<_> =
            self.wires.iter().map(|wire| vec![false; wire.width as usize]).collect();
        for logic in self.items.iter().flat_map(|item| item.sides().1) {
            logic.visit(&mut |wire, low, width| {
                is_read[wire.index()][low as usize..][..width as usize].fill(true)
            });
        }
        let mut unread = Vec::new();
        for (number, (wire, is_read)) in self.wires.iter().zip(is_read).enumerate() {
            let mut low = 0;
            for run in is_read.chunk_by(|a, b| a == b) {
                let width = run.len() as u32;
                if !run[0] && !matches!(wire.kind, Kind::Output | Kind::Memory(_)) {
                    unread.push(Logic::Bits { wire: WireId::new(number), low, width });
                }
                low += width;
            }
        }
        unread
    }

    fn print_item(&self, f: &mut Formatter, number: usize, item: &Item) -> fmt::Result {
        let show = |logic| Shown(self, logic);
        match item {
            Item::Comment(text) => writeln!(f, "\n  // {}", comment_text(text)),
            Item::Assign(wire, value) => writeln!(f, "  assign {} = {};", show(wire), show(value)),
            Item::Clocked { target, enable, value } => {
                let guard = if *enable == Logic::TRUE {
                    String::new()
                } else {
                    format!("if ({}) ", show(enable))
                };
                writeln!(f, "  always @(posedge aclk) {guard}{} <= {};", show(target), show(value))
            }
            Item::Contents(memory, words) => {
                let name = &self.wires[memory.index()].name;
                writeln!(f, "  initial begin")?;
                words
                    .iter()
                    .enumerate()
                    .try_for_each(|(k, word)| writeln!(f, "    {name}[{k}] = {};", show(word)))?;
                writeln!(f, "  end")
            }
            Item::Instance(instance) => instance.print(f, self, number, instance.module.name),
            Item::Named(instance) => instance.print(f, self, number, &instance.module),
        }
    }
}

/// The module, from just after its name.
impl Display for Netlist {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let mut is_declared: Vec<_> =
            self.wires.iter().map(|wire| matches!(wire.kind, Kind::Input | Kind::Output)).collect();
        let ports = self.wires.iter().zip(&is_declared).filter(|&(_, &is_port)| is_port);
        writeln!(
            f,
            " (\n  {}\n);",
            ports.map(|(port, _)| port.to_string()).collect::<Vec<_>>().join(",\n  ")
        )?;
        for (number, item) in self.items.iter().enumerate() {
            let (mut fresh, (driven, read)) = (Vec::new(), item.sides());
            let mut note = |wire: WireId, _, _| {
                fresh.extend(
                    (!std::mem::replace(&mut is_declared[wire.index()], true)).then_some(wire),
                )
            };
            read.iter().chain(&driven).for_each(|logic| logic.visit(&mut note));
            if let &Item::Contents(memory, _) = item {
                note(memory, 0, 0);
            }
            let own = match item {
                Item::Assign(Logic::Bits { wire, .. }, value) => {
                    fresh.pop_if(|last| last == wire).zip(Some(value))
                }
                _ => None,
            };
            fresh.iter().try_for_each(|wire| writeln!(f, "  {};", self.wires[wire.index()]))?;
            match own {
                Some((wire, value)) => {
                    writeln!(f, "  {} = {};", self.wires[wire.index()], Shown(self, value))?
                }
                None => self.print_item(f, number, item)?,
            }
        }
        let mut unread = self.unread();
        unread.retain(|bits| matches!(bits, Logic::Bits { wire, .. } if is_declared[wire.index()]));
        unread.push(Logic::FALSE);
        writeln!(f, "\n  wire unused = &{};\nendmodule", Shown(self, &Logic::Join(unread)))
    }
}
