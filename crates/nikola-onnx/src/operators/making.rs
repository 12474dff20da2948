//! Operators that make a tensor from few numbers.

use super::call::{number_type, only_element};
use super::{Call, Outputs};
use crate::checks::{counts, ensure, invalid};
use crate::stored::Attribute;
use crate::tensor::{Layout, Tensor};
use crate::term::Term;
use nikola_lang::table::{ScalarOp, ScalarType::*};

pub fn constant(call: &Call) -> Outputs {
    let float = |&float: &f32| Term::number(F32, float.into());
    Ok(vec![match call.attributes {
        [(_, Attribute::Tensor(weights))] => Tensor::constant(weights),
        [(_, Attribute::Float(number))] => Tensor::scalar(float(number)),
        [(_, Attribute::Floats(numbers))] => {
            Tensor::vector(F32, numbers.iter().map(float).collect())
        }
        [(_, Attribute::Int(number))] => Tensor::scalar((*number).into()),
        [(_, Attribute::Ints(numbers))] => {
            Tensor::vector(I64, numbers.iter().map(|&int| int.into()).collect())
        }
        _ => return Err(invalid("it must have just one value, of numbers")),
    }])
}

pub fn constant_of_shape(call: &Call) -> Outputs {
    let element = match call.attribute("value") {
        None => Term::number(F32, 0.0),
        Some(Attribute::Tensor(weights)) => only_element(&Tensor::constant(weights))?,
        Some(_) => return Err(invalid("its value must be a tensor")),
    };
    let shape = counts(&call.required_list(0, "shape")?)?;
    Ok(vec![Layout::row_major(shape).tabulate(&[], &|_| Ok(element))?])
}

pub fn range(call: &Call) -> Outputs {
    let inputs = [call.input(0)?, call.input(1)?, call.input(2)?];
    let ty = number_type(&inputs)?;
    let [start, limit, step] = inputs.map(only_element);
    let (start, limit, step) = (start?, limit?, step?);
    ensure(step.differs(step.like(0.0)), || "its step must not be 0".into())?;
    let len = match ty.is_float() {
        true => ((limit - start).cast(F64) / step.cast(F64)).unary(ScalarOp::Ceil).cast(I64).max(0),
        false => {
            let distance = limit.cast(I64) - start.cast(I64);
            ensure(distance.lt(0).equals(limit.lt(start)), || {
                "its ends must be under 2^63 apart".into()
            })?;
            steps_across(distance, step.cast(I64))
        }
    };
    Ok(vec![Layout::row_major(vec![len]).tabulate(&[], &|at| Ok(start + at[0].cast(ty) * step))?])
}

/// How many of 0, `step`, twice that and so on come before `distance`.
pub fn steps_across(distance: Term, step: Term) -> Term {
    if step.is(1) {
        return distance.max(0);
    }
    let goes_up = step.gt(0);
    let has_any = goes_up.select(distance.gt(0), distance.lt(0));
    has_any.select((distance - goes_up.select(1, -1)) / step + 1, 0).max(0)
}
