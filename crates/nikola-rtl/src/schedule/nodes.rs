//! The logic of each node, and the registers that delay it.

use super::Writer;
use crate::graph::{Node, NodeId, Op, SegmentId};
use crate::netlist::{Instance, Logic};
use crate::parts::DELAY;
use std::collections::BTreeSet;

/// The clock from which a steady node comes from a register.
pub fn settled_at(node: &Node) -> u32 {
    node.clock + u32::from(node.arrival > 0)
}

impl Writer<'_> {
    fn argument(&self, node: &Node, number: usize) -> Logic {
        let arg = node.args[number];
        self.values[&(arg, self.clock_for(arg, node.segment, node.start))].clone()
    }

    pub(super) fn node(&mut self, id: NodeId, enable: &Logic, needs: &BTreeSet<u32>) {
        let (mut value, mut clock) = (self.logic(id, enable), self.graph[id].clock);
        self.values.insert((id, clock), value.clone());
        for &next in needs.range(clock + 1..) {
            value = self.delay(value, next - clock, enable);
            clock = next;
            self.values.insert((id, clock), value.clone());
        }
    }

    fn delay(&mut self, value: Logic, clocks: u32, enable: &Logic) -> Logic {
        if clocks == 1 {
            return self.netlist.register("r", enable, value);
        }
        let late = self.netlist.wire("late", value.width());
        self.netlist.instance(Instance {
            module: &DELAY,
            parameters: vec![("WIDTH", value.width()), ("DEPTH", clocks)],
            inputs: vec![
                ("clk", self.clock.clone()),
                ("clear", self.clear.clone()),
                ("enable", enable.clone()),
                ("a", value),
            ],
            outputs: vec![("y", late.clone())],
        });
        late
    }

    fn logic(&mut self, id: NodeId, enable: &Logic) -> Logic {
        let (graph, node) = (self.graph, &self.graph[id]);
        let (width, range) = (node.range.bits(), |number: usize| graph[node.args[number]].range);
        let wide =
            |number, width| self.argument(node, number).resize(width, range(number).is_signed());
        let signed_if =
            |is_signed, value| if is_signed { Logic::Signed(Box::new(value)) } else { value };
        let infix = |symbol| wide(0, width).infix(symbol, wide(1, width));
        let (role, value) = match &node.op {
            Op::Constant => return Logic::number(node.range.0, width),
            Op::Input | Op::Carried => return self.values[&(id, 0)].clone(),
            Op::Narrow => return wide(0, width),
            &Op::Shift(by @ 0..) => {
                return Logic::join([Logic::number(0, by as u32), wide(0, width - by as u32)]);
            }
            &Op::Shift(by) => {
                return wide(0, width + by.unsigned_abs()).slice(by.unsigned_abs(), width);
            }
            Op::Held => return self.netlist.blank_register("held", width),
            &Op::Read(memory, bits) => {
                let word = self.netlist.word(memory, wide(0, bits));
                return self.netlist.register("word", enable, word).slice(0, width);
            }
            Op::Operator(operator, widths) => {
                let operands = ["a", "b", "c"].into_iter().zip(widths).enumerate();
                let mut inputs = vec![("clk", self.clock.clone()), ("enable", enable.clone())];
                inputs.extend(operands.map(|(number, (name, &width))| (name, wide(number, width))));
                let y = self
                    .netlist
                    .wire(operator.module.name.rsplit('_').next().unwrap_or("y"), width);
                let (module, parameters) = (operator.module, operator.parameters.clone());
                self.netlist.instance(Instance {
                    module,
                    parameters,
                    inputs,
                    outputs: vec![("y", y.clone())],
                });
                return y;
            }
            Op::Add => ("sum", infix("+")),
            Op::Sub => ("difference", infix("-")),
            Op::Bitwise(symbol) => ("bits", infix(symbol)),
            Op::Mul => (
                "product",
                signed_if(true, wide(0, width)).infix("*", signed_if(true, wide(1, width))),
            ),
            Op::Less | Op::Equal => {
                let both = range(0).or(range(1));
                let sides = [0, 1].map(|side| signed_if(both.is_signed(), wide(side, both.bits())));
                (
                    "holds",
                    Logic::Compare(if node.op == Op::Less { "<" } else { "==" }, Box::new(sides)),
                )
            }
            Op::Choose => ("chosen", self.argument(node, 0).choose(wide(1, width), wide(2, width))),
            Op::ShiftUpBy => ("shifted", wide(0, width).infix("<<", self.argument(node, 1))),
            Op::ShiftDownBy => (
                "shifted",
                signed_if(node.range.is_signed(), wide(0, width))
                    .infix(">>>", self.argument(node, 1)),
            ),
        };
        self.netlist.name(role, value)
    }

    /// Sets the registers that keep a value from beat to beat. `valids` has a bit for each clock.
    pub(super) fn held_registers(&mut self, segment: SegmentId, valids: &Logic, advance: &Logic) {
        let (graph, schedule) = (self.graph, self.schedule);
        for id in schedule
            .live(graph)
            .filter(|&id| graph[id].segment == segment && graph[id].op == Op::Held)
        {
            let node = &graph[id];
            let enable = advance.clone() & valids.slice(node.start, 1) & self.argument(node, 1);
            self.netlist.clock(&self.values[&(id, node.clock)], &enable, self.argument(node, 0));
        }
    }
}
