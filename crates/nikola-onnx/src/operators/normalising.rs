//! Operators that scale a tensor by its own statistics, or by stored ones.

use super::call::float_type;
use super::elementwise::converted;
use super::reductions::{log_sum_exp_parts, mean, transform_lanes};
use super::shapes::as_matrix;
use super::{Call, Outputs};
use crate::checks::{check, invalid, unsupported};
use crate::stored::scalar_type;
use crate::tensor::{Tensor, pointwise};
use crate::term::Term;
use nikola_lang::library::{Traced, Value, array};
use nikola_lang::table::{Check, MathFunction, ScalarOp};

const EPSILON: f32 = 1e-5;

pub fn softmax(call: &Call, is_log: bool) -> Outputs {
    let input = call.input(0)?;
    float_type(&[input])?;
    let each =
        |lane, function: &dyn Fn(Value) -> Value| array::pointwise(&[lane], &|x| function(x[0]));
    let transform = |lane: Value| {
        if is_log {
            let (most, rest) = log_sum_exp_parts(lane)?;
            return each(lane, &|x| x - most - rest);
        }
        let most = array::reduce_by(lane, ScalarOp::Max)?;
        let powers = each(lane, &|x| Value::math(MathFunction::Exp, &[x - most]))?;
        let share = array::reduce_by(powers, ScalarOp::Add)?.recip();
        each(powers, &|power| power * share)
    };
    if call.opset >= 13 {
        return Ok(vec![transform_lanes(input, call.axis(-1, input.rank())?, &transform)?]);
    }
    // Until then it took all the axes from `axis` on as one.
    Ok(vec![match call.axis(1, input.rank())? {
        last if last + 1 == input.rank() => transform_lanes(input, last, &transform)?,
        axis => transform_lanes(&as_matrix(input, axis)?, 1, &transform)?
            .reshaped(input.shape().into())?,
    }])
}

/// The mean and the variance over `axes`.
fn moments(input: &Tensor, axes: &[usize]) -> Traced<(Tensor, Tensor)> {
    let centre = mean(input, axes)?;
    let variance = mean(&input.zip(&centre, |x, centre| (x - centre) * (x - centre))?, axes)?;
    Ok((centre, variance))
}

fn deviation(variance: Term, epsilon: f64) -> Term {
    (variance + variance.like(epsilon)).unary(ScalarOp::Sqrt)
}

pub fn layer(call: &Call) -> Outputs {
    let (input, scale, bias) = (call.input(0)?, call.input(1)?, call.optional(2));
    let factors: Vec<_> = [scale].into_iter().chain(bias).collect();
    float_type(&[&[input], &factors[..]].concat())?;
    factors.iter().try_for_each(|factor| factor.check_broadcast(input.shape()))?;
    let stash = scalar_type(call.int("stash_type")?.unwrap_or(1));
    let stash = stash.map_err(|why| unsupported(format!("its stash_type is {why}")))?;
    let epsilon = call.float("epsilon")?.unwrap_or(EPSILON.into());

    let (centre, variance) =
        moments(input, &(call.axis(-1, input.rank())?..input.rank()).collect::<Vec<_>>())?;
    let inverse = variance.map(|variance| variance.like(1.0) / deviation(variance, epsilon))?;
    let output = pointwise(&[&[input, &centre, &inverse], &factors[..]].concat(), &|x| {
        let normal = (x[0] - x[1]) * x[2];
        Ok(x.get(4).map_or(normal * x[3], |&bias| normal.mul_add(x[3], bias)))
    })?;
    Ok(vec![output, converted(&centre, stash)?, converted(&inverse, stash)?])
}

pub fn batch(call: &Call) -> Outputs {
    let input = call.input(0)?;
    let ty = float_type(&[input])?;
    if input.rank() == 0 {
        return Err(invalid("its input must have an axis"));
    }
    let channels = input.shape().get(1).copied().unwrap_or(1.into());
    let mut column = vec![Term::from(1); input.rank().max(2) - 1];
    column[0] = channels;
    let per_channel = |position| {
        let list = call.input(position)?;
        float_type(&[list])?;
        check(list.len().equals(channels), Check::Shapes, &[&[list.len(), channels]])?;
        converted(list, ty)?.reshaped(column.clone())
    };
    let (scale, bias) = (per_channel(1)?, per_channel(2)?);
    let (mut centre, mut variance) = (per_channel(3)?, per_channel(4)?);

    let mut running = Vec::new();
    if call.flag("training_mode", false)? {
        let momentum = Term::number(ty, call.float("momentum")?.unwrap_or(0.9f32.into()));
        let stored = [centre, variance];
        (centre, variance) =
            moments(input, &(0..input.rank()).filter(|&axis| axis != 1).collect::<Vec<_>>())?;
        for (position, (old, new)) in (3..).zip(stored.iter().zip([&centre, &variance])) {
            let blend =
                old.zip(new, |old, new| old * momentum + new * (old.like(1.0) - momentum))?;
            running.push(converted(&blend.reshaped(vec![channels])?, call.input(position)?.ty)?);
        }
    }
    let epsilon = call.float("epsilon")?.unwrap_or(EPSILON.into());
    let factor = scale.zip(&variance, |scale, variance| scale / deviation(variance, epsilon))?;
    let output =
        pointwise(&[input, &centre, &factor, &bias], &|x| Ok((x[0] - x[1]).mul_add(x[2], x[3])))?;
    Ok([vec![output], running].concat())
}
