//! From IR to text, one operation a line.

use super::sinks::sink_name;
use super::{INFIX, VERSION};
use crate::analysis::can_fail;
use crate::ir::{
    Check, Constant, Def, Function, Op, OpKind, RegionId, ScalarOp, ScalarType, Sink, ValueId,
};

/// The text, with the source line of each operation that can fail.
pub fn print(function: &Function) -> String {
    Printer::run(function, true, &[])
}

pub fn print_without_sites(function: &Function) -> String {
    Printer::run(function, false, &[])
}

/// As [`print()`], with distinct `names` for the parameters, which [`can_name_parameter`] allows.
pub fn print_with_names(function: &Function, names: &[String]) -> String {
    Printer::run(function, true, names)
}

/// Whether `name` parses wherever an array or a scalar stands, and is none that the printer gives.
pub fn can_name_parameter(name: &str) -> bool {
    let is_numbered = name.strip_prefix(['a', 'i', 'v']).is_some_and(|n| n.parse::<u32>().is_ok());
    let text = format!("nikola 1 fn({name}: f32[]) {{ v1 = {name}[0] return {name} }}");
    !is_numbered && super::parse_with_names(&text, "").is_ok_and(|(_, names)| names == [name])
}

struct Printer<'f> {
    function: &'f Function,
    with_sites: bool,
    /// Those of the first values, which are the parameters.
    names: &'f [String],
    /// Values are numbered as they appear, so equal programs print alike.
    numbers: Vec<u32>,
    next_number: u32,
    depth: usize,
    text: String,
}

/// A constant, with its type unless that is the default or `is_implied`.
fn literal(constant: Constant, is_implied: bool) -> String {
    let digits = constant.to_string().to_lowercase();
    match constant.ty() {
        ScalarType::Bool | ScalarType::I64 | ScalarType::F64 => digits,
        _ if is_implied => digits,
        ty => format!("{digits}_{ty}"),
    }
}

impl Printer<'_> {
    fn run(function: &Function, with_sites: bool, names: &[String]) -> String {
        let numbers = vec![0; function.value_count()];
        let text = format!("nikola {VERSION}\n\n");
        let mut printer =
            Printer { function, with_sites, names, numbers, next_number: 0, depth: 0, text };
        let declare =
            |&param: &ValueId| format!("{}: {}", printer.define(param), function.ty(param));
        let params: Vec<_> = function.body().params.iter().map(declare).collect();
        printer.text += &format!("fn({}) ", params.join(", "));
        printer.block(Function::BODY, "return");
        printer.text + "\n"
    }

    fn define(&mut self, value: ValueId) -> String {
        self.numbers[value.index()] = self.next_number;
        self.next_number += 1;
        self.value(value)
    }

    fn define_all(&mut self, values: impl IntoIterator<Item = ValueId>) -> String {
        values.into_iter().map(|value| self.define(value)).collect::<Vec<_>>().join(", ")
    }

    fn value(&self, value: ValueId) -> String {
        let number = self.numbers[value.index()];
        match self.function.def(value) {
            Def::Constant(constant) => literal(constant, false),
            _ if (number as usize) < self.names.len() => self.names[number as usize].clone(),
            Def::Index { .. } => format!("i{number}"),
            _ if self.function.ty(value).is_array() => format!("a{number}"),
            _ => format!("v{number}"),
        }
    }

    fn list(&self, values: &[ValueId]) -> String {
        values.iter().map(|&value| self.value(value)).collect::<Vec<_>>().join(", ")
    }

    fn new_line(&mut self) {
        self.text.push('\n');
        self.text.extend(std::iter::repeat_n("  ", self.depth));
    }

    fn block(&mut self, region: RegionId, keyword: &str) {
        let function = self.function;
        self.text.push('{');
        self.depth += 1;
        for &op in &function[region].ops {
            self.new_line();
            self.statement(&function[op]);
        }
        self.new_line();
        self.text += format!("{keyword} {}", self.list(&function[region].yields)).trim_end();
        self.depth -= 1;
        self.new_line();
        self.text.push('}');
    }

    fn statement(&mut self, op: &Op) {
        if op.results().len() > 0 {
            let results = self.define_all(op.results());
            self.text += &format!("{results} = ");
        }
        let operands = &op.operands[..];
        match &op.kind {
            OpKind::Scalar(scalar) => self.text += &self.scalar(*scalar, operands),
            OpKind::Extent(axis) => {
                self.text += &format!("extent({}, {axis})", self.value(operands[0]))
            }
            OpKind::Load => {
                self.text += &format!("{}[{}]", self.value(operands[0]), self.list(&operands[1..]))
            }
            OpKind::Require(check) => {
                self.text += &format!(
                    "require({}) {}",
                    self.list(&operands[..2]),
                    self.check(check, &operands[2..])
                );
            }
            OpKind::If => {
                self.text += &format!("if {} ", self.value(operands[0]));
                self.block(op.regions[0], "yield");
                self.text += " else ";
                self.block(op.regions[1], "yield");
            }
            OpKind::Reshape | OpKind::Sort { .. } => {
                self.text += &format!("{}({})", op.kind.name(), self.list(operands))
            }
            OpKind::Data(data) => {
                let elements: Vec<_> =
                    data.elements().map(|element| literal(element, true)).collect();
                self.text += &format!("data({})[{}]", data.ty(), elements.join(", "));
            }
            OpKind::Print(label) => {
                self.text += &format!("print({}, {label:?})", self.value(operands[0]))
            }
            OpKind::For | OpKind::While => self.repeat(op),
            OpKind::Sweep { .. } => self.sweep(op),
        }
        if self.with_sites && (can_fail(self.function, op) || matches!(op.kind, OpKind::Print(_))) {
            let site = self.function.sites.get(op.site);
            self.text += &format!(" @ {:?}:{}:{}", site.file, site.line, site.column);
        }
    }

    fn scalar(&self, op: ScalarOp, operands: &[ValueId]) -> String {
        let alike = if op == ScalarOp::Select { &operands[1..] } else { operands };
        let is_implied = alike.iter().any(|&operand| self.function.as_constant(operand).is_none());
        let spell = |&operand: &ValueId| match self.function.as_constant(operand) {
            Some(constant) => literal(constant, is_implied),
            None => self.value(operand),
        };
        let operands: Vec<_> = operands.iter().map(spell).collect();
        match (op, INFIX.iter().find(|entry| entry.1 == op)) {
            (_, Some((symbol, ..))) => format!("{} {symbol} {}", operands[0], operands[1]),
            (ScalarOp::Cast(to), _) => format!("{} as {to}", operands[0]),
            (ScalarOp::Bitcast(to), _) => format!("bitcast({}, {to})", operands[0]),
            _ => format!("{}({})", op.name(), operands.join(", ")),
        }
    }

    fn check(&self, check: &Check, details: &[ValueId]) -> String {
        let head = format!("{}({})", check.name(), self.list(details));
        match check {
            Check::Index { axis: Some(axis) } => format!("{head} axis {axis}"),
            Check::Broadcast { rank } => format!("{head} rank {rank}"),
            Check::Assert(message) => format!("assert({message:?})"),
            _ => head,
        }
    }

    /// `param in extent` or `param = init`, for each pair.
    fn bindings(&mut self, params: &[ValueId], link: &str, values: &[ValueId]) -> String {
        let bind =
            |(&param, &value)| format!("{} {link} {}", self.define(param), self.value(value));
        params.iter().zip(values).map(bind).collect::<Vec<_>>().join(", ")
    }

    fn repeat(&mut self, op: &Op) {
        let function = self.function;
        let (params, skip) = (&function[op.regions[0]].params, op.extents().len());
        let range = self.bindings(&params[..skip], "in", op.extents());
        let state = self.bindings(&params[skip..], "=", &op.operands[skip..]);
        self.text += &match op.kind {
            OpKind::For if state.is_empty() => format!("for {range} "),
            OpKind::For => format!("for {range} with {state} "),
            _ => format!("while {state} "),
        };
        self.block(op.regions[0], "yield");
        if let Some(&body) = op.regions.get(1) {
            // The test and the body see the state under the same names.
            for (param, twin) in function[body].params.iter().zip(params) {
                self.numbers[param.index()] = self.numbers[twin.index()];
            }
            self.text += " do ";
            self.block(body, "yield");
        }
    }

    fn sweep(&mut self, op: &Op) {
        let function = self.function;
        let ranges = self.bindings(&function[op.regions[0]].params, "in", op.extents());
        self.text += &format!("sweep {ranges} ");
        self.block(op.regions[0], "yield");
        for (number, layout) in op.sinks().enumerate() {
            self.text += if number == 0 { " -> " } else { ", " };
            self.text += sink_name(layout.sink);
            match layout.sink {
                Sink::Store | Sink::Compact { fields: 1 } => {}
                Sink::Compact { fields } => self.text += &format!("({fields})"),
                _ => self.text += &format!("({})", self.list(&op.operands[layout.operands])),
            }
            for &operator in &op.regions[layout.regions] {
                self.text.push(' ');
                self.operator(operator);
            }
        }
    }

    fn operator(&mut self, operator: RegionId) {
        let function = self.function;
        // One that can fail is written out, so that it keeps its site.
        match function.plain_operator(operator).filter(|op| op.commutes()) {
            Some(op) => self.text += op.name(),
            None => {
                let params = self.define_all(function[operator].params.iter().copied());
                self.text += &format!("|{params}| ");
                self.block(operator, "yield");
            }
        }
    }
}
