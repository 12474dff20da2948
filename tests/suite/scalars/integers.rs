//! The operations of integers and of `bool`.

macro_rules! integer {
    ($($module:ident $T:ident $Unsigned:ident),*) => {$(
        mod $module {
            use nikola::{Interp, cond};

            check_table!($T);

            /// The sign and magnitude come from `i128`, so that one table serves both kinds.
            fn table() -> Vec<crate::scalars::Case> {
                let mut table = common_cases!($T);
                table.extend(cases! { $T, |a, b, c|
                    a.cast::<f32>() => a as f32;
                    a.cast::<f64>() => a as f64;
                    -a => a.wrapping_neg();
                    !a => !a;
                    a + b => a.wrapping_add(b);
                    a - b => a.wrapping_sub(b);
                    a * b => a.wrapping_mul(b);
                    a & b => a & b;
                    a | b => a | b;
                    a ^ b => a ^ b;
                    a << b => a.wrapping_shl(b as u32);
                    a >> b => a.wrapping_shr(b as u32);
                    a << b.cast::<u8>() => a.wrapping_shl(b as u32);
                    a >> b.cast::<i64>() => a.wrapping_shr(b as u32);
                    cond::<Interp, $T, _, _>(b.eq(0), || c, || a / b) => if b == 0 { c } else { a.wrapping_div(b) };
                    cond::<Interp, $T, _, _>(b.eq(0), || c, || a % b) => if b == 0 { c } else { a.wrapping_rem(b) };
                    a.div_euclid(b.eq(0).select::<$T>(3, b)) => a.wrapping_div_euclid(if b == 0 { 3 } else { b });
                    a.rem_euclid(b.eq(0).select::<$T>(3, b)) => a.wrapping_rem_euclid(if b == 0 { 3 } else { b });
                    a.min(b) => a.min(b);
                    a.max(b) => a.max(b);
                    a.clamp(b, c) => if b <= c { a.clamp(b, c) } else { c };
                    a.mul_add(b, c) => a.wrapping_mul(b).wrapping_add(c);
                    a.abs() => i128::from(a).unsigned_abs() as $T;
                    a.unsigned_abs() => i128::from(a).unsigned_abs() as $Unsigned;
                    a.signum() => i128::from(a).signum() as $T;
                    a.is_positive() => i128::from(a).is_positive();
                    a.is_negative() => i128::from(a).is_negative();
                    a.is_power_of_two() => i128::from(a).count_ones() == 1;
                    a.abs_diff(b) => a.abs_diff(b);
                    a.saturating_add(b) => a.saturating_add(b);
                    a.saturating_sub(b) => a.saturating_sub(b);
                    a.count_ones() => a.count_ones();
                    a.count_zeros() => a.count_zeros();
                    a.leading_zeros() => a.leading_zeros();
                    a.leading_ones() => a.leading_ones();
                    a.trailing_zeros() => a.trailing_zeros();
                    a.trailing_ones() => a.trailing_ones();
                    a.swap_bytes() => a.swap_bytes();
                    a.reverse_bits() => a.reverse_bits();
                    a.rotate_left(b.cast::<u32>()) => a.rotate_left(b as u32);
                    a.rotate_right(b.cast::<u32>()) => a.rotate_right(b as u32);
                    a.pow(0) => a.wrapping_pow(0);
                    a.pow(13) => a.wrapping_pow(13);
                });
                table
            }
        }
    )*};
}
integer!(of_i8 i8 u8, of_i16 i16 u16, of_i32 i32 u32, of_i64 i64 u64);
integer!(of_u8 u8 u8, of_u16 u16 u16, of_u32 u32 u32, of_u64 u64 u64);

mod of_bool {
    check_table!(bool);

    fn table() -> Vec<crate::scalars::Case> {
        let mut table = common_cases!(bool);
        table.extend(cases! { bool, |a, b, c|
            a.cast::<f32>() => f32::from(a);
            a.cast::<f64>() => f64::from(a);
            !a => !a;
            a & b => a & b;
            a | b => a | b;
            a ^ b => a ^ b;
            a.and_then(|| b) => a && b;
            a.or_else(|| b) => a || b;
            a.select::<bool>(b, c) => if a { b } else { c };
            c.select::<bool>(a, b) => if c { a } else { b };
        });
        table
    }
}
