//! Arithmetic, comparisons and conversions.

use crate::maker::{Made, Maker, Want};
use nikola_lang::library::{Traced, Value, control, random};
use nikola_lang::table::{MathFunction, ScalarOp, ScalarType, Type};

productions! {
    40 primitive if scalar;
    14 arithmetic if number;
    8 with_constants if number;
    3 repeated_operand if scalar;
    40 comparison if truth;
    3 within if truth;
    4 float_class if truth;
    8 cast if number;
    2 bitcast if number;
    7 division if int;
    4 integer_method if int;
    4 float_method if float;
    3 math if float;
    1 random_number if float;
}

/// Any operation of the table that gives the type of its operands, and cannot fail.
fn total_op(maker: &mut Maker, ty: Type, arities: &[usize]) -> ScalarOp {
    let fits = |op: &ScalarOp| {
        let mut operands = vec![ty; op.arity()];
        if *op == ScalarOp::Select {
            operands[0] = Type::BOOL;
        }
        arities.contains(&op.arity())
            && op.result_type(&operands) == Some(ty)
            && !op.divides_ints(ty.scalar)
    };
    maker.choose(&ScalarOp::PLAIN.iter().copied().filter(fits).collect::<Vec<_>>())
}

fn primitive(maker: &mut Maker, want: Want) -> Traced<Made> {
    let op = total_op(maker, want.ty, &[1, 2, 3]);
    let mut types = vec![want.ty.scalar; op.arity()];
    if op == ScalarOp::Select {
        types[0] = ScalarType::Bool;
    }
    Ok(Value::apply(op, &maker.scalars(&types)?).into())
}

/// These lose little of their operands, so a wrong bit below them reaches the result.
fn arithmetic(maker: &mut Maker, want: Want) -> Traced<Made> {
    let op = maker.choose(&[ScalarOp::Add, ScalarOp::Add, ScalarOp::Sub, ScalarOp::Mul]);
    Ok(Value::apply(op, &maker.scalars(&[want.ty.scalar; 2])?).into())
}

/// Bait for the peephole rules.
fn with_constants(maker: &mut Maker, want: Want) -> Traced<Made> {
    let (op, mut value) = (total_op(maker, want.ty, &[2]), maker.scalar(want.ty.scalar)?);
    for _ in 0..maker.rng.usize(1..3) {
        let constant = match maker.chance(60) {
            true => value.like(maker.choose(&[0.0, -0.0, 1.0, -1.0, 2.0, 8.0, f64::NAN])),
            false => maker.constant(want.ty.scalar),
        };
        let operands = if maker.chance(70) { [value, constant] } else { [constant, value] };
        value = Value::apply(op, &operands);
    }
    Ok(value.into())
}

fn repeated_operand(maker: &mut Maker, want: Want) -> Traced<Made> {
    let value = maker.scalar(want.ty.scalar)?;
    let [inner, outer] = [(); 2].map(|()| total_op(maker, want.ty, &[1, 2]));
    let twice = |op: ScalarOp, value| Value::apply(op, &vec![value; op.arity()]);
    Ok(twice(outer, twice(inner, value)).into())
}

fn comparison(maker: &mut Maker, _: Want) -> Traced<Made> {
    use ScalarOp::{Eq, Ge, Gt, Le, Lt, Ne};
    let (op, ty) = (maker.choose(&[Lt, Lt, Le, Gt, Gt, Ge, Eq, Ne]), maker.any_type());
    Ok(Value::apply(op, &maker.scalars(&[ty; 2])?).into())
}

fn within(maker: &mut Maker, _: Want) -> Traced<Made> {
    Ok(Value::apply(ScalarOp::Within, &maker.scalars(&[ScalarType::I64; 2])?).into())
}

fn float_class(maker: &mut Maker, _: Want) -> Traced<Made> {
    let tests = [Value::is_nan, Value::is_finite, Value::is_subnormal, Value::is_sign_negative];
    let (test, ty) = (maker.choose(&tests), maker.type_where(ScalarType::is_float));
    Ok(test(maker.scalar(ty)?).into())
}

fn cast(maker: &mut Maker, want: Want) -> Traced<Made> {
    let from = maker.type_where(|ty| ty != want.ty.scalar);
    Ok(maker.scalar(from)?.cast(want.ty.scalar).into())
}

fn bitcast(maker: &mut Maker, want: Want) -> Traced<Made> {
    let to = want.ty.scalar;
    let from = maker.type_where(|ty| ty.size() == to.size() && ty != to && ty != ScalarType::Bool);
    let value = maker.scalar(from)?;
    Ok(if from.is_float() { value.to_bits() } else { value }.bitcast(to).into())
}

fn division(maker: &mut Maker, want: Want) -> Traced<Made> {
    let ways: [fn(Value, Value) -> Value; 6] = [
        |a, b| a / b,
        |a, b| a / b,
        |a, b| a % b,
        |a, b| a % b,
        Value::div_euclid,
        Value::rem_euclid,
    ];
    let (divide, ty) = (maker.choose(&ways), want.ty.scalar);
    let dividend = maker.scalar(ty)?;
    let divisor = if maker.chance(30) { maker.constant(ty) } else { maker.scalar(ty)? };
    Ok(if maker.dares() {
        divide(dividend, divisor)
    } else if maker.chance(50) {
        divide(dividend, divisor.equals(0).select(divisor.like(-1), divisor))
    } else {
        control::branch(divisor.differs(0), || Ok(divide(dividend, divisor)), || Ok(dividend))?
    }
    .into())
}

fn integer_method(maker: &mut Maker, want: Want) -> Traced<Made> {
    let methods: [fn(Value, Value) -> Value; 7] = [
        Value::saturating_add,
        Value::saturating_sub,
        Value::rotate_left,
        Value::abs_diff,
        |a, b| a.swap_bytes() ^ b,
        |a, b| a.signum() + b,
        |a, b| (a ^ b).trailing_zeros(),
    ];
    let (method, ty) = (maker.choose(&methods), want.ty.scalar);
    Ok(method(maker.scalar(ty)?, maker.scalar(ty)?).cast(ty).into())
}

fn float_method(maker: &mut Maker, want: Want) -> Traced<Made> {
    let methods: [fn(Value, Value) -> Value; 6] = [
        Value::copysign,
        Value::rem_euclid,
        |a, b| (a * b).round(),
        |a, b| a.clamp(-b, b),
        |a, b| a.powi(-3) + b,
        |a, b| a.gt(b).select(a, b),
    ];
    let (method, ty) = (maker.choose(&methods), want.ty.scalar);
    Ok(method(maker.scalar(ty)?, maker.scalar(ty)?).into())
}

fn math(maker: &mut Maker, want: Want) -> Traced<Made> {
    let function = maker.choose(MathFunction::ALL);
    Ok(Value::math(function, &maker.scalars(&vec![want.ty.scalar; function.arity()])?).into())
}

fn random_number(maker: &mut Maker, want: Want) -> Traced<Made> {
    let draw = if maker.chance(75) { random::uniform } else { random::normal };
    let (seed, index) = (maker.scalar(ScalarType::U64)?, maker.scalar(ScalarType::I64)?);
    Ok(draw(seed, index, want.ty.scalar).into())
}
