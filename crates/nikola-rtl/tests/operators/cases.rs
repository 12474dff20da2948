//! The operators under test, each with its source of operands and the host's answer.

use crate::inputs::{F32, F64, Format, Random, ones};
use nikola_core::ir::{ScalarOp, ScalarType};
use nikola_rtl::operators::{Operator, divide, int_to_float, on_floats};

type Operands = [u64; 3];

pub struct Case {
    pub name: String,
    pub operator: Operator,
    pub operand_bits: Vec<u32>,
    pub result_bits: u32,
    /// The result's format, if it is a float.
    format: Option<Format>,
    draw: Box<dyn Fn(&mut Random) -> Operands + Sync>,
    /// `None` where any result will do.
    expect: Box<dyn Fn(Operands) -> Option<u128> + Sync>,
}

impl Case {
    pub fn latency(&self) -> usize {
        self.operator.latency as usize
    }

    pub fn draw(&self, random: &mut Random) -> Operands {
        (self.draw)(random)
    }

    pub fn check(&self, operands: Operands, y: u128) {
        let Some(expected) = (self.expect)(operands) else { return };
        let is_nan = |bits| self.format.is_some_and(|format| format.value(bits as u64).is_nan());
        assert!(
            y == expected || is_nan(y) && is_nan(expected),
            "{} of {:#x?} gave {y:#x}, not {expected:#x}",
            self.name,
            &operands[..self.operand_bits.len()],
        );
    }
}

pub fn all() -> Vec<Case> {
    use ScalarOp::{Add, Ceil, Div, Floor, Mul, MulAdd, RoundEven, Sqrt, Trunc};
    let mut cases = Vec::new();
    for format in [F32, F64] {
        let ops = [Add, Mul, MulAdd, Div, Sqrt, Floor, Ceil, Trunc, RoundEven];
        cases.extend(ops.map(|op| arithmetic(op, format)));
        let ints = ScalarType::ALL.into_iter().filter(|ty| ty.is_int());
        cases.extend(ints.map(|to| to_int(format, to)));
        // The extremes, the usual widths, and the first width that must round.
        let inexact = if format.ty == ScalarType::F32 { 25 } else { 54 };
        let widths = [(1, false), (1, true), (13, true), (inexact, false), (32, true)];
        for (bits, is_signed) in widths.into_iter().chain([(64, false), (64, true)]) {
            cases.push(from_int(bits, is_signed, format));
        }
    }
    cases.extend([to_float(F32, F64), to_float(F64, F32)]);
    cases
        .extend([(1, 1), (1, 9), (9, 1), (7, 19), (32, 11), (64, 64)].map(|(a, b)| division(a, b)));
    cases
}

/// The operators that take a width, at each one.
pub fn at_every_width() -> Vec<Case> {
    let at = |bits| {
        let is_odd = bits % 2 == 1;
        [from_int(bits, is_odd, F32), from_int(bits, !is_odd, F64), division(bits, 65 - bits)]
    };
    (1..=64).flat_map(at).collect()
}

fn arithmetic(op: ScalarOp, format: Format) -> Case {
    macro_rules! on_host {
        ($float:ty) => {
            Box::new(move |[a, b, c]| {
                let float = |bits: u64| <$float>::from_bits(bits as _);
                let y = match op {
                    ScalarOp::Add => float(a) + float(b),
                    ScalarOp::Mul => float(a) * float(b),
                    ScalarOp::MulAdd => float(a).mul_add(float(b), float(c)),
                    ScalarOp::Div => float(a) / float(b),
                    ScalarOp::Sqrt => float(a).sqrt(),
                    ScalarOp::Floor => float(a).floor(),
                    ScalarOp::Ceil => float(a).ceil(),
                    ScalarOp::Trunc => float(a).trunc(),
                    ScalarOp::RoundEven => float(a).round_ties_even(),
                    _ => unreachable!("{op:?}"),
                };
                Some(y.to_bits().into())
            })
        };
    }
    let (arity, draw): (_, fn(Format, &mut Random) -> Operands) = match op {
        ScalarOp::Add => (2, Format::addends),
        ScalarOp::Mul => (2, Format::factors),
        ScalarOp::MulAdd => (3, Format::factors_and_addend),
        ScalarOp::Div => (2, Format::ratio),
        ScalarOp::Sqrt => (1, Format::radicand),
        _ => (1, |format, random| format.near_integers(random, format.ty.bits())),
    };
    Case {
        name: format!("{} {op:?}", format.ty),
        operator: on_floats(op, format.ty),
        operand_bits: vec![format.ty.bits(); arity],
        result_bits: format.ty.bits(),
        format: Some(format),
        draw: Box::new(move |random| draw(format, random)),
        expect: if format.ty == ScalarType::F32 { on_host!(f32) } else { on_host!(f64) },
    }
}

fn to_int(from: Format, to: ScalarType) -> Case {
    let (least, greatest) = to.range();
    Case {
        name: format!("{} as {to}", from.ty),
        operator: on_floats(ScalarOp::Cast(to), from.ty),
        operand_bits: vec![from.ty.bits()],
        result_bits: to.bits(),
        format: None,
        draw: Box::new(move |random| from.near_integers(random, to.bits())),
        expect: Box::new(move |[a, ..]| {
            let y = (from.value(a) as i128).clamp(least, greatest);
            Some((y as u64 & ones(to.bits())).into())
        }),
    }
}

fn to_float(from: Format, to: Format) -> Case {
    Case {
        name: format!("{} as {}", from.ty, to.ty),
        operator: on_floats(ScalarOp::Cast(to.ty), from.ty),
        operand_bits: vec![from.ty.bits()],
        result_bits: to.ty.bits(),
        format: Some(to),
        draw: Box::new(move |random| from.near_edges_of(random, F32)),
        expect: Box::new(move |[a, ..]| Some(to.nearest(from.value(a)).into())),
    }
}

fn from_int(bits: u32, is_signed: bool, to: Format) -> Case {
    Case {
        name: format!("{}{bits} as {}", if is_signed { 'i' } else { 'u' }, to.ty),
        operator: int_to_float(bits, is_signed, to.ty),
        operand_bits: vec![bits],
        result_bits: to.ty.bits(),
        format: Some(to),
        draw: Box::new(move |random| [random.integer(bits), 0, 0]),
        expect: Box::new(move |[a, ..]| {
            let is_negative = is_signed && a >> (bits - 1) == 1;
            let value = i128::from(a) - (i128::from(is_negative) << bits);
            Some(match to.ty {
                ScalarType::F32 => (value as f32).to_bits().into(),
                _ => (value as f64).to_bits().into(),
            })
        }),
    }
}

fn division(dividend_bits: u32, divisor_bits: u32) -> Case {
    Case {
        name: format!("u{dividend_bits} / u{divisor_bits}"),
        operator: divide(dividend_bits, divisor_bits),
        operand_bits: vec![dividend_bits, divisor_bits],
        result_bits: dividend_bits + divisor_bits,
        format: None,
        draw: Box::new(move |random| {
            [random.integer(dividend_bits), random.integer(divisor_bits), 0]
        }),
        expect: Box::new(move |[a, b, _]| {
            (b != 0).then(|| u128::from(a % b) << dividend_bits | u128::from(a / b))
        }),
    }
}
