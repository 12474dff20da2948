//! The operations of floats that are exact, or round as plain Rust does.

macro_rules! float {
    ($($module:ident $T:ident),*) => {$(
        mod $module {
            use nikola::{Exp, Interp};

            check_table!($T);

            /// All NaNs are one value, and that one is positive.
            fn canonical(x: $T) -> $T {
                if x.is_nan() { $T::from_bits($T::INFINITY.to_bits() | 1 << ($T::MANTISSA_DIGITS - 2)) } else { x }
            }

            /// Rust leaves open which zero is the lesser, and what a signalling NaN does.
            fn min(a: $T, b: $T) -> $T {
                if b.is_nan() || a < b || a == b && a.is_sign_negative() { a } else { b }
            }

            /// Where Rust's `clamp` would panic, `high` wins.
            fn clamp(x: $T, low: $T, high: $T) -> $T {
                let raised = if x < low { low } else { x };
                if raised > high { high } else { raised }
            }

            fn table() -> Vec<crate::scalars::Case> {
                let mut table = common_cases!($T);
                table.extend(cases! { $T, |a, b, c|
                    a.cast::<f32>() => a as f32;
                    a.cast::<f64>() => a as f64;
                    -a => -a;
                    a + b => a + b;
                    a - b => a - b;
                    a * b => a * b;
                    a / b => a / b;
                    a % b => a % b;
                    a * b + c => a * b + c;
                    a.mul_add(b, c) => a.mul_add(b, c);
                    a.mul_add(b, -(a * b)) => a.mul_add(b, -(a * b));
                    a.div_euclid(b) => a.div_euclid(b);
                    a.rem_euclid(b) => a.rem_euclid(b);
                    a.min(b) => min(a, b);
                    a.max(b) => -min(-a, -b);
                    a.gt(b).select::<$T>(a, b) => if a > b { a } else { b };
                    a.le(b).select::<$T>(a, b) => if a <= b { a } else { b };
                    !a.lt(b) => !a.lt(&b);
                    a.clamp(b, c) => clamp(a, b, c);
                    a.copysign(b) => a.copysign(canonical(b));
                    c.copysign(a * b) => c.copysign(canonical(a * b));
                    a.abs() => a.abs();
                    a.signum() => a.signum();
                    a.sqrt() => a.sqrt();
                    a.recip() => a.recip();
                    a.floor() => a.floor();
                    a.ceil() => a.ceil();
                    a.trunc() => a.trunc();
                    a.round() => a.round();
                    a.round_ties_even() => a.round_ties_even();
                    a.fract() => a.fract();
                    a.to_radians() => a.to_radians();
                    a.to_degrees() => a.to_degrees();
                    a.powi(0) => 1.0 as $T;
                    a.powi(7) => a * (a * a) * (a * a * (a * a));
                    a.powi(-3) => 1.0 / (a * (a * a));
                    a.powi(i32::MIN) => 1.0 / (0..31).fold(a, |x, _| x * x);
                    a.is_nan() => a.is_nan();
                    a.is_finite() => a.is_finite();
                    a.is_infinite() => a.is_infinite();
                    a.is_normal() => a.is_normal();
                    a.is_subnormal() => a.is_subnormal();
                    a.is_sign_negative() => canonical(a).is_sign_negative();
                    a.is_sign_positive() => canonical(a).is_sign_positive();
                    a.to_bits() => canonical(a).to_bits();
                    (-a).to_bits() => canonical(-a).to_bits();
                    (a - b).to_bits() => canonical(a - b).to_bits();
                    Exp::<Interp, $T>::from_bits(!a.to_bits()) => $T::from_bits(!canonical(a).to_bits());
                    Exp::<Interp, $T>::from_bits(!a.to_bits()).to_bits()
                        => canonical($T::from_bits(!canonical(a).to_bits())).to_bits();
                });
                table
            }
        }
    )*};
}
float!(of_f32 f32, of_f64 f64);
