//! Host numbers beside staged ones, arrays beside scalars, and code that is generic over numbers.

use crate::expect::Mark;
use nikola::ErrorKind;
use nikola::prelude::*;
use num_traits::{Inv, MulAdd, One, Zero};

on_every_target!(
    host_numbers_stand_on_either_side,
    assignment_operators_work_on_scalars_and_arrays,
    arrays_combine_with_scalars_and_arrays,
    generic_numeric_code_stages_as_it_is,
    is_zero_answers_only_for_constants,
);

fn host_numbers_stand_on_either_side<B: Target>(device: &Device<B>) {
    let program = |x: Exp<B, f32>, n: Exp<B, i64>, b: Exp<B, u8>| {
        let floats = [2.0 + x, 2.0 - x, 0.1 * x, 2.0 / x, 7.0 % x, x * 0.1f32, x - 1.0, x % 2.0];
        let ints = [100 - n, 100 / n, 100 % n, 6 & n, 1 << n, -256 >> n, n + (1 << 31), n << 66];
        (floats, ints, [200 + b, b ^ 0xff, b << 9usize, 3 | b], (f32::lit(3), u8::lit(300)))
    };
    let (floats, ints, bytes, constants) =
        device.compile(program).unwrap().call(3.0, 7, 100).unwrap();
    assert_eq!(floats, [5.0, -1.0, 0.1 * 3.0, 2.0 / 3.0, 1.0, 3.0 * 0.1, 2.0, 1.0]);
    assert_eq!(ints, [93, 14, 2, 6, 128, -2, 2_147_483_655, 28]);
    assert_eq!((bytes, constants), ([44, 155, 200, 103], (3.0, 255)));
}

fn assignment_operators_work_on_scalars_and_arrays<B: Target>(device: &Device<B>) {
    macro_rules! steps {
        ($x:ident, $k:ident) => {{
            $x += $k;
            $x *= 13;
            $x -= 5;
            $x <<= 4;
            $x /= $k;
            $x ^= 0x55;
            $x %= 1000;
            $x |= $k;
            $x >>= 1;
            $x &= 0xfe;
            $x
        }};
    }
    let program =
        |mut x: Exp<B, i32>, mut xs: Vector<B, i32>, k: Exp<B, i32>| (steps!(x, k), steps!(xs, k));
    let plain = |mut x: i32, k: i32| steps!(x, k);
    let found = device.compile(program).unwrap().call(11, &[-40, 2], 3).unwrap();
    assert_eq!(found, (plain(11, 3), vec![plain(-40, 3), plain(2, 3)]));
}

fn arrays_combine_with_scalars_and_arrays<B: Target>(device: &Device<B>) {
    let program = |xs: Vector<B, f64>, ys: Vector<B, f64>, k: Exp<B, f64>| {
        let mask = xs.lt(ys);
        let floats =
            [k - xs, xs / k, 1.0 - xs * ys, xs.max(k), xs.clamp(0.0, ys), xs.mul_add(k, ys)];
        let chosen = [mask.select(0.0, ys), mask.select(xs, k)];
        (floats, chosen, !mask | xs.eq(1.0), 1 << xs.abs().cast::<u16>(), xs.is_empty())
    };
    let (floats, chosen, mask, shifted, is_empty) =
        device.compile(program).unwrap().call(&[1.0, 6.0, -2.0], &[4.0, 5.0, 3.0], 2.0).unwrap();
    assert_eq!(floats[..3], [[1.0, -4.0, 4.0], [0.5, 3.0, -1.0], [-3.0, -29.0, 7.0]]);
    assert_eq!(floats[3..], [[2.0, 6.0, 2.0], [1.0, 5.0, 0.0], [6.0, 17.0, -1.0]]);
    assert_eq!(chosen, [[0.0, 5.0, 0.0], [1.0, 2.0, -2.0]]);
    assert_eq!((mask, shifted, is_empty), (vec![true, true, false], vec![2, 64, 4], false));
}

/// Code that has never heard of nikola.
fn generic<T>(cs: [T; 3], x: T) -> [T; 4]
where
    T: Copy
        + Zero
        + One
        + MulAdd<Output = T>
        + Inv<Output = T>
        + std::iter::Sum
        + std::iter::Product,
{
    let horner = cs.iter().fold(T::zero(), |a, &c| a.mul_add(x, c));
    [
        horner,
        (T::one() + x).inv(),
        cs.into_iter().sum(),
        num_traits::pow(x, 5) * cs.into_iter().product(),
    ]
}

fn generic_numeric_code_stages_as_it_is<B: Target>(device: &Device<B>) {
    let program = device.compile(generic::<Exp<B, f32>>).unwrap();
    for cs in [[0.1f32, 1e7, -1e7], [-0.0; 3]] {
        let found = program.call(cs, 0.3).unwrap();
        assert_eq!(found.map(f32::to_bits), generic(cs, 0.3).map(f32::to_bits));
    }
}

fn is_zero_answers_only_for_constants<B: Target>(device: &Device<B>) {
    let here = Mark::default();
    let outcome = device.compile(|x: Exp<B, f32>| {
        assert!(Exp::<B, f32>::zero().is_zero() && !Exp::<B, i8>::one().is_zero());
        if here.mark(x.is_zero()) { x } else { -x }
    });
    here.fails(outcome, ErrorKind::Program, &["`is_zero`", "`cond`"]);
}
