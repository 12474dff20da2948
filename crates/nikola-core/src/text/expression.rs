//! Parses expressions: infix operators, calls, loads and literals.

use super::INFIX;
use super::lexer::{Kind, Token};
use super::parser::Parser;
use crate::ir::{Check, Constant, Data, OpKind, ScalarOp, ScalarType, Type, ValueId, Values};
use nikola_lang::Result;

/// A parsed expression. A literal with no suffix waits for its neighbours to give it a type.
#[derive(Clone, Copy)]
pub enum Term<'t> {
    Value(ValueId),
    Literal { token: Token<'t>, is_negative: bool },
}

fn is_literal(token: Token) -> bool {
    token.kind == Kind::Number || ["inf", "nan"].contains(&split_suffix(token.text).0)
}

pub fn is_reserved(token: Token) -> bool {
    const KEYWORDS: [&str; 14] = [
        "fn", "if", "else", "for", "while", "do", "sweep", "in", "with", "as", "yield", "return",
        "true", "false",
    ];
    KEYWORDS.contains(&token.text) || is_literal(token)
}

/// The digits of a literal, and the type that it ends in.
fn split_suffix(text: &str) -> (&str, Option<ScalarType>) {
    let fits =
        |ty: &&ScalarType| **ty != ScalarType::Bool && !(ty.is_float() && text.starts_with("0x"));
    let split =
        |&ty: &ScalarType| Some((text.strip_suffix(ty.name())?.trim_end_matches('_'), Some(ty)));
    ScalarType::ALL.iter().filter(fits).find_map(split).unwrap_or((text, None))
}

fn integer(digits: &str) -> Option<i128> {
    digits
        .strip_prefix("0x")
        .map_or_else(|| digits.parse().ok(), |hex| i128::from_str_radix(hex, 16).ok())
}

/// The literal as a `ty`, if it is one exactly, or for a float, to the nearest finite one.
fn constant(digits: &str, is_negative: bool, ty: ScalarType) -> Option<Constant> {
    let sign = if is_negative { -1 } else { 1 };
    let value = match ty {
        ScalarType::Bool => return None,
        ScalarType::F32 => digits.parse::<f32>().ok()?.into(),
        ScalarType::F64 => digits.parse::<f64>().ok()?,
        _ => {
            let value = sign * integer(digits)?;
            return (ty.range().0..=ty.range().1)
                .contains(&value)
                .then(|| Constant::from_int(ty, value));
        }
    };
    (!value.is_infinite() || digits == "inf").then(|| Constant::from_float(ty, sign as f64 * value))
}

impl<'t> Parser<'t> {
    /// The value of `term`. A literal with no suffix takes the type `wanted`, or `i64` or `f64`.
    pub fn settle(&mut self, term: Term, wanted: Option<Type>) -> Result<ValueId> {
        let (token, is_negative) = match term {
            Term::Value(value) => return Ok(value),
            Term::Literal { token, is_negative } => (token, is_negative),
        };
        let (digits, suffix) = split_suffix(token.text);
        let digits = digits.replace('_', "");
        let default = if integer(&digits).is_some() { ScalarType::I64 } else { ScalarType::F64 };
        let ty = suffix.or(wanted.map(|ty| ty.scalar)).unwrap_or(default);
        let refuse = || self.lexer.error(token, format!("{token} is not a value of type {ty}"));
        let constant = constant(&digits, is_negative, ty).ok_or_else(refuse)?;
        Ok(self.out.function.constant(constant))
    }

    pub fn settle_all(&mut self, terms: &[Term], wanted: &[Type]) -> Result<Values> {
        terms
            .iter()
            .enumerate()
            .map(|(k, &term)| self.settle(term, wanted.get(k).copied()))
            .collect()
    }

    pub fn value(&mut self, wanted: Option<Type>) -> Result<ValueId> {
        let term = self.expression()?;
        self.settle(term, wanted)
    }

    /// Expressions between commas, up to but not including `close`.
    pub fn terms(&mut self, close: &str) -> Result<Vec<Term<'t>>> {
        let mut terms = Vec::new();
        while !self.lexer.is(close) {
            terms.push(self.expression()?);
            if !self.lexer.accept(",")? {
                break;
            }
        }
        Ok(terms)
    }

    pub fn enclosed(&mut self, open: &str, close: &str) -> Result<Vec<Term<'t>>> {
        self.lexer.expect(open)?;
        let terms = self.terms(close)?;
        self.lexer.expect(close)?;
        Ok(terms)
    }

    fn indices(&mut self, open: &str, close: &str) -> Result<Values> {
        self.enclosed(open, close)?
            .into_iter()
            .map(|term| self.settle(term, Some(Type::INDEX)))
            .collect()
    }

    pub fn expression(&mut self) -> Result<Term<'t>> {
        self.infix(0)
    }

    fn infix(&mut self, tighter_than: u8) -> Result<Term<'t>> {
        let mut left = self.unary()?;
        while self.lexer.is("as") {
            let (token, to) = (self.lexer.advance()?, self.scalar_type()?);
            left = self.scalar(ScalarOp::Cast(to), &[left], token)?;
        }
        while let Some(&(_, op, precedence)) =
            INFIX.iter().find(|entry| self.lexer.is(entry.0) && entry.2 > tighter_than)
        {
            let token = self.lexer.advance()?;
            let right = self.nested(|parser| parser.infix(precedence))?;
            left = self.scalar(op, &[left, right], token)?;
        }
        Ok(left)
    }

    fn unary(&mut self) -> Result<Term<'t>> {
        if !self.lexer.is("-") && !self.lexer.is("!") {
            return self.primary();
        }
        let token = self.lexer.advance()?;
        if token.text == "-" && is_literal(self.lexer.token) {
            return self.literal(true);
        }
        let operand = self.nested(Self::unary)?;
        self.scalar(
            if token.text == "-" { ScalarOp::Neg } else { ScalarOp::Not },
            &[operand],
            token,
        )
    }

    fn literal(&mut self, is_negative: bool) -> Result<Term<'t>> {
        let token = self.lexer.advance()?;
        let term = Term::Literal { token, is_negative };
        Ok(if split_suffix(token.text).1.is_some() {
            Term::Value(self.settle(term, None)?)
        } else {
            term
        })
    }

    fn primary(&mut self) -> Result<Term<'t>> {
        if is_literal(self.lexer.token) {
            return self.literal(false);
        }
        if self.lexer.is("true") || self.lexer.is("false") {
            let truth = Constant::bool(self.lexer.advance()?.text == "true");
            return Ok(Term::Value(self.out.function.constant(truth)));
        }
        if self.lexer.accept("(")? {
            let inner = self.nested(Self::expression)?;
            self.lexer.expect(")")?;
            return Ok(inner);
        }
        let name = self.name("a value")?;
        if self.lexer.is("(") {
            return self.nested(|parser| parser.call(name));
        }
        let value = self.look_up(name)?;
        if !self.lexer.is("[") {
            return Ok(Term::Value(value));
        }
        let at = self.nested(|parser| parser.indices("[", "]"))?;
        self.leaf(OpKind::Load, &[&[value], &at[..]].concat(), name)
    }

    fn call(&mut self, name: Token<'t>) -> Result<Term<'t>> {
        if let "extent" | "bitcast" | "print" = name.text {
            self.lexer.expect("(")?;
            let operand = self.value(None)?;
            self.lexer.expect(",")?;
            let kind = match name.text {
                "extent" => OpKind::Extent(self.lexer.whole_number("an axis")?),
                "print" => OpKind::Print(self.lexer.text("a label in quotes")?.into()),
                _ => OpKind::Scalar(ScalarOp::Bitcast(self.scalar_type()?)),
            };
            self.lexer.expect(")")?;
            return self.leaf(kind, &[operand], name);
        }
        if name.text == "data" {
            return self.data(name);
        }
        let operands = self.enclosed("(", ")")?;
        let kind = match (name.text, ScalarOp::named(name.text)) {
            (_, Some(op)) => return self.scalar(op, &operands, name),
            ("require", _) => return self.require(&operands, name),
            ("reshape", _) => OpKind::Reshape,
            ("sort" | "argsort", _) => OpKind::Sort { order: name.text == "argsort" },
            _ => return Err(self.lexer.error(name, format!("there is no operation {name}"))),
        };
        let operands = self.settle_all(&operands, &[])?;
        self.leaf(kind, &operands, name)
    }

    /// `data(type)[literals…]`
    fn data(&mut self, token: Token<'t>) -> Result<Term<'t>> {
        self.lexer.expect("(")?;
        let ty = self.scalar_type()?;
        self.lexer.expect(")")?;
        let mut elements = Vec::new();
        for term in self.enclosed("[", "]")? {
            let element = self.settle(term, Some(ty.into()))?;
            let constant =
                self.out.function.as_constant(element).filter(|constant| constant.ty() == ty);
            elements.push(
                constant
                    .ok_or_else(|| {
                        self.lexer
                            .error(token, format!("this data holds only literals of type {ty}"))
                    })?
                    .bits(),
            );
        }
        self.leaf(OpKind::Data(Data::new(ty, &elements).into()), &[], token)
    }

    fn require(&mut self, operands: &[Term], token: Token<'t>) -> Result<Term<'t>> {
        if operands.len() != 2 {
            return Err(self.lexer.error(token, "`require` takes a condition and a value"));
        }
        let mut operands = self.settle_all(operands, &[])?;
        let mut check =
            self.lexer.read(Kind::Word, "a kind of check, such as `index(i, n)`", Check::named)?;
        if let Check::Assert(message) = &mut check {
            self.lexer.expect("(")?;
            *message = self.lexer.text("a message in quotes")?.into();
            self.lexer.expect(")")?;
        } else {
            operands.extend(self.indices("(", ")")?);
        }
        // Only a number after it tells the keyword from the name that the next statement defines.
        match &mut check {
            Check::Index { axis } if self.lexer.accept_before_number("axis")? => {
                *axis = Some(self.lexer.whole_number("an axis")?)
            }
            Check::Broadcast { rank } => {
                self.lexer.expect("rank")?;
                *rank = self.lexer.whole_number("the source's rank")?;
            }
            _ => {}
        }
        self.leaf(OpKind::Require(check), &operands, token)
    }

    fn scalar(&mut self, op: ScalarOp, operands: &[Term], token: Token<'t>) -> Result<Term<'t>> {
        let alike = operands.iter().skip(usize::from(op == ScalarOp::Select));
        let typed = |term: &Term| {
            if let Term::Value(value) = term { Some(self.out.function.ty(*value)) } else { None }
        };
        let ty = alike.clone().find_map(typed);
        let operands =
            operands.iter().map(|&term| self.settle(term, ty)).collect::<Result<Values>>()?;
        self.leaf(OpKind::Scalar(op), &operands, token)
    }

    fn leaf(&mut self, kind: OpKind, operands: &[ValueId], token: Token<'t>) -> Result<Term<'t>> {
        Ok(Term::Value(self.add(kind, operands, &[], token)?[0]))
    }
}
