//! Operators on each element by itself.

use super::call::{common_type, float_type, number_type, only_element, wrong_type};
use super::{Call, Outputs};
use crate::checks::{ensure, invalid, unsupported};
use crate::stored::scalar_type;
use crate::tensor::{Tensor, pointwise};
use crate::term::Term;
use nikola_lang::library::Traced;
use nikola_lang::table::{MathFunction, ScalarOp, ScalarType};
use std::f64::consts::{FRAC_1_SQRT_2, PI};

/// The highest constant exponent that is multiplied out.
const MAX_EXPONENT: f64 = 4.0;

/// An operator that is one operation of the IR.
pub fn primitive(call: &Call, op: ScalarOp) -> Outputs {
    let inputs = call.all_inputs()?;
    if inputs.len() != op.arity() {
        return Err(invalid(format!("it takes {} input(s), but has {}", op.arity(), inputs.len())));
    }
    let ty = common_type(&inputs)?;
    op.result_type(&vec![ty.into(); inputs.len()]).ok_or_else(|| wrong_type(ty))?;
    Ok(vec![pointwise(&inputs, &|elements| Ok(Term::apply(op, elements)))?])
}

pub fn logical(call: &Call, op: ScalarOp) -> Outputs {
    match call.input(0)?.ty {
        ScalarType::Bool => primitive(call, op),
        ty => Err(wrong_type(ty)),
    }
}

pub fn on_floats(call: &Call, function: impl Fn(Term) -> Term) -> Outputs {
    let input = call.input(0)?;
    float_type(&[input])?;
    Ok(vec![input.map(function)?])
}

/// Folds any number of inputs, from the left.
pub fn combine(call: &Call, function: fn(Term, Term) -> Term) -> Outputs {
    let inputs = call.all_inputs()?;
    number_type(&inputs)?;
    Ok(vec![inputs[1..].iter().try_fold(inputs[0].clone(), |all, next| all.zip(next, function))?])
}

/// Unlike the language's `max`, it keeps a NaN.
pub fn greatest(a: Term, b: Term) -> Term {
    match a.ty() {
        ScalarType::Bool => a | b,
        ty if ty.is_int() => a.max(b),
        _ => (a.gt(b) | a.differs(a)).select(a, b),
    }
}

/// Unlike the language's `min`, it keeps a NaN.
pub fn least(a: Term, b: Term) -> Term {
    match a.ty() {
        ScalarType::Bool => a & b,
        ty if ty.is_int() => a.min(b),
        _ => (a.lt(b) | a.differs(a)).select(a, b),
    }
}

pub fn choose(call: &Call) -> Outputs {
    let [condition, yes, no] = [call.input(0)?, call.input(1)?, call.input(2)?];
    common_type(&[yes, no])?;
    if condition.ty != ScalarType::Bool {
        return Err(invalid(format!("its condition must be bool, but is {}", condition.ty)));
    }
    Ok(vec![pointwise(&[condition, yes, no], &|x| Ok(x[0].select(x[1], x[2])))?])
}

pub fn cast(call: &Call) -> Outputs {
    let to = scalar_type(call.required_int("to")?)
        .map_err(|why| unsupported(format!("it gives {why}")))?;
    Ok(vec![converted(call.input(0)?, to)?])
}

pub fn cast_like(call: &Call) -> Outputs {
    Ok(vec![converted(call.input(0)?, call.input(1)?.ty)?])
}

pub fn converted(tensor: &Tensor, to: ScalarType) -> Traced<Tensor> {
    if tensor.ty == to { Ok(tensor.clone()) } else { tensor.map(|element| element.cast(to)) }
}

pub fn relu(call: &Call) -> Outputs {
    let zero = Term::number(number_type(&[call.input(0)?])?, 0.0);
    Ok(vec![call.input(0)?.map(|x| x.lt(zero).select(zero, x))?])
}

pub fn leaky_relu(call: &Call) -> Outputs {
    let slope = call.float("alpha")?.unwrap_or(0.01f32.into());
    on_floats(call, |x| x.lt(x.like(0.0)).select(x * x.like(slope), x))
}

pub fn sigmoid(call: &Call) -> Outputs {
    on_floats(call, |x| x.like(1.0) / ((-x).math(MathFunction::Exp) + x.like(1.0)))
}

pub fn gelu(call: &Call) -> Outputs {
    let is_exact = call.choice("approximate", &["none", "tanh"])? == "none";
    on_floats(call, |x| {
        let step = match is_exact {
            true => (x * x.like(FRAC_1_SQRT_2)).math(MathFunction::Erf),
            false => {
                let cubic = (x * x * x).mul_add(x.like(0.044715), x);
                (cubic * x.like((2.0 / PI).sqrt())).math(MathFunction::Tanh)
            }
        };
        x * x.like(0.5) * (step + x.like(1.0))
    })
}

pub fn clip(call: &Call) -> Outputs {
    let input = call.input(0)?;
    let ty = number_type(&call.inputs.iter().flatten().copied().collect::<Vec<_>>())?;
    let bound = |position, name| match call.optional(position) {
        Some(bound) => only_element(bound).map(Some),
        None => Ok(call.float(name)?.map(|bound| Term::number(ty, bound))),
    };
    let (low, high) = (bound(1, "min")?, bound(2, "max")?);
    Ok(vec![input.map(|x| {
        let x = low.map_or(x, |low| x.lt(low).select(low, x));
        high.map_or(x, |high| x.gt(high).select(high, x))
    })?])
}

/// Outside training it drops nothing.
pub fn dropout(call: &Call) -> Outputs {
    let input = call.input(0)?;
    let is_training = call.optional(2).map_or(Ok(false.into()), only_element)?;
    if !is_training.is(0) {
        let refusal =
            "Dropout in training mode is random, and is not supported unless its ratio is 0";
        let ratio =
            call.optional(1).map_or(Ok(Term::number(ScalarType::F32, 0.5)), only_element)?;
        ensure(ratio.equals(ratio.like(0.0)), || refusal.into())?;
    }
    let kept = if call.opset < 10 { Term::number(input.ty, 1.0) } else { true.into() };
    Ok(vec![input.clone(), input.layout.clone().tabulate(&[], &|_| Ok(kept))?])
}

pub fn power(call: &Call) -> Outputs {
    let (base, exponent) = (call.input(0)?, call.input(1)?);
    let (ty, _) = (number_type(&[base])?, number_type(&[exponent])?);
    // A float holds neither every integer base, nor every integer exponent's parity.
    let wide = if ty == exponent.ty { ty } else { ScalarType::F64 };
    let raise = |operands: &[Term]| {
        let (base, exponent) = (operands[0], operands[1]);
        let small = exponent.constant().map(|known| known.as_float());
        Ok(
            match small.filter(|small| (1.0..=MAX_EXPONENT).contains(small) && small.fract() == 0.0)
            {
                Some(small) => (1..small as u32).fold(base, |power, _| power * base),
                None if ty.is_int() && exponent.ty().is_int() => {
                    return whole_power(base, exponent);
                }
                None => {
                    let operands = [base.cast(wide), exponent.cast(wide)];
                    Term::apply(ScalarOp::Math(MathFunction::Powf), &operands).cast(ty)
                }
            },
        )
    };
    Ok(vec![pointwise(&[base, exponent], &raise)?])
}

/// Squares and multiplies from the high bit, and wraps. A negative exponent rounds toward zero.
fn whole_power(base: Term, exponent: Term) -> Traced<Term> {
    let (ty, one) = (exponent.ty(), base.like(1.0));
    let power = Term::from(i64::from(ty.bits())).times(one, |turn, power| {
        let shifted = Term::apply(ScalarOp::Shl, &[exponent, turn.cast(ty)]);
        let is_set = shifted.cast(ty.signed()).lt(Term::number(ty.signed(), 0.0));
        Ok(power * power * is_set.select(base, one))
    })?;
    let vanishes = exponent.lt(exponent.like(0.0)) & base.unary(ScalarOp::Abs).differs(one);
    Ok(vanishes.select(base.like(0.0), power))
}
